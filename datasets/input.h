/* The input of one case, in host memory: keys, and how they divide into independent ranges. */
#ifndef SB_DATASETS_INPUT_H
#define SB_DATASETS_INPUT_H

#include <sortbench/problem.h>

typedef struct sb_keys {
    sb_key type;
    uint64_t count;
    void *data; /* owned */
} sb_keys;

typedef struct sb_segments {
    sb_layout layout;
    uint64_t row_length; /* SB_ROWS */
    uint64_t count;      /* SB_SEGMENTS, like the offsets */
    int64_t *begin;      /* owned */
    int64_t *end;        /* in begin's allocation: begin + 1 when contiguous, else begin + count */
} sb_segments;

#endif
