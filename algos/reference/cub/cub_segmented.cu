/* cub::DeviceSegmentedSort's stable calls, out of place. Its header defines their order by
 * operator<. With many segments it reads their size classes back to the host. */
#include "algos/reference/cub/bounds.cuh"

#include <cub/device/device_segmented_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys;
    static constexpr uint32_t orders = both_orders;

    template <bool DESCENDING, class Key, class Value>
    static cudaError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                            const sb_problem &problem) {
        using Cub = cub::DeviceSegmentedSort;
        const auto count = static_cast<int>(problem.count);
        const auto segments = static_cast<int>(segment_count(problem));
        const auto begins = cub_iterator(SegmentBound::begin(problem));
        const auto ends = cub_iterator(SegmentBound::end(problem));
        if constexpr (has_values<Value> && DESCENDING)
            return Cub::StableSortPairsDescending(scratch, bytes, io.keys_in, io.keys_out,
                                                  io.values_in, io.values_out, count, segments,
                                                  begins, ends, stream(problem));
        else if constexpr (has_values<Value>)
            return Cub::StableSortPairs(scratch, bytes, io.keys_in, io.keys_out, io.values_in,
                                        io.values_out, count, segments, begins, ends,
                                        stream(problem));
        else if constexpr (DESCENDING)
            return Cub::StableSortKeysDescending(scratch, bytes, io.keys_in, io.keys_out, count,
                                                 segments, begins, ends, stream(problem));
        else
            return Cub::StableSortKeys(scratch, bytes, io.keys_in, io.keys_out, count, segments,
                                       begins, ends, stream(problem));
    }
};

} // namespace

SB_SORT(cub_segmented) = {
    SB_SORT_HEADER,
    .name = "cub-segmented",
    .summary = "cub::DeviceSegmentedSort",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = Sort::keys,
    .values = usual_values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .stable = true,
    .synchronises = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
};
