/* rocPRIM's device radix sort. It sorts one tile, merges tiles up to 2^20 keys, and
 * only then makes a pass for each digit. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include <rocprim/device/device_radix_sort.hpp>

using namespace sb::reference;

namespace {

struct Sort : RocprimSort {
    static constexpr sb_buffers other_form = SB_BUFFERS_DOUBLE;
    static constexpr bool takes_counter = true;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static hipError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                           Arrays &&...arrays) {
        const auto count = static_cast<unsigned>(problem.count);
        const auto first = static_cast<unsigned>(begin_bit(problem));
        const auto last = static_cast<unsigned>(end_bit(problem));
        if constexpr (PAIRS && DESCENDING)
            return rocprim::radix_sort_pairs_desc(scratch, bytes, arrays..., count, first, last,
                                                  stream(problem));
        else if constexpr (PAIRS)
            return rocprim::radix_sort_pairs(scratch, bytes, arrays..., count, first, last,
                                             stream(problem));
        else if constexpr (DESCENDING)
            return rocprim::radix_sort_keys_desc(scratch, bytes, arrays..., count, first, last,
                                                 stream(problem));
        else
            return rocprim::radix_sort_keys(scratch, bytes, arrays..., count, first, last,
                                            stream(problem));
    }
};

} // namespace

SB_SORT(rocprim_radix) = {
    SB_SORT_HEADER,
    .name = "rocprim-radix",
    .summary = "rocprim::radix_sort_keys and radix_sort_pairs",
    .role = SB_REFERENCE,
    .library = SB_ROCPRIM_LIBRARY,
    .not_native = rocprim_on_cuda,
    .keys = Sort::keys,
    .values = Sort::values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = INT32_MAX,
    .bit_ranges = true,
    .ascending_only = Sort::orders != both_orders,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = run_on_some_bits<Sort>,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
};
