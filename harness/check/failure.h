/* A test that a sort fails, on its way to becoming a finding. */
#ifndef SB_HARNESS_CHECK_FAILURE_H
#define SB_HARNESS_CHECK_FAILURE_H

#include "harness/check/test.h"

/* Longer inputs stay generated: they are neither edited nor saved. */
enum { SB_LONGEST_EDITED = 1 << 22 };

typedef struct sb_failure {
    sb_tester *tester;
    sb_test test;
    sb_result result;
    sb_keys keys;      /* owned; what test.keys points to, unless they are generated */
    bool intermittent; /* some runs of the same test pass */
} sb_failure;

/* Cuts the failure down to a shorter and plainer test that fails too, as far as the effort
 * allows. */
void sb_shrink(sb_failure *failure);

/* Gives the failure its own copy of its keys, unless they are too many. */
void sb_take_keys(sb_failure *failure);

/* The same test as one row of `length` keys, in the same layout. */
sb_test sb_one_row(sb_test test, uint64_t length);

typedef struct sb_diagnosis {
    const char *kind;     /* of fault; null for none */
    const char *evidence; /* what the experiments showed */
} sb_diagnosis;

extern const char sb_races_and_hangs[]; /* a kind */

/* The tests that a worker ran before the one that failed, oldest first. */
typedef struct sb_history {
    sb_test *tests;
    size_t count, capacity;
} sb_history;

/* Finds out whether a failure needs earlier calls. It leaves a worker that may have run none. */
sb_diagnosis sb_diagnose_history(const sb_failure *failure, const sb_history *history);

/* Names the kind of a shrunk failure, by finding what change makes the sort pass. */
sb_diagnosis sb_diagnose(const sb_failure *failure);

/* Its strings are interned. Zeroed, it says that nothing was found. */
typedef struct sb_finding {
    const char *label; /* "radix: wrong at u32 shrunk n=2" */
    sb_axes axes;
    sb_verdict verdict;
    sb_diagnosis diagnosis; /* none for input outside the contract */
    const char *table;
    const char *repeat; /* null with --no-shrink */
    bool repeats;       /* that command was run, and failed too */
} sb_finding;

/* Shrinks, diagnoses and saves a failure. `parts` are those that the history spans. */
sb_finding sb_investigate(sb_failure *failure, const sb_history *history, uint32_t parts);

#endif
