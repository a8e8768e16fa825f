/* cub::DeviceRadixSort, out of place. */
#include "algos/reference/device_sort.cuh"

#include <cub/device/device_radix_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys | SB_BIT(SB_I32) | SB_BIT(SB_U64) | SB_BIT(SB_F64);
    static constexpr uint32_t orders = both_orders;

    /* CUB picks its offset type from the count's, and is faster with 32 bits. */
    template <bool DESCENDING, class Key, class Value>
    static cudaError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                            const sb_problem &problem) {
        const auto sort = [&](auto count) {
            const auto first = begin_bit(problem), last = end_bit(problem);
            if constexpr (has_values<Value> && DESCENDING)
                return cub::DeviceRadixSort::SortPairsDescending(
                    scratch, bytes, io.keys_in, io.keys_out, io.values_in, io.values_out, count,
                    first, last, stream(problem));
            else if constexpr (has_values<Value>)
                return cub::DeviceRadixSort::SortPairs(scratch, bytes, io.keys_in, io.keys_out,
                                                       io.values_in, io.values_out, count, first,
                                                       last, stream(problem));
            else if constexpr (DESCENDING)
                return cub::DeviceRadixSort::SortKeysDescending(
                    scratch, bytes, io.keys_in, io.keys_out, count, first, last, stream(problem));
            else
                return cub::DeviceRadixSort::SortKeys(scratch, bytes, io.keys_in, io.keys_out,
                                                      count, first, last, stream(problem));
        };
        if constexpr (all_types) {
            if (problem.count > UINT32_MAX)
                return sort(problem.count);
        }
        return sort(static_cast<uint32_t>(problem.count));
    }
};

} // namespace

SB_SORT(cub_radix) = {
    SB_SORT_HEADER,
    .name = "cub-radix",
    .summary = "cub::DeviceRadixSort",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = Sort::keys,
    .values = usual_values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = all_types ? 0 : UINT32_MAX,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
};
