/* cub::DeviceMergeSort, out of place. Its header promises no stability for these calls. */
#include "algos/reference/device_sort.cuh"

#include <cub/device/device_merge_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys | SB_BIT(SB_U64);
    static constexpr uint32_t orders = both_orders;

    template <bool DESCENDING, class Key, class Value>
    static cudaError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                            const sb_problem &problem) {
        const auto count = static_cast<uint32_t>(problem.count);
        if constexpr (has_values<Value>)
            return cub::DeviceMergeSort::SortPairsCopy(scratch, bytes, io.keys_in, io.values_in,
                                                       io.keys_out, io.values_out, count,
                                                       Precedes<DESCENDING>{}, stream(problem));
        else
            return cub::DeviceMergeSort::SortKeysCopy(scratch, bytes, io.keys_in, io.keys_out,
                                                      count, Precedes<DESCENDING>{},
                                                      stream(problem));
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
    .values = usual_values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = UINT32_MAX,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
};
