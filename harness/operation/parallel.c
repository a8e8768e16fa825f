#include "harness/operation/parallel.h"

#include <omp.h>
#include <string.h>

unsigned sb_part_count(uint64_t length) {
    if (length < SB_LONG_RANGE || omp_in_parallel())
        return 1;
    /* All or none: libgomp ends and restarts threads whenever the size of a team changes. */
    const unsigned threads = (unsigned)omp_get_max_threads();
    return threads < SB_MAX_PARTS ? threads : SB_MAX_PARTS;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

uint64_t sb_visit_range(sb_range range, sb_visitor *visit, const void *context) {
    const unsigned parts = sb_part_count(range.end - range.begin);
    if (parts == 1)
        return visit(context, range, range);
    uint64_t first = SB_NOWHERE;
#pragma omp parallel for reduction(min : first)
    for (unsigned part = 0; part < parts; part++)
        first = least(first, visit(context, range, sb_part_of(range, part, parts)));
    return first;
}

/* Threads share out the short ranges, and then take on each long one together. */
uint64_t sb_visit_ranges(const sb_segments *segments, uint64_t key_count, sb_visitor *visit,
                         const void *context) {
    const uint64_t count = sb_range_count(segments, key_count);
    uint64_t first = SB_NOWHERE;
    bool any_long = false;
#pragma omp parallel for if (count > 1 && sb_part_count(key_count) > 1) schedule(guided)           \
    reduction(min                                                                                  \
              : first) reduction(|                                                                 \
                                 : any_long)
    for (uint64_t i = 0; i < count; i++) {
        const sb_range range = sb_range_at(segments, key_count, i);
        if (sb_is_long(range))
            any_long = true;
        else
            first = least(first, visit(context, range, range));
    }
    for (uint64_t i = 0; any_long && i < count; i++) {
        const sb_range range = sb_range_at(segments, key_count, i);
        if (sb_is_long(range))
            first = least(first, sb_visit_range(range, visit, context));
    }
    return first;
}

typedef struct byte_pair {
    const uint8_t *a;
    const uint8_t *b;
} byte_pair;

enum { LINE = 16 }; /* comparing this many bytes costs about what visiting a key does */

static uint64_t compare_bytes(const byte_pair *pair, uint64_t begin, uint64_t end) {
    if (begin == end || memcmp(pair->a + begin, pair->b + begin, end - begin) == 0)
        return SB_NOWHERE;
    while (begin + 1 < end && pair->a[begin] == pair->b[begin])
        begin++;
    return begin;
}

static uint64_t compare_lines(const void *context, sb_range range, sb_range part) {
    (void)range;
    return compare_bytes(context, part.begin * LINE, part.end * LINE);
}

uint64_t sb_first_difference(const void *a, const void *b, size_t bytes) {
    const byte_pair pair = {a, b};
    const uint64_t lines = bytes / LINE;
    return least(sb_visit_range((sb_range){0, lines}, compare_lines, &pair),
                 compare_bytes(&pair, lines * LINE, bytes));
}
