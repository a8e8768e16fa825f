/* The program, as Python runs it. Each hook of base/python.h goes to the function of the same name
 * in sortbench/_hooks.py, and a descriptor's user_data is the Python object that stands for it.
 * The program runs without the GIL, since it may call a sort from several threads. */
#include "python/native/modules.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <omp.h>
#include <sortbench/algo.h>

extern "C" {
#include "base/python.h"

int sb_main(int argc, char **argv);
}

namespace nb = nanobind;

namespace {

nb::handle hooks;
thread_local std::string fault;
thread_local bool has_fault;

nb::handle object_at(const void *pointer) {
    return static_cast<PyObject *>(const_cast<void *>(pointer));
}

/* No exception may cross the C code. One that a hook raises on purpose is the user's mistake. */
template <typename Body>
bool in_python(sb_error *error, const Body &body) {
    const nb::gil_scoped_acquire gil;
    try {
        body();
        return true;
    } catch (const nb::python_error &raised) {
        const bool refused = raised.matches(hooks.attr("Refusal"));
        sb_set_error(error, refused ? SB_EXIT_USAGE : SB_EXIT_MACHINE, "%s",
                     refused ? nb::str(raised.value()).c_str() : raised.what());
        return false;
    }
}

template <typename Body>
void in_python(const Body &body) {
    sb_error error;
    if (!in_python(&error, body))
        fprintf(stderr, "sortbench: %s\n", error.message);
}

/* A method returns None, or else a status and its reason. */
sb_status call_method(const char *name, const sb_problem *problem) {
    std::pair<int, std::string> failure;
    sb_error error;
    const bool returned = in_python(&error, [&] {
        const nb::object result = object_at(problem->context).attr(name)(*problem);
        if (!result.is_none())
            failure = nb::cast<decltype(failure)>(result);
    });
    if (!returned)
        failure = {SB_DEVICE_ERROR, error.message};
    if (failure.first != SB_OK)
        fault = failure.second, has_fault = true;
    return static_cast<sb_status>(failure.first);
}

sb_status set_up(const sb_algo *algo, const sb_problem * /*problem*/, void **context) {
    *context = const_cast<void *>(algo->user_data);
    return SB_OK;
}

/* `fields` is named as sb_algo is. What this allocates lasts as long as the process. */
const sb_algo *make_descriptor(nb::handle sort) {
    const nb::dict fields = nb::cast<nb::dict>(sort.attr("fields")());
    const auto read = [&](const char *name, auto &field) {
        field = nb::cast<std::remove_reference_t<decltype(field)>>(fields[name]);
    };
    auto *algo = new sb_algo{};
    auto *limits = new std::vector<uint64_t>;
    algo->abi_version = SB_ABI_VERSION;
    algo->target = static_cast<sb_target>(nb::cast<int>(fields["target"]));
    algo->role = static_cast<sb_role>(nb::cast<int>(fields["role"]));
    read("name", algo->name);
    read("summary", algo->summary);
    if (!fields["library"].is_none())
        read("library", algo->library);
    read("keys", algo->keys);
    read("values", algo->values);
    read("float_orders", algo->float_orders);
    read("layouts", algo->layouts);
    read("max_length", algo->max_length);
    read("max_count", algo->max_count);
    read("slow_above", algo->slow_above);
    read("stable", algo->stable);
    read("ascending_only", algo->ascending_only);
    read("descending_only", algo->descending_only);
    read("synchronises", algo->synchronises);
    read("path_limits", *limits);
    read("ops", algo->ops);
    read("buffers", algo->buffers);
    read("max_k", algo->max_k);
    read("alignment", algo->alignment);
    read("row_pitches", algo->row_pitches);
    read("any_nan", algo->any_nan);
    limits->push_back(0);
    algo->path_limits = limits->data();
    algo->allocates = true;
    algo->set_up = set_up;
    algo->run = [](const sb_problem *problem) { return call_method("run", problem); };
    algo->user_data = sort.inc_ref().ptr();
    fields.inc_ref(); /* it owns the strings */
    return algo;
}

const sb_algo *const *make_descriptors(nb::handle sorts) {
    auto *list = new std::vector<const sb_algo *>;
    for (const nb::handle sort : sorts)
        list->push_back(make_descriptor(sort));
    list->push_back(nullptr);
    return list->data();
}

/* A path need not be UTF-8. */
nb::object decoded(const char *text) {
    return text ? nb::steal(PyUnicode_DecodeFSDefault(text)) : nb::none();
}

const sb_algo *const *load_plugin(const char *path, uint64_t *hash, sb_error *error) {
    const sb_algo *const *sorts = nullptr;
    in_python(error, [&] {
        const nb::object loaded = hooks.attr("load_plugin")(decoded(path));
        *hash = nb::cast<uint64_t>(loaded[1]);
        sorts = make_descriptors(loaded[0]);
    });
    return sorts;
}

/* A worker is forked to find the target, and it knows no object that is made after that. So the
 * first call, which comes before any fork, makes the lists for both kinds of target. */
const sb_algo *const *references(sb_target target) {
    static const sb_algo *const none[] = {nullptr};
    static const sb_algo *const *lists[2];
    const bool on_gpu = target == SB_ON_CUDA || target == SB_ON_HIP;
    if (!lists[0]) {
        in_python([] {
            for (const bool gpu : {false, true})
                lists[gpu] = make_descriptors(hooks.attr("references")(gpu));
        });
    }
    return lists[on_gpu] ? lists[on_gpu] : none;
}

bool read_keys(const char *path, const char *column, const char **npy, size_t *bytes,
               sb_error *error) {
    return in_python(error, [&] {
        const auto file =
            nb::cast<nb::bytes>(hooks.attr("read_keys")(decoded(path), decoded(column)));
        hooks.attr("last_read") = file;
        *npy = file.c_str();
        *bytes = file.size();
    });
}

pid_t fork_interpreter() {
    pid_t pid = -1;
    in_python([&] { pid = nb::cast<pid_t>(hooks.attr("fork")()); });
    return pid;
}

void print_failure(FILE *stream, const sb_algo *algo, const sb_problem *shape, const char *input,
                   bool raised) {
    in_python([&] {
        const nb::object text = hooks.attr("describe_failure")(object_at(algo->user_data), *shape,
                                                               decoded(input), raised);
        fputs(nb::cast<nb::bytes>(text).c_str(), stream);
    });
}

sb_python_hooks table = {
    .command = nullptr,
    .load_plugin = load_plugin,
    .references = references,
    .read_keys = read_keys,
    .fork = fork_interpreter,
    .enter_worker = [] { in_python([] { hooks.attr("enter_worker")(); }); },
    .note_stack = [](pid_t late) { in_python([&] { hooks.attr("note_stack")(late); }); },
    .is_function = [](const sb_algo *algo) { return algo->set_up == set_up; },
    .take_fault = [] { return std::exchange(has_fault, false) ? fault.c_str() : nullptr; },
    .begin_sample = [](const sb_problem *problem) { return call_method("begin_sample", problem); },
    .call = [](const sb_problem *problem) { return call_method("call", problem); },
    .end_sample = [](const sb_problem *problem) { return call_method("end_sample", problem); },
    .print_failure = print_failure,
};

int run_program(const std::vector<nb::bytes> &words, nb::handle python_hooks) {
    std::vector<char *> argv;
    argv.reserve(words.size() + 1);
    for (const nb::bytes &word : words)
        argv.push_back(strdup(word.c_str()));
    argv.push_back(nullptr);
    hooks = python_hooks;
    table.command = nb::cast<nb::bytes>(hooks.attr("COMMAND")).c_str();
    sb_python = &table;
    const nb::gil_scoped_release others_may_run;
    return sb_main(static_cast<int>(words.size()), argv.data());
}

/* Rows of signed integers over memory that somebody else owns, for from_dlpack(). */
nb::object lend(uintptr_t address, size_t rows, size_t length, int64_t pitch, uint8_t bytes,
                int gpu) {
    const nb::dlpack::dtype integer = {0, static_cast<uint8_t>(8 * bytes), 1};
    const int device = gpu < 0                       ? nb::device::cpu::value
                       : !strcmp(gpu_backend, "hip") ? nb::device::rocm::value
                                                     : nb::device::cuda::value;
    return nb::ndarray<nb::array_api>(as_pointer(address), {rows, length}, {}, {pitch, 1}, integer,
                                      device, std::max(gpu, 0))
        .cast(nb::rv_policy::reference);
}

template <auto member>
uintptr_t number(const sb_problem &problem) {
    return (uintptr_t)(problem.*member);
}

} // namespace

NB_MODULE(_program, module) {
    nb::set_leak_warnings(false); /* descriptors are never freed */
    nb::class_<sb_problem>(module, "Problem")
        .def_prop_ro("count", number<&sb_problem::count>)
        .def_prop_ro("key", number<&sb_problem::key>)
        .def_prop_ro("value", number<&sb_problem::value>)
        .def_prop_ro("keys_in", number<&sb_problem::keys_in>)
        .def_prop_ro("keys_out", number<&sb_problem::keys_out>)
        .def_prop_ro("values_out", number<&sb_problem::values_out>)
        .def_prop_ro("order", number<&sb_problem::order>)
        .def_prop_ro("layout", number<&sb_problem::layout>)
        .def_prop_ro("row_length", number<&sb_problem::row_length>)
        .def_prop_ro("row_pitch", number<&sb_problem::row_pitch>)
        .def_prop_ro("stream", number<&sb_problem::stream>)
        .def_prop_ro("op", number<&sb_problem::op>)
        .def_prop_ro("k", number<&sb_problem::k>);
    module.def("run_program", run_program);
    module.def("lend", lend);
    module.def("stop_threads", [] { omp_pause_resource_all(omp_pause_hard); });
}
