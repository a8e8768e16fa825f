/* One sort of one input, in a worker, with the result kept only if the checker accepts it. */
#ifndef SB_HARNESS_CLI_CHECKED_SORT_H
#define SB_HARNESS_CLI_CHECKED_SORT_H

#include "harness/case/case.h"
#include "harness/cli/trial_options.h"

typedef struct sb_checked_sort {
    sb_case axes;
    const sb_keys *keys;
    const sb_segments *segments;
    const sb_trial_options *options;
    bool wants_indices;

    /* The results. Keys that no segment covers stay where they were. */
    void *sorted;
    int64_t *indices; /* of each sorted key in the whole input */
} sb_checked_sort;

/* Release the results whether or not it succeeds. */
bool sb_run_checked_sort(sb_checked_sort *sort, sb_error *error);
void sb_release_checked_sort(sb_checked_sort *sort);

#endif
