/* The one executor, under `run`, `check` and `sort`. It makes or borrows an input, loads it into
 * guarded buffers, runs a sort, judges the output, and on request times the sort and judges it
 * again.
 *
 * All of that happens in a worker process, and the calls here wait for it. A crash, a hang or a
 * lost device is a result like any other, and the next call gets a new worker. A call returns
 * false only when the harness cannot go on. */
#ifndef SB_HARNESS_EXECUTE_EXECUTOR_H
#define SB_HARNESS_EXECUTE_EXECUTOR_H

#include "harness/case/case.h"
#include "harness/device/device.h"
#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

#include <stdio.h>

enum { SB_MAX_STREAMS = 64, SB_MAX_SAMPLES = 1000 };

typedef enum sb_scratch_state {
    SB_SCRATCH_POISONED,
    SB_SCRATCH_ONES,
    SB_SCRATCH_ZEROED,
    SB_SCRATCH_USED,  /* as the worker's last run left it, whatever the size of that */
    SB_SCRATCH_SHORT, /* half of what the sort asked for; refusing it is `ok` */
} sb_scratch_state;

/* Which end of every buffer touches an unmapped page, so that a stray read faults. */
typedef enum sb_fence { SB_FENCE_NONE, SB_FENCE_END, SB_FENCE_START } sb_fence;

/* What a caller may do to a sort without changing the answer. Zeroed, it is one ordinary call.
 * A condition that cannot be met makes the result `skipped`, with the reason. */
typedef struct sb_conditions {
    /* Elements by which buffers miss a round address, rounded up to the sort's `alignment`. */
    unsigned input_shift;
    unsigned output_shift;
    unsigned value_shift; /* added for the values, in and out */
    sb_fence fence;       /* it takes the place of the shifts */
    sb_scratch_state scratch;

    /* The sort is captured in a graph and replayed on other keys, with another count on the device
     * or other offsets. Every run then replays that graph. Off the GPU these are plain calls. */
    bool graph;
    /* On a GPU: the buffers are filled behind a hold on the problem's stream, so that work which
     * the sort puts on another stream comes too early. */
    bool late_input;
    bool padding_values; /* values lie at and near 0, all ones, and the signed extremes */
    bool indices_only;   /* for SB_KEYS_OPTIONAL; implied by SB_KEYS_NEVER */

    unsigned runs;     /* on each stream, each judged; 0 means 1 */
    unsigned streams;  /* at once, each with its own host thread and order of keys; 0 means 1 */
    uint64_t schedule; /* added to the seed of the emulator's order of threads */
} sb_conditions;

/* One sort's turn on the current input. */
typedef struct sb_task {
    const sb_algo *algo;
    sb_conditions conditions;
    double seconds;      /* that one run may take; 0 for no limit */
    bool skip_undefined; /* skip it if the input has a NaN that is outside the sort's contract */
} sb_task;

typedef struct sb_result {
    sb_verdict verdict;   /* of the first run that was not `ok` */
    bool lacks_memory;    /* it was skipped because it would not fit */
    bool declined;        /* it was skipped because run() or set_up() returned SB_UNSUPPORTED */
    bool lost_worker;     /* to a crash or a hang */
    unsigned passed_runs; /* on the verdict's stream */
    uint64_t fingerprint; /* a hash of a flawed output; 0 if there was none */
    uint64_t flawed_key;  /* the output's key at the verdict's position */
    uint64_t scratch_bytes;
    uint64_t host_ns;     /* that a timed Python function took to queue its GPU work; else 0 */
    sb_emu_counts counts; /* of the last run, on the emulator */
    char calls[64];       /* the last of the sort's chain of delegates; empty if it has none */
} sb_result;

typedef struct sb_executor_setup {
    sb_device_choice device;
    double memory_share; /* of what is free when a worker starts, that one task may use */
    /* For compute-sanitizer: each run gets fresh allocations of the exact size, unpoisoned, so
     * that the tool sees every stray access. */
    bool unguarded;
    /* Asked several times a second during a call, which it may end with an error. Optional. */
    bool (*carry_on)(sb_error *error);
} sb_executor_setup;

typedef struct sb_executor sb_executor;

/* Forks a worker, which opens the device. The caller must have loaded its plug-ins, and must not
 * use a GPU itself. No process is left behind, even if it is killed. Closing takes null too. */
sb_executor *sb_executor_open(const sb_executor_setup *setup, sb_error *error);
void sb_executor_close(sb_executor *executor);

const sb_device_info *sb_executor_device(const sb_executor *executor);

/* Gives the next task a new process, in which no sort has run. */
void sb_executor_restart(sb_executor *executor);

/* Sets the input of the tasks that follow, which share its keys and its right answer. Null `keys`
 * or `segments` are generated from the case, once a sort takes it and fits in memory. Given ones
 * are borrowed until the next call, and must not change. */
void sb_set_input(sb_executor *executor, const sb_case *axes, const void *keys,
                  const sb_segments *segments);

/* An input that cannot be made, such as offsets past the last key, is an error with SB_EXIT_USAGE,
 * after which the executor still works. */
bool sb_execute(sb_executor *executor, const sb_task *task, sb_result *result, sb_error *error);

typedef struct sb_timed_run {
    sb_timing timing;
    size_t samples; /* of each sort; 0 leaves it to the noise */
    /* Gets the result of tasks[task] as soon as it is known, with its samples in the order taken.
     * It may end the call with an error. */
    bool (*deliver)(void *context, size_t task, const sb_result *result, const double *ns,
                    size_t count, sb_error *error);
    void *context;
} sb_timed_run;

/* Executes each task, and then times those that were right, in turns. Each is judged again on its
 * last sample, and on one more run with a key changed. The emulator is not timed. */
bool sb_execute_timed(sb_executor *executor, const sb_task *tasks, size_t count,
                      const sb_timed_run *run, sb_error *error);

/* After sb_execute(): prints the input, a right answer and the output side by side, around
 * `position`. The output is left out if the task left none. */
bool sb_print_output(FILE *stream, sb_executor *executor, const sb_algo *algo, uint64_t position,
                     sb_error *error);

/* After sb_execute() has judged an output: copies those of its keys and values that it has. */
bool sb_fetch_output(sb_executor *executor, sb_items to, sb_error *error);

#endif
