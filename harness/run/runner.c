#include "harness/run/runner.h"

#include "harness/device/profiler.h"
#include "harness/execute/blame.h"
#include "harness/execute/graph.h"
#include "harness/execute/measure.h"
#include "harness/execute/trial.h"
#include "harness/run/result.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

/* What the runtime, the guard zones and the stopwatch may need beyond a case's footprint. */
static const double usable_fraction = 0.95;

typedef struct runner {
    const sb_plan *plan;
    sb_worker *worker;
    sb_device device;
    sb_trial *trial;
    sb_stopwatch stopwatch;
    sb_footprint room;

    /* The current input. Its sound sorts wait in `subjects` to be timed, and `cases` says which. */
    sb_keys generated;
    sb_keys keys;
    sb_segments segments;
    bool loaded;
    sb_subject *subjects;
    size_t *cases;
    size_t subject_count;
} runner;

static void send_result(const runner *r, const sb_result *result) {
    sb_worker_end(r->worker);
    sb_worker_send(r->worker, result,
                   offsetof(sb_result, samples_ns) + result->sample_count * sizeof(double));
}

static void begin_step(const runner *r, size_t index, double seconds) {
    const bool excused = sb_trial_excuses(r->trial, sb_plan_sort(r->plan, index)->algo);
    sb_begin_attempt(r->worker, index, excused, seconds);
}

/* The runtime's own account of the fault is the plainest, where it still has one. */
static _Noreturn void abandon(const runner *r, const char *detail) {
    sb_error fault;
    sb_worker_abandon(r->worker, sb_stream_wait(&r->device, NULL, &fault) ? detail : fault.message);
}

static bool lacks(uint64_t needed, uint64_t room, const char *where, sb_result *result) {
    if (needed <= room)
        return false;
    sb_skip(&result->verdict, "needs %s of %s memory (%" PRIu64 " bytes), and %s is free",
            sb_bytes_text(needed).text, where, needed, sb_bytes_text(room).text);
    return true;
}

static bool is_skipped(const runner *r, sb_result *result) {
    sb_reason reason;
    const char *exclusion = sb_plan_exclusion(r->plan, result->index, &reason);
    if (exclusion) {
        sb_skip(&result->verdict, "%s", exclusion);
        return true;
    }
    const sb_input *input = sb_plan_input(r->plan, result->index);
    const sb_case axes = sb_input_case(input);
    sb_footprint need = sb_trial_footprint(&axes, sb_plan_sort(r->plan, result->index)->algo);
    if (input->workload->timing == SB_TIMING_WALL && need.device_bytes)
        need.host_bytes += 2 * axes.n * (sb_key_bytes(axes.key) + sb_value_bytes(axes.value));
    result->lacks_memory = lacks(need.device_bytes, r->room.device_bytes, "device", result) ||
                           lacks(need.host_bytes, r->room.host_bytes, "host", result);
    return result->lacks_memory;
}

static void unload_input(runner *r) {
    sb_free_keys(&r->generated);
    sb_free_segments(&r->segments);
    r->loaded = false;
}

static bool load_input(runner *r, const sb_input *input, sb_error *error) {
    if (r->loaded)
        return true;
    const sb_case axes = sb_input_case(input);
    const sb_keys *given = input->workload->given;
    if (!given &&
        !sb_generate_keys(axes.distribution, axes.key, axes.n, axes.seed, &r->generated, error))
        return false;
    r->keys = (sb_keys){axes.key, axes.n, given ? given->data : r->generated.data};
    r->loaded = sb_generate_segments(axes.segments, axes.n, axes.seed, &r->segments, error) &&
                sb_trial_load(r->trial, &axes, &r->keys, &r->segments, error);
    return r->loaded;
}

/* `algo` is the case's sort, perhaps wrapped. */
static bool check(runner *r, const sb_algo *algo, sb_result *result, sb_error *error) {
    sb_verdict *verdict = &result->verdict;
    begin_step(r, result->index, sb_plan_time_limit(r->plan, result->index));
    sb_profiler_begin(algo->name);
    const bool ran = sb_trial_run(r->trial, algo, NULL, verdict, error);
    sb_profiler_end();
    if (!ran)
        return false;
    if (sb_target_is_emulator(algo->target))
        result->counts = sb_emu_counted();
    /* Asked after every run, so that a fault on another stream is not laid on the next sort. */
    if (sb_target_is_gpu(algo->target) && sb_device_is_lost(&r->device))
        abandon(r, "it left the device unusable");
    begin_step(r, result->index, 0);
    return sb_trial_judge(r->trial, verdict, error);
}

static bool check_as_timed(runner *r, sb_result *result, sb_error *error) {
    const sb_algo *algo = sb_plan_sort(r->plan, result->index)->algo;
    const sb_timing timing = sb_plan_input(r->plan, result->index)->workload->timing;
    if (sb_trial_excuses(r->trial, algo) && sb_plan_seems_fatal(r->plan, result->index)) {
        sb_skip(&result->verdict,
                "NaN, which is outside its contract, has crashed it; name the size to run it");
        return true;
    }
    if (!check(r, algo, result, error))
        return false;
    if (result->verdict.status != SB_CASE_OK || timing != SB_TIMING_GRAPH ||
        !sb_target_is_gpu(algo->target))
        return true;
    if (!check(r, sb_through_graph(&r->device, algo), result, error))
        return false;
    if (sb_capture_failure())
        sb_convict(&result->verdict, SB_FLAW_STATUS, SB_NOWHERE,
                   "no graph can capture it, though it does not declare `synchronises`: %s",
                   sb_capture_failure());
    return true;
}

static uint64_t scratch_bytes(const runner *r, size_t index) {
    const sb_algo *algo = sb_plan_sort(r->plan, index)->algo;
    const sb_case axes = sb_input_case(sb_plan_input(r->plan, index));
    sb_problem shape = sb_case_shape(&axes, algo);
    shape.segment_count = shape.layout == SB_SEGMENTS ? r->segments.count : 0;
    return algo->scratch_bytes ? algo->scratch_bytes(&shape) : 0;
}

/* Sends the case's result, unless it is sound and is to be timed. */
static bool check_case(runner *r, size_t index, sb_error *error) {
    const sb_input *input = sb_plan_input(r->plan, index);
    const sb_algo *algo = sb_plan_sort(r->plan, index)->algo;
    sb_result result = {.index = index};
    sb_begin_attempt(r->worker, index, false, sb_plan_time_limit(r->plan, index));
    const bool skipped = is_skipped(r, &result); /* this asks the sort for its scratch */
    sb_worker_end(r->worker);
    if (!skipped && !(load_input(r, input, error) && check_as_timed(r, &result, error)))
        return false;

    if (result.verdict.status == SB_CASE_OK && input->workload->timing != SB_TIMING_NONE &&
        !sb_target_is_emulator(algo->target)) {
        r->cases[r->subject_count] = index;
        r->subjects[r->subject_count++].algo = algo;
        sb_worker_end(r->worker);
        return true;
    }
    if (result.verdict.status == SB_CASE_OK)
        result.scratch_bytes = scratch_bytes(r, index);
    send_result(r, &result);
    if (result.verdict.flaw == SB_FLAW_TRESPASS && !sb_target_is_gpu(algo->target))
        sb_worker_retire(r->worker); /* it may have written anywhere in this process */
    return true;
}

static void announce(void *context, size_t subject) {
    const runner *r = context;
    const char *failure = r->subjects[subject].failure;
    const size_t index = r->cases[subject];
    sb_begin_attempt(r->worker, index, false, sb_plan_time_limit(r->plan, index));
    if (failure && sb_device_is_lost(&r->device))
        abandon(r, failure);
}

static void send_times(const runner *r, const sb_subject *subject, size_t index) {
    sb_result result = {.index = index, .scratch_bytes = subject->problem.scratch_bytes};
    if (subject->failure)
        sb_convict(&result.verdict, SB_FLAW_CRASH, SB_NOWHERE,
                   "it was right once, but failed while it was timed: %s", subject->failure);
    else
        result.sample_count = sb_series_times(&subject->series, result.samples_ns);
    send_result(r, &result);
}

static bool time_subjects(runner *r, sb_timing timing, sb_error *error) {
    const size_t count = r->subject_count;
    if (count == 0)
        return true;
    const sb_algo *algos[count];
    sb_problem problems[count];
    for (size_t i = 0; i < count; i++)
        algos[i] = r->subjects[i].algo;
    if (!sb_trial_problems(r->trial, algos, count, problems, error))
        return false;
    for (size_t i = 0; i < count; i++)
        r->subjects[i].problem = problems[i];

    const sb_measurement measurement = {timing, r->plan->request->samples, announce, r};
    if (!sb_measure(&r->stopwatch, &measurement, r->subjects, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        send_times(r, &r->subjects[i], r->cases[i]);
    return true;
}

/* The device's sorts and the host's go apart, so that the GPU does not idle between samples. */
static bool run_side(runner *r, size_t input, bool on_host, sb_error *error) {
    const sb_plan *plan = r->plan;
    const size_t first = input * plan->catalog.count;
    r->subject_count = 0;
    for (size_t i = first; i < first + plan->catalog.count; i++) {
        const bool is_host_sort = sb_plan_sort(plan, i)->algo->target == SB_ON_HOST;
        if (is_host_sort == on_host && !plan->outcomes[i].settled && !check_case(r, i, error))
            return false;
    }
    return time_subjects(r, plan->inputs.items[input].workload->timing, error);
}

static bool run_inputs(runner *r, sb_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < r->plan->inputs.count; i++) {
        ok = run_side(r, i, false, error) && run_side(r, i, true, error);
        unload_input(r);
    }
    return ok;
}

static sb_footprint measure_room(const sb_device *device) {
    const sb_device host = sb_host_device();
    return (sb_footprint){
        .device_bytes = (uint64_t)(usable_fraction * (double)sb_device_free_bytes(device)),
        .host_bytes = (uint64_t)(usable_fraction * (double)sb_device_free_bytes(&host)),
    };
}

/* Touching fresh pages costs as much as making keys, so the heap keeps those that are freed. */
static void reuse_freed_pages(void) {
    enum { LARGEST_KEPT = 1 << 30 };
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, LARGEST_KEPT);
}

bool sb_run_plan(sb_plan *plan, sb_worker *worker, sb_error *error) {
    runner r = {.plan = plan, .worker = worker};
    if (!sb_device_open(&plan->request->setup.device, &r.device, error))
        return false;
    if (!plan->outcomes) {
        if (!sb_plan_complete(plan, &r.device.info, error))
            return false;
        sb_worker_send(worker, &r.device.info, sizeof r.device.info);
    } else if (r.device.info.target != plan->device.target) {
        return SB_FAIL(error, SB_EXIT_MACHINE, "the GPU has gone: %s", r.device.info.why_no_gpu);
    }
    reuse_freed_pages();
    r.room = measure_room(&r.device);
    r.stopwatch.device = &r.device;
    r.subjects = calloc(plan->catalog.count, sizeof *r.subjects);
    r.cases = calloc(plan->catalog.count, sizeof *r.cases);
    r.trial = sb_trial_create(&r.device, plan->request->setup.unguarded, error);
    const bool ok =
        r.trial && ((r.subjects && r.cases) || SB_OUT_OF_MEMORY(error)) && run_inputs(&r, error);
    sb_trial_destroy(r.trial);
    sb_stopwatch_free(&r.stopwatch);
    free(r.subjects);
    free(r.cases);
    return ok;
}
