/* rocPRIM's device radix sort, out of place. It sorts one tile, merges tiles up to 2^20 keys, and
 * only then makes a pass for each digit. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include <rocprim/device/device_radix_sort.hpp>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys;
    static constexpr uint32_t orders = rocprim_orders;

    template <bool DESCENDING, class Key, class Value>
    static hipError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                           const sb_problem &problem) {
        const auto count = static_cast<unsigned>(problem.count);
        const auto first = static_cast<unsigned>(begin_bit(problem));
        const auto last = static_cast<unsigned>(end_bit(problem));
        if constexpr (has_values<Value> && DESCENDING)
            return rocprim::radix_sort_pairs_desc(scratch, bytes, writable(io.keys_in), io.keys_out,
                                                  writable(io.values_in), io.values_out, count,
                                                  first, last, stream(problem));
        else if constexpr (has_values<Value>)
            return rocprim::radix_sort_pairs(scratch, bytes, writable(io.keys_in), io.keys_out,
                                             writable(io.values_in), io.values_out, count, first,
                                             last, stream(problem));
        else if constexpr (DESCENDING)
            return rocprim::radix_sort_keys_desc(scratch, bytes, writable(io.keys_in), io.keys_out,
                                                 count, first, last, stream(problem));
        else
            return rocprim::radix_sort_keys(scratch, bytes, writable(io.keys_in), io.keys_out,
                                            count, first, last, stream(problem));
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
    .values = usual_values,
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = INT32_MAX,
    .bit_ranges = true,
    .ascending_only = Sort::orders != both_orders,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = run_on_some_bits<Sort>,
};
