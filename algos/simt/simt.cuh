/* The one header through which kernels reach the machine: CUDA, HIP or the emulator.
 *
 * What the public warp and block sorts need is in sortbench/device/machine.cuh. With that, each
 * platform header supplies the same names:
 *
 *   SB_KERNEL(threads, blocks)   a kernel, its most threads a block, its fewest blocks an SM
 *   SB_DEVICE, SB_HOST_DEVICE, SB_UNROLL, SB_NO_UNROLL
 *   warp_size, LaneMask          32 or 64 lanes; known to device code only (see min_warp_size)
 *   thread_index(), block_size(), block_index(), block_count()
 *   shared_memory<T>()           the block's shared memory, as sized at launch
 *   sync_block(), sync_warp(), ballot(), shuffle(), shuffle_xor()   for whole warps only
 *   warp_sum(), warp_min(), warp_max(), match_low_bits()            likewise
 *   atomic_add(), atomic_or(), atomic_min(), atomic_max()           on shared or global memory
 *   load_relaxed(), store_relaxed(), fence_device()                 between blocks
 *   back_off(), abort_kernel()   for a bounded wait
 *   cycle_count()                the SM's clock, as a number that no input can foresee
 *   prefetch()                   a hint to bring a line into L2
 *   follow_previous_launch()     see Launch::chained
 *   launch(), current_gpu()                                         on the host
 *
 * Code that includes this lives in sb::SB_TARGET, so one program can hold it for several targets.
 */
#ifndef SB_ALGOS_SIMT_SIMT_CUH
#define SB_ALGOS_SIMT_SIMT_CUH

#include "algos/simt/shared_cap.h"

#include <sortbench/problem.h>

#include <cstring>
#include <type_traits>

namespace sb::SB_TARGET {

/* A block may have this much shared memory on every GPU that we build for. */
constexpr int portable_shared_bytes = 64 * 1024;
constexpr uint64_t max_blocks = 0x7fffffff;

/* If the runtime cannot describe the GPU these defaults stand, and the next launch fails. */
struct Gpu {
    int sms = 1;
    int shared_bytes = portable_shared_bytes; /* the most for one block */
};

struct Launch {
    void *stream;
    uint64_t blocks;
    int threads;
    size_t shared_bytes = 0;
    /* The kernel may be placed on the GPU while the one before it still runs, which hides much of
     * a launch's cost. It must call follow_previous_launch() before it touches memory that the
     * one before may use. */
    bool chained = false;
};

constexpr bool chained = true;

inline Gpu under_cap(Gpu gpu) {
    if (sb_shared_cap && sb_shared_cap < gpu.shared_bytes)
        gpu.shared_bytes = sb_shared_cap;
    return gpu;
}

/* The shared memory that a launch asks of a real GPU. */
inline size_t shared_request(const Launch &shape, Gpu (*whole_gpu)()) {
    const int most = sb_shared_cap ? whole_gpu().shared_bytes : 0;
    if (sb_shared_cap >= most || shape.shared_bytes > size_t(most))
        return shape.shared_bytes;
    return size_t(sb_bytes_under_cap(most, sb_shared_cap, int(shape.shared_bytes)));
}

} // namespace sb::SB_TARGET

#define SB_LAYER sb::SB_TARGET
#define SB_FLAT_BLOCKS

#if !defined(SB_FOR_CUDA) && !defined(SB_FOR_HIP)
#define SB_OWN_MACHINE
#include "algos/simt/on_emulator.cuh"
#endif

#include <sortbench/device/machine.cuh>

#if defined(SB_FOR_CUDA)
#include "algos/simt/on_cuda.cuh"
#elif defined(SB_FOR_HIP)
#include "algos/simt/on_hip.cuh"
#endif

/* Returns from the calling function unless `call` gives SB_OK. */
#define SB_TRY(...)                                                                                \
    do {                                                                                           \
        if (const sb_status failure = (__VA_ARGS__); failure != SB_OK)                             \
            return failure;                                                                        \
    } while (false)

namespace sb::SB_TARGET {

/* A block of a multiple of this many threads has no partial warp. */
#if defined(SB_FOR_CUDA) || defined(SB_FOR_EMU32)
constexpr int whole_warp_threads = min_warp_size;
#else
constexpr int whole_warp_threads = max_warp_size;
#endif

#ifndef SB_FOR_CUDA /* which has faster forms */
/* A promise that spares a pointer chosen at run time the slower generic accesses. */
template <class T>
SB_DEVICE T *in_global_memory(T *pointer) {
    return pointer;
}

SB_DEVICE uint32_t high_product(uint32_t a, uint32_t b) {
    return uint32_t(uint64_t{a} * b >> 32);
}

template <class T>
SB_DEVICE T settled(T value) {
    return value;
}
#endif

#if defined(SB_FOR_CUDA) || defined(SB_FOR_HIP) /* the emulator does each in one step */
#if __CUDA_ARCH__ >= 800
#define SB_WARP_REDUCTION(name, instruction, combined)                                             \
    SB_DEVICE uint32_t name(uint32_t own) {                                                        \
        return instruction(all_lanes, own);                                                        \
    }
#else
#define SB_WARP_REDUCTION(name, instruction, combined)                                             \
    SB_DEVICE uint32_t name(uint32_t own) {                                                        \
        SB_UNROLL                                                                                  \
        for (int mask = 1; mask < warp_size; mask *= 2) {                                          \
            const uint32_t other = shuffle_xor(own, mask);                                         \
            own = (combined);                                                                      \
        }                                                                                          \
        return own;                                                                                \
    }
#endif
SB_WARP_REDUCTION(warp_sum, __reduce_add_sync, own + other)
SB_WARP_REDUCTION(warp_min, __reduce_min_sync, other < own ? other : own)
SB_WARP_REDUCTION(warp_max, __reduce_max_sync, other < own ? own : other)
#undef SB_WARP_REDUCTION

SB_DEVICE uint32_t atomic_min(uint32_t *target, uint32_t value) {
    return atomicMin(target, value);
}

SB_DEVICE uint32_t atomic_max(uint32_t *target, uint32_t value) {
    return atomicMax(target, value);
}
#endif

/* A load that L2 need not keep, so that it displaces as little else as it can. */
template <class T>
SB_DEVICE T load_once(const T *source) {
#ifdef SB_FOR_CUDA
    if constexpr (alignof(T) == sizeof(uint4)) {
        uint4 vectors[sizeof(T) / sizeof(uint4)];
        SB_UNROLL
        for (uint4 &vector : vectors)
            vector = __ldcs(reinterpret_cast<const uint4 *>(source) + (&vector - vectors));
        T value;
        __builtin_memcpy(&value, vectors, sizeof value);
        return value;
    }
#endif
    return *source;
}

/* Lets a chained launch take its place on the GPU now. It pays only if there are SMs to spare. */
SB_DEVICE void release_next_launch() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* One warp asks L2 for a span of memory. Hopper's copy engine does it in one instruction. */
SB_DEVICE void prefetch_span(const void *start, uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    constexpr uint32_t step = 16;
    const uint32_t skipped = -uint32_t(reinterpret_cast<uintptr_t>(start)) % step;
    if (lane_index() == 0 && bytes >= skipped + step)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                         static_cast<const char *>(start) + skipped),
                     "r"((bytes - skipped) / step * step));
#else
    constexpr uint32_t step = 64;
    SB_NO_UNROLL
    for (uint32_t offset = unsigned(lane_index()) * step; offset < bytes;
         offset += warp_size * step)
        prefetch(static_cast<const char *>(start) + offset);
#endif
}

} // namespace sb::SB_TARGET

#endif
