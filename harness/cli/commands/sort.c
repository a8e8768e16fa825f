/* sortbench sort: sorts a file with one algorithm, and writes the result once it has been judged.
 */
#include "datasets/npy.h"
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"
#include "harness/execute/executor.h"

#include <stdlib.h>
#include <string.h>

typedef struct request {
    sb_options options;
    const char *output;
    const char *indices;
} request;

enum { OUTPUT = 0x100, INDICES };

static const struct argp_option options[] = {
    {"output", OUTPUT, "FILE.npy", 0, "Where the sorted keys go; - is standard output", 0},
    {"indices", INDICES, "FILE.npy", 0, "Where the sorted keys' int64 indices go, as from argsort",
     0},
    {0},
};

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    if (key == OUTPUT)
        r->output = text;
    else if (key == INDICES)
        r->indices = text;
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (!r->options.source.path)
        argp_error(state, "--input is required");
    else if (!r->output && (!r->indices || sb_first_case(&r->options.axes).op == SB_OP_SORT))
        argp_error(state, "--output is required");
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Sort a file with one algorithm: by default `auto` on a GPU, and `cpu-radix` without "
           "one. The rows of a 2-D file are sorted apart. Nothing is written unless the result "
           "is right.\v"
           "Examples:\n"
           "  sortbench sort --input keys.npy --output sorted.npy --indices order.npy\n"
           "  sortbench sort --input logits.npy --op topk:50 --output top.npy --indices ids.npy\n"
           "  sortbench sort --input t.csv --column price --key f32 --output sorted.npy\n"
           "  seq 100 | sortbench sort --input - --order desc --output sorted.npy",
};

/* All that is owned, from the input to the files. */
typedef struct sorting {
    sb_case axes;
    sb_key_file input;
    sb_segments segments;
    sb_executor *executor;
    sb_catalog catalog;
    sb_key_file sorted, indices;
    sb_keys values; /* as the sort left them */
} sorting;

static bool read_input(const sb_options *o, sorting *s, sb_error *error) {
    s->axes = sb_first_case(&o->axes);
    const bool names_key = sb_choice_count(&o->axes, SB_AXIS_KEY) > 0;
    if (!sb_load_input(&o->source, names_key ? &s->axes.key : NULL, o->setup.seed, &s->input,
                       error))
        return false;
    s->axes.key = s->input.keys.type;
    s->axes.n = s->input.keys.count;
    s->axes.seed = o->setup.seed;
    return sb_check_case(&s->axes, error) && sb_adopt_rows(&s->input, &s->axes.segments, error) &&
           sb_generate_segments(s->axes.segments, s->axes.n, s->axes.seed, &s->segments, error);
}

/* Unless one is named: `auto` on a GPU or a named backend, and otherwise a host sort. */
static bool choose_sort(sb_setup setup, sorting *s, sb_error *error) {
    const sb_target target = sb_executor_device(s->executor)->target;
    const bool host_is_better =
        setup.device.backend == SB_BACKEND_AUTO && !sb_target_is_gpu(target);
    if (!setup.algos)
        setup.algos = host_is_better ? "cpu-radix" : "auto";
    if (!sb_choose_sorts(&s->catalog, &setup, target, error))
        return false;
    if (s->catalog.count != 1)
        return SB_FAIL(error, SB_EXIT_USAGE, "--algo '%.200s' names %zu sorts; name one",
                       setup.algos, s->catalog.count);
    return s->catalog.entries[0].algo->role != SB_FLOOR ||
           SB_FAIL(error, SB_EXIT_USAGE, "'%s' is a yardstick that does not sort", setup.algos);
}

/* Unless they are named: the narrowest values that the sort takes and that can number the keys. */
static sb_value choose_value(const request *r, const sb_case *axes, const sb_algo *algo) {
    if (sb_choice_count(&r->options.axes, SB_AXIS_VALUE) > 0 && axes->value != SB_VALUE_NONE)
        return axes->value;
    if (axes->op == SB_OP_SORT && !r->indices && algo->values & SB_BIT(SB_VALUE_NONE))
        return SB_VALUE_NONE;
    return algo->values & SB_BIT(SB_VALUE_U32) && axes->n <= UINT32_MAX ? SB_VALUE_U32
                                                                        : SB_VALUE_U64;
}

static bool sort_and_judge(const request *r, sorting *s, sb_error *error) {
    const sb_algo *algo = s->catalog.entries[0].algo;
    s->axes.value = choose_value(r, &s->axes, algo);
    sb_set_input(s->executor, &s->axes, s->input.keys.data, &s->segments);
    sb_result result;
    const sb_verdict *verdict = &result.verdict;
    if (!sb_execute(s->executor, &(sb_task){algo, .seconds = r->options.setup.timeout}, &result,
                    error))
        return false;
    if (verdict->status == SB_CASE_SKIPPED)
        return SB_FAIL(error, result.lacks_memory ? SB_EXIT_MACHINE : SB_EXIT_USAGE, "%s %s",
                       algo->name, verdict->detail);
    return verdict->flaw == SB_FLAW_NONE ||
           SB_FAIL(error, verdict->status == SB_CASE_UNDEFINED ? SB_EXIT_USAGE : SB_EXIT_WRONG,
                   "%s: %s: %s; nothing was written", algo->name,
                   sb_case_status_names[verdict->status], verdict->detail);
}

/* The files have the input's shape, but a top-k's have K to a row. */
static bool fetch_output(sorting *s, sb_error *error) {
    uint64_t count = s->axes.n;
    s->sorted = (sb_key_file){
        .has_rows = s->input.has_rows, .rows = s->input.rows, .row_length = s->input.row_length};
    if (sb_op_is_topk(s->axes.op)) {
        s->sorted.has_rows = s->segments.layout != SB_ARRAY;
        s->sorted.rows = sb_range_count(&s->segments, s->axes.n);
        s->sorted.row_length = s->axes.k;
        count = s->sorted.rows * s->axes.k;
    }
    s->indices = s->sorted;
    const uint64_t values = s->axes.value == SB_VALUE_NONE ? 0 : count;
    return sb_allocate_keys(s->axes.key, count, &s->sorted.keys, error) &&
           sb_allocate_keys(SB_I64, values, &s->indices.keys, error) &&
           sb_allocate_keys(s->axes.value == SB_VALUE_U32 ? SB_U32 : SB_U64, values, &s->values,
                            error) &&
           sb_fetch_output(s->executor, (sb_items){s->sorted.keys.data, s->values.data}, error);
}

/* A key that no segment covers stays where it was. Where there is no index, as in a short row of a
 * top-k or a gap of an argsort, it is -1. A sort's indices count from the start of the input,
 * unless that has two dimensions. */
static bool arrange_output(sorting *s, sb_error *error) {
    const sb_case *axes = &s->axes;
    const bool is_sort = axes->op == SB_OP_SORT, selects = sb_op_is_topk(axes->op);
    const unsigned key_bytes = sb_key_bytes(axes->key), value_bytes = sb_value_bytes(axes->value);
    int64_t *indices = s->indices.keys.data;
    sb_keys keys;
    if (!sb_allocate_keys(axes->key, s->sorted.keys.count, &keys, error))
        return false;
    if (selects)
        memset(keys.data, 0, keys.count * key_bytes);
    else
        memcpy(keys.data, s->input.keys.data, keys.count * key_bytes);
    for (uint64_t i = 0; i < s->indices.keys.count; i++)
        indices[i] = is_sort ? (int64_t)i : -1;
    for (uint64_t row = 0; row < sb_range_count(&s->segments, axes->n); row++) {
        const sb_range range = sb_range_at(&s->segments, axes->n, row);
        const uint64_t first = selects ? row * axes->k : range.begin;
        const uint64_t length = range.end - range.begin;
        const uint64_t end = first + (selects && axes->k < length ? axes->k : length);
        for (uint64_t i = first; i < end && !value_bytes; i++)
            sb_store_bits(keys.data, key_bytes, i, sb_load_bits(s->sorted.keys.data, key_bytes, i));
        for (uint64_t i = first; i < end && value_bytes; i++) {
            const uint64_t value = sb_load_bits(s->values.data, value_bytes, i);
            const uint64_t source =
                is_sort ? sb_index_of_value(axes->value, value) : range.begin + value;
            indices[i] = (int64_t)(source - (is_sort && !s->input.has_rows ? 0 : range.begin));
            sb_store_bits(keys.data, key_bytes, i,
                          sb_load_bits(s->input.keys.data, key_bytes, source));
        }
    }
    sb_free_keys(&s->sorted.keys);
    s->sorted.keys = keys;
    return true;
}

static bool sort_file(const request *r, sorting *s, sb_error *error) {
    const sb_options *o = &r->options;
    if (!sb_check_named_outputs(o, r->output, r->indices, error) ||
        !sb_check_npy_name(r->output, error) || !sb_check_npy_name(r->indices, error) ||
        !sb_check_sorts(&o->setup, error))
        return false;
    s->executor = sb_executor_open(&(sb_executor_setup){o->setup.device, .memory_share = 1}, error);
    return s->executor && choose_sort(o->setup, s, error) && read_input(o, s, error) &&
           sort_and_judge(r, s, error) && fetch_output(s, error) && arrange_output(s, error) &&
           (r->output ? sb_write_arrays(r->output, &s->sorted, r->indices, &s->indices, error)
                      : sb_write_arrays(r->indices, &s->indices, NULL, NULL, error));
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const sb_usage usage = {&parser,
                                   SB_TAKES_AXES | SB_TAKES_SORTS | SB_TAKES_BACKEND |
                                       SB_TAKES_INPUT | SB_TAKES_SEED | SB_TAKES_TIMEOUT,
                                   SB_BIT(SB_AXIS_N) | SB_BIT(SB_AXIS_DIST) |
                                       SB_BIT(SB_AXIS_TIMING)};
    request r = {0};
    sb_parse_command(&usage, argc, argv, &r, &r.options);
    sorting s = {0};
    const bool written = sort_file(&r, &s, error);
    sb_executor_close(s.executor);
    sb_catalog_close(&s.catalog);
    sb_free_segments(&s.segments);
    sb_free_keys(&s.input.keys);
    sb_free_keys(&s.sorted.keys);
    sb_free_keys(&s.indices.keys);
    sb_free_keys(&s.values);
    sb_free_choices(&r.options.axes);
    return written ? SB_EXIT_OK : error->code;
}

const sb_command sb_sort_command = {
    .name = "sort", .summary = "Sort a file with one algorithm", .run = run};
