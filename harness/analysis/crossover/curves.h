/* Questions about a contest's curves at any size, measured or not. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_CURVES_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_CURVES_H

#include "harness/analysis/crossover/contest.h"

/* Between two timed sizes the time is interpolated, since merged files need not share sizes. */
sb_point sb_point_at(const sb_curve *curve, uint64_t size);

/* The fastest competitor other than `except`, which may be null. Null if none has a time. */
const sb_curve *sb_fastest_at(const sb_contest *contest, uint64_t size, const sb_curve *except);

/* The size at which a lead, `before` at `left` and `after` at `right`, runs out; to three
 * digits, and below `right`. */
uint64_t sb_where_lead_ends(uint64_t left, double before, uint64_t right, double after);

/* "u32/u32 uniform", with the number of keys if that is fixed. */
sb_label sb_contest_label(const sb_contest *contest);

/* The algorithm's name, marked if it runs on the host or through a compatibility layer. */
sb_label sb_algo_label(const sb_case_record *record);

#endif
