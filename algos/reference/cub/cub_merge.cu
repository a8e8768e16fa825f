/* cub::DeviceMergeSort. Its header promises no stability for these calls. */
#include "algos/reference/cub/cub.cuh"

#include <cub/device/device_merge_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort : CubSort {
    static constexpr uint32_t keys = built_keys(SB_BIT(SB_U64));
    static constexpr sb_buffers other_form = SB_BUFFERS_IN_PLACE;
    static constexpr bool takes_counter = true;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                            Arrays &&...arrays) {
        using Cub = cub::DeviceMergeSort;
        const auto count = static_cast<uint32_t>(problem.count);
        const Precedes<DESCENDING> precedes;
        if constexpr (sizeof...(Arrays) == 4) {
            const auto [keys_in, keys_out, values_in, values_out] = std::make_tuple(arrays...);
            return Cub::SortPairsCopy(scratch, bytes, keys_in, values_in, keys_out, values_out,
                                      count, precedes, stream(problem));
        } else if constexpr (PAIRS) {
            return Cub::SortPairs(scratch, bytes, arrays..., count, precedes, stream(problem));
        } else if constexpr (sizeof...(Arrays) == 2) {
            return Cub::SortKeysCopy(scratch, bytes, arrays..., count, precedes, stream(problem));
        } else {
            return Cub::SortKeys(scratch, bytes, arrays..., count, precedes, stream(problem));
        }
    }
};

} // namespace

SB_SORT(cub_merge) = {
    SB_SORT_HEADER,
    .name = "cub-merge",
    .summary = "cub::DeviceMergeSort",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = Sort::keys,
    .values = Sort::values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = UINT32_MAX,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
};
