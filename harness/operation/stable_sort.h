/* The oracle's sort: stable, parallel, and by rank alone. */
#ifndef SB_HARNESS_OPERATION_STABLE_SORT_H
#define SB_HARNESS_OPERATION_STABLE_SORT_H

#include "datasets/input.h"
#include "harness/operation/ranking.h"

typedef struct sb_items {
    void *keys;
    void *values; /* unused without values */
} sb_items;

typedef struct sb_sort_job {
    sb_ranking ranking;
    unsigned value_bytes;
    uint64_t count;
    const sb_segments *segments;
    sb_items from; /* only read */
    sb_items to;   /* its gaps are left alone */
    sb_items spare;
} sb_sort_job;

void sb_stable_sort(const sb_sort_job *job);

#endif
