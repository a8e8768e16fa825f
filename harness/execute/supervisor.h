/* Runs untrusted sorts in a forked worker, so that a crash, a poisoned GPU context or a hang costs
 * one step of a job and not the job.
 *
 * The worker sends its results to the supervisor, which keeps them in the job's context. When a
 * worker is lost, the supervisor notes that in the context too and forks another. The new worker
 * sees the context as it is then, and so knows where to carry on. */
#ifndef SB_HARNESS_EXECUTE_SUPERVISOR_H
#define SB_HARNESS_EXECUTE_SUPERVISOR_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct sb_worker sb_worker;

typedef struct sb_loss {
    uint64_t step;    /* as given to sb_worker_begin */
    bool timed_out;   /* otherwise it crashed */
    char detail[512]; /* "killed by SIGSEGV (Segmentation fault)", "no answer within 10 s" */
} sb_loss;

/* A callback that returns false ends the job with its error. */
typedef struct sb_job {
    void *context;

    /* In the worker: does all that is left. Its standard output goes to standard error, so that
     * a sort's printing cannot spoil the results. */
    bool (*work)(void *context, sb_worker *worker, sb_error *error);

    /* In the supervisor: takes each message in order. It is aligned for any type. */
    bool (*receive)(void *context, const void *message, size_t bytes, sb_error *error);

    /* In the supervisor, after the lost worker's last message: must move the job past the step. */
    bool (*lose)(void *context, const sb_loss *loss, sb_error *error);

    /* In the supervisor, several times a second while the worker is silent. Optional. */
    bool (*idle)(void *context, sb_error *error);
} sb_job;

/* Returns once a worker has finished `work`, and leaves no process behind, even if the caller is
 * killed. The caller may have used OpenMP, but no GPU. A worker that is lost between steps,
 * perhaps to memory that a sort had spoiled, is replaced a few times; then that is an error. */
bool sb_supervise(const sb_job *job, sb_error *error);

/* Bracket the code that may crash or hang. They make no system call. A step that has begun ends
 * the one before it. With `seconds` 0 there is no limit. */
void sb_worker_begin(sb_worker *worker, uint64_t step, double seconds);
void sb_worker_end(sb_worker *worker);

void sb_worker_send(sb_worker *worker, const void *message, size_t bytes);

/* Reports the current step as crashed and ends this worker: for a poisoned context. */
_Noreturn void sb_worker_abandon(sb_worker *worker, const char *detail);

/* Has a fresh worker carry on, with no step lost: for when this one's memory is in doubt. */
_Noreturn void sb_worker_retire(sb_worker *worker);

#endif
