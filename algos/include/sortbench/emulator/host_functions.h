/* The calls of CUDA's runtime that a sort makes. Device memory is host memory, and whatever is
 * queued has finished when its call returns. */
#ifndef SORTBENCH_EMULATOR_HOST_FUNCTIONS_H
#define SORTBENCH_EMULATOR_HOST_FUNCTIONS_H

#include "device_functions.h"

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;

typedef enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorLaunchFailure = 719,
    cudaErrorNotSupported = 801,
    cudaErrorUnknown = 999,
} cudaError_t;

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault,
};

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize,
    cudaFuncAttributePreferredSharedMemoryCarveout,
};

enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrWarpSize,
    cudaDevAttrMaxThreadsPerBlock,
    cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlockOptin,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
};

struct cudaDeviceProp {
    char name[256] = "emulator";
    int major = __CUDA_ARCH__ / 100, minor = 0;
    int multiProcessorCount = sb_emu_sms();
    int warpSize = SB_EMU_WARP_SIZE;
    int maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 2048;
    int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {INT_MAX, 65535, 65535};
    size_t sharedMemPerBlockOptin = size_t(sb_emu_shared_bytes());
    size_t sharedMemPerMultiprocessor = sharedMemPerBlockOptin;
    size_t sharedMemPerBlock = min(sharedMemPerBlockOptin, size_t{SB_EMU_PLAIN_SHARED_BYTES});
};

namespace sb_cuda {

inline thread_local cudaError_t last_error;

struct OptIn {
    const void *kernel;
    size_t bytes;
    const OptIn *earlier;
};

/* Only ever added to, so that host threads can share it without a lock. */
inline const OptIn *opt_ins;

inline size_t opted_bytes(const void *kernel) {
    const OptIn *entry = __atomic_load_n(&opt_ins, __ATOMIC_ACQUIRE);
    while (entry && entry->kernel != kernel)
        entry = entry->earlier;
    return entry ? entry->bytes : 0;
}

inline void opt_in(const void *kernel, size_t bytes) {
    if (opted_bytes(kernel) == bytes)
        return;
    OptIn *entry = new OptIn{kernel, bytes, nullptr};
    while (!__atomic_compare_exchange_n(&opt_ins, &entry->earlier, entry, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
}

} // namespace sb_cuda

inline cudaError_t cudaPeekAtLastError() {
    return sb_cuda::last_error;
}

inline cudaError_t cudaGetLastError() {
    const cudaError_t error = sb_cuda::last_error;
    sb_cuda::last_error = cudaSuccess;
    return error;
}

inline const char *cudaGetErrorString(cudaError_t error) {
    if (error == cudaErrorLaunchFailure && sb_emu_fault())
        return sb_emu_fault();
    return error == cudaSuccess                 ? "no error"
           : error == cudaErrorMemoryAllocation ? "out of memory"
                                                : "invalid argument";
}

inline const char *cudaGetErrorName(cudaError_t error) {
    return cudaGetErrorString(error);
}

inline cudaError_t cudaDeviceSynchronize() {
    return sb_emu_fault() && sb_cuda::last_error ? cudaErrorLaunchFailure : cudaSuccess;
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t) {
    return cudaDeviceSynchronize();
}

/* New memory holds junk, as it may on a GPU. */
template <class T>
cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    void *memory = nullptr;
    if (posix_memalign(&memory, 256, bytes) != 0)
        return sb_cuda::last_error = cudaErrorMemoryAllocation;
    *pointer = static_cast<T *>(memset(memory, 0xa5, bytes));
    return cudaSuccess;
}

inline cudaError_t cudaFree(void *pointer) {
    free(pointer);
    return cudaSuccess;
}

template <class T>
cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t) {
    return cudaMalloc(pointer, bytes);
}

inline cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) {
    return cudaFree(pointer);
}

template <class T>
cudaError_t cudaMallocHost(T **pointer, size_t bytes) {
    return cudaMalloc(pointer, bytes);
}

#define cudaMallocManaged cudaMallocHost
#define cudaFreeHost cudaFree

inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t = nullptr) {
    memset(to, byte, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
    return cudaMemsetAsync(to, byte, bytes);
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t = nullptr) {
    memmove(to, from, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, bytes, kind);
}

template <class T>
cudaError_t cudaGetSymbolAddress(void **pointer, T &symbol) {
    *pointer = (void *)&symbol;
    return cudaSuccess;
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(T &symbol, const void *from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t = nullptr) {
    return offset + bytes > sizeof symbol ? sb_cuda::last_error = cudaErrorInvalidValue
                                          : cudaMemcpy((char *)&symbol + offset, from, bytes, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void *to, T &symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t = nullptr) {
    return offset + bytes > sizeof symbol ? sb_cuda::last_error = cudaErrorInvalidValue
                                          : cudaMemcpy(to, (char *)&symbol + offset, bytes, kind);
}

#define cudaMemcpyToSymbol cudaMemcpyToSymbolAsync
#define cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync

/* These are for the main() that a file with a sort often has. No time passes between events. */
inline cudaError_t cudaEventCreate(cudaEvent_t *event) {
    *event = nullptr;
    return cudaSuccess;
}
inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = nullptr) {
    return cudaSuccess;
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t) {
    return cudaDeviceSynchronize();
}
inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t, cudaEvent_t) {
    *milliseconds = 0;
    return cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t) {
    return cudaSuccess;
}
inline cudaError_t cudaDeviceReset() {
    return cudaSuccess;
}
inline cudaError_t cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : sb_cuda::last_error = cudaErrorInvalidValue;
}
inline cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

inline cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*device*/) {
    *properties = {};
    return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int /*device*/) {
    const cudaDeviceProp gpu;
    const int values[] = {gpu.multiProcessorCount,
                          gpu.warpSize,
                          gpu.maxThreadsPerBlock,
                          gpu.maxThreadsPerMultiProcessor,
                          int(gpu.sharedMemPerBlock),
                          int(gpu.sharedMemPerBlockOptin),
                          int(gpu.sharedMemPerMultiprocessor),
                          gpu.major,
                          gpu.minor};
    *value = values[attribute];
    return cudaSuccess;
}

template <class Kernel>
SB_INTRINSIC cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute,
                                              int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    if (value < 0 || value > sb_emu_shared_bytes()) {
        sb_emu_refuse("cudaFuncSetAttribute asked for more shared memory than a block can have");
        return sb_cuda::last_error = cudaErrorInvalidValue;
    }
    sb_cuda::opt_in((const void *)kernel, size_t(value));
    return cudaSuccess;
}

/* One, so that a grid that is sized to be resident all at once is so here, with up to three SMs. */
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel, int /*threads*/,
                                                          size_t shared_bytes) {
    *blocks = shared_bytes <= size_t(sb_emu_shared_bytes());
    return cudaSuccess;
}

#endif
