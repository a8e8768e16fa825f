/* What the loss of a worker says of the sort that it was running. A step's number carries whether
 * the input was outside the sort's contract, since the worker may not live to say so. */
#ifndef SB_HARNESS_EXECUTE_BLAME_H
#define SB_HARNESS_EXECUTE_BLAME_H

#include "harness/execute/supervisor.h"
#include "harness/operation/verdict.h"

static inline void sb_begin_attempt(sb_worker *worker, uint64_t attempt, bool outside_contract,
                                    double seconds) {
    sb_worker_begin(worker, 2 * attempt + outside_contract, seconds);
}

static inline uint64_t sb_lost_attempt(const sb_loss *loss) {
    return loss->step / 2;
}

static inline sb_verdict sb_loss_verdict(const sb_loss *loss) {
    sb_verdict verdict;
    sb_convict(&verdict, loss->timed_out ? SB_FLAW_HANG : SB_FLAW_CRASH, SB_NOWHERE, "%s",
               loss->detail);
    if (loss->step % 2)
        sb_excuse(&verdict);
    return verdict;
}

#endif
