/* rocPRIM's segmented radix sort, out of place. With many segments it reads their size classes
 * back to the host. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include "algos/reference/rocprim/segmented_radix_sort.cuh"

#include <rocprim/iterator/transform_iterator.hpp>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys;
    static constexpr uint32_t orders = rocprim_orders;

    template <bool DESCENDING, class Key, class Value>
    static hipError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                           const sb_problem &problem) {
        const auto count = static_cast<unsigned>(problem.count);
        const auto segments = static_cast<unsigned>(segment_count(problem));
        const rocprim::counting_iterator<int> numbers(0);
        const auto begins = rocprim::make_transform_iterator(numbers, SegmentBound::begin(problem));
        const auto ends = rocprim::make_transform_iterator(numbers, SegmentBound::end(problem));
        const auto first = static_cast<unsigned>(begin_bit(problem));
        const auto last = static_cast<unsigned>(end_bit(problem));
        if constexpr (has_values<Value> && DESCENDING)
            return rocprim::segmented_radix_sort_pairs_desc(
                scratch, bytes, writable(io.keys_in), io.keys_out, writable(io.values_in),
                io.values_out, count, segments, begins, ends, first, last, stream(problem));
        else if constexpr (has_values<Value>)
            return rocprim::segmented_radix_sort_pairs(
                scratch, bytes, writable(io.keys_in), io.keys_out, writable(io.values_in),
                io.values_out, count, segments, begins, ends, first, last, stream(problem));
        else if constexpr (DESCENDING)
            return rocprim::segmented_radix_sort_keys_desc(scratch, bytes, writable(io.keys_in),
                                                           io.keys_out, count, segments, begins,
                                                           ends, first, last, stream(problem));
        else
            return rocprim::segmented_radix_sort_keys(scratch, bytes, writable(io.keys_in),
                                                      io.keys_out, count, segments, begins, ends,
                                                      first, last, stream(problem));
    }
};

} // namespace

SB_SORT(rocprim_segmented_radix) = {
    SB_SORT_HEADER,
    .name = "rocprim-segmented-radix",
    .summary = "rocprim::segmented_radix_sort_keys and segmented_radix_sort_pairs",
    .role = SB_REFERENCE,
    .library = SB_ROCPRIM_LIBRARY,
    .not_native = rocprim_on_cuda,
    .keys = Sort::keys,
    .values = usual_values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .bit_ranges = true,
    .ascending_only = Sort::orders != both_orders,
    .synchronises = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = run_on_some_bits<Sort>,
};
