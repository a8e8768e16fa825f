/* The input of one case, in host memory: keys, and how they divide into independent ranges. */
#ifndef SB_DATASETS_INPUT_H
#define SB_DATASETS_INPUT_H

#include "base/error.h"

#include <sortbench/problem.h>

/* The streams of a seed that data sets draw from. */
enum { SB_KEY_STREAM, SB_CONSTANT_STREAM, SB_SEGMENT_STREAM, SB_SHUFFLE_STREAM };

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
    uint64_t row_pitch;  /* SB_ROWS: as in sb_problem, so 0 where no gap lies between rows */
    bool counted;        /* SB_ARRAY: the array is the first `live_count` keys; the rest is a gap */
    int64_t live_count;  /* what sb_problem's device_count points to */
} sb_segments;

/* The keys are left unset. `data` is never null, even for no keys. */
bool sb_allocate_keys(sb_key type, uint64_t count, sb_keys *keys, sb_error *error);

/* Both zero what they free, and accept what is already zeroed. */
void sb_free_keys(sb_keys *keys);
void sb_free_segments(sb_segments *segments);

/* The bits of an element of an array of keys or values, each `bytes` wide. */
static inline uint64_t sb_load_bits(const void *array, unsigned bytes, uint64_t index) {
    switch (bytes) {
    case 1:
        return ((const uint8_t *)array)[index];
    case 2:
        return ((const uint16_t *)array)[index];
    case 4:
        return ((const uint32_t *)array)[index];
    default:
        return ((const uint64_t *)array)[index];
    }
}

static inline void sb_store_bits(void *array, unsigned bytes, uint64_t index, uint64_t bits) {
    switch (bytes) {
    case 1:
        ((uint8_t *)array)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[index] = bits;
    }
}

/* An array, rows and segments alike, as a list of ranges over `key_count` keys. */
typedef struct sb_range {
    uint64_t begin;
    uint64_t end;
} sb_range;

static inline bool sb_range_holds(sb_range range, uint64_t position) {
    return range.begin <= position && position < range.end;
}

uint64_t sb_range_count(const sb_segments *segments, uint64_t key_count);
sb_range sb_range_at(const sb_segments *segments, uint64_t key_count, uint64_t index);
uint64_t sb_longest_range(const sb_segments *segments, uint64_t key_count);

/* The range that holds a position; {0, 0} for one in a gap. */
sb_range sb_range_around(const sb_segments *segments, uint64_t key_count, uint64_t position);

#endif
