/* Times several sorts on one input. They take turns, so that drift touches them all alike.
 * docs/measuring.md gives the method. */
#ifndef SB_HARNESS_EXECUTE_TIMER_H
#define SB_HARNESS_EXECUTE_TIMER_H

#include "harness/device/runtime.h"
#include "harness/execute/executor.h"

typedef struct sb_sample {
    double ns;
    uint32_t clock_mhz; /* of the GPU, just before; 0 if unknown */
    double host_ns;     /* that the call took to queue its work; 0 if `ns` includes that */
} sb_sample;

typedef struct sb_series {
    size_t count;
    double spent_ns; /* by the host's clock, with all overhead */
    sb_sample samples[SB_MAX_SAMPLES];
} sb_series;

/* A series ends with `usual` samples if they pin the median down or `budget_ns` is spent, with
 * `fewest` once `patience_ns` is spent, and with `most` in any case. */
typedef struct sb_stop_rule {
    size_t fewest;
    size_t usual;
    size_t most;
    double budget_ns;
    double patience_ns;
} sb_stop_rule;

/* `samples` fixes their number; 0 leaves it to the noise. */
sb_stop_rule sb_choose_stop_rule(bool on_host, size_t samples);

/* Copies to `ns`, in the order taken, the samples that were not throttled. Returns their number. */
size_t sb_series_times(const sb_series *series, double *ns);

/* The median of the samples' `host_ns`. */
double sb_series_host_ns(const sb_series *series);

bool sb_series_is_done(const sb_series *series, const sb_stop_rule *rule);

/* Start one with {.device = gpu}. It takes what it needs when it first needs it. */
typedef struct sb_timer {
    const sb_device *device;
    sb_timing timing;
    void *stream;
    void *start; /* events */
    void *stop;
    sb_hold *hold;
    void *cache_filler;
    char *caller_memory; /* pinned; where the wall mode's caller keeps its data */
    size_t caller_bytes;
} sb_timer;

void sb_timer_free(sb_timer *timer);

/* A sort that has already run on this problem, so that its code is loaded. */
typedef struct sb_subject {
    const sb_algo *algo;
    sb_problem problem;
    void *graph;
    unsigned expired_holds; /* in a row */
    bool in_sample;         /* a Python function is between begin_sample() and end_sample() */
    unsigned strays;        /* samples after which other streams were still busy with its work */
    const char *failure;    /* why it could not be timed, or null */
    sb_series series;
} sb_subject;

typedef struct sb_measurement {
    sb_timing timing;
    size_t samples; /* of each sort; 0 leaves it to the noise */

    /* Called before each run of a subject, which may crash or hang. What it queues on the subject's
     * stream comes before the cache is overwritten, and outside the timed span. */
    void (*prepare)(void *context, size_t subject);
    /* Called as soon as a subject has all its samples or has failed. */
    void (*conclude)(void *context, size_t subject);
    void *context;
} sb_measurement;

/* The subjects, whose `algo` and `problem` are set, all run on the GPU or all on the host. Each
 * ends with a series or a failure. False means that the harness itself failed. */
bool sb_time_sorts(sb_timer *timer, const sb_measurement *measurement, sb_subject *subjects,
                   size_t count, sb_error *error);

/* Runs a sort just as its samples do, but untimed, and waits for it. */
void sb_run_untimed(const sb_timer *timer, sb_subject *subject);

/* Returns null, or why the runtime could not capture the sort. There is a graph only if it could,
 * and run() returned SB_OK. */
const char *sb_capture_graph(const sb_device *device, const sb_algo *algo,
                             const sb_problem *problem, void **graph, sb_status *status);

#define SB_NO_CAPTURE                                                                              \
    "no graph can capture it, though it does not declare `synchronises` or `allocates`: "

#endif
