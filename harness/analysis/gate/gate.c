#include "harness/analysis/gate/gate.h"

#include "base/names.h"
#include "harness/analysis/gate/pairing.h"
#include "harness/analysis/gate/significance.h"
#include "harness/analysis/selection.h"

#include <math.h>
#include <stdlib.h>

static bool check_reference(const sb_gate *gate, sb_error *error) {
    sb_name_set algos = {0};
    size_t index;
    const bool ok = sb_add_axis_names(&algos, gate->base, offsetof(sb_axes, algo), error) &&
                    sb_add_axis_names(&algos, gate->next, offsetof(sb_axes, algo), error) &&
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
        gate->count += sb_pair_case(gate, before, after, &gate->findings[gate->count]);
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
