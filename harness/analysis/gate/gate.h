/* Decides whether one set of records is wrong or slower beside another. docs/gates.md gives the
 * method. */
#ifndef SB_HARNESS_ANALYSIS_GATE_GATE_H
#define SB_HARNESS_ANALYSIS_GATE_GATE_H

#include "harness/analysis/estimate.h"
#include "harness/records/reader.h"

#include <stdio.h>

typedef struct sb_gate_rules {
    double threshold;        /* the least slowdown that matters, as a fraction */
    double floor_ns;         /* and as a time */
    const char *relative_to; /* an algorithm; null to compare times as they are */
} sb_gate_rules;

#define SB_DEFAULT_GATE_RULES ((sb_gate_rules){.threshold = 0.03, .floor_ns = 800})

/* Worst first. */
typedef enum sb_gate_verdict {
    SB_GATE_WRONG,
    SB_GATE_SLOWER,
    SB_GATE_MISSING,
    SB_GATE_INCOMPARABLE,
    SB_GATE_DISAGREES,    /* with itself; the last verdict that keeps the gate from passing */
    SB_GATE_UNCLEAR,      /* past the threshold, but within the noise */
    SB_GATE_UNDER_FLOOR,  /* slower, but by too few nanoseconds to fail */
    SB_GATE_MORE_SCRATCH, /* a second finding, beside that on the case's time */
    SB_GATE_FASTER,
    SB_GATE_SAME,
    SB_GATE_UNMEASURED, /* right, with no earlier time or count to set it beside */
    SB_GATE_VERDICT_COUNT,
} sb_gate_verdict;

/* What a case's own records say about the noise in its change. Like the change, these are
 * logarithms, or nearly the same thing, fractions. */
typedef struct sb_gate_noise {
    double error;        /* from the samples, and from any disagreement between runs */
    double error_of_run; /* from the samples alone, if each side had one run */
    double to_worst_run; /* what to add for NEW's slowest run against BASE's median run */
    double step;         /* of the timer */
    double jitter_ns;    /* the standard deviation of one sample */
    size_t runs;         /* on the side with fewer */
    bool on_host;        /* the host's clock took one of the times */
} sb_gate_noise;

typedef struct sb_gate_finding {
    const sb_case_record *record; /* NEW's if it has the case, else BASE's */
    sb_gate_verdict verdict;
    const char *reason; /* where nothing was compared; null otherwise */
    const char *count;  /* the name of the count that was compared; null for times */
    double before, after;
    double reference_before, reference_after; /* what the times are divided by; 0 if nothing */
    sb_interval change;                       /* the logarithm of after over before */
    sb_gate_noise noise;
} sb_gate_finding;

typedef struct sb_gate {
    sb_gate_rules rules;
    const sb_records *base, *next;
    double step_ns;            /* of the coarser timer */
    sb_gate_finding *findings; /* owned; worst first */
    size_t count;
    size_t totals[SB_GATE_VERDICT_COUNT];
    size_t compared;
} sb_gate;

/* Fills in the findings, given the rules and both sets of records. */
bool sb_run_gate(sb_gate *gate, sb_error *error);

sb_exit sb_gate_exit(const sb_gate *gate);

/* A file that ends within a line has lost a record, which may have been a failure. */
static inline bool sb_gate_is_cut_off(const sb_gate *gate) {
    return gate->base->cut_off || gate->next->cut_off;
}

/* Gives an interval and a verdict to each finding that compares times. Reorders the findings. */
bool sb_judge_times(sb_gate *gate, sb_error *error);

/* Both show the worst `rows` cases of each verdict that calls for attention. */
void sb_print_gate_text(FILE *stream, const sb_gate *gate, size_t rows);
void sb_print_gate_markdown(FILE *stream, const sb_gate *gate, size_t rows);

/* Every finding is a test. */
bool sb_write_gate_junit(const char *path, const sb_gate *gate, sb_error *error);

#endif
