/* One task on one stream, in the worker: every call of the sort's code but the timed ones, and the
 * verdict on what each leaves. */
#ifndef SB_HARNESS_EXECUTE_CALL_H
#define SB_HARNESS_EXECUTE_CALL_H

#include "harness/execute/worker.h"
#include "harness/execute/workspace.h"

/* It must not move once it has run. */
typedef struct sb_call {
    sb_worker *worker;
    size_t index; /* of the task */
    const sb_task *task;
    const sb_algo *algo;
    sb_problem problem;
    sb_oracle *oracle; /* null until the input is loaded, like the workspace */
    sb_workspace *workspace;

    sb_result result;
    sb_items output;      /* of the last run, on the host; null if that left none */
    uint64_t last_sample; /* a hash of its output */
    bool has_context;
    uint8_t result_in_input; /* the problem's bool, which starts as neither true nor false */
    void *graph;
} sb_call;

static inline bool sb_call_is_ok(const sb_call *call) {
    return call->result.verdict.status == SB_CASE_OK;
}

/* Whether the input is outside the sort's contract. */
bool sb_call_is_excused(const sb_call *call);

/* From here on, a crash or a hang is this task's. */
void sb_begin_call_step(const sb_call *call);

/* Asks the sort, which has taken the problem's shape, for its context, scratch and delegate. */
void sb_set_up_call(sb_call *call);
void sb_tear_down_call(sb_call *call);

/* Runs and judges under the task's conditions, until a run is not `ok` or there have been enough.
 */
bool sb_repeat_call(sb_call *call, sb_error *error);

/* For the timer, which does the running: gives the problem the workspace's buffers; judges what
 * the last run left there; and records why a run failed. */
void sb_attach_call(sb_call *call);
bool sb_judge_last_sample(sb_call *call, sb_error *error);
void sb_fail_call(sb_call *call, const char *fault);

/* After that, and with a key of the oracle's flipped: runs once more, and convicts a sort that
 * gives the last sample's output again, or none. */
bool sb_call_on_changed_key(sb_call *call, sb_error *error);

/* Waits for the whole GPU, and convicts of a fault that only a new worker can get past. */
bool sb_call_lost_device(sb_call *call);

sb_promise sb_promise_of(const sb_case *axes, const sb_algo *algo);

/* Allocates `to`, and fills it from the key at `places` on and then from the first. */
bool sb_rotate_keys(const sb_keys *from, uint64_t places, sb_keys *to, sb_error *error);

#endif
