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
 * allows. Whatever it leaves of the axes and conditions, it has tried to do without. */
void sb_shrink(sb_failure *failure);

typedef struct sb_diagnosis {
    const char *kind;     /* of fault */
    const char *evidence; /* what the experiments showed */
} sb_diagnosis;

/* Names the kind of a shrunk failure's fault, by finding what change makes the sort pass. */
sb_diagnosis sb_diagnose(const sb_failure *failure);

/* Its strings are interned. Zeroed, it says that nothing was found. */
typedef struct sb_finding {
    sb_axes axes;
    sb_verdict verdict;
    sb_diagnosis diagnosis; /* null for input outside the contract */
    const char *table;
    const char *repeat;
} sb_finding;

/* Shrinks, diagnoses and saves a failure. */
sb_finding sb_investigate(sb_failure *failure);

/* Gives the key of rank `index` among `count`. */
typedef uint64_t sb_key_scale(sb_key type, uint64_t index, uint64_t count);

/* 1, 2, 3, ...: easy to read. After SB_SMALL_KEYS, which every type holds exactly, they tie. */
enum { SB_SMALL_KEYS = 127 };
sb_key_scale sb_small_key;

/* Positive, finite and far from any extreme, yet varying in every byte. */
sb_key_scale sb_spread_key;

/* Gives each key the place on `scale` that it has among the others in the case's order, so that
 * every comparison stays as it was. Counts the keys that tie with an earlier one. */
bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, uint64_t *ties,
                sb_error *error);

/* The same test as one range of `length` keys, in the same layout. */
static inline sb_test sb_one_range(sb_test test, uint64_t length) {
    sb_segment_spec *segments = &test.axes.segments;
    test.axes.n = length;
    if (segments->form != SB_FORM_NONE)
        *segments =
            (sb_segment_spec){.form = segments->form == SB_FORM_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                              .length = length ? length : 1};
    return test;
}

#endif
