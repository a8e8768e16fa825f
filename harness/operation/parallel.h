/* Loops over keys that use every core when they are long, and start no thread when they are not. */
#ifndef SB_HARNESS_OPERATION_PARALLEL_H
#define SB_HARNESS_OPERATION_PARALLEL_H

#include "datasets/input.h"
#include "harness/operation/verdict.h"

enum { SB_LONG_RANGE = 1 << 16, SB_MAX_PARTS = 64 };

static inline bool sb_is_long(sb_range range) {
    return range.end - range.begin >= SB_LONG_RANGE;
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

/* Both return the least position that any visit returned. */
uint64_t sb_visit_range(sb_range range, sb_visitor *visit, const void *context);
uint64_t sb_visit_ranges(const sb_segments *segments, uint64_t key_count, sb_visitor *visit,
                         const void *context);

/* The offset of the first byte that differs, or SB_NOWHERE. */
uint64_t sb_first_difference(const void *a, const void *b, size_t bytes);

#endif
