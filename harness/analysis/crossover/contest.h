/* Records arranged as contests: the algorithms of one device and workload, each a curve of time
 * against size. Contests point into the records that they were made from. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_CONTEST_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_CONTEST_H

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
    bool failed;    /* at some size */
    bool sidelined; /* a host sort in a race among GPU sorts, whose times leave out the transfers */
} sb_curve;

typedef struct sb_contest {
    sb_axes axes; /* the workload; along lengths, `segments` is the form alone */
    const sb_run_record *run;
    sb_along along;
    const sb_curve *curves; /* those with a time, by name */
    size_t curve_count;
    const uint64_t *sizes; /* at which a competitor has a time; ascending, one at least */
    size_t size_count;
} sb_contest;

typedef struct sb_contests {
    sb_contest *items; /* by device, then workload */
    size_t count;
    sb_curve *curves; /* these three hold what the items point to */
    sb_point *points;
    uint64_t *sizes;
} sb_contests;

/* Free the contests whether or not this succeeds. */
bool sb_arrange_contests(const sb_records *records, sb_along along, sb_contests *contests,
                         sb_error *error);
void sb_free_contests(sb_contests *contests);

/* The floor never wins, and nor does a sort that failed at any size. */
static inline bool sb_competes(const sb_curve *curve) {
    return curve->record->role != SB_FLOOR && !curve->failed && !curve->sidelined;
}

static inline const char *sb_curve_name(const sb_curve *curve) {
    return curve->record->axes.algo;
}

/* Whether any of them has more than one size. */
bool sb_has_curves(const sb_contests *contests);

#endif
