/* rocPRIM's segmented radix sort. With many segments it reads their size classes
 * back to the host. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include "algos/reference/rocprim/segmented_radix_sort.cuh"

#include <rocprim/iterator/transform_iterator.hpp>

using namespace sb::reference;

namespace {

struct Sort : RocprimSort {
    static constexpr sb_buffers other_form = SB_BUFFERS_DOUBLE;
    static constexpr bool takes_counter = false;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static hipError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                           Arrays &&...arrays) {
        const auto count = static_cast<unsigned>(problem.count);
        const auto segments = static_cast<unsigned>(sb_row_count(&problem));
        const Counter<int> numbers(0);
        const auto begins = rocprim::make_transform_iterator(numbers, SegmentBound::begin(problem));
        const auto ends = rocprim::make_transform_iterator(numbers, SegmentBound::end(problem));
        const auto first = static_cast<unsigned>(begin_bit(problem));
        const auto last = static_cast<unsigned>(end_bit(problem));
        if constexpr (PAIRS && DESCENDING)
            return rocprim::segmented_radix_sort_pairs_desc(scratch, bytes, arrays..., count,
                                                            segments, begins, ends, first, last,
                                                            stream(problem));
        else if constexpr (PAIRS)
            return rocprim::segmented_radix_sort_pairs(scratch, bytes, arrays..., count, segments,
                                                       begins, ends, first, last, stream(problem));
        else if constexpr (DESCENDING)
            return rocprim::segmented_radix_sort_keys_desc(scratch, bytes, arrays..., count,
                                                           segments, begins, ends, first, last,
                                                           stream(problem));
        else
            return rocprim::segmented_radix_sort_keys(scratch, bytes, arrays..., count, segments,
                                                      begins, ends, first, last, stream(problem));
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
    .values = Sort::values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .bit_ranges = true,
    .ascending_only = Sort::orders != both_orders,
    .synchronises = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = run_on_some_bits<Sort>,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
    .row_pitches = true,
};
