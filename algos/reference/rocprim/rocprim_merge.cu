/* rocPRIM's device merge sort. Its header promises no stability. */
#include "algos/reference/rocprim/rocprim.cuh"

#include <rocprim/device/device_merge_sort.hpp>

using namespace sb::reference;

namespace {

struct Sort : RocprimSort {
    static constexpr sb_buffers other_form = SB_BUFFERS_KEEP;
    static constexpr bool takes_counter = true;

    template <bool DESCENDING, bool PAIRS, class... Arrays>
    static hipError_t call(void *scratch, size_t &bytes, const sb_problem &problem,
                           Arrays &&...arrays) {
        const auto count = static_cast<unsigned>(problem.count);
        return rocprim::merge_sort(scratch, bytes, arrays..., count, Precedes<DESCENDING>{},
                                   stream(problem));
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
    .values = Sort::values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = SB_BIT(SB_ARRAY),
    .max_count = INT32_MAX,
    .ascending_only = Sort::orders != both_orders,
    .scratch_bytes = DeviceSort<Sort>::scratch_bytes,
    .run = DeviceSort<Sort>::run,
    .ops = SB_ALL_OPS,
    .buffers = DeviceSort<Sort>::buffers,
    .key_output = SB_KEYS_OPTIONAL,
};
