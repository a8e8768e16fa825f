/* What the warp and block sorts need of the machine: CUDA, HIP, or CUDA on the emulator.
 *
 * The library compiles these headers too, and sets three macros first (see simt.cuh):
 *
 *   SB_LAYER         the namespace, so that one program can hold the code for several targets
 *   SB_FLAT_BLOCKS   a promise that blocks have one dimension
 *   SB_OWN_MACHINE   its emulator has supplied the names of on_cuda.cuh and on_gpu.cuh */
#ifndef SORTBENCH_DEVICE_MACHINE_CUH
#define SORTBENCH_DEVICE_MACHINE_CUH

#include <stddef.h>
#include <stdint.h>
#include <type_traits>

#ifndef SB_LAYER
#define SB_LAYER sortbench::detail
#endif

#if defined(SB_OWN_MACHINE)
#elif defined(__HIP__)
#include <sortbench/device/on_hip.cuh>
#elif defined(__CUDACC__)
#include <sortbench/device/on_cuda.cuh>
#else
#error "sortbench/device.cuh needs nvcc, hipcc, or `sortbench check --plugin FILE.cu`"
#endif

namespace SB_LAYER {

/* One AMD binary serves both widths, so whatever the host sizes must suit either. */
constexpr int min_warp_size = 32;
constexpr int max_warp_size = 64;

SB_DEVICE int lane_index() {
    return thread_index() & (warp_size - 1);
}

SB_DEVICE LaneMask lanes_below() {
    return (LaneMask{1} << lane_index()) - 1;
}

/* A thread's index within its own part, in a block cut into parts of Threads. Zero is no cut. */
template <int Threads>
SB_DEVICE int index_in_part(int thread = thread_index()) {
    if constexpr (Threads == 0)
        return thread;
    else
        return int(unsigned(thread) % Threads);
}

template <int Part = 0>
SB_DEVICE int warp_index() {
    return int(unsigned(index_in_part<Part>()) / warp_size);
}

#ifndef SB_HAVE_PTX /* which has faster forms */
template <class T>
SB_DEVICE void copy_if(bool wanted, T &target, const T &source) {
    target = wanted ? source : target;
}

/* Whichever of a and b is not `either`. */
SB_DEVICE uint32_t the_other(uint32_t a, uint32_t b, uint32_t either) {
    return a + b - either;
}

SB_DEVICE uint32_t add_lane_below(uint32_t value, int distance) {
    const uint32_t other = shuffle(value, lane_index() - distance);
    return lane_index() >= distance ? value + other : value;
}

/* The lanes whose words have the same value as ours at `bit`, a power of two. */
SB_DEVICE LaneMask lanes_agreeing_on(uint32_t word, uint32_t bit) {
    const LaneMask set = ballot(word & bit);
    return word & bit ? set : ~set;
}
#endif

#ifndef SB_OWN_MACHINE /* which does it in one step */
/* The lanes whose words have the same lowest Bits bits as ours. */
template <int Bits>
SB_DEVICE LaneMask match_low_bits(uint32_t word) {
    LaneMask same = ~LaneMask{0};
    SB_UNROLL
    for (int bit = 0; bit < Bits; bit++)
        same &= lanes_agreeing_on(word, 1U << bit);
    return same;
}
#endif

} // namespace SB_LAYER

#endif
