#include "harness/run/plan.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { EMULATOR_SLOW_ABOVE = (1 << 13) + 1 };

/* In seconds. The limit is far above what a sound sort needs, even a quadratic one in a tile. */
typedef struct pace {
    double case_cost;
    double key_cost;
    double key_limit;
} pace;

static const double base_limit = 30;

static pace pace_of(sb_target target) {
    if (sb_target_is_gpu(target))
        return (pace){1.5e-3, 2e-9, 1e-6};
    return target == SB_ON_HOST ? (pace){1e-3, 4e-8, 1e-5} : (pace){1e-3, 2e-6, 1e-3};
}

static bool read_earlier(sb_plan *plan, sb_error *error) {
    const sb_request *request = plan->request;
    struct stat file;
    if (request->out_mode != SB_WRITE_APPEND || stat(request->out, &file) != 0 ||
        !S_ISREG(file.st_mode))
        return true;
    return sb_records_read(&plan->earlier, request->out, error);
}

bool sb_plan_open(sb_plan *plan, const sb_request *request, sb_error *error) {
    *plan = (sb_plan){.request = request};
    return sb_catalog_check_names(request->setup.algos, request->setup.plugins,
                                  request->setup.plugin_count, error) &&
           sb_list_inputs(request, &plan->inputs, error) &&
           sb_keep_shard(&plan->inputs, request->shard, request->shard_count, error) &&
           read_earlier(plan, error);
}

bool sb_plan_complete(sb_plan *plan, const sb_device_info *device, sb_error *error) {
    const sb_request *request = plan->request;
    plan->device = *device;
    if (!sb_catalog_open(&plan->catalog, device->target, request->setup.plugins,
                         request->setup.plugin_count, error) ||
        !sb_catalog_select(&plan->catalog, request->setup.algos, error))
        return false;
    plan->case_count = plan->inputs.count * plan->catalog.count;
    plan->outcomes = calloc(plan->case_count + 1, sizeof *plan->outcomes);
    plan->fatal_sizes = calloc(plan->catalog.count, sizeof *plan->fatal_sizes);
    if (!plan->outcomes || !plan->fatal_sizes)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; plan->earlier.case_count > 0 && i < plan->case_count; i++) {
        const sb_case_record *record = sb_plan_earlier(plan, i);
        if (record && record->status == SB_CASE_SKIPPED)
            plan->outcomes[i].skipped_before = true;
        else if (record)
            sb_plan_settle(plan, i, record);
    }
    return true;
}

void sb_plan_free(sb_plan *plan) {
    free(plan->outcomes);
    free(plan->fatal_sizes);
    sb_catalog_close(&plan->catalog);
    sb_records_free(&plan->earlier);
    sb_free_inputs(&plan->inputs);
}

sb_axes sb_plan_axes(const sb_plan *plan, size_t index) {
    return sb_input_axes(sb_plan_input(plan, index), sb_plan_sort(plan, index)->algo);
}

const sb_case_record *sb_plan_earlier(const sb_plan *plan, size_t index) {
    const sb_axes axes = sb_plan_axes(plan, index);
    const sb_repeats found = sb_records_find(&plan->earlier, &axes);
    return found.count ? found.records[found.count - 1] : NULL;
}

void sb_plan_settle(sb_plan *plan, size_t index, const sb_case_record *record) {
    plan->outcomes[index] = (sb_outcome){
        .ns = (float)record->time_ns.middle, .status = (uint8_t)record->status, .settled = true};
}

void sb_plan_note_fatal(sb_plan *plan, size_t index) {
    uint64_t *size = &plan->fatal_sizes[index % plan->catalog.count];
    const uint64_t n = sb_plan_input(plan, index)->n;
    if (*size == 0 || n < *size)
        *size = n;
}

bool sb_plan_seems_fatal(const sb_plan *plan, size_t index) {
    const uint64_t size = plan->fatal_sizes[index % plan->catalog.count];
    const sb_input *input = sb_plan_input(plan, index);
    return size && input->n >= size && !input->named;
}

const char *sb_plan_exclusion(const sb_plan *plan, size_t index, sb_reason *reason) {
    const sb_input *input = sb_plan_input(plan, index);
    const sb_algo *algo = sb_plan_sort(plan, index)->algo;
    const sb_case axes = sb_input_case(input);
    const sb_problem shape = sb_case_shape(&axes, algo);
    if (sb_refusal(algo, &shape, 0, reason))
        return reason->text;
    if (input->workload->timing == SB_TIMING_GRAPH && algo->synchronises &&
        sb_target_is_gpu(algo->target))
        return "waits for the device, so no graph can hold it";
    if (!input->named && algo->slow_above && input->n > algo->slow_above)
        return "too slow for a range; name the size to run it";
    if (!input->named && sb_target_is_emulator(algo->target) && input->n > EMULATOR_SLOW_ABOVE)
        return "too slow on the emulator for a range; name the size to run it";
    return NULL;
}

double sb_plan_cost(const sb_plan *plan, size_t index) {
    sb_reason reason;
    if (sb_plan_exclusion(plan, index, &reason))
        return 1e-5;
    const pace rate = pace_of(sb_plan_sort(plan, index)->algo->target);
    return rate.case_cost + rate.key_cost * (double)sb_plan_input(plan, index)->n;
}

double sb_plan_time_limit(const sb_plan *plan, size_t index) {
    if (plan->request->setup.timeout >= 0)
        return plan->request->setup.timeout;
    const pace rate = pace_of(sb_plan_sort(plan, index)->algo->target);
    return base_limit + rate.key_limit * (double)sb_plan_input(plan, index)->n;
}
