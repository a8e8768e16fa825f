/* sortbench sort: sorts a file with one algorithm, and writes the result once it is checked. */
#include "datasets/npy.h"
#include "harness/cli/checked_sort.h"
#include "harness/cli/commands.h"

#include <string.h>

typedef struct request {
    sb_trial_options trial;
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

enum { FILE_GROUP = 1, ORDER_GROUP, SORT_GROUP, BACKEND_GROUP };

static const struct argp_child children[] = {
    {&sb_file_argp, 0, "The input:", FILE_GROUP},
    {&sb_order_argp, 0, "The order:", ORDER_GROUP},
    {&sb_algo_argp, 0, "The sort:", SORT_GROUP},
    {&sb_backend_argp, 0, "Where it runs:", BACKEND_GROUP},
    {.argp = &sb_key_argp},
    {.argp = &sb_value_argp},
    {.argp = &sb_segments_argp},
    {.argp = &sb_seed_argp},
    {.argp = &sb_timeout_argp},
    {0},
};

static void attach_children(sb_trial_options *o, struct argp_state *state) {
    void *const inputs[] = {&o->source, &o->axes, &o->algos, &o->device, &o->axes,
                            &o->axes,   &o->axes, &o->seed,  &o->timeout};
    memcpy(state->child_inputs, inputs, sizeof inputs);
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        attach_children(&r->trial, state);
        return 0;
    case OUTPUT:
        r->output = text;
        return 0;
    case INDICES:
        r->indices = text;
        return 0;
    case ARGP_KEY_END:
        if (!r->trial.source.path || !r->output)
            argp_error(state, "%s is required", r->trial.source.path ? "--output" : "--input");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .children = children,
    .doc = "Sort a file with one algorithm: by default `auto` on a GPU, and `cpu-radix` without "
           "one. The rows of a 2-D file are sorted apart. Nothing is written unless the result "
           "passes the checker.\v"
           "Examples:\n"
           "  sortbench sort --input keys.npy --output sorted.npy --indices order.npy\n"
           "  sortbench sort --input t.csv --column price --key f32 --output sorted.npy\n"
           "  seq 100 | sortbench sort --input - --order desc --output sorted.npy",
};

static sb_case case_of(const request *r, const sb_keys *keys) {
    const sb_axis_lists *lists = &r->trial.axes.lists;
    return (sb_case){
        .key = keys->type,
        .value = lists->values[0],
        .order = lists->orders[0],
        .names_float_order = lists->float_order_count > 0,
        .float_order = lists->float_orders[0],
        .bits = lists->bits[0],
        .segments = lists->segments[0].spec,
        .n = keys->count,
        .seed = r->trial.seed,
    };
}

static bool write_results(const request *r, const sb_key_file *input, const sb_checked_sort *sort,
                          sb_error *error) {
    sb_key_file sorted = *input, indices = *input;
    sorted.keys.data = sort->sorted;
    indices.keys = (sb_keys){.type = SB_I64, .count = input->keys.count, .data = sort->indices};
    /* As from argsort along the last axis, an index counts from the start of its row. */
    for (uint64_t i = 0; r->indices && input->has_rows && i < input->keys.count; i++)
        sort->indices[i] %= (int64_t)input->row_length;
    return sb_write_arrays(r->output, &sorted, r->indices, &indices, error);
}

static bool sort_input(const request *r, const sb_key_file *input, sb_error *error) {
    sb_segments segments = {0};
    sb_checked_sort sort = {
        .axes = case_of(r, &input->keys),
        .keys = &input->keys,
        .segments = &segments,
        .options = &r->trial,
        .wants_indices = r->indices != NULL,
    };
    const bool written =
        sb_check_bits(sort.axes.bits, sort.axes.key, error) &&
        sb_adopt_rows(input, &sort.axes.segments, error) &&
        sb_generate_segments(sort.axes.segments, sort.axes.n, r->trial.seed, &segments, error) &&
        sb_run_checked_sort(&sort, error) && write_results(r, input, &sort, error);
    sb_release_checked_sort(&sort);
    sb_free_segments(&segments);
    return written;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    request r = {.trial.axes.single = true};
    sb_parse_arguments(&parser, argc, argv, &r);
    const sb_algo_options *algos = &r.trial.algos;
    const sb_key *type = r.trial.axes.lists.key_count ? r.trial.axes.lists.keys : NULL;
    sb_key_file input = {0};
    const bool written =
        sb_check_trial_outputs(&r.trial, r.output, r.indices, error) &&
        sb_check_npy_name(r.output, error) && sb_check_npy_name(r.indices, error) &&
        (!algos->list ||
         sb_catalog_check_names(algos->list, algos->plugins, algos->plugin_count, error)) &&
        sb_load_input(&r.trial.source, type, r.trial.seed, &input, error) &&
        sort_input(&r, &input, error);
    sb_free_keys(&input.keys);
    sb_free_trial_options(&r.trial);
    return written ? SB_EXIT_OK : error->code;
}

const sb_command sb_sort_command = {
    .name = "sort", .summary = "Sort a file with one algorithm", .run = run};
