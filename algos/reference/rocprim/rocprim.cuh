/* What every rocPRIM reference includes first. Under nvcc, <hip/hip_runtime.h> is the one in
 * on_cuda/, which lets rocPRIM's unmodified headers run on an NVIDIA GPU. */
#pragma once

#include "algos/reference/device_sort.cuh"

#include <hip/hip_runtime.h>
#include <rocprim/config.hpp>

#ifdef SB_FOR_CUDA
/* config.hpp takes nvcc for GCC and drops every unroll pragma. */
#undef ROCPRIM_UNROLL
#undef ROCPRIM_NO_UNROLL
#define ROCPRIM_UNROLL _Pragma("unroll")
#define ROCPRIM_NO_UNROLL _Pragma("unroll 1")
#endif

namespace sb::reference {

constexpr bool rocprim_on_cuda = SB_JOIN(SB_ON_, SB_TARGET) == SB_ON_CUDA;

/* A second direction doubles the longest compiles of the build. */
constexpr uint32_t rocprim_orders = all_types ? both_orders : SB_BIT(SB_ASCENDING);

/* The radix sorts only read their input. But when its type is the output's, one copy of their
 * code serves every pass, where otherwise they need four. */
template <class T>
T *writable(const T *input) {
    return const_cast<T *>(input);
}

/* rocPRIM's radix sorts require end_bit > begin_bit. */
template <class Sort>
sb_status run_on_some_bits(const sb_problem *problem) {
    return begin_bit(*problem) == end_bit(*problem) ? SB_UNSUPPORTED
                                                    : DeviceSort<Sort>::run(problem);
}

} // namespace sb::reference

#ifdef SB_FOR_HIP
#include <iostream> /* rocPRIM's device headers use it without including it */
#endif
