/* Records arranged for comparison: for each device and workload, a curve of time against size for
 * each sort. Comparisons point into the records that they were made from. */
#ifndef SB_HARNESS_ANALYSIS_CURVES_H
#define SB_HARNESS_ANALYSIS_CURVES_H

#include "harness/records/reader.h"

/* What "size" means: the number of keys, the length of the rows or segments, or a top-k's K. */
typedef enum sb_along { SB_ALONG_N, SB_ALONG_LENGTH, SB_ALONG_K, SB_ALONG_COUNT } sb_along;

extern const char *const sb_along_names[SB_ALONG_COUNT];  /* for --along */
extern const char *const sb_along_titles[SB_ALONG_COUNT]; /* for a column or a plot's axis */

typedef struct sb_point {
    uint64_t size;
    double ns;                    /* 0 if there is no time */
    double error;                 /* as a fraction */
    const sb_case_record *record; /* says why there is no time; null if nothing was tried */
    const struct sb_curve *calls; /* the sort that did the work, if it has a time of its own here */
    bool measured;                /* the time is not interpolated */
} sb_point;

/* Why a sort wins nowhere. */
typedef enum sb_left_out {
    SB_COMPETES,
    SB_NOT_ASKED_ABOUT, /* such as the floor */
    SB_HAS_FAILED,      /* at some size */
    SB_HOST_AMONG_GPUS, /* whose times leave out the transfers */
    SB_ONLY_CALLS,      /* other sorts of the comparison */
} sb_left_out;

typedef struct sb_curve {
    const sb_case_record *record; /* one of its own, for the sort's name and role */
    sb_point *points;             /* by size */
    size_t count;
    sb_left_out left_out;
    bool dispatches; /* it does no work of its own at any size */
} sb_curve;

typedef struct sb_comparison {
    sb_axes axes;  /* the workload without what varies: "rows" for "rows:32", or 0 for n */
    uint64_t rows; /* along lengths: the number of rows, if that is fixed and not the keys' */
    const sb_run_record *run;
    sb_along along;
    sb_curve *curves; /* those with a time, by name */
    size_t curve_count;
    const uint64_t *sizes; /* at which a sound sort has a time; ascending, one at least */
    size_t size_count;
} sb_comparison;

typedef struct sb_comparisons {
    sb_comparison *items; /* by device, then workload */
    size_t count;
    sb_curve *curves; /* these three hold what the items point to */
    sb_point *points;
    uint64_t *sizes;
} sb_comparisons;

/* Reads only `records->cases`. Free the comparisons whether or not this succeeds. */
bool sb_compare_sorts(const sb_records *records, sb_along along, sb_comparisons *comparisons,
                      sb_error *error);
void sb_free_comparisons(sb_comparisons *comparisons);

/* Whether any of them has more than one size. */
bool sb_has_curves(const sb_comparisons *comparisons);

#define SB_EACH_CURVE(curve, comparison)                                                           \
    for (sb_curve * (curve) = (comparison)->curves;                                                \
         (curve) < (comparison)->curves + (comparison)->curve_count; (curve)++)

static inline const char *sb_curve_name(const sb_curve *curve) {
    return curve->record->axes.algo;
}

/* Between two timed sizes the time is interpolated, since merged files need not share sizes. */
sb_point sb_point_at(const sb_curve *curve, uint64_t size);

/* The case that the curve has, or would have, at a size. */
sb_axes sb_axes_at(const sb_comparison *comparison, const sb_curve *curve, uint64_t size);

/* Uniform u32 keys are what most readers look for first, then other uniform keys. */
enum { SB_INTEREST_RANKS = 3 };
static inline int sb_interest_rank(const sb_axes *axes) {
    return strcmp(axes->dist, "uniform") != 0 ? 2 : strcmp(axes->key, "u32") != 0;
}

/* "u32/u32 uniform", with the number of keys or rows if that is fixed. */
sb_label sb_comparison_label(const sb_comparison *comparison);

/* The sort's name, marked if it runs on the host or through a compatibility layer. */
sb_label sb_algo_label(const sb_case_record *record);

#endif
