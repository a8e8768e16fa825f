/* What the two extension modules share. */
#pragma once

#include <nanobind/nanobind.h>

#if defined(SB_HAVE_CUDA)
inline constexpr const char *gpu_backend = "cuda";
#elif defined(SB_HAVE_HIP)
inline constexpr const char *gpu_backend = "hip";
#else
inline constexpr const char *gpu_backend = "";
#endif

inline void *as_pointer(uintptr_t address) {
    return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
}
