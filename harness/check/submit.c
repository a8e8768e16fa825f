/* Takes a part's probes to the sort, and keeps the part's tally and its worst failure. */
#include "harness/check/agenda.h"

#include "algos/refusal.h"

#include <stdlib.h>
#include <xxhash.h>

/* The keys of a file stay the same whatever is drawn, so most of its probes are alike. */
static bool is_new(sb_agenda *agenda, const sb_probe *probe) {
    const sb_case *axes = &probe->axes;
    const sb_conditions *conditions = &probe->conditions;
    const uint64_t traits[] = {axes->value,
                               axes->order,
                               axes->float_order,
                               axes->bits.begin,
                               axes->bits.end,
                               axes->segments.form,
                               axes->segments.length,
                               (uintptr_t)axes->segments.path,
                               conditions->input_shift,
                               conditions->output_shift,
                               conditions->scratch,
                               probe->on_twin,
                               probe->runs,
                               probe->streams};
    const uint64_t hash = XXH3_64bits(traits, sizeof traits);
    for (size_t i = 0; i < agenda->tried_count; i++)
        if (agenda->tried[i] == hash)
            return false;
    uint64_t *grown = reallocarray(agenda->tried, agenda->tried_count + 1, sizeof *grown);
    if (!grown)
        return sb_examiner_did(agenda->examiner, SB_OUT_OF_MEMORY(agenda->examiner->error));
    agenda->tried = grown;
    agenda->tried[agenda->tried_count++] = hash;
    return true;
}

/* Parts set axes one by one; this makes them agree with each other and with the user. */
static bool settle(sb_agenda *agenda, sb_probe *probe) {
    sb_case *axes = &probe->axes;
    const sb_keys *input = agenda->examiner->request->input;
    if (input)
        probe->keys = input->data;
    if (agenda->given->bits_count)
        axes->bits = agenda->given->bits[sb_roll(agenda, agenda->given->bits_count)];
    axes->names_float_order = sb_key_is_float(axes->key);
    if (!axes->names_float_order)
        axes->float_order = SB_TOTAL;
    probe->without_nans = axes->float_order == SB_LESS && !agenda->allows_nans;

    const sb_problem shape = sb_case_shape(axes, agenda->algo);
    const uint64_t known_length = axes->segments.form == SB_FORM_FIXED ? axes->segments.length : 0;
    sb_reason reason;
    sb_error misfit;
    return sb_check_bits(axes->bits, axes->key, &misfit) &&
           !sb_refusal(agenda->algo, &shape, known_length < axes->n ? known_length : 0, &reason) &&
           (!input || is_new(agenda, probe));
}

/* Outside the contract, a sort is not worth pressing once it has done worse than misorder. */
static void weigh(sb_agenda *agenda, const sb_probe *probe, const sb_probe_outcome *outcome) {
    const bool mild =
        outcome->verdict.status == SB_CASE_UNDEFINED && outcome->verdict.flaw >= SB_FLAW_UNSORTED;
    if (!mild || !sb_is_flawed(&agenda->outcome)) {
        agenda->culprit = *probe;
        agenda->outcome = *outcome;
    }
    agenda->stopped = !mild;
}

void sb_insist(sb_agenda *agenda, sb_probe probe) {
    if (agenda->stopped || !settle(agenda, &probe))
        return;
    const sb_probe_outcome outcome = sb_attempt(agenda->examiner, &probe);
    sb_part_tally *tally = &agenda->tally;
    const bool must_refuse = probe.conditions.scratch == SB_SCRATCH_SHORT;
    if (outcome.verdict.status == SB_CASE_SKIPPED && !must_refuse) {
        if (tally->skipped++ == 0)
            snprintf(tally->remark, sizeof tally->remark, "%s", outcome.verdict.detail);
    } else {
        tally->cases++;
        tally->runs += sb_is_flawed(&outcome) ? 1 : (uint64_t)probe.runs * probe.streams;
    }
    if (sb_is_flawed(&outcome))
        weigh(agenda, &probe, &outcome);
    agenda->stopped |= agenda->examiner->failed;
}

void sb_offer(sb_agenda *agenda, sb_probe probe) {
    const sb_effort *effort = agenda->effort;
    if (agenda->examiner->request->input ||
        (sb_roll(agenda, probe.axes.n) < effort->cheap && sb_roll(agenda, effort->thinning) == 0))
        sb_insist(agenda, probe);
}
