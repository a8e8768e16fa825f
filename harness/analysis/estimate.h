/* What the records of one case say about it, whether it ran once or many times. */
#ifndef SB_HARNESS_ANALYSIS_ESTIMATE_H
#define SB_HARNESS_ANALYSIS_ESTIMATE_H

#include "harness/records/reader.h"

typedef struct sb_estimate {
    double ns;           /* the geometric mean of the runs' medians; 0 if none has a time */
    double error;        /* its standard error, as a fraction; more if the runs disagree */
    double error_of_run; /* that of one run's median, by its samples alone */
    double jitter_ns;    /* the standard deviation of one sample */
    size_t runs;
    bool on_host; /* by the host's clock */
} sb_estimate;

sb_estimate sb_estimate_time(sb_repeats repeats);

/* The step in which the device's timer counts, in nanoseconds, as the samples of two sets show it;
 * or 0. The sets may be the same. */
double sb_timer_step(const sb_records *one, const sb_records *other);

/* The record that speaks for the case: a failure if there is one, else the most telling of the
 * rest. Null if there are no records. */
const sb_case_record *sb_telling_record(sb_repeats repeats);

/* Whether the time is taken by the host's clock, and so suffers from the host's other work. */
bool sb_uses_host_clock(const sb_axes *axes);

#endif
