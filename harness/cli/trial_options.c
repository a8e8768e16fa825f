#include "harness/cli/trial_options.h"

#include "base/paths.h"

#include <stdlib.h>

enum { UNGUARDED = 0x100 };
enum { SORTS_GROUP = 1, BACKEND_GROUP, PROBLEM_GROUP, FILE_GROUP };

static const struct argp_option own_options[] = {
    {"unguarded", UNGUARDED, 0, 0, "Exact, unpoisoned buffers, for compute-sanitizer to watch", 0},
    {0},
};

static const struct argp_child children[] = {
    {&sb_algo_argp, 0, "Sorts (--algo takes a comma-separated list, or all):", SORTS_GROUP},
    {&sb_backend_argp, 0, "Where they run:", BACKEND_GROUP},
    {&sb_axes_argp, 0,
     "Problems (each takes a comma-separated list; those of names also take all; --n "
     "also takes A..B:pow2, A..B:+STEP, and A..B for both ends and each 2^k-1, 2^k, 2^k+1 and "
     "3*2^k between):",
     PROBLEM_GROUP},
    {&sb_file_argp, 0, "Keys from a file, in place of --dist:", FILE_GROUP},
    {.argp = &sb_seed_argp},
    {.argp = &sb_timeout_argp},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    (void)text;
    sb_trial_options *o = state->input;
    void *const inputs[] = {&o->algos, &o->device, &o->axes, &o->source, &o->seed, &o->timeout};
    if (key == ARGP_KEY_INIT)
        memcpy(state->child_inputs, inputs, sizeof inputs);
    if (key != UNGUARDED)
        return ARGP_ERR_UNKNOWN;
    o->unguarded = true;
    return 0;
}

const struct argp sb_trial_argp = {.options = own_options, .parser = parse, .children = children};

sb_setup sb_trial_setup(const sb_trial_options *options) {
    return (sb_setup){
        .algos = options->algos.list,
        .plugins = options->algos.plugins,
        .plugin_count = options->algos.plugin_count,
        .device = options->device,
        .seed = options->seed,
        .timeout = options->timeout,
        .unguarded = options->unguarded,
    };
}

bool sb_check_trial_outputs(const sb_trial_options *options, const char *first, const char *second,
                            sb_error *error) {
    const sb_axis_lists *lists = &options->axes.lists;
    for (size_t i = 0; i < lists->segments_count; i++)
        if (!sb_check_outputs(first, second, &lists->segments[i].spec.path, 1, error))
            return false;
    return sb_check_outputs(first, second, &options->source.path, 1, error) &&
           sb_check_outputs(first, second, options->algos.plugins, options->algos.plugin_count,
                            error);
}

void sb_free_trial_options(sb_trial_options *options) {
    free(options->algos.list);
    sb_free_axis_lists(&options->axes.lists);
}
