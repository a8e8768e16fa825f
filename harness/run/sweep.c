#include "harness/run/sweep.h"

#include "harness/device/clock.h"
#include "harness/execute/blame.h"
#include "harness/run/journal.h"
#include "harness/run/progress.h"
#include "harness/run/result.h"
#include "harness/run/runner.h"
#include "harness/run/summary.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct sweep {
    sb_plan plan;
    sb_journal journal;
    sb_tally tally;
    sb_progress progress;
} sweep;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

/* The first Ctrl-C ends the sweep with an account of it. A job that ignores Ctrl-C still does. */
static void catch_interrupt(struct sigaction *before) {
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, NULL, before);
    if (before->sa_handler != SIG_IGN)
        sigaction(SIGINT, &action, NULL);
}

static bool carry_on(void *context, sb_error *error) {
    (void)context;
    return !interrupted || SB_FAIL(error, SB_EXIT_MACHINE, "interrupted");
}

/* Takes stock of what a resumed file holds, and of what is left. */
static bool start(sweep *s, const sb_device_info *device, sb_error *error) {
    sb_plan *plan = &s->plan;
    if (!sb_plan_complete(plan, device, error) || !sb_journal_open(&s->journal, plan, error) ||
        !sb_tally_open(&s->tally, plan->catalog.count, error))
        return false;
    size_t left = 0;
    double cost = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (!plan->outcomes[i].settled) {
            left++;
            cost += sb_plan_cost(plan, i);
        } else if (!sb_tally_add(&s->tally, i % plan->catalog.count, sb_plan_earlier(plan, i),
                                 false, error)) {
            return false;
        }
    }
    if (!plan->request->quiet) {
        sb_print_heading(plan, left, s->journal.writer.path);
        s->progress = sb_progress_start(stderr, left, cost, sb_now_ns());
    }
    return true;
}

static bool take_result(sweep *s, const sb_result *result, sb_error *error) {
    sb_plan *plan = &s->plan;
    const size_t index = result->index;
    sb_case_record record = sb_result_record(plan, result);
    char *detail = NULL;
    if (record.status != SB_CASE_OK) {
        record.detail = detail = sb_result_detail(plan, result);
        if (!detail)
            return SB_OUT_OF_MEMORY(error);
    }
    const bool on_file = record.status == SB_CASE_SKIPPED && plan->outcomes[index].skipped_before;
    const bool ok =
        (on_file || sb_journal_write(&s->journal, plan, &record, error)) &&
        sb_tally_add(&s->tally, index % plan->catalog.count, &record, result->lacks_memory, error);
    sb_plan_settle(plan, index, &record);
    sb_progress_add(&s->progress, &record, sb_plan_cost(plan, index), sb_now_ns());
    free(detail);
    return ok;
}

static bool work(void *context, sb_worker *worker, sb_error *error) {
    return sb_run_plan(&((sweep *)context)->plan, worker, error);
}

static bool receive(void *context, const void *message, size_t bytes, sb_error *error) {
    sweep *s = context;
    if (!s->plan.outcomes)
        return start(s, message, error);
    sb_result result;
    memcpy(&result, message, bytes < sizeof result ? bytes : sizeof result);
    return take_result(s, &result, error) && carry_on(s, error);
}

static bool lose(void *context, const sb_loss *loss, sb_error *error) {
    const sb_result result = {.index = sb_lost_attempt(loss), .verdict = sb_loss_verdict(loss)};
    if (result.verdict.status == SB_CASE_UNDEFINED)
        sb_plan_note_fatal(&((sweep *)context)->plan, result.index);
    return take_result(context, &result, error);
}

/* A shard may fairly hold nothing that can run; a whole sweep may not. */
static sb_exit judge(const sweep *s, sb_error *error) {
    const sb_request *request = s->plan.request;
    if (s->tally.counts[SB_CASE_SKIPPED] == sb_tally_total(&s->tally) &&
        request->shard_count == 1) {
        *error = s->tally.first_skip;
        return SB_EXIT_USAGE;
    }
    sb_print_summary(&s->plan, &s->tally, s->journal.path);
    return sb_tally_failures(&s->tally, request->strict) ? SB_EXIT_WRONG : SB_EXIT_OK;
}

static bool supervise(sweep *s, sb_error *error) {
    const sb_job job = {
        .context = s, .work = work, .receive = receive, .lose = lose, .idle = carry_on};
    struct sigaction before;
    catch_interrupt(&before);
    const bool ok = sb_supervise(&job, error);
    sigaction(SIGINT, &before, NULL);
    sb_progress_end(&s->progress);
    if (interrupted && s->journal.path)
        sb_print_interruption(&s->plan, &s->tally, s->journal.path);
    if (interrupted)
        raise(SIGINT); /* so that a shell stops its script too */
    return ok;
}

sb_exit sb_sweep(const sb_request *request, sb_error *error) {
    sweep s = {0};
    bool ok = sb_plan_open(&s.plan, request, error) && supervise(&s, error);
    sb_error later;
    ok = sb_journal_close(&s.journal, ok ? error : &later) && ok;
    const sb_exit code = ok ? judge(&s, error) : error->code;
    sb_tally_free(&s.tally);
    sb_plan_free(&s.plan);
    return code;
}
