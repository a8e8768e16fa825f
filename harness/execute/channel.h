/* What joins a worker to its supervisor: a pipe for messages, and a page that both can see. */
#ifndef SB_HARNESS_EXECUTE_CHANNEL_H
#define SB_HARNESS_EXECUTE_CHANNEL_H

#include "harness/execute/supervisor.h"

#include <stdatomic.h>
#include <sys/types.h>

typedef enum sb_worker_state {
    SB_WORKER_BETWEEN_STEPS,
    SB_WORKER_IN_STEP,
    SB_WORKER_ABANDONED,
    SB_WORKER_RETIRED,
    SB_WORKER_FAILED,
    SB_WORKER_FINISHED,
} sb_worker_state;

/* The shared page. Only the worker writes to it. */
struct sb_worker {
    int pipe; /* each message is its length, a size_t, and then its bytes */
    _Atomic sb_worker_state state;
    _Atomic uint64_t changes; /* goes up whenever a step begins or ends */
    _Atomic double seconds;   /* the step's limit; 0 for none */
    uint64_t step;
    sb_error error; /* why it failed, or abandoned its step */
};

/* The life of a worker, from the fork on. */
_Noreturn void sb_worker_main(const sb_job *job, sb_worker *worker, pid_t supervisor);

#endif
