/* HIP's votes and shuffles on CUDA. HIP's take no mask, since an AMD wave runs in lockstep, so each
 * one here works out which lanes rocPRIM's sorts reach it with. */
#pragma once

/* These declare overloads of __shfl, so they must come before the macros below. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define SB_LANE_FUNCTION __device__ __forceinline__

SB_LANE_FUNCTION unsigned __lane_id() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

SB_LANE_FUNCTION unsigned __mbcnt_lo(unsigned lanes, unsigned add) {
    unsigned below;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    return __popc(lanes & below) + add;
}

SB_LANE_FUNCTION void __builtin_amdgcn_wave_barrier() {
    __syncwarp();
}

extern "C" SB_LANE_FUNCTION void __builtin_amdgcn_s_sleep(int ticks) {
    __nanosleep(32u * ticks);
}

/* Named only in templates that need DPP. They have no definition, so a use fails to build. */
__device__ int __builtin_amdgcn_mov_dpp(int, int, int, int, bool);
__device__ int __builtin_amdgcn_ds_swizzle(int, int);

namespace sb::hip_lanes {

constexpr unsigned all_lanes = 0xffffffffu;

/* The whole warp reaches a vote, though perhaps diverged in a look-back loop, so __activemask()
 * would be wrong. The __syncwarp orders the digit counters that lanes update in turn. */
SB_LANE_FUNCTION unsigned ballot(int vote) {
    __syncwarp();
    return __ballot_sync(all_lanes, vote);
}

SB_LANE_FUNCTION int any(int vote) {
    return __any_sync(all_lanes, vote);
}

SB_LANE_FUNCTION int all(int vote) {
    return __all_sync(all_lanes, vote);
}

/* One whole logical warp takes part in a scan or a reduction. A block's warps must therefore
 * number a power of two, or the scan of their totals waits for lanes that never come. */
SB_LANE_FUNCTION unsigned logical_warp(int width) {
    return width >= 32 ? all_lanes : ((1u << width) - 1u) << (__lane_id() & ~(width - 1));
}

SB_LANE_FUNCTION int shuffle(int value, int source, int width) {
    return __shfl_sync(logical_warp(width), value, source, width);
}

SB_LANE_FUNCTION int shuffle_up(int value, unsigned distance, int width) {
    return __shfl_up_sync(logical_warp(width), value, distance, width);
}

SB_LANE_FUNCTION int shuffle_down(int value, unsigned distance, int width) {
    return __shfl_down_sync(logical_warp(width), value, distance, width);
}

/* The networks shuffle values inside `if (swap)`, where only a lane and its partner are sure to
 * come. Pairs that arrive together share one shuffle; a lane whose partner is late waits for it.
 * An unrolled network holds hundreds of these, which take minutes to compile if inlined. */
static __device__ __noinline__ int shuffle_xor(int value, int distance, int width) {
    const unsigned present = __activemask();
    const unsigned partner = 1u << (__lane_id() ^ distance);
    const int shuffled = __shfl_xor_sync(present, value, distance, width);
    if (__builtin_expect(!(present & partner), 0))
        return __shfl_xor_sync(1u << __lane_id() | partner, value, distance, width);
    return shuffled;
}

} // namespace sb::hip_lanes

/* CUDA still declares these names, for GPUs before Volta, so ours must be macros. The C++ library
 * uses some of them too: include its headers first. */
#define __ballot sb::hip_lanes::ballot
#define __any sb::hip_lanes::any
#define __all sb::hip_lanes::all
#define __shfl sb::hip_lanes::shuffle
#define __shfl_up sb::hip_lanes::shuffle_up
#define __shfl_down sb::hip_lanes::shuffle_down
#define __shfl_xor sb::hip_lanes::shuffle_xor
