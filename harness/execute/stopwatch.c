/* Each step below returns null, or else why it failed. */
#include "harness/execute/stopwatch.h"

#include "harness/device/clock.h"
#include "harness/execute/graph.h"

#include <math.h>

/* One expiry may mean only that the host was descheduled. */
enum { EXPIRIES_TO_GIVE_UP = 2 };

/* What a host caller sends, and then what it fetches. */
enum { INPUT_PARTS = 4, PARTS = 6 };

typedef struct part {
    void *on_device;
    size_t bytes;
    size_t offset; /* in the caller's memory */
} part;

/* Returns the bytes of all parts together. */
static size_t lay_out(const sb_problem *problem, part parts[PARTS]) {
    const size_t keys = problem->count * sb_key_bytes(problem->key);
    const size_t values = problem->count * sb_value_bytes(problem->value);
    const size_t offsets = problem->segment_count * sizeof(int64_t);
    const bool contiguous = offsets && problem->end_offsets == problem->begin_offsets + 1;
    parts[0] = (part){(void *)problem->keys_in, keys, 0};
    parts[1] = (part){(void *)problem->values_in, values, 0};
    parts[2] = (part){(void *)problem->begin_offsets, offsets + contiguous * sizeof(int64_t), 0};
    parts[3] = (part){(void *)problem->end_offsets, contiguous ? 0 : offsets, 0};
    parts[4] = (part){problem->keys_out, keys, 0};
    parts[5] = (part){problem->values_out, values, 0};
    size_t total = 0;
    for (int i = 0; i < PARTS; i++) {
        parts[i].offset = total;
        total += (parts[i].bytes + SB_SCRATCH_ALIGNMENT - 1) & -(size_t)SB_SCRATCH_ALIGNMENT;
    }
    return total;
}

static const char *transfer(const sb_stopwatch *stopwatch, const sb_problem *problem, int first,
                            int end, bool to_device) {
    part parts[PARTS];
    lay_out(problem, parts);
    const char *failure = NULL;
    for (int i = first; i < end && !failure; i++) {
        void *on_host = stopwatch->caller_memory + parts[i].offset;
        if (parts[i].bytes)
            failure = stopwatch->device->runtime->copy(to_device ? parts[i].on_device : on_host,
                                                       to_device ? on_host : parts[i].on_device,
                                                       parts[i].bytes, stopwatch->stream);
    }
    return failure;
}

static bool set_for_wall(sb_stopwatch *stopwatch, const sb_problem *problem, sb_error *error) {
    const sb_device *device = stopwatch->device;
    part parts[PARTS];
    const size_t bytes = lay_out(problem, parts);
    if (bytes > stopwatch->caller_bytes || !stopwatch->caller_memory) {
        sb_device_free(device, SB_PINNED_MEMORY, stopwatch->caller_memory);
        stopwatch->caller_bytes = bytes + bytes / 64; /* room for the next size, 2^k + 1 */
        void *memory = NULL;
        sb_device_allocate(device, SB_PINNED_MEMORY, stopwatch->caller_bytes, &memory, error);
        stopwatch->caller_memory = memory;
    }
    return stopwatch->caller_memory &&
           sb_runtime_did("copy", transfer(stopwatch, problem, 0, INPUT_PARTS, false), error) &&
           sb_stream_wait(device, stopwatch->stream, error);
}

static bool set_for_events(sb_stopwatch *stopwatch, sb_error *error) {
    const sb_device *device = stopwatch->device;
    const char *action = "create an event";
    void *hold = NULL;
    const bool ok =
        sb_runtime_did(action, device->runtime->create_event(&stopwatch->start), error) &&
        sb_runtime_did(action, device->runtime->create_event(&stopwatch->stop), error) &&
        sb_device_allocate(device, SB_DEVICE_MEMORY, device->info.cache_bytes,
                           &stopwatch->cache_filler, error) &&
        sb_device_allocate(device, SB_PINNED_MEMORY, sizeof(sb_hold), &hold, error);
    stopwatch->hold = hold;
    return ok;
}

bool sb_stopwatch_set(sb_stopwatch *stopwatch, sb_timing timing, const sb_problem *problem,
                      sb_error *error) {
    stopwatch->timing = timing;
    /* Work that a sort puts on the default stream by mistake still falls between the events. */
    if (!stopwatch->stream &&
        !sb_runtime_did("create a stream",
                        stopwatch->device->runtime->create_stream(true, &stopwatch->stream), error))
        return false;
    if (timing == SB_TIMING_WALL)
        return set_for_wall(stopwatch, problem, error);
    return stopwatch->hold || set_for_events(stopwatch, error);
}

void sb_stopwatch_free(sb_stopwatch *stopwatch) {
    const sb_device *device = stopwatch->device;
    if (stopwatch->start)
        device->runtime->destroy_event(stopwatch->start);
    if (stopwatch->stop)
        device->runtime->destroy_event(stopwatch->stop);
    sb_stream_destroy(device, stopwatch->stream);
    sb_device_free(device, SB_DEVICE_MEMORY, stopwatch->cache_filler);
    sb_device_free(device, SB_PINNED_MEMORY, stopwatch->hold);
    sb_device_free(device, SB_PINNED_MEMORY, stopwatch->caller_memory);
    *stopwatch = (sb_stopwatch){.device = device};
}

static const char *launch(const sb_stopwatch *stopwatch, const sb_subject *subject) {
    if (subject->graph)
        return stopwatch->device->runtime->launch_graph(subject->graph, subject->problem.stream);
    if (subject->algo->run(&subject->problem) == SB_OK)
        return NULL;
    const char *fault =
        subject->algo->target == SB_ON_HOST ? NULL : sb_device_last_fault(stopwatch->device);
    return fault ? fault : "the sort returned an error";
}

void sb_lead_in(const sb_stopwatch *stopwatch, sb_subject *subject) {
    if (stopwatch->timing == SB_TIMING_GRAPH && !subject->graph)
        subject->failure =
            sb_capture_graph(stopwatch->device, subject->algo, &subject->problem, &subject->graph);
    if (!subject->failure)
        subject->failure = launch(stopwatch, subject);
    if (!subject->failure)
        subject->failure = stopwatch->device->runtime->wait(subject->problem.stream);
}

static const char *call_with_transfers(const sb_stopwatch *stopwatch, const sb_subject *subject) {
    const sb_problem *problem = &subject->problem;
    const char *failure = transfer(stopwatch, problem, 0, INPUT_PARTS, true);
    if (!failure)
        failure = launch(stopwatch, subject);
    if (!failure)
        failure = transfer(stopwatch, problem, INPUT_PARTS, PARTS, false);
    return failure ? failure : stopwatch->device->runtime->wait(problem->stream);
}

static void sample_by_clock(const sb_stopwatch *stopwatch, sb_subject *subject) {
    const uint64_t start = sb_now_ns();
    subject->failure = subject->algo->target == SB_ON_HOST
                           ? launch(stopwatch, subject)
                           : call_with_transfers(stopwatch, subject);
    const double ns = (double)(sb_now_ns() - start);
    subject->series.samples[subject->series.count++] = (sb_sample){.ns = fmax(ns, 1)};
}

static const char *queue_between_events(const sb_stopwatch *stopwatch, const sb_subject *subject,
                                        bool held) {
    const sb_runtime *runtime = stopwatch->device->runtime;
    void *stream = subject->problem.stream;
    const char *failure = NULL;
    if (stopwatch->timing != SB_TIMING_WARM)
        failure =
            runtime->fill(stopwatch->cache_filler, 0, stopwatch->device->info.cache_bytes, stream);
    if (!failure && held)
        failure = runtime->hold(stopwatch->hold, stream);
    if (!failure)
        failure = runtime->record_event(stopwatch->start, stream);
    if (!failure)
        failure = launch(stopwatch, subject);
    return failure ? failure : runtime->record_event(stopwatch->stop, stream);
}

/* A sort that waits for the device, or fills its queue, cannot return while the stream is held.
 * The hold then expires, and such a sort is timed without one. */
static void sample_by_events(const sb_stopwatch *stopwatch, sb_subject *subject) {
    sb_hold *hold = stopwatch->hold;
    const bool held = !subject->algo->synchronises && subject->expired_holds < EXPIRIES_TO_GIVE_UP;
    *hold = (sb_hold){0};
    subject->failure = queue_between_events(stopwatch, subject, held);
    hold->released = 1;
    double ns = 0;
    if (!subject->failure)
        subject->failure =
            stopwatch->device->runtime->time_between(stopwatch->start, stopwatch->stop, &ns);
    if (held)
        subject->expired_holds = hold->expired ? subject->expired_holds + 1 : 0;
    if (!hold->expired)
        subject->series.samples[subject->series.count++] = (sb_sample){round(ns), hold->clock_mhz};
}

void sb_take_sample(const sb_stopwatch *stopwatch, sb_subject *subject) {
    const size_t before = subject->series.count;
    const uint64_t start = sb_now_ns();
    if (subject->algo->target == SB_ON_HOST || stopwatch->timing == SB_TIMING_WALL)
        sample_by_clock(stopwatch, subject);
    else
        sample_by_events(stopwatch, subject);
    if (subject->series.count > before)
        subject->series.spent_ns += (double)(sb_now_ns() - start);
}
