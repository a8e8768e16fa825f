#include "harness/operation/parallel.h"

#include <omp.h>
#include <string.h>
#include <xxhash.h>

unsigned sb_part_count(uint64_t length) {
    if (length < SB_LONG_RANGE || omp_in_parallel())
        return 1;
    /* All or none: libgomp ends and restarts threads whenever the size of a team changes. */
    const unsigned threads = (unsigned)omp_get_max_threads();
    return threads < SB_MAX_PARTS ? threads : SB_MAX_PARTS;
}

static uint64_t visit_parts(sb_range range, unsigned parts, sb_visitor *visit,
                            const void *context) {
    if (parts == 1)
        return visit(context, range, range);
    uint64_t first = SB_NOWHERE;
#pragma omp parallel for reduction(min : first)
    for (unsigned part = 0; part < parts; part++)
        first = sb_least(first, visit(context, range, sb_part_of(range, part, parts)));
    return first;
}

uint64_t sb_visit_range(sb_range range, sb_visitor *visit, const void *context) {
    return visit_parts(range, sb_part_count(sb_length(range)), visit, context);
}

/* Threads share out the rows, and then take on together any that would keep one of them late. */
uint64_t sb_visit_rows(const sb_segments *segments, uint64_t key_count, sb_row_visitor *visit,
                       const void *context) {
    const uint64_t count = sb_range_count(segments, key_count);
    const unsigned threads = sb_part_count(key_count);
    const uint64_t share = key_count / threads / 4;
    const uint64_t too_long = share > SB_LONG_RANGE ? share : SB_LONG_RANGE;
    uint64_t first = SB_NOWHERE, left = count;
    if (threads > 1 && count > 1) {
#pragma omp parallel for schedule(guided) reduction(min : first) reduction(+ : left)
        for (uint64_t row = 0; row < count; row++) {
            const sb_range range = sb_range_at(segments, key_count, row);
            if (sb_length(range) < too_long) {
                first = sb_least(first, visit(context, row, range, 1));
                left--;
            }
        }
    }
    const uint64_t shortest_left = left < count ? too_long : 0;
    for (uint64_t row = 0; left > 0; row++) {
        const sb_range range = sb_range_at(segments, key_count, row);
        if (sb_length(range) >= shortest_left) {
            first = sb_least(first, visit(context, row, range, sb_part_count(sb_length(range))));
            left--;
        }
    }
    return first;
}

typedef struct range_visit {
    sb_visitor *visitor;
    const void *context;
} range_visit;

static uint64_t visit_row(const void *context, uint64_t row, sb_range range, unsigned parts) {
    (void)row;
    const range_visit *v = context;
    return visit_parts(range, parts, v->visitor, v->context);
}

uint64_t sb_visit_ranges(const sb_segments *segments, uint64_t key_count, sb_visitor *visit,
                         const void *context) {
    return sb_visit_rows(segments, key_count, visit_row, &(range_visit){visit, context});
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
    if (lines < SB_LONG_RANGE)
        return compare_bytes(&pair, 0, bytes);
    return sb_least(sb_visit_range((sb_range){0, lines}, compare_lines, &pair),
                    compare_bytes(&pair, lines * LINE, bytes));
}

uint64_t sb_first_other_element(const void *a, const void *b, unsigned bytes, sb_range range) {
    if (!a || !b || bytes == 0)
        return SB_NOWHERE;
    const size_t start = range.begin * bytes;
    const uint64_t offset = sb_first_difference((const char *)a + start, (const char *)b + start,
                                                range.end * bytes - start);
    return offset == SB_NOWHERE ? SB_NOWHERE : range.begin + offset / bytes;
}

uint64_t sb_first_other_byte(const void *data, size_t bytes, uint8_t byte) {
    const uint8_t *first = data;
    if (bytes == 0 || *first != byte)
        return bytes ? 0 : SB_NOWHERE;
    const uint64_t before = sb_first_difference(first, first + 1, bytes - 1);
    return before == SB_NOWHERE ? SB_NOWHERE : before + 1;
}

uint64_t sb_hash(const void *data, size_t bytes) {
    const size_t block = 1 << 20;
    if (bytes <= block)
        return XXH3_64bits(data, bytes);
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t at = 0; at < bytes; at += block)
        sum += XXH3_64bits_withSeed((const char *)data + at, sb_least(block, bytes - at), at);
    return sum;
}
