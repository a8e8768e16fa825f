#include "harness/run/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* ---- The axes that the user left unset ---- */

static bool fill(sb_choices *choices, sb_axis axis, const char *text, sb_error *error) {
    const bool chosen =
        sb_choice_count(choices, axis) || (axis == SB_AXIS_N && choices->rows.count);
    return chosen || sb_choose(choices, axis, text, error);
}

/* A file of offsets is for the one size at which it ends. */
static bool fill_size_from_offsets(sb_choices *choices, sb_error *error) {
    const sb_choice_list *segments = &choices->on[SB_AXIS_SEGMENTS];
    if (segments->count != 1 || segments->items->axes.segments.form != SB_FORM_FILE)
        return true;
    sb_key_file offsets;
    if (!sb_read_integers(segments->items->axes.segments.path, &offsets, error))
        return false;
    const uint64_t count = offsets.keys.count;
    const uint64_t end = count ? sb_load_bits(offsets.keys.data, sizeof(int64_t), count - 1) : 0;
    sb_free_keys(&offsets.keys);
    return fill(choices, SB_AXIS_N, sb_format("%" PRIu64, end).text, error);
}

/* A file of keys supplies its own size and rows. */
static bool fill_from_file(sb_choices *choices, const sb_key_file *file, sb_error *error) {
    sb_choice_list *segments = &choices->on[SB_AXIS_SEGMENTS];
    sb_case axes = {0};
    for (size_t i = 0; file->has_rows && (i == 0 || i < segments->count); i++) {
        if (i < segments->count)
            axes = segments->items[i].axes;
        if (!sb_adopt_rows(file, &axes.segments, error))
            return false;
    }
    if (file->has_rows) {
        segments->count = 0;
        if (!fill(choices, SB_AXIS_SEGMENTS, sb_axis_table[SB_AXIS_SEGMENTS].print(&axes), error))
            return false;
    }
    return fill(choices, SB_AXIS_DIST, "uniform", error) &&
           fill(choices, SB_AXIS_N, sb_format("%" PRIu64, file->keys.count).text, error);
}

static bool fill_defaults(const sb_request *request, sb_error *error) {
    sb_choices *choices = request->choices;
    bool ok = request->base.file_name
                  ? fill_from_file(choices, &request->files[sb_first_case(choices).key], error)
                  : fill_size_from_offsets(choices, error);
    for (sb_axis axis = 0; ok && axis < SB_AXIS_COUNT; axis++)
        ok = !sb_axis_table[axis].sweep || fill(choices, axis, sb_axis_table[axis].sweep, error);
    return ok;
}

/* ---- The inputs ---- */

/* It also refuses offsets that pass the end of the smallest input. */
static bool hash_files(sb_workload *workload, uint64_t least_size, sb_error *error) {
    const sb_keys *keys = workload->keys;
    uint64_t hash = keys ? XXH3_64bits(keys->data, keys->count * sb_key_bytes(keys->type)) : 0;
    if (workload->axes.segments.form == SB_FORM_FILE) {
        sb_segments offsets = {0};
        if (!sb_generate_segments(workload->axes.segments, least_size, 0, &offsets, error))
            return false;
        hash = XXH3_64bits_withSeed(offsets.begin, offsets.count * sizeof(int64_t), hash);
        hash = XXH3_64bits_withSeed(offsets.end, offsets.count * sizeof(int64_t), hash);
        sb_free_segments(&offsets);
    }
    workload->input_hash = sb_hash_text(hash);
    return true;
}

static bool add_inputs(sb_plan *plan, const sb_case *axes, const sb_sizes *sizes, sb_error *error) {
    const sb_request *request = plan->request;
    sb_workload *workload = &plan->workloads[plan->workload_count++];
    *workload =
        (sb_workload){*axes, axes->file_name ? &request->files[axes->key].keys : NULL, NULL};
    workload->axes.seed = request->setup.seed;
    const uint64_t most = workload->keys ? workload->keys->count : UINT64_MAX;
    for (size_t i = 0; i < sizes->count; i++) {
        const sb_size size = sizes->items[i];
        if (size.count <= most)
            plan->inputs[plan->input_count++] = (sb_input){workload, size};
        else if (size.named || i == 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "%s asks for %" PRIu64 " keys, more than the %" PRIu64
                           " keys of the input",
                           request->choices->rows.count ? "--rows" : "--n", size.count, most);
    }
    return hash_files(workload, sizes->items[0].count, error);
}

static bool add_workload(void *context, const sb_case *axes, sb_error *error) {
    sb_plan *plan = context;
    sb_sizes sizes = {0};
    const bool ok = sb_sizes_for(plan->request->choices, axes, &sizes, error) &&
                    add_inputs(plan, axes, &sizes, error);
    sb_free_sizes(&sizes);
    return ok;
}

static bool count_workload(void *context, const sb_case *axes, sb_error *error) {
    (void)axes;
    sb_plan *counts = context;
    const sb_choices *choices = counts->request->choices;
    counts->workload_count++;
    counts->input_count += choices->sizes.count + choices->rows.count;
    return counts->input_count <= SB_MAX_INPUTS ||
           SB_FAIL(error, SB_EXIT_USAGE, "the axes give more than %d inputs; narrow them",
                   SB_MAX_INPUTS);
}

static bool allocate(sb_plan *plan, size_t workloads, size_t inputs, sb_error *error) {
    plan->workloads = calloc(workloads + 1, sizeof *plan->workloads);
    plan->inputs = calloc(inputs + 1, sizeof *plan->inputs);
    return (plan->workloads && plan->inputs) || SB_OUT_OF_MEMORY(error);
}

static bool list_product(sb_plan *plan, sb_error *error) {
    const sb_request *request = plan->request;
    sb_plan counts = {.request = request};
    sb_case base = request->base;
    base.seed = request->setup.seed;
    return fill_defaults(request, error) &&
           sb_each_workload(request->choices, &base, count_workload, &counts, error) &&
           allocate(plan, counts.workload_count, counts.input_count, error) &&
           sb_each_workload(request->choices, &base, add_workload, plan, error);
}

static bool list_cases(sb_plan *plan, sb_error *error) {
    const sb_request *request = plan->request;
    bool ok = allocate(plan, request->case_count, request->case_count, error);
    for (const sb_case *c = request->cases; ok && c < request->cases + request->case_count; c++)
        ok = add_inputs(plan, c, &(sb_sizes){&(sb_size){c->n, true}, 1}, error);
    return ok;
}

/* ---- Shards ---- */

/* In bytes to make and check. Sampling a small input takes about as long as the first term. */
static double input_cost(const sb_input *input) {
    const sb_case *axes = &input->workload->axes;
    return 0x1p21 +
           (double)input->size.count * (sb_key_bytes(axes->key) + sb_value_bytes(axes->value));
}

static int dearest_first(const void *left, const void *right) {
    const sb_input *a = *(sb_input *const *)left, *b = *(sb_input *const *)right;
    const int order = SB_COMPARE(input_cost(b), input_cost(a));
    return order ? order : SB_COMPARE(a, b);
}

/* The dearest input that is left goes to the shard with the least work so far. */
static bool keep_shard(sb_plan *plan, sb_error *error) {
    sb_input **order = calloc(plan->input_count + 1, sizeof(sb_input *));
    if (!order)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < plan->input_count; i++)
        order[i] = &plan->inputs[i];
    qsort(order, plan->input_count, sizeof(sb_input *), dearest_first);

    double loads[SB_MAX_SHARDS] = {0};
    for (size_t i = 0; i < plan->input_count; i++) {
        size_t owner = 0;
        for (size_t shard = 1; shard < plan->request->shard_count; shard++)
            owner = loads[shard] < loads[owner] ? shard : owner;
        loads[owner] += input_cost(order[i]);
        if (owner != plan->request->shard)
            order[i]->workload = NULL;
    }
    free(order);

    size_t kept = 0;
    for (size_t i = 0; i < plan->input_count; i++)
        if (plan->inputs[i].workload)
            plan->inputs[kept++] = plan->inputs[i];
    plan->input_count = kept;
    return true;
}

bool sb_plan_inputs(sb_plan *plan, const sb_request *request, sb_error *error) {
    *plan = (sb_plan){.request = request};
    return (request->choices ? list_product(plan, error) : list_cases(plan, error)) &&
           keep_shard(plan, error);
}

void sb_free_plan(sb_plan *plan) {
    free(plan->workloads);
    free(plan->inputs);
    sb_catalog_close(&plan->sorts);
}

/* ---- The cases ---- */

const char *sb_exclusion(const sb_input *input, const sb_algo *algo, sb_reason *reason) {
    enum { EMULATOR_SLOW_ABOVE = (1 << 13) + 1 };
    const sb_case axes = sb_input_case(input);
    const sb_problem shape = sb_case_shape(&axes, algo);
    const char *refusal = sb_refusal(algo, &shape, 0, reason);
    if (refusal || input->size.named)
        return refusal;
    if (algo->slow_above && axes.n > algo->slow_above)
        return SB_TOO_SLOW "for a range; name the size to run it";
    if (sb_target_is_emulator(algo->target) && axes.n > EMULATOR_SLOW_ABOVE)
        return SB_TOO_SLOW "on the emulator for a range; name the size to run it";
    return NULL;
}

/* In seconds. The limit is far above what a sound sort needs, even a quadratic one in a tile. */
typedef struct pace {
    double case_cost, key_cost, key_limit;
} pace;

static pace pace_of(sb_target target) {
    if (sb_target_is_gpu(target))
        return (pace){1.5e-3, 2e-9, 1e-6};
    return target == SB_ON_HOST ? (pace){1e-3, 4e-8, 1e-5} : (pace){1e-3, 2e-6, 1e-3};
}

double sb_case_cost(const sb_input *input, const sb_algo *algo) {
    sb_reason reason;
    const pace rate = pace_of(algo->target);
    return sb_exclusion(input, algo, &reason)
               ? 1e-5
               : rate.case_cost + rate.key_cost * (double)input->size.count;
}

double sb_time_limit(const sb_plan *plan, const sb_input *input, const sb_algo *algo) {
    const double given = plan->request->setup.timeout;
    return given >= 0 ? given : 30 + pace_of(algo->target).key_limit * (double)input->size.count;
}
