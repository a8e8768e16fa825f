/* A test is one attempt to make a sort fail: a case, its keys, and the conditions of the call. */
#ifndef SB_HARNESS_CHECK_TEST_H
#define SB_HARNESS_CHECK_TEST_H

#include "harness/check/check.h"
#include "harness/execute/executor.h"

typedef struct sb_test {
    sb_case axes;
    sb_conditions conditions;
    const void *keys; /* borrowed; null to generate them */
    bool zero_one;    /* generate each row from the bits of `word` plus the row's number */
    uint64_t word;
    bool without_nans;   /* generate infinities in their place */
    bool on_twin;        /* see sb_tester */
    uint64_t most_waits; /* skip it if the emulator counts more barriers and exchanges; 0 for any */
} sb_test;

/* How far the suite goes on each kind of target. It counts cases and keys, never seconds, so that
 * a seed gives the same cases on a busy machine as on an idle one. */
typedef struct sb_effort {
    uint64_t every_length; /* up to this */
    uint64_t every_width;  /* of key and value, at lengths up to this */
    uint64_t longest;      /* of the lengths that no descriptor asks for */
    uint64_t longest_path; /* of those that one does */
    uint64_t cheap;        /* a longer case is tried with the chance cheap / length ... */
    unsigned thinning;     /* ... divided by this */
    unsigned zero_one_array;
    unsigned zero_one_row;
    unsigned repeats;
    bool many_segments;
    bool huge;
    uint64_t shrinking; /* keys that shrinking a failure may sort */
} sb_effort;

const sb_effort *sb_effort_for(sb_target target, bool quick);

/* Runs tests on one sort. */
typedef struct sb_tester {
    const sb_check_request *request;
    const sb_effort *effort;
    sb_executor *executor;
    sb_entry sort;
    /* The same source on the emulator: with the other size of warp, if `sort` is emulated too.
     * Its `algo` is null if there is none. */
    sb_entry twin;
    double timeout;
    double budget; /* this sort's share */
    sb_error *error;
    bool failed; /* the harness did, not the sort; every later test is skipped */
} sb_tester;

sb_result sb_run_test(sb_tester *tester, const sb_test *test);
bool sb_make_keys(const sb_test *test, sb_keys *keys, sb_error *error);

static inline bool sb_is_flawed(const sb_result *result) {
    return result->verdict.flaw != SB_FLAW_NONE;
}

static inline const sb_entry *sb_sort_for(const sb_tester *tester, const sb_test *test) {
    return test->on_twin ? &tester->twin : &tester->sort;
}

static inline bool sb_has_other_width(const sb_tester *tester) {
    return tester->twin.algo && sb_target_is_emulator(tester->sort.algo->target);
}

/* Notes a failure of the harness. Returns `ok`. */
static inline bool sb_did(sb_tester *tester, bool ok) {
    tester->failed |= !ok;
    return ok;
}

#endif
