/* simt.cuh for NVIDIA GPUs, from sm_75 and CUDA 12.0 on. */
#ifndef SB_ALGOS_SIMT_ON_CUDA_CUH
#define SB_ALGOS_SIMT_ON_CUDA_CUH

#include "algos/simt/on_gpu.cuh"

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SB_SM_THREADS 2048
#elif __CUDA_ARCH__ == 750
#define SB_SM_THREADS 1024
#else
#define SB_SM_THREADS 1536
#endif

/* Registers are rationed for that many blocks, or for as many as an SM has threads for. */
#define SB_KERNEL(threads, blocks)                                                                 \
    static __global__ __launch_bounds__(                                                           \
        threads, ((threads) * (blocks) > SB_SM_THREADS ? SB_SM_THREADS / (threads) : (blocks)))

namespace sb::SB_TARGET {

template <class T>
SB_DEVICE T *in_global_memory(T *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

SB_DEVICE uint32_t high_product(uint32_t a, uint32_t b) {
    return __umulhi(a, b);
}

/* The same, but the compiler forgets how it was made, and so cannot make it again at each use. */
template <class T>
SB_DEVICE T *settled(T *pointer) {
    asm("" : "+l"(pointer));
    return in_global_memory(pointer);
}

SB_DEVICE uint32_t settled(uint32_t word) {
    asm volatile("" : "+r"(word));
    return word;
}

/* PTX defines a volatile access as a relaxed one. */
template <class T>
SB_DEVICE T load_relaxed(const T *source) {
    return *static_cast<const volatile T *>(source);
}

template <class T>
SB_DEVICE void store_relaxed(T *target, T value) {
    *static_cast<volatile T *>(target) = value;
}

SB_DEVICE void back_off() {
    __nanosleep(20);
}

SB_DEVICE void abort_kernel() {
    __trap();
}

SB_DEVICE void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Releasing the next launch before this block ends would gain less than it loses: its blocks
 * would crowd onto whichever SMs have room at that moment. */
SB_DEVICE void follow_previous_launch() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

inline sb_status status_of(cudaError_t error) {
    return error == cudaSuccess ? SB_OK : SB_DEVICE_ERROR;
}

inline Gpu whole_gpu() {
    int device = 0;
    Gpu gpu;
    const bool known =
        cudaGetDevice(&device) == cudaSuccess &&
        cudaDeviceGetAttribute(&gpu.sms, cudaDevAttrMultiProcessorCount, device) == cudaSuccess &&
        cudaDeviceGetAttribute(&gpu.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                               device) == cudaSuccess;
    return known ? gpu : Gpu{};
}

inline Gpu current_gpu() {
    return under_cap(whole_gpu());
}

template <class... Parameters, class... Arguments>
sb_status launch(void (*kernel)(Parameters...), const Launch &shape, Arguments... arguments) {
    constexpr size_t shared_without_asking = size_t{48} * 1024;
    if (shape.blocks > max_blocks)
        return SB_UNSUPPORTED;
    const size_t shared_bytes = shared_request(shape, whole_gpu);
    /* Always the same figure, or two host threads could undo each other's request. */
    if (shared_bytes > shared_without_asking &&
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             whole_gpu().shared_bytes) != cudaSuccess)
        return SB_DEVICE_ERROR;

    /* Code compiled for an older GPU lacks the wait, even when it runs on a newer one. */
    cudaFuncAttributes compiled = {};
    if (shape.chained && cudaFuncGetAttributes(&compiled, kernel) != cudaSuccess)
        return SB_DEVICE_ERROR;
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;

    cudaLaunchConfig_t config = {};
    config.gridDim = unsigned(shape.blocks);
    config.blockDim = unsigned(shape.threads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = static_cast<cudaStream_t>(shape.stream);
    config.attrs = &overlap;
    config.numAttrs = compiled.ptxVersion >= 90 ? 1 : 0;
    return status_of(cudaLaunchKernelEx(&config, kernel, arguments...));
}

} // namespace sb::SB_TARGET

#endif
