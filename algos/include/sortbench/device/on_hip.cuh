/* machine.cuh for AMD GPUs, whose wavefronts have 32 or 64 lanes and run in lockstep. */
#ifndef SORTBENCH_DEVICE_ON_HIP_CUH
#define SORTBENCH_DEVICE_ON_HIP_CUH

#include <hip/hip_runtime.h>

#include <sortbench/device/on_gpu.cuh>

namespace SB_LAYER {

/* ROCm 7 has no macro for the width, and ROCm 5's compilers may have none for the GPU's family. */
#if HIP_VERSION_MAJOR < 6
constexpr int warp_size = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(__GFX8__) || defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__)
constexpr int warp_size = 64;
#else
constexpr int warp_size = 32;
#endif
using LaneMask = std::conditional_t<warp_size == 64, uint64_t, uint32_t>;

SB_DEVICE void sync_warp() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

SB_DEVICE LaneMask ballot(bool vote) {
    return LaneMask(__ballot(vote));
}

template <class T>
SB_DEVICE T shuffle(const T &value, int lane) {
    return word_by_word(value, [=](uint32_t word) { return __shfl(word, lane & (warp_size - 1)); });
}

template <class T>
SB_DEVICE T shuffle_xor(const T &value, int mask) {
    return word_by_word(value, [=](uint32_t word) { return __shfl_xor(word, mask); });
}

} // namespace SB_LAYER

#endif
