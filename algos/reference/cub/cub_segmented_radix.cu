/* cub::DeviceSegmentedRadixSort: one block for each segment. */
#include "algos/reference/cub/cub.cuh"

#include <cub/device/device_segmented_radix_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort : CubSort {
    static constexpr sb_buffers other_form = SB_BUFFERS_DOUBLE;
    static constexpr bool takes_counter = false;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                            Arrays &&...arrays) {
        using Cub = cub::DeviceSegmentedRadixSort;
        const auto count = static_cast<int>(problem.count);
        const auto segments = static_cast<int>(sb_row_count(&problem));
        const auto begins = cub_iterator(SegmentBound::begin(problem));
        const auto ends = cub_iterator(SegmentBound::end(problem));
        const auto first = begin_bit(problem), last = end_bit(problem);
        if constexpr (PAIRS && DESCENDING)
            return Cub::SortPairsDescending(scratch, bytes, arrays..., count, segments, begins,
                                            ends, first, last, stream(problem));
        else if constexpr (PAIRS)
            return Cub::SortPairs(scratch, bytes, arrays..., count, segments, begins, ends, first,
                                  last, stream(problem));
        else if constexpr (DESCENDING)
            return Cub::SortKeysDescending(scratch, bytes, arrays..., count, segments, begins, ends,
                                           first, last, stream(problem));
        else
            return Cub::SortKeys(scratch, bytes, arrays..., count, segments, begins, ends, first,
                                 last, stream(problem));
    }
};

} // namespace

SB_SORT(cub_segmented_radix) = {
    SB_SORT_HEADER,
    .name = "cub-segmented-radix",
    .summary = "cub::DeviceSegmentedRadixSort",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = Sort::keys,
    .values = Sort::values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
    .row_pitches = true,
};
