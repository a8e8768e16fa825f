/* rocPRIM's device merge sort, out of place. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include <rocprim/device/device_merge_sort.hpp>

using namespace sb::reference;

namespace {

struct Sort {
    static constexpr uint32_t keys = usual_keys;
    static constexpr uint32_t orders = rocprim_orders;

    template <bool DESCENDING, class Key, class Value>
    static hipError_t call(void *scratch, size_t &bytes, Buffers<Key, Value> io,
                           const sb_problem &problem) {
        const auto count = static_cast<unsigned>(problem.count);
        if constexpr (has_values<Value>)
            return rocprim::merge_sort(scratch, bytes, io.keys_in, io.keys_out, io.values_in,
                                       io.values_out, count, Precedes<DESCENDING>{},
                                       stream(problem));
        else
            return rocprim::merge_sort(scratch, bytes, io.keys_in, io.keys_out, count,
                                       Precedes<DESCENDING>{}, stream(problem));
    }
};

} // namespace

SB_SORT(rocprim_merge) = {
    SB_SORT_HEADER,
    .name = "rocprim-merge",
    .summary = "rocprim::merge_sort",
    .role = SB_REFERENCE,
    .library = SB_ROCPRIM_LIBRARY,
    .not_native = rocprim_on_cuda,
    .keys = Sort::keys,
    .values = usual_values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = INT32_MAX,
    .ascending_only = Sort::orders != both_orders,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
};
