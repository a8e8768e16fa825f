/* cub::DeviceRadixSort. */
#include "algos/reference/cub/cub.cuh"

#include <cub/device/device_radix_sort.cuh>

using namespace sb::reference;

namespace {

struct Sort : CubSort {
    static constexpr uint32_t keys = built_keys(SB_BIT(SB_I32) | SB_BIT(SB_U64) | SB_BIT(SB_F16) |
                                                SB_BIT(SB_BF16) | SB_BIT(SB_F64));
    static constexpr uint32_t values = built_values(SB_BIT(SB_VALUE_U64));
    static constexpr sb_buffers other_form = SB_BUFFERS_DOUBLE;
    static constexpr bool takes_counter = false;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                            Arrays &&...arrays) {
        using Cub = cub::DeviceRadixSort;
        const auto first = begin_bit(problem), last = end_bit(problem);
        const auto sort = [&](auto count, auto &...arrays) {
            if constexpr (PAIRS && DESCENDING)
                return Cub::SortPairsDescending(scratch, bytes, arrays..., count, first, last,
                                                stream(problem));
            else if constexpr (PAIRS)
                return Cub::SortPairs(scratch, bytes, arrays..., count, first, last,
                                      stream(problem));
            else if constexpr (DESCENDING)
                return Cub::SortKeysDescending(scratch, bytes, arrays..., count, first, last,
                                               stream(problem));
            else
                return Cub::SortKeys(scratch, bytes, arrays..., count, first, last,
                                     stream(problem));
        };
        /* CUB picks its offset type from the count's, and is faster with 32 bits. */
        if constexpr (types_chosen) {
            if (problem.count > UINT32_MAX)
                return sort(problem.count, arrays...);
        }
        return sort(static_cast<uint32_t>(problem.count), arrays...);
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
    .values = Sort::values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = types_chosen ? 0 : UINT32_MAX,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
};
