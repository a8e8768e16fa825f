/* The executor's work, as the worker does it: makes the input, and runs, judges and times sorts. */
#ifndef SB_HARNESS_EXECUTE_RUNNER_H
#define SB_HARNESS_EXECUTE_RUNNER_H

#include "harness/execute/call.h"
#include "harness/execute/timer.h"

/* A task as it crosses the socket, with a copy of its descriptor. */
typedef struct sb_sent_task {
    size_t index;
    sb_task task;
    sb_algo algo;
} sb_sent_task;

/* All that belongs to one stream and its host thread. */
typedef struct sb_stream {
    sb_keys keys; /* the input's in another order; the first stream has the input's own */
    sb_oracle oracle;
    bool loaded;
    sb_workspace on_gpu, on_host;
} sb_stream;

typedef struct sb_runner sb_runner;
typedef void sb_result_sink(sb_runner *runner, size_t task, const sb_result *result,
                            const double *ns, size_t count);

struct sb_runner {
    const sb_executor_setup *setup;
    sb_worker *worker;
    sb_result_sink *deliver;
    sb_device host;
    sb_device device; /* opened for the first sort that needs it */
    uint64_t host_room, device_room;
    bool is_crowded;        /* what this input or an earlier one needed is much of that room */
    sb_error why_no_fences; /* on the GPU, once `tried_fences` */
    bool tried_fences;
    sb_timer timer;
    bool in_doubt; /* a sort has lost the device, or may have written anywhere in this process */

    /* The input, all owned. What the parent has not given is made when it is needed. */
    sb_case axes;
    sb_keys keys;
    void *offsets_path;
    sb_segments segments;
    bool has_segments;

    sb_stream streams[SB_MAX_STREAMS];
    sb_stream *shown; /* the one whose result was the last task's */
    sb_items output;  /* of that task; null if it left none */
};

void sb_runner_open(sb_runner *runner, const sb_executor_setup *setup, sb_worker *worker,
                    sb_result_sink *deliver);
bool sb_runner_open_device(sb_runner *runner, sb_error *error);
void sb_runner_close(sb_runner *runner);

/* Frees the last input. */
void sb_runner_set_case(sb_runner *runner, const sb_case *axes);

/* Gives the call its problem and its input, or else a verdict: `skipped`, as a rule. */
bool sb_runner_admit(sb_runner *runner, sb_call *call, sb_stream *stream, sb_timing timing,
                     sb_error *error);

/* Delivers each task's result, but stops at one that leaves the worker in doubt. */
bool sb_runner_execute(sb_runner *runner, sb_sent_task *tasks, size_t count, sb_timing timing,
                       size_t samples, sb_error *error);

bool sb_runner_print(FILE *stream, sb_runner *runner, const sb_algo *algo, uint64_t position,
                     sb_error *error);

#endif
