/* Loops over keys that use every core when they are long, and start no thread when they are not. */
#ifndef SB_HARNESS_OPERATION_PARALLEL_H
#define SB_HARNESS_OPERATION_PARALLEL_H

#include "datasets/input.h"
#include "harness/operation/verdict.h"

enum { SB_LONG_RANGE = 1 << 16, SB_MAX_PARTS = 64 };

static inline uint64_t sb_length(sb_range range) {
    return range.end - range.begin;
}

static inline uint64_t sb_least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* How many threads a loop over this many keys deserves. */
unsigned sb_part_count(uint64_t length);

static inline sb_range sb_part_of(sb_range whole, unsigned part, unsigned parts) {
    const uint64_t length = whole.end - whole.begin;
    return (sb_range){whole.begin + length * part / parts,
                      whole.begin + length * (part + 1) / parts};
}

/* Visits `part` of `range`. Returns the first position there that it objects to, or SB_NOWHERE. */
typedef uint64_t sb_visitor(const void *context, sb_range range, sb_range part);

/* The same for a whole array, row or segment, on which it may use `parts` threads. */
typedef uint64_t sb_row_visitor(const void *context, uint64_t row, sb_range range, unsigned parts);

/* These return the least position that any visit returned. */
uint64_t sb_visit_range(sb_range range, sb_visitor *visit, const void *context);
uint64_t sb_visit_ranges(const sb_segments *segments, uint64_t key_count, sb_visitor *visit,
                         const void *context);
uint64_t sb_visit_rows(const sb_segments *segments, uint64_t key_count, sb_row_visitor *visit,
                       const void *context);

/* These return the first place that differs, or SB_NOWHERE. A null array equals any other. */
uint64_t sb_first_difference(const void *a, const void *b, size_t bytes);
uint64_t sb_first_other_element(const void *a, const void *b, unsigned bytes, sb_range range);
uint64_t sb_first_other_byte(const void *data, size_t bytes, uint8_t byte);

/* The same for any number of threads. */
uint64_t sb_hash(const void *data, size_t bytes);

#endif
