#include "harness/run/result.h"

#include <stdlib.h>
#include <string.h>

static void print_repeat(FILE *stream, const sb_plan *plan, size_t index) {
    const sb_input *input = sb_plan_input(plan, index);
    const sb_workload *workload = input->workload;
    const sb_case axes = sb_input_case(input);
    sb_print_repeat(stream, "sortbench", sb_plan_sort(plan, index), &axes, &plan->device);
    if (workload->given && input->n < workload->given->count)
        fprintf(stream, " --n %s", sb_size_text(input->n).text);
    if (workload->timing != SB_TIMING_COLD)
        fprintf(stream, " --timing %s", sb_timing_names[workload->timing]);
    if (plan->request->setup.timeout >= 0)
        fprintf(stream, " --timeout %g", plan->request->setup.timeout);
}

char *sb_result_detail(const sb_plan *plan, const sb_result *result) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    fputs(result->verdict.detail, stream);
    if (result->verdict.status != SB_CASE_SKIPPED) {
        fputs(SB_REPEAT_MARK, stream);
        print_repeat(stream, plan, result->index);
    }
    const bool whole = !ferror(stream);
    if (fclose(stream) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

sb_case_record sb_result_record(const sb_plan *plan, const sb_result *result) {
    const sb_algo *algo = sb_plan_sort(plan, result->index)->algo;
    const sb_case *axes = &sb_plan_input(plan, result->index)->workload->axes;
    const sb_case_status status = result->verdict.status;
    sb_case_record record = {
        .axes = sb_plan_axes(plan, result->index),
        .status = status,
        .role = algo->role,
        .not_native = algo->not_native,
        .counted = status == SB_CASE_OK && sb_target_is_emulator(algo->target),
        .scratch_bytes = result->scratch_bytes,
        .counts = result->counts,
        .samples_ns = result->samples_ns,
        .sample_count = result->sample_count,
        .has_noise = result->sample_count >= SB_FEWEST_FOR_INTERVAL,
    };
    if (sb_key_is_float(axes->key) && !axes->names_float_order && status != SB_CASE_SKIPPED &&
        algo->role != SB_FLOOR)
        record.own_float_order = sb_float_order_name(sb_held_float_order(axes, algo));
    if (result->sample_count > 0) {
        double sorted[SB_MAX_SAMPLES];
        memcpy(sorted, result->samples_ns, result->sample_count * sizeof *sorted);
        record.time_ns = sb_median_interval(sorted, result->sample_count);
    }
    return record;
}
