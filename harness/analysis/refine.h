/* Measures more sizes around each crossover, to narrow the range in which it lies. */
#ifndef SB_HARNESS_ANALYSIS_REFINE_H
#define SB_HARNESS_ANALYSIS_REFINE_H

#include "harness/analysis/curves.h"
#include "harness/records/filter.h"

typedef struct sb_refinement {
    /* sb_measure_cases(), which lies in a layer above this one. */
    sb_exit (*measure)(const sb_setup *setup, const sb_case *cases, size_t count, const char *out,
                       sb_error *error);
    sb_setup setup; /* the plug-ins and the GPU's index */
    char *const *paths;
    size_t path_count;
    const sb_filter *filter;
    sb_along along;
    const char *out;  /* takes the new records */
    bool measured;    /* set if there was anything to refine */
    bool sort_failed; /* set if one did in the new runs */
} sb_refinement;

/* Leaves in `records` those of the files and all that was measured for them. It passes over
 * workloads that came from a file, whose size cannot vary. */
bool sb_refine(sb_refinement *refinement, sb_records *records, sb_error *error);

#endif
