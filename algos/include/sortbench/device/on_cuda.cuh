/* machine.cuh for NVIDIA GPUs, from sm_75 and CUDA 12.0 on. That version has no early-clobber
 * constraint, so each piece of assembly writes its output last. */
#ifndef SORTBENCH_DEVICE_ON_CUDA_CUH
#define SORTBENCH_DEVICE_ON_CUDA_CUH

#include <cuda_runtime.h>

#include <sortbench/device/on_gpu.cuh>

#ifndef SB_EMULATED
#define SB_HAVE_PTX
#endif

namespace SB_LAYER {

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

#ifdef SB_HAVE_PTX
/* Sorts saturate the pipe that compares and selects, while the multiplier idles. Multiplying by a
 * one that the compiler cannot see through moves work from the first to the second. */
SB_DEVICE uint32_t opaque_one() {
#ifdef SB_FLAT_BLOCKS
    return blockDim.y;
#else
    uint32_t one;
    asm("min.u32 %0, %1, 1;" : "=r"(one) : "r"(blockDim.x));
    return one;
#endif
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

/* `value`, plus that of the lane `distance` below if there is one. */
SB_DEVICE uint32_t add_lane_below(uint32_t value, int distance) {
    asm volatile("{ .reg .pred exists; .reg .b32 other;"
                 "  shfl.sync.up.b32 other|exists, %0, %1, 0, -1; @exists add.u32 %0, %0, other; }"
                 : "+r"(value)
                 : "r"(distance));
    return value;
}
#endif

} // namespace SB_LAYER

#endif
