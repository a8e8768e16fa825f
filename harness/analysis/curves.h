/* Records arranged for comparison: for each device and workload, a curve of time against size for
 * each sort. Comparisons point into the records that they were made from. */
#ifndef SB_HARNESS_ANALYSIS_CURVES_H
#define SB_HARNESS_ANALYSIS_CURVES_H

#include "harness/records/reader.h"

/* What "size" means: the number of keys, or the length of the segments at one number of keys. */
typedef enum sb_along { SB_ALONG_N, SB_ALONG_LENGTH } sb_along;

typedef struct sb_point {
    uint64_t size;
    double ns;                    /* 0 if there is no time */
    double error;                 /* as a fraction */
    const sb_case_record *record; /* says why there is no time; null if nothing was tried */
} sb_point;

typedef struct sb_curve {
    const sb_case_record *record; /* one of its own, for the algorithm's name and role */
    const sb_point *points;       /* by size */
    size_t count;
    bool failed; /* at some size */
    bool apart;  /* a host sort in a race among GPU sorts, whose times leave out the transfers */
} sb_curve;

typedef struct sb_comparison {
    sb_axes axes; /* the workload; along lengths, `segments` is the form alone */
    const sb_run_record *run;
    sb_along along;
    const sb_curve *curves; /* those with a time, by name */
    size_t curve_count;
    const uint64_t *sizes; /* at which a competitor has a time; ascending, one at least */
    size_t size_count;
} sb_comparison;

typedef struct sb_comparisons {
    sb_comparison *items; /* by device, then workload */
    size_t count;
    sb_curve *curves; /* these three hold what the items point to */
    sb_point *points;
    uint64_t *sizes;
} sb_comparisons;

/* Free the comparisons whether or not this succeeds. */
bool sb_compare_sorts(const sb_records *records, sb_along along, sb_comparisons *comparisons,
                      sb_error *error);
void sb_free_comparisons(sb_comparisons *comparisons);

/* The floor never wins, and nor does a sort that failed at any size. */
static inline bool sb_competes(const sb_curve *curve) {
    return curve->record->role != SB_FLOOR && !curve->failed && !curve->apart;
}

static inline const char *sb_curve_name(const sb_curve *curve) {
    return curve->record->axes.algo;
}

/* Whether any of them has more than one size. */
bool sb_has_curves(const sb_comparisons *comparisons);

/* Between two timed sizes the time is interpolated, since merged files need not share sizes. */
sb_point sb_point_at(const sb_curve *curve, uint64_t size);

/* The fastest competitor other than `except`, which may be null. Null if none has a time. */
const sb_curve *sb_fastest_at(const sb_comparison *comparison, uint64_t size,
                              const sb_curve *except);

/* The size at which a lead, `before` at `left` and `after` at `right`, runs out; to three
 * digits, and below `right`. */
uint64_t sb_where_lead_ends(uint64_t left, double before, uint64_t right, double after);

/* "u32/u32 uniform", with the number of keys if that is fixed. */
sb_label sb_comparison_label(const sb_comparison *comparison);

/* The algorithm's name, marked if it runs on the host or through a compatibility layer. */
sb_label sb_algo_label(const sb_case_record *record);

#endif
