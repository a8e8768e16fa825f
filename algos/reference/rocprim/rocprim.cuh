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

#include <rocprim/iterator/counting_iterator.hpp>
#include <rocprim/types/double_buffer.hpp>

namespace sb::reference {

constexpr bool rocprim_on_cuda = SB_JOIN(SB_ON_, SB_TARGET) == SB_ON_CUDA;

/* What rocPRIM's device-wide sorts share, for device_sort.cuh. */
struct RocprimSort {
    static constexpr uint32_t keys = built_keys(), values = built_values();
    /* A second direction doubles the longest compiles of the build. */
    static constexpr uint32_t orders = types_chosen ? both_orders : SB_BIT(SB_ASCENDING);

    template <class T>
    using Counter = rocprim::counting_iterator<T>;
    template <class T>
    using DoubleBuffer = rocprim::double_buffer<T>;

    template <class T>
    static T *current(DoubleBuffer<T> &buffer) {
        return buffer.current();
    }
};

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
