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

static bool is_timed(sb_repeats repeats) {
    return sb_estimate_time(repeats).runs > 0;
}

/* The time of a run, counting from 1. */
static double nth_fastest(sb_repeats repeats, size_t runs) {
    double least = INFINITY;
    for (size_t i = 0; i < repeats.count; i++) {
        const double ns = repeats.records[i]->time_ns.middle;
        size_t within = 0;
        for (size_t j = 0; j < repeats.count; j++)
            within +=
                sb_case_is_timed(repeats.records[j]) && repeats.records[j]->time_ns.middle <= ns;
        least = within >= runs ? fmin(least, ns) : least;
    }
    return least;
}

typedef enum side { BASE = -1, NEW = 1 } side;

/* Adds one side's time to the change, or with a `sign` of -1 divides by it. */
static sb_estimate add_time(sb_gate_finding *finding, sb_repeats repeats, side from, int sign) {
    const sb_estimate time = sb_estimate_time(repeats);
    const double run_ns = nth_fastest(repeats, from == NEW ? time.runs : time.runs / 2 + 1);
    sb_gate_noise *noise = &finding->noise;
    finding->change.middle += sign * (int)from * log(time.ns);
    noise->to_worst_run += sign * (int)from * log(run_ns / time.ns);
    noise->error = hypot(noise->error, time.error);
    noise->error_of_run = hypot(noise->error_of_run, time.error_of_run);
    noise->jitter_ns += time.jitter_ns / 2;
    noise->runs = noise->runs && noise->runs < time.runs ? noise->runs : time.runs;
    noise->on_host |= time.on_host;
    return time;
}

/* The reference need not run where the case does: a GPU sort may be held against a host sort. */
static double divide_by_reference(const sb_gate *gate, sb_gate_finding *finding, side from) {
    sb_axes axes = finding->record->axes;
    const char *const backends[] = {axes.backend, "cuda", "hip", "cpu"};
    axes.algo = gate->rules.relative_to;
    for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
        axes.backend = backends[i];
        const sb_repeats repeats = sb_records_find(from == NEW ? gate->next : gate->base, &axes);
        if (is_timed(repeats))
            return add_time(finding, repeats, from, -1).ns;
    }
    return 0;
}

static void compare_ratios(const sb_gate *gate, sb_gate_finding *finding) {
    finding->reference_before = divide_by_reference(gate, finding, BASE);
    finding->reference_after = divide_by_reference(gate, finding, NEW);
    if (strcmp(finding->record->axes.algo, gate->rules.relative_to) == 0)
        conclude(finding, SB_GATE_UNMEASURED, "the reference itself");
    else if (finding->reference_before == 0)
        conclude(finding, SB_GATE_INCOMPARABLE, "BASE has no time for the reference");
    else if (finding->reference_after == 0)
        conclude(finding, SB_GATE_INCOMPARABLE, "NEW has no time for the reference");
    else
        finding->noise.step +=
            gate->step_ns / fmin(finding->reference_before, finding->reference_after);
}

static void compare_times(const sb_gate *gate, sb_repeats base, sb_repeats next,
                          sb_gate_finding *finding) {
    finding->before = add_time(finding, base, BASE, 1).ns;
    finding->after = add_time(finding, next, NEW, 1).ns;
    finding->noise.step = log1p(gate->step_ns / fmin(finding->before, finding->after));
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
    else if (is_timed(base) && is_timed(next))
        compare_times(gate, base, next, finding);
    else if (!before || (before->status != SB_CASE_OK && !is_timed(base)))
        conclude(finding, SB_GATE_UNMEASURED, before ? "not ok in BASE" : "absent from BASE");
    else if (before->counted && after->counted)
        compare_counts(&gate->rules, before, next, finding);
    else if (is_timed(base) || before->counted)
        conclude(finding, SB_GATE_MISSING, "checked, but not measured, in NEW");
    else
        conclude(finding, SB_GATE_UNMEASURED, "not measured in BASE");
    return true;
}

/* On the emulator, scratch is one of the counts. */
static bool has_more_scratch(const sb_gate *gate, sb_repeats base, sb_repeats next,
                             sb_gate_finding *finding) {
    const sb_case_record *before = sb_telling_record(base), *after = sb_telling_record(next);
    if (!before || !after || before->status != SB_CASE_OK || after->status != SB_CASE_OK ||
        after->counted)
        return false;
    *finding = (sb_gate_finding){.record = after};
    weigh_count(finding, gate->rules.threshold, "scratch_bytes", before->scratch_bytes,
                after->scratch_bytes);
    const bool grew = finding->verdict == SB_GATE_SLOWER;
    finding->verdict = SB_GATE_MORE_SCRATCH;
    return grew;
}

/* Whether a record gives a median that most of its own samples are far from. */
static bool belies_samples(sb_repeats repeats, double threshold) {
    for (size_t i = 0; i < repeats.count; i++) {
        const sb_case_record *record = repeats.records[i];
        const double ns = record->time_ns.middle, slack = threshold * ns + 1;
        size_t above = 0, below = 0;
        for (size_t j = 0; j < record->sample_count; j++) {
            above += record->samples_ns[j] > ns + slack;
            below += record->samples_ns[j] < ns - slack;
        }
        if (2 * (above > below ? above : below) > record->sample_count)
            return true;
    }
    return false;
}

static void doubt_medians(sb_gate *gate) {
    for (sb_gate_finding *each = gate->findings; each < gate->findings + gate->count; each++) {
        const sb_axes *axes = &each->record->axes;
        if (each->verdict > SB_GATE_DISAGREES && !each->reason && !each->count &&
            (belies_samples(sb_records_find(gate->base, axes), gate->rules.threshold) ||
             belies_samples(sb_records_find(gate->next, axes), gate->rules.threshold)))
            conclude(each, SB_GATE_DISAGREES, "a record's median is not that of its samples");
    }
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
        sb_gate_finding scratch;
        if (has_more_scratch(gate, before, after, &scratch))
            gate->findings[gate->count++] = scratch;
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

/* A few samples that tie suggest too large a step, so files from one timer are taken together. */
static double timer_step(const sb_records *base, const sb_records *next) {
    if (base->run_count && next->run_count &&
        strcmp(base->runs[0]->device, next->runs[0]->device) == 0 &&
        sb_compare_names(base->runs[0]->driver, next->runs[0]->driver) == 0)
        return sb_timer_step(base, next);
    return fmax(sb_timer_step(base, base), sb_timer_step(next, next));
}

bool sb_run_gate(sb_gate *gate, sb_error *error) {
    if (gate->rules.relative_to && !check_reference(gate, error))
        return false;
    gate->findings =
        calloc(gate->base->case_count + gate->next->case_count + 1, sizeof *gate->findings);
    if (!gate->findings)
        return SB_OUT_OF_MEMORY(error);
    gate->step_ns = timer_step(gate->base, gate->next);
    pair_cases(gate);
    if (!sb_judge_times(gate, error))
        return false;
    doubt_medians(gate);
    qsort(gate->findings, gate->count, sizeof *gate->findings, worst_first);
    for (size_t i = 0; i < gate->count; i++) {
        gate->totals[gate->findings[i].verdict]++;
        gate->compared +=
            !gate->findings[i].reason && gate->findings[i].verdict != SB_GATE_MORE_SCRATCH;
    }
    return true;
}

sb_exit sb_gate_exit(const sb_gate *gate) {
    if (gate->totals[SB_GATE_WRONG])
        return SB_EXIT_WRONG;
    if (gate->totals[SB_GATE_SLOWER])
        return SB_EXIT_SLOWER;
    if (gate->totals[SB_GATE_MISSING] || gate->totals[SB_GATE_INCOMPARABLE] ||
        gate->totals[SB_GATE_DISAGREES] || sb_gate_is_cut_off(gate) || !gate->compared)
        return SB_EXIT_CANNOT_TELL;
    return SB_EXIT_OK;
}
