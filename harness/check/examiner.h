/* Tries probes on one sort, and outlives the sort's crashes.
 *
 * The code that examines a sort is a pure function of the outcomes that it is given. The supervisor
 * keeps a history of those, so a new worker replays the examination up to the step at which the
 * last one was lost, learns of the loss as an outcome like any other, and goes on. That is how a
 * crash can be shrunk by the same plain loops as a wrong answer. */
#ifndef SB_HARNESS_CHECK_EXAMINER_H
#define SB_HARNESS_CHECK_EXAMINER_H

#include "harness/check/bench.h"
#include "harness/check/effort.h"
#include "harness/check/messages.h"

typedef struct sb_examiner {
    const sb_check_request *request;
    const sb_effort *effort;
    sb_worker *worker;
    sb_bench *bench;
    sb_entry sort;
    /* The same source on the emulator: with the other size of warp, if `sort` is emulated too.
     * Its `algo` is null if there is none. */
    sb_entry twin;
    double timeout;
    double budget; /* this sort's share */

    sb_history history; /* borrowed */
    size_t replayed;    /* of its entries */
    uint64_t step;

    bool trespassed; /* in this worker */
    sb_error *error;
    bool failed; /* the harness did, not the sort; every later probe is skipped */
} sb_examiner;

sb_probe_outcome sb_attempt(sb_examiner *examiner, const sb_probe *probe);

/* While it is, everything that happens has happened before, and has been reported. */
static inline bool sb_is_replaying(const sb_examiner *examiner) {
    return examiner->step < examiner->history.steps;
}

static inline const sb_entry *sb_sort_for(const sb_examiner *examiner, const sb_probe *probe) {
    return probe->on_twin ? &examiner->twin : &examiner->sort;
}

static inline bool sb_has_other_width(const sb_examiner *examiner) {
    return examiner->twin.algo && sb_target_is_emulator(examiner->sort.algo->target);
}

/* Notes a failure of the harness. Returns `ok`. */
static inline bool sb_examiner_did(sb_examiner *examiner, bool ok) {
    examiner->failed |= !ok;
    return ok;
}

/* Sends a message, unless an earlier worker has. */
void sb_tell(const sb_examiner *examiner, const sb_check_message *message);

#endif
