/* Includes rocPRIM's segmented radix sort, with two repairs made from outside its source. */
#pragma once

#include "algos/reference/rocprim/rocprim.cuh"

#include <rocprim/device/device_partition.hpp>

/* With 3,000 or more segments, rocPRIM 2.10.9 copies 256 bytes into a stack array of 4 or 8. Its
 * call picks this overload, which stops at the end of the array. */
template <class T, size_t N>
hipError_t hipMemcpyAsync(T (*to)[N], const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    return hipMemcpyAsync(static_cast<void *>(to), from, std::min(bytes, sizeof *to), kind, stream);
}

#ifdef SB_FOR_CUDA
namespace sb::reference {

template <class Iterator>
struct LongerThan {
    Iterator begins;
    Iterator ends;
    unsigned limit;

    __host__ __device__ bool operator()(unsigned segment) {
        return static_cast<unsigned>(ends[segment] - begins[segment]) > limit;
    }
};

} // namespace sb::reference

/* The sort hands two host lambdas to a kernel, which nvcc cannot launch. This puts functors in
 * their place at both calls of its local `partitioner`. */
#define SB_LONGER_THAN(limit, lambda)                                                              \
    ((void)lambda, sb::reference::LongerThan<OffsetIterator>{begin_offsets, end_offsets, limit})
#define partitioner(scratch, bytes, in, large, medium, small, counts, n, is_large, is_medium, ...) \
    partitioner(scratch, bytes, in, large, medium, small, counts, n,                               \
                SB_LONGER_THAN(max_medium_segment_length, is_large),                               \
                SB_LONGER_THAN(max_small_segment_length, is_medium), __VA_ARGS__)
#endif

#include <rocprim/device/device_segmented_radix_sort.hpp>

#undef partitioner
