#include "harness/operation/ranking.h"

#include "datasets/key_bits.h"
#include "harness/operation/parallel.h"

#include <string.h>

sb_ranking sb_make_ranking(sb_key key, sb_order order, sb_float_order float_order, sb_bits bits) {
    const sb_key_layout layout = sb_layout_of_key(key);
    const unsigned width = bits.used ? bits.end - bits.begin : layout.width;
    const bool has_sign = sb_key_is_float(key) || sb_key_is_signed_integer(key);
    return (sb_ranking){
        .bytes = sb_key_bytes(key),
        .width = width,
        .skipped_bits = bits.used && width ? bits.begin : 0,
        .descending = order == SB_DESCENDING,
        .zeros_tie = float_order != SB_TOTAL,
        .nans_tie = float_order == SB_NAN_LARGEST || float_order == SB_LESS,
        .last = width ? UINT64_MAX >> (64 - width) : 0,
        .middle = has_sign ? layout.sign : 0,
        .infinity = sb_key_is_float(key) ? layout.exponent : 0,
    };
}

/* The sort is insertion for short ranges, and otherwise a counting sort on each byte of the rank,
 * lowest first. Ranks are worked out again in every pass, so it needs only one spare array. */
enum { SHORT_RANGE = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(const sb_sorting *sorting, sb_range range) {
    const unsigned key_bytes = sorting->ranking.bytes, value_bytes = sorting->value_bytes;
    const uint64_t length = range.end - range.begin;
    struct {
        uint64_t rank, index;
    } order[SHORT_RANGE];
    for (uint64_t i = 0; i < length; i++) {
        const uint64_t index = range.begin + i;
        const uint64_t rank =
            sb_rank(&sorting->ranking, sb_load_bits(sorting->from.keys, key_bytes, index));
        uint64_t place = i;
        for (; place > 0 && order[place - 1].rank > rank; place--)
            order[place] = order[place - 1];
        order[place].rank = rank;
        order[place].index = index;
    }
    for (uint64_t i = 0; i < length; i++) {
        sb_store_bits(sorting->to.keys, key_bytes, range.begin + i,
                      sb_load_bits(sorting->from.keys, key_bytes, order[i].index));
        if (value_bytes)
            sb_store_bits(sorting->to.values, value_bytes, range.begin + i,
                          sb_load_bits(sorting->from.values, value_bytes, order[i].index));
    }
}

typedef struct pass {
    const sb_sorting *sorting;
    sb_range range;
    unsigned parts;
    unsigned shift;
    sb_items from, to;
    uint64_t (*places)[DIGITS]; /* for each part: first its counts, then where each digit goes */
} pass;

/* With a constant `key_bytes` and `move`, the loop has no branch that depends on the keys. */
__attribute__((always_inline)) static inline void walk(const pass *shared, unsigned part,
                                                       unsigned key_bytes, bool move) {
    const pass p = *shared;
    const sb_ranking ranking = p.sorting->ranking;
    const unsigned value_bytes = p.sorting->value_bytes;
    const sb_range range = sb_part_of(p.range, part, p.parts);
    uint64_t *places = p.places[part];
    for (uint64_t i = range.begin; i < range.end; i++) {
        const uint64_t key = sb_load_bits(p.from.keys, key_bytes, i);
        const uint64_t place = places[(sb_rank(&ranking, key) >> p.shift) % DIGITS]++;
        if (move)
            sb_store_bits(p.to.keys, key_bytes, place, key);
        if (move && value_bytes == 4)
            sb_store_bits(p.to.values, 4, place, sb_load_bits(p.from.values, 4, i));
        if (move && value_bytes == 8)
            sb_store_bits(p.to.values, 8, place, sb_load_bits(p.from.values, 8, i));
    }
}

__attribute__((always_inline)) static inline void walk_any(const pass *p, unsigned part,
                                                           bool move) {
    const unsigned key_bytes = p->sorting->ranking.bytes;
    if (key_bytes == 4)
        walk(p, part, 4, move);
    else if (key_bytes == 8)
        walk(p, part, 8, move);
    else
        walk(p, part, key_bytes, move);
}

static void count_part(const pass *p, unsigned part) {
    memset(p->places[part], 0, sizeof p->places[part]);
    walk_any(p, part, false);
}

static void move_part(const pass *p, unsigned part) {
    walk_any(p, part, true);
}

static void copy_elements(void *to, const void *from, unsigned bytes, sb_range range) {
    if (bytes)
        memcpy((char *)to + range.begin * bytes, (const char *)from + range.begin * bytes,
               (range.end - range.begin) * bytes);
}

static void copy_part(const pass *p, unsigned part) {
    const sb_range range = sb_part_of(p->range, part, p->parts);
    copy_elements(p->to.keys, p->from.keys, p->sorting->ranking.bytes, range);
    copy_elements(p->to.values, p->from.values, p->sorting->value_bytes, range);
}

static void for_each_part(const pass *p, void (*step)(const pass *, unsigned)) {
    if (p->parts == 1) {
        step(p, 0);
        return;
    }
#pragma omp parallel for
    for (unsigned part = 0; part < p->parts; part++)
        step(p, part);
}

/* Returns false if all the keys have one digit, so that none would move. */
static bool turn_counts_into_places(const pass *p) {
    uint64_t next = p->range.begin;
    for (unsigned digit = 0; digit < DIGITS; digit++) {
        const uint64_t first = next;
        for (unsigned part = 0; part < p->parts; part++) {
            const uint64_t count = p->places[part][digit];
            p->places[part][digit] = next;
            next += count;
        }
        if (first == p->range.begin && next == p->range.end)
            return false;
    }
    return true;
}

static void counting_sort(const sb_sorting *sorting, sb_range range, unsigned parts) {
    uint64_t places[parts][DIGITS];
    const unsigned passes = (sorting->ranking.width + DIGIT_BITS - 1) / DIGIT_BITS;
    pass p = {.sorting = sorting,
              .range = range,
              .parts = parts,
              .from = sorting->from,
              .places = places};
    p.to = passes % 2 || p.from.keys == sorting->spare.keys ? sorting->to : sorting->spare;
    for (; p.shift < sorting->ranking.width; p.shift += DIGIT_BITS) {
        for_each_part(&p, count_part);
        if (!turn_counts_into_places(&p))
            continue;
        for_each_part(&p, move_part);
        p.from = p.to;
        p.to = p.from.keys == sorting->to.keys ? sorting->spare : sorting->to;
    }
    p.to = sorting->to;
    if (p.from.keys != p.to.keys)
        for_each_part(&p, copy_part);
}

void sb_sort_range(const sb_sorting *sorting, sb_range range, unsigned parts) {
    if (range.end - range.begin <= SHORT_RANGE)
        insertion_sort(sorting, range);
    else
        counting_sort(sorting, range, parts);
}

static uint64_t sort_row(const void *sorting, uint64_t row, sb_range range, unsigned parts) {
    (void)row;
    sb_sort_range(sorting, range, parts);
    return SB_NOWHERE;
}

void sb_sort_ranges(const sb_sorting *sorting, const sb_segments *segments, uint64_t count) {
    sb_visit_rows(segments, count, sort_row, sorting);
}
