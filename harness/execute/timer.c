/* Each step below that returns text returns null, or else why it failed. */
#include "harness/execute/timer.h"

#include "base/python.h"
#include "harness/device/clock.h"
#include "harness/records/median.h"

#include <math.h>

static const double tight_noise = 0.005;
static const double tight_width_ns = 64; /* two ticks of an event's timer */
static const double throttled_below = 0.95;

/* Fifteen samples a side let a rank test reach p = 1e-8, enough for a gate over thousands of
 * cases. A host sort is a yardstick, and its long runs would take most of a sweep. */
sb_stop_rule sb_choose_stop_rule(bool on_host, size_t samples) {
    if (samples)
        return (sb_stop_rule){.fewest = samples, .usual = samples, .most = samples};
    if (on_host)
        return (sb_stop_rule){
            .fewest = 3, .usual = 15, .most = 50, .budget_ns = 0.5e6, .patience_ns = 5e6};
    return (sb_stop_rule){
        .fewest = 7, .usual = 15, .most = 50, .budget_ns = 3e6, .patience_ns = 30e6};
}

/* The upper quartile: the GPU's normal clock, whether the user has locked it or not. */
static double normal_clock_mhz(const sb_series *series) {
    double clocks[SB_MAX_SAMPLES];
    for (size_t i = 0; i < series->count; i++)
        clocks[i] = series->samples[i].clock_mhz;
    sb_median(clocks, series->count);
    return series->count ? clocks[3 * series->count / 4] : 0;
}

size_t sb_series_times(const sb_series *series, double *ns) {
    const double slowest_mhz = throttled_below * normal_clock_mhz(series);
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        const sb_sample sample = series->samples[i];
        if (sample.clock_mhz == 0 || sample.clock_mhz >= slowest_mhz)
            ns[kept++] = sample.ns;
    }
    return kept;
}

double sb_series_host_ns(const sb_series *series) {
    double ns[SB_MAX_SAMPLES];
    for (size_t i = 0; i < series->count; i++)
        ns[i] = series->samples[i].host_ns;
    return series->count ? sb_median(ns, series->count) : 0;
}

static bool is_tight(sb_interval median) {
    return sb_interval_noise(median) <= tight_noise || median.high - median.low <= tight_width_ns;
}

bool sb_series_is_done(const sb_series *series, const sb_stop_rule *rule) {
    if (series->count < rule->fewest)
        return false;
    double ns[SB_MAX_SAMPLES];
    const size_t kept = sb_series_times(series, ns);
    if (kept >= rule->most || series->count == SB_MAX_SAMPLES)
        return true;
    if (kept >= rule->fewest && series->spent_ns >= rule->patience_ns)
        return true;
    return kept >= rule->usual &&
           (series->spent_ns >= rule->budget_ns || is_tight(sb_median_interval(ns, kept)));
}

/* One expiry may mean only that the host was descheduled. */
enum { EXPIRIES_TO_GIVE_UP = 2 };

/* Work on other streams that outlasts a sample by this much is told from the host's jitter. */
enum { STRAY_NS = 20000 };

/* A Python function may compile, tune or record a graph on its second or third call. */
enum { PYTHON_WARM_UPS = 2 };

/* What a host caller sends, and then what it fetches. */
enum { INPUT_PARTS = 5, PARTS = 7 };

typedef struct part {
    void *on_device;
    size_t bytes;
    size_t offset; /* in the caller's memory */
} part;

/* Read as a byte, since it is neither true nor false until the sort has set it. */
static bool is_in_input(const sb_problem *p) {
    return p->buffers == SB_BUFFERS_DOUBLE && *(const uint8_t *)p->result_in_input == 1;
}

/* Returns the bytes of all parts together. A part that the problem lacks has a null pointer. */
static size_t lay_out(const sb_problem *p, part parts[PARTS]) {
    const size_t key = sb_key_bytes(p->key), value = sb_value_bytes(p->value);
    const size_t offsets = p->segment_count * sizeof(int64_t), outputs = sb_output_count(p);
    const bool contiguous = offsets && p->end_offsets == p->begin_offsets + 1;
    parts[0] = (part){(void *)p->keys_in, p->count * key, 0};
    parts[1] = (part){(void *)p->values_in, p->op == SB_OP_SORT ? p->count * value : 0, 0};
    parts[2] = (part){(void *)p->begin_offsets, offsets + contiguous * sizeof(int64_t), 0};
    parts[3] = (part){(void *)p->end_offsets, contiguous ? 0 : offsets, 0};
    parts[4] = (part){(void *)p->device_count, sizeof(int64_t), 0};
    parts[5] = (part){is_in_input(p) ? (void *)p->keys_in : p->keys_out, outputs * key, 0};
    parts[6] = (part){is_in_input(p) ? (void *)p->values_in : p->values_out, outputs * value, 0};
    size_t total = 0;
    for (int i = 0; i < PARTS; i++) {
        parts[i].offset = total;
        total += (parts[i].bytes + SB_SCRATCH_ALIGNMENT - 1) & -(size_t)SB_SCRATCH_ALIGNMENT;
    }
    return total;
}

static const char *transfer(const sb_timer *timer, const sb_problem *problem, int first, int end,
                            bool to_device) {
    part parts[PARTS];
    lay_out(problem, parts);
    const char *failure = NULL;
    for (int i = first; i < end && !failure; i++) {
        void *on_host = timer->caller_memory + parts[i].offset;
        if (parts[i].bytes && parts[i].on_device)
            failure = timer->device->runtime->copy(to_device ? parts[i].on_device : on_host,
                                                   to_device ? on_host : parts[i].on_device,
                                                   parts[i].bytes, timer->stream);
    }
    return failure;
}

static bool set_for_wall(sb_timer *timer, const sb_problem *problem, sb_error *error) {
    const sb_device *device = timer->device;
    part parts[PARTS];
    const size_t bytes = lay_out(problem, parts);
    if (bytes > timer->caller_bytes || !timer->caller_memory) {
        sb_device_free(device, SB_PINNED_MEMORY, timer->caller_memory);
        timer->caller_bytes = bytes + bytes / 64; /* room for the next size, 2^k + 1 */
        void *memory = NULL;
        sb_device_allocate(device, SB_PINNED_MEMORY, timer->caller_bytes, &memory, error);
        timer->caller_memory = memory;
    }
    return timer->caller_memory &&
           sb_runtime_did("copy", transfer(timer, problem, 0, INPUT_PARTS, false), error) &&
           sb_stream_wait(device, timer->stream, error);
}

static bool set_for_events(sb_timer *timer, sb_error *error) {
    const sb_device *device = timer->device;
    const char *action = "create an event";
    void *hold = NULL;
    const bool ok = sb_runtime_did(action, device->runtime->create_event(&timer->start), error) &&
                    sb_runtime_did(action, device->runtime->create_event(&timer->stop), error) &&
                    sb_device_allocate(device, SB_DEVICE_MEMORY, device->info.cache_bytes,
                                       &timer->cache_filler, error) &&
                    sb_device_allocate(device, SB_PINNED_MEMORY, sizeof(sb_hold), &hold, error);
    timer->hold = hold;
    return ok;
}

static bool set_up(sb_timer *timer, sb_timing timing, const sb_problem *problem, sb_error *error) {
    timer->timing = timing;
    /* Work that a sort puts on the default stream by mistake still falls between the events. */
    if (!timer->stream &&
        !sb_runtime_did("create a stream",
                        timer->device->runtime->create_stream(true, &timer->stream), error))
        return false;
    if (timing == SB_TIMING_WALL)
        return set_for_wall(timer, problem, error);
    return timer->hold || set_for_events(timer, error);
}

void sb_timer_free(sb_timer *timer) {
    const sb_device *device = timer->device;
    if (timer->start)
        device->runtime->destroy_event(timer->start);
    if (timer->stop)
        device->runtime->destroy_event(timer->stop);
    sb_stream_destroy(device, timer->stream);
    sb_device_free(device, SB_DEVICE_MEMORY, timer->cache_filler);
    sb_device_free(device, SB_PINNED_MEMORY, timer->hold);
    sb_device_free(device, SB_PINNED_MEMORY, timer->caller_memory);
    *timer = (sb_timer){.device = device};
}

const char *sb_capture_graph(const sb_device *device, const sb_algo *algo,
                             const sb_problem *problem, void **graph, sb_status *status) {
    const sb_runtime *runtime = device->runtime;
    const char *failure = runtime->begin_capture(problem->stream);
    if (failure)
        return failure;
    *status = algo->run(problem);
    failure = runtime->end_capture(problem->stream, graph);
    if (!failure && *status != SB_OK) {
        runtime->destroy_graph(*graph);
        *graph = NULL;
    }
    return failure;
}

static const char *launch(const sb_timer *timer, const sb_subject *subject) {
    if (subject->graph)
        return timer->device->runtime->launch_graph(subject->graph, subject->problem.stream);
    if ((subject->in_sample ? sb_python->call : subject->algo->run)(&subject->problem) == SB_OK)
        return NULL;
    const char *fault = sb_is_python(subject->algo)           ? sb_python->take_fault()
                        : subject->algo->target == SB_ON_HOST ? NULL
                                                              : sb_device_last_fault(timer->device);
    return fault ? fault : "the sort returned an error";
}

void sb_run_untimed(const sb_timer *timer, sb_subject *subject) {
    sb_status status = SB_OK;
    const bool on_gpu = subject->algo->target != SB_ON_HOST;
    if (on_gpu && timer->timing == SB_TIMING_GRAPH && !subject->graph)
        subject->failure = sb_capture_graph(timer->device, subject->algo, &subject->problem,
                                            &subject->graph, &status);
    if (!subject->failure && status != SB_OK)
        subject->failure = "the sort failed while it was captured";
    if (!subject->failure)
        subject->failure = launch(timer, subject);
    if (!subject->failure && on_gpu)
        subject->failure = timer->device->runtime->wait(subject->problem.stream);
}

static const char *call_with_transfers(const sb_timer *timer, const sb_subject *subject) {
    const sb_problem *problem = &subject->problem;
    const char *failure = transfer(timer, problem, 0, INPUT_PARTS, true);
    if (!failure)
        failure = launch(timer, subject);
    if (!failure)
        failure = transfer(timer, problem, INPUT_PARTS, PARTS, false);
    return failure ? failure : timer->device->runtime->wait(problem->stream);
}

static void sample_by_clock(const sb_timer *timer, sb_subject *subject) {
    const uint64_t start = sb_now_ns();
    subject->failure = subject->algo->target == SB_ON_HOST ? launch(timer, subject)
                                                           : call_with_transfers(timer, subject);
    const double ns = (double)(sb_now_ns() - start);
    subject->series.samples[subject->series.count++] = (sb_sample){.ns = fmax(ns, 1)};
}

static const char *queue_between_events(const sb_timer *timer, const sb_subject *subject, bool held,
                                        double *host_ns) {
    const sb_runtime *runtime = timer->device->runtime;
    void *stream = subject->problem.stream;
    const char *failure = NULL;
    if (timer->timing != SB_TIMING_WARM)
        failure = runtime->fill(timer->cache_filler, 0, timer->device->info.cache_bytes, stream);
    if (!failure && held)
        failure = runtime->hold(timer->hold, stream);
    if (!failure)
        failure = runtime->record_event(timer->start, stream);
    const uint64_t start = sb_now_ns();
    if (!failure)
        failure = launch(timer, subject);
    *host_ns = (double)(sb_now_ns() - start);
    return failure ? failure : runtime->record_event(timer->stop, stream);
}

/* A sort that waits for the device, or fills its queue, cannot return while the stream is held.
 * The hold then expires, and such a sort is timed without one. */
static void sample_by_events(const sb_timer *timer, sb_subject *subject) {
    sb_hold *hold = timer->hold;
    const bool held = !subject->algo->synchronises && subject->expired_holds < EXPIRIES_TO_GIVE_UP;
    *hold = (sb_hold){0};
    double ns = 0, host_ns = 0;
    subject->failure = queue_between_events(timer, subject, held, &host_ns);
    hold->released = 1;
    if (!subject->failure)
        subject->failure = timer->device->runtime->time_between(timer->start, timer->stop, &ns);
    if (held)
        subject->expired_holds = hold->expired ? subject->expired_holds + 1 : 0;
    if (!hold->expired)
        subject->series.samples[subject->series.count++] =
            (sb_sample){round(ns), hold->clock_mhz, held ? host_ns : 0};
}

static void sample(const sb_timer *timer, sb_subject *subject) {
    if (subject->algo->target == SB_ON_HOST || timer->timing == SB_TIMING_WALL)
        sample_by_clock(timer, subject);
    else
        sample_by_events(timer, subject);
}

/* Once the sample's stream is idle: whether the whole GPU takes longer to wait for than it does
 * when it is idle too. */
static bool is_still_busy(const sb_timer *timer, sb_subject *subject) {
    uint64_t times[3] = {sb_now_ns()};
    for (int i = 1; i < 3 && !subject->failure; i++) {
        subject->failure = timer->device->runtime->wait_for_all();
        times[i] = sb_now_ns();
    }
    return !subject->failure && times[1] - times[0] > times[2] - times[1] + STRAY_NS;
}

/* Only the function's own call is timed, and it leaves the output buffers alone. */
static void sample_python(const sb_timer *timer, sb_subject *subject) {
    const bool on_gpu = subject->algo->target != SB_ON_HOST;
    if (sb_python->begin_sample(&subject->problem) != SB_OK)
        subject->failure = sb_python->take_fault();
    else if (on_gpu)
        subject->failure = timer->device->runtime->wait_for_all();
    if (!subject->failure) {
        subject->in_sample = true;
        sample(timer, subject);
        subject->in_sample = false;
    }
    subject->strays += on_gpu && is_still_busy(timer, subject);
    if (sb_python->end_sample(&subject->problem) != SB_OK)
        subject->failure = sb_python->take_fault();
}

/* Adds a sample to the series, unless the sample was spoiled or the sort failed. */
static void take_sample(const sb_timer *timer, sb_subject *subject) {
    const size_t before = subject->series.count;
    const uint64_t start = sb_now_ns();
    (sb_is_python(subject->algo) ? sample_python : sample)(timer, subject);
    if (subject->series.count > before)
        subject->series.spent_ns += (double)(sb_now_ns() - start);
}

enum { SAMPLES_A_TURN = 5 };

static bool is_done(const sb_subject *subject, const sb_stop_rule *rule) {
    return subject->failure || sb_series_is_done(&subject->series, rule);
}

static void take_turn(const sb_timer *timer, const sb_measurement *measurement,
                      const sb_stop_rule *rule, sb_subject *subjects, size_t index) {
    sb_subject *subject = &subjects[index];
    const bool is_python = sb_is_python(subject->algo);
    /* A GPU's samples must not depend on which sort ran before. */
    int untimed = subject->algo->target != SB_ON_HOST;
    if (is_python && subject->series.count == 0)
        untimed = PYTHON_WARM_UPS;
    for (; untimed > 0 && !subject->failure; untimed--) {
        measurement->prepare(measurement->context, index);
        sb_run_untimed(timer, subject);
    }
    for (int i = 0; i < SAMPLES_A_TURN && !is_done(subject, rule); i++) {
        measurement->prepare(measurement->context, index);
        take_sample(timer, subject);
    }
    if (!is_done(subject, rule))
        return;
    if (is_python && !subject->failure) { /* for an output to judge */
        measurement->prepare(measurement->context, index);
        sb_run_untimed(timer, subject);
    }
    measurement->conclude(measurement->context, index);
}

bool sb_time_sorts(sb_timer *timer, const sb_measurement *measurement, sb_subject *subjects,
                   size_t count, sb_error *error) {
    const bool on_host = subjects[0].algo->target == SB_ON_HOST;
    if (!on_host && !set_up(timer, measurement->timing, &subjects[0].problem, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        subjects[i] = (sb_subject){.algo = subjects[i].algo, .problem = subjects[i].problem};
        subjects[i].problem.stream = timer->stream;
    }

    const sb_stop_rule rule = sb_choose_stop_rule(on_host, measurement->samples);
    for (bool sampled = true; sampled;) {
        sampled = false;
        for (size_t i = 0; i < count; i++) {
            if (!is_done(&subjects[i], &rule)) {
                take_turn(timer, measurement, &rule, subjects, i);
                sampled = true;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        if (subjects[i].graph)
            timer->device->runtime->destroy_graph(subjects[i].graph);
    return true;
}
