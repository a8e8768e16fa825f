/* Measures more sizes around each crossover, to narrow the range in which it lies. */
#ifndef SB_HARNESS_ANALYSIS_REFINE_H
#define SB_HARNESS_ANALYSIS_REFINE_H

#include "harness/analysis/curves.h"
#include "harness/analysis/selection.h"

typedef struct sb_refinement {
    sb_exit (*run)(int argc, char **argv, sb_error *error); /* the `run` command */
    const char *out;          /* takes the new records; null for a name beside the first file */
    const char *device_index; /* optional */
    const char *const *plugins;
    size_t plugin_count;
    bool measured;    /* set if there was anything to refine */
    bool sort_failed; /* set if one did in the new runs */
} sb_refinement;

/* Leaves in `records` the selection and all that was measured for it. It passes over workloads
 * that came from a file, whose size cannot vary. */
bool sb_refine(sb_refinement *refinement, const sb_selection *selection, sb_along along,
               sb_records *records, sb_error *error);

#endif
