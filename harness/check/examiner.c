#include "harness/check/examiner.h"

#include "harness/execute/blame.h"

/* The limit grows with the input: making and judging it count, and the emulator is slow. */
static double seconds_for(const sb_examiner *examiner, const sb_probe *probe) {
    const bool emulated = sb_target_is_emulator(sb_sort_for(examiner, probe)->algo->target);
    const uint64_t extra = probe->axes.n / (emulated ? 500 : 10000000);
    return examiner->timeout > 0 ? examiner->timeout + (double)extra : 0;
}

static sb_probe_outcome replay(sb_examiner *examiner) {
    const sb_history_entry *next = &examiner->history.entries[examiner->replayed];
    if (next->step != examiner->step++)
        return (sb_probe_outcome){0};
    examiner->replayed++;
    return next->outcome;
}

typedef struct running_step {
    sb_worker *worker;
    uint64_t number;
    double seconds;
} running_step;

static void begin_step(void *context, bool outside_contract) {
    const running_step *step = context;
    sb_begin_attempt(step->worker, step->number, outside_contract, step->seconds);
}

/* The step stays open, since a sort that has spoilt the heap may bring the worker down late. */
static sb_probe_outcome carry_out(sb_examiner *examiner, const sb_probe *probe) {
    running_step step = {examiner->worker, examiner->step, seconds_for(examiner, probe)};
    sb_probe_outcome outcome;
    const bool ok = sb_bench_run(examiner->bench, sb_sort_for(examiner, probe)->algo, probe,
                                 (sb_pulse){begin_step, &step}, &outcome, examiner->error);
    const bool crashed = outcome.verdict.flaw == SB_FLAW_CRASH;
    if ((!ok || crashed) && sb_device_is_lost(examiner->bench->device))
        sb_worker_abandon(examiner->worker,
                          crashed ? outcome.verdict.detail : examiner->error->message);
    examiner->trespassed |= outcome.verdict.flaw == SB_FLAW_TRESPASS;
    step.seconds = 0;
    begin_step(&step, false);
    return sb_examiner_did(examiner, ok) ? outcome
                                         : (sb_probe_outcome){.verdict.status = SB_CASE_SKIPPED};
}

sb_probe_outcome sb_attempt(sb_examiner *examiner, const sb_probe *probe) {
    if (sb_is_replaying(examiner))
        return replay(examiner);
    if (examiner->failed)
        return (sb_probe_outcome){.verdict.status = SB_CASE_SKIPPED};
    const sb_history_entry entry = {examiner->step, carry_out(examiner, probe)};
    examiner->step++;
    if (entry.outcome.verdict.status != SB_CASE_OK)
        sb_tell(examiner, &(sb_check_message){.type = SB_MESSAGE_OUTCOME, .entry = entry});
    return entry.outcome;
}

void sb_tell(const sb_examiner *examiner, const sb_check_message *message) {
    if (!sb_is_replaying(examiner) && !examiner->failed)
        sb_worker_send(examiner->worker, message, sizeof *message);
}
