#include "harness/sweep/sweep.h"

#include "base/paths.h"
#include "harness/device/clock.h"
#include "harness/sweep/journal.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/runner.h"
#include "harness/sweep/tally.h"
#include "harness/sweep/winners.h"

#include <inttypes.h>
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

static bool only_host_sorts(const sb_catalog *catalog) {
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->entries[i].algo->target != SB_ON_HOST)
            return false;
    return true;
}

static void print_heading(const sweep *s, size_t left) {
    const sb_plan *plan = &s->plan;
    const sb_device_info *device = &plan->device;
    const bool on_host = only_host_sorts(&plan->catalog);
    if (device->why_no_gpu[0] && !on_host)
        fprintf(stderr, "No GPU (%s): GPU sorts are checked on the emulator, and not timed.\n",
                device->why_no_gpu);
    if (plan->catalog.note[0])
        fprintf(stderr, "%s\n", plan->catalog.note);
    if (on_host)
        fputs("Host", stderr);
    else if (sb_target_is_gpu(device->target))
        fprintf(stderr, "%s (%s)", device->name, device->architecture);
    else
        fprintf(stderr, "Emulator (%u lanes)", device->warp_size);
    fprintf(stderr, ", seed %" PRIu64 ": %zu of %zu cases to run, into %s\n", plan->request->seed,
            left, plan->case_count, s->journal.writer.path);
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
        print_heading(s, left);
        s->progress = sb_progress_start(stderr, left, cost, sb_now_ns());
    }
    return true;
}

static void print_repeat(FILE *stream, const sb_plan *plan, size_t index) {
    const sb_input *input = sb_plan_input(plan, index);
    const sb_workload *workload = input->workload;
    const sb_case axes = sb_input_case(input);
    sb_print_repeat(stream, "sortbench", sb_plan_sort(plan, index), &axes, &plan->device);
    if (workload->given && input->n < workload->given->count)
        fprintf(stream, " --n %s", sb_size_text(input->n).text);
    if (workload->timing != SB_TIMING_COLD)
        fprintf(stream, " --timing %s", sb_timing_names[workload->timing]);
    if (plan->request->timeout >= 0)
        fprintf(stream, " --timeout %g", plan->request->timeout);
}

/* The caller frees it. Null without memory. */
static char *write_detail(const sb_plan *plan, const sb_result *result) {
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
    fclose(stream);
    return text;
}

static sb_case_record make_record(const sb_plan *plan, const sb_result *result) {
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

static bool take_result(sweep *s, const sb_result *result, sb_error *error) {
    sb_plan *plan = &s->plan;
    const size_t index = result->index;
    sb_case_record record = make_record(plan, result);
    char *detail = NULL;
    if (record.status != SB_CASE_OK) {
        record.detail = detail = write_detail(plan, result);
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
    sb_result result;
    sb_result_of_loss(loss, &result);
    if (result.verdict.status == SB_CASE_UNDEFINED)
        sb_plan_note_fatal(&((sweep *)context)->plan, result.index);
    return take_result(context, &result, error);
}

static void print_summary(const sweep *s) {
    const sb_request *request = s->plan.request;
    const bool records_on_stdout = sb_is_standard_stream(s->journal.path);
    FILE *stream = records_on_stdout || request->quiet ? stderr : stdout;
    sb_print_failures(stream, &s->tally, request->strict);
    if (request->quiet)
        return;
    sb_print_other_troubles(stream, &s->tally, request->strict);
    sb_print_counts(stream, &s->tally);
    sb_print_winners(stream, &s->plan);
    if (!records_on_stdout) {
        fputs("\nFor figures: sortbench report ", stream);
        sb_print_shell_word(stream, s->journal.path);
        fputs(" --out results/report\n", stream);
    }
}

/* A shard may fairly hold nothing that can run; a whole sweep may not. */
static sb_exit judge(const sweep *s, sb_error *error) {
    const sb_request *request = s->plan.request;
    if (s->tally.counts[SB_CASE_SKIPPED] == sb_tally_total(&s->tally) &&
        request->shard_count == 1) {
        *error = s->tally.first_skip;
        return SB_EXIT_USAGE;
    }
    print_summary(s);
    return sb_tally_failures(&s->tally, request->strict) ? SB_EXIT_WRONG : SB_EXIT_OK;
}

static void print_interruption(const sweep *s) {
    if (!s->journal.path)
        return;
    fputc('\n', stderr);
    sb_print_failures(stderr, &s->tally, s->plan.request->strict);
    sb_print_counts(stderr, &s->tally);
    if (!sb_is_standard_stream(s->journal.path)) {
        fputs("Interrupted. To carry on, run the same sweep with --resume --out ", stderr);
        sb_print_shell_word(stderr, s->journal.path);
        fputc('\n', stderr);
    }
}

static bool supervise(sweep *s, sb_error *error) {
    const sb_job job = {
        .context = s, .work = work, .receive = receive, .lose = lose, .idle = carry_on};
    struct sigaction before;
    catch_interrupt(&before);
    const bool ok = sb_supervise(&job, error);
    sigaction(SIGINT, &before, NULL);
    sb_progress_end(&s->progress);
    if (interrupted) {
        print_interruption(s);
        raise(SIGINT); /* so that a shell stops its script too */
    }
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
