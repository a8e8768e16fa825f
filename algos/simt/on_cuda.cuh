/* simt.cuh for NVIDIA GPUs, from sm_75 and CUDA 12.0 on. That version has no early-clobber
 * constraint, so each piece of assembly writes its output last. */
#ifndef SB_ALGOS_SIMT_ON_CUDA_CUH
#define SB_ALGOS_SIMT_ON_CUDA_CUH

#include <cuda_runtime.h>

#include "algos/simt/on_gpu.cuh"

/* Turing's SM holds 1,024 threads and later consumer parts' 1,536; tunings assume 2,048. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SB_KERNEL(threads, blocks) static __global__ __launch_bounds__(threads, blocks)
#else
#define SB_KERNEL(threads, blocks) static __global__ __launch_bounds__(threads)
#endif

namespace sb::SB_TARGET {

constexpr int warp_size = 32;
using LaneMask = uint32_t;
constexpr LaneMask all_lanes = ~LaneMask{0};

SB_DEVICE void sync_warp() {
    __syncwarp();
}

SB_DEVICE LaneMask ballot(bool vote) {
    return __ballot_sync(all_lanes, vote);
}

template <class T>
SB_DEVICE T shuffle(const T &value, int lane) {
    return word_by_word(value, [=](uint32_t word) { return __shfl_sync(all_lanes, word, lane); });
}

template <class T>
SB_DEVICE T shuffle_xor(const T &value, int mask) {
    return word_by_word(value,
                        [=](uint32_t word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

/* Sorts saturate the pipe that compares and selects, while the multiplier idles. Multiplying by a
 * one that the compiler cannot see through moves work from the first to the second. */
SB_DEVICE uint32_t opaque_one() {
    return blockDim.y;
}

SB_DEVICE void copy_word_if(bool wanted, uint32_t &target, uint32_t source) {
    asm("{ .reg .pred wanted; setp.ne.u32 wanted, %2, 0; @wanted mul.lo.u32 %0, %1, %3; }"
        : "+r"(target)
        : "r"(source), "r"(uint32_t{wanted}), "r"(opaque_one()));
}

template <class T>
SB_DEVICE void copy_if(bool wanted, T &target, const T &source) {
    constexpr int count = sizeof(T) / sizeof(uint32_t);
    uint32_t to[count], from[count];
    __builtin_memcpy(to, &target, sizeof to);
    __builtin_memcpy(from, &source, sizeof from);
    SB_UNROLL
    for (int i = 0; i < count; i++)
        copy_word_if(wanted, to[i], from[i]);
    __builtin_memcpy(&target, to, sizeof to);
}

SB_DEVICE uint32_t the_other(uint32_t a, uint32_t b, uint32_t either) {
    uint32_t other;
    asm("{ .reg .b32 sum; mad.lo.u32 sum, %1, %4, %2; mad.lo.u32 %0, %3, %5, sum; }"
        : "=r"(other)
        : "r"(a), "r"(b), "r"(either), "r"(opaque_one()), "r"(-opaque_one()));
    return other;
}

/* Two instructions a bit, where the same in C++ compiles to six. -1 * x - 1 is ~x. */
SB_DEVICE LaneMask lanes_agreeing_on(uint32_t word, uint32_t bit) {
    LaneMask lanes;
    asm volatile("{ .reg .pred set; .reg .b32 masked, votes;"
                 "  and.b32 masked, %1, %2; setp.ne.u32 set, masked, 0;"
                 "  vote.sync.ballot.b32 votes, set, -1; @!set mad.lo.u32 votes, votes, %3, %3;"
                 "  mov.b32 %0, votes; }"
                 : "=r"(lanes)
                 : "r"(word), "r"(bit), "r"(-opaque_one()));
    return lanes;
}

template <class T>
SB_DEVICE T *in_global_memory(T *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* `value`, plus that of the lane `distance` below if there is one. */
SB_DEVICE uint32_t add_lane_below(uint32_t value, int distance) {
    asm volatile("{ .reg .pred exists; .reg .b32 other;"
                 "  shfl.sync.up.b32 other|exists, %0, %1, 0, -1; @exists add.u32 %0, %0, other; }"
                 : "+r"(value)
                 : "r"(distance));
    return value;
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

inline Gpu current_gpu() {
    int device = 0;
    Gpu gpu;
    const bool known =
        cudaGetDevice(&device) == cudaSuccess &&
        cudaDeviceGetAttribute(&gpu.sms, cudaDevAttrMultiProcessorCount, device) == cudaSuccess &&
        cudaDeviceGetAttribute(&gpu.shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                               device) == cudaSuccess;
    return known ? gpu : Gpu{};
}

template <class... Parameters, class... Arguments>
sb_status launch(void (*kernel)(Parameters...), const Launch &shape, Arguments... arguments) {
    constexpr size_t shared_without_asking = size_t{48} * 1024;
    if (shape.blocks > max_blocks)
        return SB_UNSUPPORTED;
    /* Always the same figure, or two host threads could undo each other's request. */
    if (shape.shared_bytes > shared_without_asking &&
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             current_gpu().shared_bytes) != cudaSuccess)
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
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = static_cast<cudaStream_t>(shape.stream);
    config.attrs = &overlap;
    config.numAttrs = compiled.ptxVersion >= 90 ? 1 : 0;
    return status_of(cudaLaunchKernelEx(&config, kernel, arguments...));
}

} // namespace sb::SB_TARGET

#endif
