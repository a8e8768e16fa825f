/* The call into the sort library. Arrays come as addresses, since a call on a short one has only
 * microseconds to spend and DLPack's protocol is partly written in Python. */
#include "python/native/modules.h"

#include <nanobind/stl/pair.h>
#include <sortbench/sortbench.h>

extern "C" {
#include "base/names.h"
}

namespace nb = nanobind;

namespace {

void raise_unless_ok(sb_status status) {
    if (status == SB_DEVICE_ERROR)
        throw std::runtime_error(sb_last_error());
    if (status != SB_OK)
        throw nb::value_error(sb_last_error());
}

void sort(bool on_gpu, int op, int key, bool descending, int float_order, uint64_t rows,
          uint64_t length, uint64_t pitch, uint64_t k, uintptr_t input, uintptr_t keys,
          uintptr_t indices, uintptr_t stream, nb::handle allocate, nb::handle like) {
    const char *algorithm = on_gpu ? "auto" : "cpu-radix";
    sb_problem problem = {};
    problem.size = sizeof problem;
    problem.count = (rows - 1) * pitch + length;
    problem.key = static_cast<sb_key>(key);
    problem.value = indices ? SB_VALUE_U64 : SB_VALUE_NONE;
    problem.keys_in = as_pointer(input);
    problem.keys_out = as_pointer(keys);
    problem.values_out = as_pointer(indices);
    problem.order = descending ? SB_DESCENDING : SB_ASCENDING;
    problem.float_order = static_cast<sb_float_order>(float_order);
    problem.stream = as_pointer(stream);
    problem.op = static_cast<sb_op>(op);
    problem.k = k;
    problem.indices_only = !keys;
    if (rows > 1) {
        problem.layout = SB_ROWS;
        problem.row_length = length;
        problem.row_pitch = pitch > length ? pitch : 0;
    }
    raise_unless_ok(sb_scratch_bytes(algorithm, &problem, &problem.scratch_bytes));

    /* The caller's allocator orders its reuse of the scratch after the work on the stream. */
    std::pair<nb::object, uintptr_t> scratch;
    if (problem.scratch_bytes) {
        constexpr uintptr_t slack = SB_SCRATCH_ALIGNMENT - 1;
        scratch = nb::cast<decltype(scratch)>(allocate(like, problem.scratch_bytes + slack));
        problem.scratch = as_pointer((scratch.second + slack) & ~slack);
    }
    const nb::gil_scoped_release others_may_run;
    raise_unless_ok(sb_sort(algorithm, &problem));
}

template <typename Enum>
nb::tuple names(const char *(*name)(Enum), int count) {
    nb::list all;
    for (int member = 0; member < count; member++)
        all.append(name(static_cast<Enum>(member)));
    return nb::tuple(all);
}

} // namespace

NB_MODULE(_native, module) {
    module.attr("VERSION") = sb_version();
    module.attr("GPU") = gpu_backend;
    module.attr("KEYS") = names(sb_key_name, SB_KEY_COUNT);
    module.attr("FLOAT_ORDERS") = names(sb_float_order_name, SB_FLOAT_ORDER_COUNT);
    module.attr("OPS") = names(sb_op_name, SB_OP_COUNT);
    module.attr("BUFFERS") = names(sb_buffers_name, SB_BUFFERS_COUNT);
    module.def("sort", sort);
}
