/* cub::DeviceSegmentedSort's stable calls. Its header defines their order by
 * operator<. With many segments it reads their size classes back to the host. */
#include "algos/reference/cub/cub.cuh"

#include <cub/device/device_segmented_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort : CubSort {
    static constexpr sb_buffers other_form = SB_BUFFERS_DOUBLE;
    static constexpr bool takes_counter = false;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                            Arrays &&...arrays) {
        using Cub = cub::DeviceSegmentedSort;
        const auto count = static_cast<int>(problem.count);
        const auto segments = static_cast<int>(sb_row_count(&problem));
        const auto begins = cub_iterator(SegmentBound::begin(problem));
        const auto ends = cub_iterator(SegmentBound::end(problem));
        if constexpr (PAIRS && DESCENDING)
            return Cub::StableSortPairsDescending(scratch, bytes, arrays..., count, segments,
                                                  begins, ends, stream(problem));
        else if constexpr (PAIRS)
            return Cub::StableSortPairs(scratch, bytes, arrays..., count, segments, begins, ends,
                                        stream(problem));
        else if constexpr (DESCENDING)
            return Cub::StableSortKeysDescending(scratch, bytes, arrays..., count, segments, begins,
                                                 ends, stream(problem));
        else
            return Cub::StableSortKeys(scratch, bytes, arrays..., count, segments, begins, ends,
                                       stream(problem));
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
    .values = Sort::values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ROWS) | SB_BIT(SB_SEGMENTS),
    .max_count = INT32_MAX,
    .stable = true,
    .synchronises = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
    .row_pitches = true,
};
