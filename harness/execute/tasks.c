/* The course of the tasks of one request: each is checked, and those that were right are timed
 * together and judged again. */
#include "base/python.h"
#include "harness/execute/runner.h"

#include <stdlib.h>

/* ---- Checking ---- */

/* Runs `first`, which is admitted, and the same task on the other streams, all at once. */
static bool repeat_on_streams(sb_runner *r, sb_call *first, sb_error *error) {
    const unsigned count = first->task->conditions.streams;
    sb_call others[count];
    bool ok = true, admitted = true;
    for (unsigned i = 1; i < count; i++) {
        others[i] = (sb_call){r->worker, first->index, first->task, .algo = first->algo};
        ok = ok && sb_runner_admit(r, &others[i], &r->streams[i], SB_TIMING_NONE, error);
        admitted &= ok && sb_call_is_ok(&others[i]);
    }
    if (admitted) {
#pragma omp parallel for num_threads(count)
        for (unsigned i = 0; i < count; i++) {
            sb_error own;
            if (!sb_device_attach_thread(first->workspace->queue.device, &own) ||
                !sb_repeat_call(i ? &others[i] : first, &own)) {
#pragma omp critical(sb_error)
                *error = own, ok = false;
            }
        }
    }
    for (unsigned i = 1; i < count; i++) {
        if (first->result.verdict.flaw == SB_FLAW_NONE && !sb_call_is_ok(&others[i]) &&
            (sb_call_is_ok(first) || others[i].result.verdict.flaw != SB_FLAW_NONE)) {
            first->result = others[i].result;
            first->output = others[i].output;
            r->shown = &r->streams[i];
        }
        sb_tear_down_call(&others[i]);
    }
    return ok;
}

/* Asked after every task, so that a fault on another stream is not laid on the next sort. A sort
 * that has strayed on the host may have written anywhere in this process. */
static bool survey(sb_runner *r, sb_call *c, bool ok) {
    sb_begin_call_step(c);
    const bool lost = sb_call_lost_device(c);
    r->in_doubt |=
        lost || (c->result.verdict.flaw == SB_FLAW_TRESPASS && !sb_target_is_gpu(c->algo->target));
    sb_end_step(r->worker);
    return lost || ok;
}

static bool check(sb_runner *r, sb_call *c, sb_timing timing, sb_error *error) {
    r->shown = r->streams;
    bool ok = sb_runner_admit(r, c, r->streams, timing, error);
    if (ok && sb_call_is_ok(c))
        ok = c->task->conditions.streams > 1 ? repeat_on_streams(r, c, error)
                                             : sb_repeat_call(c, error);
    r->output = c->output;
    return survey(r, c, ok);
}

static void deliver(sb_runner *r, sb_call *c, const sb_series *series) {
    double ns[SB_MAX_SAMPLES];
    if (!r->in_doubt && c->has_context) {
        sb_tear_down_call(c);
        survey(r, c, true);
    }
    if (series && sb_call_is_ok(c) && sb_is_python(c->algo))
        c->result.host_ns = (uint64_t)sb_series_host_ns(series);
    r->deliver(r, c->index, &c->result, ns,
               series && sb_call_is_ok(c) ? sb_series_times(series, ns) : 0);
}

/* ---- Timing ---- */

/* The sorts of one side that were right, and wait to be timed in one workspace. */
typedef struct batch {
    sb_runner *runner;
    sb_call *calls;
    sb_subject *subjects;
    size_t count;
    sb_timing timing;
    size_t samples;

    sb_call *culprit; /* it has left the worker in doubt */
    sb_call *finder;  /* its turn showed that one of several sorts has written where none may */
    bool ok;
    sb_error *error;
} batch;

/* Poisoning the output before every run means that the last sample's must be its own work. */
static void prepare_sample(void *context, size_t index) {
    batch *b = context;
    const sb_call *c = &b->calls[index];
    void *stream = b->subjects[index].problem.stream;
    sb_begin_call_step(c);
    b->ok = b->ok && sb_workspace_restore(c->workspace, stream, b->error) &&
            (b->timing != SB_TIMING_WALL ||
             sb_stream_wait(c->workspace->queue.device, stream, b->error));
}

static void explain(sb_call *c, const char *when) {
    sb_verdict *verdict = &c->result.verdict;
    const sb_verdict found = *verdict;
    if (verdict->flaw != SB_FLAW_NONE)
        snprintf(verdict->detail, sizeof verdict->detail, "%s: %.300s", when, found.detail);
}

static void survey_batch(batch *b, sb_call *c) {
    b->ok = survey(b->runner, c, b->ok);
    b->culprit = b->runner->in_doubt ? c : NULL;
}

static void conclude_samples(void *context, size_t index) {
    batch *b = context;
    sb_call *c = &b->calls[index];
    const sb_subject *subject = &b->subjects[index];
    if (subject->failure && b->timing == SB_TIMING_GRAPH && !subject->graph &&
        sb_target_is_gpu(c->algo->target)) {
        sb_convict(&c->result.verdict, SB_FLAW_STATUS, SB_NOWHERE, SB_NO_CAPTURE "%s",
                   subject->failure);
    } else if (!subject->failure && 2 * subject->strays > subject->series.count) {
        sb_convict(&c->result.verdict, SB_FLAW_STATUS, SB_NOWHERE,
                   "it leaves work on another stream, which its own does not wait for, so its time "
                   "would be too short");
    } else {
        if (subject->failure)
            sb_fail_call(c, subject->failure);
        else
            b->ok = b->ok && sb_judge_last_sample(c, b->error);
        explain(c, "it was right once, but failed while it was timed");
    }
    if (c->result.verdict.flaw == SB_FLAW_TRESPASS && b->count > 1)
        b->finder = c;
    else
        survey_batch(b, c);
    for (size_t i = 0; (!b->ok || b->culprit || b->finder) && i < b->count; i++)
        b->subjects[i].failure = "its timing was given up";
}

static void take_samples(batch *b) {
    sb_workspace *workspace = b->calls->workspace;
    sb_problem shared = b->calls->problem;
    for (const sb_call *c = b->calls; c < b->calls + b->count; c++) {
        shared.indices_only &= c->problem.indices_only;
        if (c->problem.scratch_bytes > shared.scratch_bytes)
            shared.scratch_bytes = c->problem.scratch_bytes;
    }
    b->ok = sb_workspace_load(workspace, &shared, sb_sources_of(b->calls->oracle),
                              &(sb_conditions){0}, 0, b->error) &&
            sb_workspace_back_up(workspace, b->error);
    for (size_t i = 0; b->ok && i < b->count; i++) {
        sb_attach_call(&b->calls[i]);
        b->subjects[i].algo = b->calls[i].algo;
        b->subjects[i].problem = b->calls[i].problem;
    }
    const sb_measurement measurement = {b->timing, b->samples, prepare_sample, conclude_samples, b};
    const bool timed =
        b->ok && sb_time_sorts(&b->runner->timer, &measurement, b->subjects, b->count, b->error);
    b->ok &= timed;
    sb_workspace_forget_input(workspace);
}

/* A sort that remembers its output for these buffers is right on every sample, but not on this. */
static void try_another_key(batch *b) {
    sb_oracle *oracle = b->calls->oracle;
    uint64_t position = SB_NOWHERE;
    b->ok = sb_oracle_find_winner(oracle, b->calls->problem.float_order, &position, b->error);
    if (!b->ok || position == SB_NOWHERE)
        return;
    sb_oracle_flip_key(oracle, position);
    for (sb_call *c = b->calls; b->ok && !b->culprit && c < b->calls + b->count; c++) {
        if (!sb_call_is_ok(c))
            continue;
        b->ok = sb_call_on_changed_key(c, b->error);
        explain(c, "it was right while it was timed, but did not sort again with one key changed");
        survey_batch(b, c);
    }
    sb_oracle_flip_key(oracle, position);
    sb_workspace_forget_input(b->calls->workspace);
}

/* Work on a stream that does not wait for the sample's is done during the hold, at no cost. */
static void try_late_input(batch *b) {
    for (sb_call *c = b->calls; b->ok && !b->culprit && c < b->calls + b->count; c++) {
        if (!sb_call_is_ok(c) || !sb_is_python(c->algo) || !sb_target_is_gpu(c->algo->target))
            continue;
        const sb_task *given = c->task;
        sb_task late = *given;
        late.conditions.late_input = true;
        c->task = &late;
        b->ok = sb_repeat_call(c, b->error);
        c->task = given;
        explain(c, "it works on another stream, which does not wait for its input");
        survey_batch(b, c);
    }
}

/* Nothing shows whose the write was, so each sort is timed again, alone. */
static void find_trespasser(batch *b) {
    const sb_verdict found = b->finder->result.verdict;
    b->finder->result.verdict = (sb_verdict){0};
    bool is_explained = false;
    for (size_t i = 0; b->ok && !b->culprit && i < b->count; i++) {
        batch alone = {b->runner, &b->calls[i], &b->subjects[i],  1,
                       b->timing, b->samples,   .error = b->error};
        if (!sb_call_is_ok(alone.calls))
            continue;
        take_samples(&alone);
        b->ok = alone.ok;
        b->culprit = alone.culprit;
        is_explained |= !sb_call_is_ok(alone.calls);
    }
    if (!is_explained) {
        b->finder->result.verdict = found;
        explain(b->finder, "this may be the fault of a sort that took turns with it");
    }
}

static bool time_batch(batch *b) {
    take_samples(b);
    if (b->finder)
        find_trespasser(b);
    if (b->ok && !b->culprit)
        try_another_key(b);
    try_late_input(b);
    b->runner->output = (sb_items){0};
    if (b->ok && b->culprit)
        deliver(b->runner, b->culprit, NULL);
    for (size_t i = 0; b->ok && i < b->count && !b->runner->in_doubt; i++)
        deliver(b->runner, &b->calls[i], &b->subjects[i].series);
    return b->ok;
}

/* The device's sorts and the host's go apart, so that the GPU does not idle between samples. */
bool sb_runner_execute(sb_runner *r, sb_sent_task *tasks, size_t count, sb_timing timing,
                       size_t samples, sb_error *error) {
    sb_call *calls = malloc(count * sizeof *calls);
    sb_subject *subjects = malloc(count * sizeof *subjects);
    bool ok = (calls && subjects) || SB_OUT_OF_MEMORY(error);
    for (int on_host = 0; on_host < 2; on_host++) {
        batch b = {r, calls, subjects, 0, timing, samples, .error = error};
        for (sb_sent_task *t = tasks; ok && !r->in_doubt && t < tasks + count; t++) {
            if ((t->algo.target == SB_ON_HOST) != on_host)
                continue;
            t->task.conditions.runs += t->task.conditions.runs == 0;
            t->task.conditions.streams += t->task.conditions.streams == 0;
            sb_call *c = &calls[b.count];
            *c = (sb_call){r->worker, t->index, &t->task, .algo = &t->algo};
            ok = check(r, c, timing, error);
            if (ok && sb_call_is_ok(c) && timing != SB_TIMING_NONE &&
                !sb_target_is_emulator(t->algo.target))
                b.count++;
            else if (ok)
                deliver(r, c, NULL);
        }
        ok = ok && (b.count == 0 || r->in_doubt || time_batch(&b));
    }
    free(calls);
    free(subjects);
    return ok;
}
