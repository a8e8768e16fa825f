/* A forked process that runs untrusted sorts, so that a crash, a poisoned GPU context or a hang
 * costs one task. It talks to its parent over a socket, and notes what it is doing on a page that
 * both can see. Each side has its own copy of an sb_worker. */
#ifndef SB_HARNESS_EXECUTE_WORKER_H
#define SB_HARNESS_EXECUTE_WORKER_H

#include "base/error.h"
#include "harness/operation/verdict.h"

#include <sys/types.h>

/* Starts zeroed, but for `carry_on`. */
typedef struct sb_worker {
    bool (*carry_on)(sb_error *error); /* as in sb_executor_setup */
    pid_t pid;                         /* 0 while there is no worker, and in the worker */
    int socket;
    struct sb_step *step;

    /* What the parent has seen. */
    uint64_t changes; /* the step's count */
    double waited;    /* seconds since that changed */
    bool killed;      /* for being late */
    bool reaped;
    int status;
    sb_error interruption; /* from `carry_on` */
} sb_worker;

/* Forks a worker, which calls `serve` and exits. Its standard output goes to standard error, so
 * that a sort's printing cannot spoil the results. The caller may have used OpenMP, but no GPU. */
bool sb_start_worker(sb_worker *worker, void (*serve)(sb_worker *worker, void *context),
                     void *context, sb_error *error);

/* For either side. False if the other has gone, or if the parent was interrupted. */
bool sb_send(sb_worker *worker, const void *data, size_t bytes);
bool sb_receive(sb_worker *worker, void *data, size_t bytes);

/* In the worker, these bracket the code that may crash or hang; they make no system call. A step
 * ends the one before it. `excused` says that the input is outside the sort's contract, and with
 * `seconds` 0 there is no limit. */
void sb_begin_step(sb_worker *worker, size_t task, bool excused, double seconds);
void sb_end_step(sb_worker *worker);

/* In the worker: names one of up to eight buffers, so that the fault of a stray access can be
 * traced to it. A null `data` withdraws it. */
void sb_publish_buffer(sb_worker *worker, unsigned slot, const char *name, const void *data,
                       size_t bytes);

typedef struct sb_loss {
    bool blamed; /* on `task`; not if the worker was between steps, or was killed from outside */
    size_t task;
    sb_verdict verdict;
} sb_loss;

/* Ends the worker, if there is one, and says what became of it. */
sb_loss sb_stop_worker(sb_worker *worker);

#endif
