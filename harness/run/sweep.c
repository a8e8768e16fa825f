#include "harness/run/sweep.h"

#include "harness/execute/executor.h"
#include "harness/run/journal.h"
#include "harness/run/summary.h"

#include <signal.h>
#include <stdlib.h>

typedef struct sweep {
    sb_plan plan;
    sb_executor *executor;
    sb_journal journal;
    sb_summary summary;
    uint64_t *fatal_sizes; /* for each sort: the least n at which a NaN brought it down, or 0 */

    /* The current input, and the sort of each of its tasks. */
    const sb_input *input;
    const size_t *task_sorts;
} sweep;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

static bool carry_on(sb_error *error) {
    return !interrupted || SB_FAIL(error, SB_EXIT_MACHINE, "interrupted");
}

/* ---- From a result to its record ---- */

/* The cause and, unless the case was skipped, the command that repeats it. */
static const char *detail_of(const sweep *s, const sb_entry *sort, const sb_verdict *verdict) {
    if (verdict->status == SB_CASE_SKIPPED)
        return sb_intern(verdict->detail);
    sb_builder detail;
    FILE *stream = sb_begin_text(&detail);
    const sb_case axes = sb_input_case(s->input);
    const sb_keys *file = s->input->workload->keys;
    fprintf(stream, "%s" SB_REPEAT_MARK, verdict->detail);
    sb_print_repeat(stream, "sortbench", sort, &axes, &s->plan.device);
    if (file && axes.n < file->count)
        fprintf(stream, " --n %s", sb_size_text(axes.n).text);
    if (s->plan.request->setup.timeout >= 0)
        fprintf(stream, " --timeout %g", s->plan.request->setup.timeout);
    return sb_end_text(&detail);
}

static sb_case_record record_of(const sweep *s, const sb_entry *sort, const sb_result *result) {
    const sb_algo *algo = sort->algo;
    const sb_case axes = sb_input_case(s->input);
    const sb_case_status status = result->verdict.status;
    const bool ok = status == SB_CASE_OK;
    const bool held_to_own_order = sb_key_is_float(axes.key) && !axes.names_float_order &&
                                   status != SB_CASE_SKIPPED && algo->role != SB_FLOOR;
    return (sb_case_record){
        .axes = sb_case_axes(&axes, algo),
        .status = status,
        .role = algo->role,
        .not_native = algo->not_native,
        .detail = ok ? NULL : detail_of(s, sort, &result->verdict),
        .own_float_order =
            held_to_own_order ? sb_float_order_name(sb_held_float_order(&axes, algo)) : NULL,
        .calls = result->calls[0] ? sb_intern(result->calls) : NULL,
        .plugin_hash = sb_hash_text(sort->plugin_hash),
        .input_hash = s->input->workload->input_hash,
        .lacks_memory = result->lacks_memory,
        .scratch_bytes = ok ? result->scratch_bytes : 0,
        .host_ns = result->host_ns,
        .counted = ok && sb_target_is_emulator(algo->target),
        .counts = result->counts,
    };
}

static bool record_result(sweep *s, size_t sort, const sb_result *result, const double *ns,
                          size_t count, sb_error *error) {
    const sb_entry *entry = &s->plan.sorts.entries[sort];
    sb_case_record record = record_of(s, entry, result);
    record.samples_ns = ns;
    record.sample_count = count;
    record.has_noise = count >= SB_FEWEST_FOR_INTERVAL;
    const bool skipped_again =
        record.status == SB_CASE_SKIPPED && sb_earlier_record(&s->journal, s->input, entry->algo);
    if (!sb_describe_samples(&record, error) ||
        !(skipped_again || sb_write_journal(&s->journal, &record, error)) ||
        !sb_add_to_summary(&s->summary, sort, &record, error))
        return false;
    sb_show_progress(&s->summary, &record.axes, sb_case_cost(s->input, entry->algo));
    return carry_on(error);
}

static bool take_result(void *context, size_t task, const sb_result *result, const double *ns,
                        size_t count, sb_error *error) {
    sweep *s = context;
    uint64_t *fatal_size = &s->fatal_sizes[s->task_sorts[task]];
    if (result->lost_worker && result->verdict.status == SB_CASE_UNDEFINED &&
        (*fatal_size == 0 || s->input->size.count < *fatal_size))
        *fatal_size = s->input->size.count;
    return record_result(s, s->task_sorts[task], result, ns, count, error);
}

/* ---- The sweep ---- */

/* A skipped case is tried again, as its size may now be named, or memory be free. */
static const sb_case_record *resumed_record(const sweep *s, const sb_input *input, size_t sort) {
    const sb_case_record *record =
        sb_earlier_record(&s->journal, input, s->plan.sorts.entries[sort].algo);
    return record && record->status != SB_CASE_SKIPPED ? record : NULL;
}

static bool run_input(sweep *s, const sb_input *input, sb_error *error) {
    const sb_plan *plan = &s->plan;
    sb_task tasks[plan->sorts.count];
    size_t sorts[plan->sorts.count], count = 0;
    s->input = input;
    for (size_t sort = 0; sort < plan->sorts.count; sort++) {
        if (resumed_record(s, input, sort))
            continue;
        const sb_algo *algo = plan->sorts.entries[sort].algo;
        sb_reason reason;
        const char *exclusion = sb_exclusion(input, algo, &reason);
        if (exclusion) {
            sb_result skip = {0};
            sb_skip(&skip.verdict, "%s", exclusion);
            if (!record_result(s, sort, &skip, NULL, 0, error))
                return false;
            continue;
        }
        /* Each crash costs a new GPU context, so a range does not go on provoking one. */
        const uint64_t fatal_size = s->fatal_sizes[sort];
        sorts[count] = sort;
        tasks[count++] = (sb_task){
            .algo = algo,
            .seconds = sb_time_limit(plan, input, algo),
            .skip_undefined = fatal_size && input->size.count >= fatal_size && !input->size.named,
        };
    }
    const sb_case axes = sb_input_case(input);
    const sb_keys *file = input->workload->keys;
    const sb_timed_run run = {axes.timing, plan->request->samples, take_result, s};
    sb_set_input(s->executor, &axes, file ? file->data : NULL, NULL);
    s->task_sorts = sorts;
    const bool ok = sb_execute_timed(s->executor, tasks, count, &run, error);
    s->task_sorts = NULL;
    return ok;
}

/* Finds what a resumed file holds of the plan, and what is left to do. */
static bool take_stock(sweep *s, sb_error *error) {
    const sb_plan *plan = &s->plan;
    for (const sb_input *input = plan->inputs; input < plan->inputs + plan->input_count; input++) {
        for (size_t sort = 0; sort < plan->sorts.count; sort++) {
            const sb_case_record *record = resumed_record(s, input, sort);
            if (record && !sb_add_to_summary(&s->summary, sort, record, error))
                return false;
            s->summary.cases += !record;
            s->summary.cost += record ? 0 : sb_case_cost(input, plan->sorts.entries[sort].algo);
        }
    }
    return true;
}

/* The exit code speaks only of this sweep, but the file will be read whole. */
static bool mention_other_failures(sweep *s, sb_error *error) {
    const sb_records *file = &s->journal.earlier;
    if (!sb_records_sort(&s->summary.records, error))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < file->case_count; i++)
        count += sb_case_failed(file->cases[i].status) &&
                 sb_records_find(&s->summary.records, &file->cases[i].axes).count == 0;
    if (count > 0)
        fprintf(stderr, "%s also holds %zu failure%s outside this sweep.\n", s->journal.path, count,
                count == 1 ? "" : "s");
    return true;
}

static bool run_plan(sweep *s, sb_error *error) {
    sb_plan *plan = &s->plan;
    const sb_setup *setup = &plan->request->setup;
    /* The rest of the memory is for the runtime, the guard zones and the timer. */
    const sb_executor_setup executor = {.device = setup->device,
                                        .memory_share = 0.95,
                                        .unguarded = setup->unguarded,
                                        .carry_on = carry_on};
    if (!(s->executor = sb_executor_open(&executor, error)))
        return false;
    plan->device = *sb_executor_device(s->executor);
    if (!sb_choose_sorts(&plan->sorts, setup, plan->device.target, error) ||
        !sb_open_journal(&s->journal, plan, error) ||
        !sb_open_summary(&s->summary, plan, &s->journal.run, s->journal.path, error) ||
        !take_stock(s, error) || !mention_other_failures(s, error))
        return false;
    if (!(s->fatal_sizes = calloc(plan->sorts.count, sizeof *s->fatal_sizes)))
        return SB_OUT_OF_MEMORY(error);

    sb_start_progress(&s->summary);
    bool ok = true;
    for (size_t i = 0; ok && i < plan->input_count; i++)
        ok = run_input(s, &plan->inputs[i], error);
    sb_end_progress(&s->summary);
    if (interrupted)
        sb_print_interruption(&s->summary);
    return ok;
}

/* The first Ctrl-C ends the sweep with an account of it. A job that ignores Ctrl-C still does. */
static bool run_until_interrupted(sweep *s, sb_error *error) {
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    struct sigaction before;
    sigaction(SIGINT, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &action, NULL);
    const bool ok = run_plan(s, error);
    sigaction(SIGINT, &before, NULL);
    if (interrupted)
        raise(SIGINT); /* so that a shell stops its script too */
    return ok;
}

sb_exit sb_sweep(const sb_request *request, sb_error *error) {
    sweep s = {0};
    sb_error later;
    bool ok = sb_check_sorts(&request->setup, error) && sb_plan_inputs(&s.plan, request, error) &&
              run_until_interrupted(&s, error);
    sb_executor_close(s.executor);
    ok = sb_close_journal(&s.journal, ok ? error : &later) && ok;
    const sb_exit code = ok ? sb_conclude(&s.summary, error) : error->code;
    free(s.fatal_sizes);
    sb_free_summary(&s.summary);
    sb_free_plan(&s.plan);
    return code;
}

sb_exit sb_measure_cases(const sb_setup *setup, const sb_case *cases, size_t count, const char *out,
                         sb_error *error) {
    const sb_request request = {
        .setup = *setup,
        .cases = cases,
        .case_count = count,
        .shard_count = 1,
        .quiet = true,
        .out = out,
        .out_mode = SB_WRITE_APPEND,
        .command = "sortbench crossover --refine",
    };
    return sb_sweep(&request, error);
}
