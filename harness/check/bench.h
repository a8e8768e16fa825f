/* Carries out probes: once or many times, on one stream or on several at once. */
#ifndef SB_HARNESS_CHECK_BENCH_H
#define SB_HARNESS_CHECK_BENCH_H

#include "harness/check/probe.h"
#include "harness/check/request.h"

/* One stream's trial, and the input that it holds. */
typedef struct sb_station {
    sb_trial *trial;
    sb_keys keys;
    sb_segments segments;
    bool has_output;
    sb_probe_outcome outcome;
} sb_station;

/* Start one with its first three fields. */
typedef struct sb_bench {
    const sb_device *device;
    bool unguarded;
    sb_footprint room;

    sb_station stations[SB_MAX_STREAMS];
    sb_station huge;     /* keeps its input, which the next sort is likely to get too */
    sb_station *witness; /* of the last probe: the station whose outcome it had */
} sb_bench;

/* Called before each run, by one thread at a time, so that a time limit can start afresh. */
typedef struct sb_pulse {
    void (*beat)(void *context, bool outside_contract);
    void *context;
} sb_pulse;

/* A probe that does not fit in memory, or whose offsets pass its end, is skipped. */
bool sb_bench_run(sb_bench *bench, const sb_algo *algo, const sb_probe *probe, sb_pulse pulse,
                  sb_probe_outcome *outcome, sb_error *error);

/* Makes a station with the probe's input, and no output, the witness. */
bool sb_bench_load(sb_bench *bench, const sb_probe *probe, sb_error *error);

void sb_bench_free(sb_bench *bench);

#endif
