/* cub::DeviceSegmentedRadixSort, out of place: one block for each segment. */
#include "algos/reference/cub/bounds.cuh"

#include <cub/device/device_segmented_radix_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys;
    static constexpr uint32_t orders = both_orders;

    template <bool DESCENDING, class Key, class Value>
    static cudaError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                            const sb_problem &problem) {
        using Cub = cub::DeviceSegmentedRadixSort;
        const auto count = static_cast<int>(problem.count);
        const auto segments = static_cast<int>(segment_count(problem));
        const auto begins = cub_iterator(SegmentBound::begin(problem));
        const auto ends = cub_iterator(SegmentBound::end(problem));
        const auto first = begin_bit(problem), last = end_bit(problem);
        if constexpr (has_values<Value> && DESCENDING)
            return Cub::SortPairsDescending(scratch, bytes, io.keys_in, io.keys_out, io.values_in,
                                            io.values_out, count, segments, begins, ends, first,
                                            last, stream(problem));
        else if constexpr (has_values<Value>)
            return Cub::SortPairs(scratch, bytes, io.keys_in, io.keys_out, io.values_in,
                                  io.values_out, count, segments, begins, ends, first, last,
                                  stream(problem));
        else if constexpr (DESCENDING)
            return Cub::SortKeysDescending(scratch, bytes, io.keys_in, io.keys_out, count, segments,
                                           begins, ends, first, last, stream(problem));
        else
            return Cub::SortKeys(scratch, bytes, io.keys_in, io.keys_out, count, segments, begins,
                                 ends, first, last, stream(problem));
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
    .values = usual_values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
};
