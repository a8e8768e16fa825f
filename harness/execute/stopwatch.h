/* Takes one sample of a sort's time, in any timing mode. docs/measuring.md gives the method. */
#ifndef SB_HARNESS_EXECUTE_STOPWATCH_H
#define SB_HARNESS_EXECUTE_STOPWATCH_H

#include "harness/case/case.h"
#include "harness/device/runtime.h"
#include "harness/execute/series.h"

/* Start one with {.device = device}. It takes what it needs when it first needs it. */
typedef struct sb_stopwatch {
    const sb_device *device;
    sb_timing timing;
    void *stream;
    void *start; /* events */
    void *stop;
    sb_hold *hold;
    void *cache_filler;
    char *caller_memory; /* pinned; where the wall mode's caller keeps its data */
    size_t caller_bytes;
} sb_stopwatch;

/* A sort that has already run on this problem, so that its code is loaded. */
typedef struct sb_subject {
    const sb_algo *algo;
    sb_problem problem;
    void *graph;
    unsigned expired_holds; /* in a row */
    const char *failure;    /* why it could not be timed, or null */
    sb_series series;
} sb_subject;

/* Readies the stopwatch for GPU sorts of this problem's input, which must use its stream. */
bool sb_stopwatch_set(sb_stopwatch *stopwatch, sb_timing timing, const sb_problem *problem,
                      sb_error *error);
void sb_stopwatch_free(sb_stopwatch *stopwatch);

/* Runs a GPU sort untimed, so that the samples which follow do not depend on what ran before. */
void sb_lead_in(const sb_stopwatch *stopwatch, sb_subject *subject);

/* Adds a sample to the subject's series, unless the sample was spoiled or the sort failed. */
void sb_take_sample(const sb_stopwatch *stopwatch, sb_subject *subject);

#endif
