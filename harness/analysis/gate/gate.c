/* Pairs the cases of two files, and gives each its verdict. */
#include "harness/analysis/gate/gate.h"

#include "base/names.h"
#include "harness/analysis/estimate.h"
#include "harness/analysis/name_set.h"

#include <math.h>
#include <stdlib.h>

static void conclude(sb_gate_finding *finding, sb_gate_verdict verdict, const char *reason) {
    finding->verdict = verdict;
    finding->reason = reason;
}

/* Keeps the count that grew most or, if none passed the threshold, the one that moved most. */
static void weigh_count(sb_gate_finding *finding, double threshold, const char *name,
                        uint64_t before, uint64_t after) {
    const double change = before == after ? 0 : log((double)after) - log((double)before);
    sb_gate_verdict verdict = SB_GATE_SAME;
    if (fabs(change) > log1p(threshold))
        verdict = change > 0 ? SB_GATE_SLOWER : SB_GATE_FASTER;
    if (finding->count &&
        (verdict != finding->verdict ? verdict > finding->verdict
                                     : fabs(change) <= fabs(finding->change.middle)))
        return;
    finding->verdict = verdict;
    finding->count = name;
    finding->before = (double)before;
    finding->after = (double)after;
    finding->change = (sb_interval){change, change, change};
}

static void compare_counts(const sb_gate_rules *rules, const sb_case_record *base, sb_repeats next,
                           sb_gate_finding *finding) {
    for (size_t i = 0; i < next.count; i++) {
        const sb_case_record *record = next.records[i];
        if (!record->counted)
            continue;
        if (record->run->seed != base->run->seed) {
            conclude(finding, SB_GATE_INCOMPARABLE, "counted under another seed");
            return;
        }
        for (const sb_field *field = sb_count_fields; field->name; field++)
            weigh_count(finding, rules->threshold, field->name,
                        sb_field_number(field, &base->counts),
                        sb_field_number(field, &record->counts));
        weigh_count(finding, rules->threshold, "scratch_bytes", base->scratch_bytes,
                    record->scratch_bytes);
    }
}

static bool same_hardware(const sb_case_record *a, const sb_case_record *b) {
    const bool both_name_cpu = a->run->cpu && b->run->cpu;
    if (both_name_cpu && sb_uses_host_clock(&a->axes) && strcmp(a->run->cpu, b->run->cpu) != 0)
        return false;
    return strcmp(a->run->device, b->run->device) == 0;
}

static bool all_ran_like(const sb_case_record *model, sb_repeats repeats) {
    for (size_t i = 0; i < repeats.count; i++)
        if (sb_case_is_timed(repeats.records[i]) && !same_hardware(model, repeats.records[i]))
            return false;
    return true;
}

/* Adds one side's time to the change, with the sign that its side gives it. */
static void add_time(sb_gate_finding *finding, const sb_axes *axes, sb_estimate time, double sign) {
    finding->change.middle += sign * log(time.ns);
    finding->error = hypot(finding->error, time.error);
    finding->drift = hypot(finding->drift, sb_expected_drift(axes, time));
}

/* The reference need not run where the case does: a GPU sort may be held against a host sort. */
static double divide_by_reference(const sb_gate_rules *rules, const sb_records *records,
                                  sb_gate_finding *finding, double sign) {
    sb_axes axes = finding->record->axes;
    const char *const backends[] = {axes.backend, "cuda", "hip", "cpu"};
    axes.algo = rules->relative_to;
    for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
        axes.backend = backends[i];
        const sb_estimate time = sb_estimate_time(sb_records_find(records, &axes));
        if (time.ns > 0) {
            add_time(finding, &axes, time, -sign);
            return time.ns;
        }
    }
    return 0;
}

static void compare_ratios(const sb_gate *gate, sb_gate_finding *finding) {
    finding->reference_before = divide_by_reference(&gate->rules, gate->base, finding, -1);
    finding->reference_after = divide_by_reference(&gate->rules, gate->next, finding, 1);
    if (strcmp(finding->record->axes.algo, gate->rules.relative_to) == 0)
        conclude(finding, SB_GATE_UNMEASURED, "the reference itself");
    else if (finding->reference_before == 0)
        conclude(finding, SB_GATE_INCOMPARABLE, "BASE has no time for the reference");
    else if (finding->reference_after == 0)
        conclude(finding, SB_GATE_INCOMPARABLE, "NEW has no time for the reference");
}

static void compare_times(const sb_gate *gate, sb_repeats base, sb_repeats next,
                          sb_gate_finding *finding) {
    const sb_estimate before = sb_estimate_time(base), after = sb_estimate_time(next);
    finding->before = before.ns;
    finding->after = after.ns;
    finding->jitter_ns = (before.jitter * before.ns + after.jitter * after.ns) / 2;
    add_time(finding, &finding->record->axes, before, -1);
    add_time(finding, &finding->record->axes, after, 1);
    if (gate->rules.relative_to)
        compare_ratios(gate, finding);
    else if (!all_ran_like(finding->record, base) || !all_ran_like(finding->record, next))
        conclude(finding, SB_GATE_INCOMPARABLE, "timed on other hardware; try --relative-to");
}

/* NEW has no checked result. That matters if BASE had one, right or wrong. */
static bool note_absence(const sb_case_record *base, const sb_case_record *next,
                         sb_gate_finding *finding) {
    if (!next)
        conclude(finding, SB_GATE_MISSING, "absent from NEW");
    else
        conclude(finding, SB_GATE_MISSING,
                 next->status == SB_CASE_SKIPPED ? "skipped in NEW" : "undefined in NEW");
    return base && (base->status == SB_CASE_OK || sb_case_failed(base->status));
}

static bool pair_case(const sb_gate *gate, sb_repeats base, sb_repeats next,
                      sb_gate_finding *finding) {
    const sb_case_record *before = sb_telling_record(base), *after = sb_telling_record(next);
    *finding = (sb_gate_finding){.record = after ? after : before};
    if (after && sb_case_failed(after->status))
        conclude(finding, SB_GATE_WRONG, sb_case_status_names[after->status]);
    else if (!after || after->status != SB_CASE_OK)
        return note_absence(before, after, finding);
    else if (!before || before->status != SB_CASE_OK)
        conclude(finding, SB_GATE_UNMEASURED, before ? "not ok in BASE" : "absent from BASE");
    else if (sb_case_is_timed(before) && sb_case_is_timed(after))
        compare_times(gate, base, next, finding);
    else if (before->counted && after->counted)
        compare_counts(&gate->rules, before, next, finding);
    else if (sb_case_is_timed(before) || before->counted)
        conclude(finding, SB_GATE_MISSING, "checked, but not measured, in NEW");
    else
        conclude(finding, SB_GATE_UNMEASURED, "not measured in BASE");
    return true;
}

static bool check_reference(const sb_gate *gate, sb_error *error) {
    sb_name_set algos = {0};
    size_t index;
    const bool ok = sb_add_axis_names(&algos, gate->base, SB_AXIS_ALGO, error) &&
                    sb_add_axis_names(&algos, gate->next, SB_AXIS_ALGO, error) &&
                    (algos.count == 0 || sb_find_name("recorded algorithm", gate->rules.relative_to,
                                                      algos.names, algos.count, &index, error));
    free(algos.names);
    return ok;
}

/* Walks both sorted lists at once. */
static void pair_cases(sb_gate *gate) {
    const sb_records *base = gate->base, *next = gate->next;
    for (size_t i = 0, j = 0; i < base->case_count || j < next->case_count;) {
        int order = (i == base->case_count) - (j == next->case_count);
        order = order ? order : sb_compare_axes(&base->sorted[i]->axes, &next->sorted[j]->axes);
        const sb_repeats before = order <= 0 ? sb_repeats_at(base, i) : (sb_repeats){0};
        const sb_repeats after = order >= 0 ? sb_repeats_at(next, j) : (sb_repeats){0};
        gate->count += pair_case(gate, before, after, &gate->findings[gate->count]);
        i += before.count;
        j += after.count;
    }
}

static double size_of_change(const sb_gate_finding *finding) {
    return finding->reason ? 0 : fabs(finding->change.middle);
}

static int worst_first(const void *left, const void *right) {
    const sb_gate_finding *a = left, *b = right;
    int order = SB_COMPARE(a->verdict, b->verdict);
    order = order ? order : SB_COMPARE(size_of_change(b), size_of_change(a));
    return order ? order : sb_compare_axes(&a->record->axes, &b->record->axes);
}

bool sb_run_gate(sb_gate *gate, sb_error *error) {
    if (gate->rules.relative_to && !check_reference(gate, error))
        return false;
    gate->findings =
        calloc(gate->base->case_count + gate->next->case_count + 1, sizeof *gate->findings);
    if (!gate->findings)
        return SB_OUT_OF_MEMORY(error);
    pair_cases(gate);
    if (!sb_judge_times(gate, error))
        return false;
    qsort(gate->findings, gate->count, sizeof *gate->findings, worst_first);
    for (size_t i = 0; i < gate->count; i++) {
        gate->totals[gate->findings[i].verdict]++;
        gate->compared += !gate->findings[i].reason;
    }
    return true;
}

sb_exit sb_gate_exit(const sb_gate *gate) {
    if (gate->totals[SB_GATE_WRONG])
        return SB_EXIT_WRONG;
    if (gate->totals[SB_GATE_SLOWER])
        return SB_EXIT_SLOWER;
    if (gate->totals[SB_GATE_MISSING] || gate->totals[SB_GATE_INCOMPARABLE] || !gate->compared)
        return SB_EXIT_CANNOT_TELL;
    return SB_EXIT_OK;
}
