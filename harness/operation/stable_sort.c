/* Insertion for short ranges; for the rest, a counting sort on each byte of the rank, lowest first.
 * Ranks are worked out again in every pass, so the only memory beyond the result is one spare. */
#include "harness/operation/stable_sort.h"

#include "harness/operation/parallel.h"

#include <string.h>

enum { SHORT_RANGE = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(const sb_sort_job *job, sb_range range) {
    const unsigned key_bytes = job->ranking.bytes, value_bytes = job->value_bytes;
    const uint64_t length = range.end - range.begin;
    struct {
        uint64_t rank, index;
    } order[SHORT_RANGE];
    for (uint64_t i = 0; i < length; i++) {
        const uint64_t index = range.begin + i;
        const uint64_t rank =
            sb_rank(&job->ranking, sb_load_bits(job->from.keys, key_bytes, index));
        uint64_t place = i;
        for (; place > 0 && order[place - 1].rank > rank; place--)
            order[place] = order[place - 1];
        order[place].rank = rank;
        order[place].index = index;
    }
    for (uint64_t i = 0; i < length; i++) {
        sb_store_bits(job->to.keys, key_bytes, range.begin + i,
                      sb_load_bits(job->from.keys, key_bytes, order[i].index));
        if (value_bytes)
            sb_store_bits(job->to.values, value_bytes, range.begin + i,
                          sb_load_bits(job->from.values, value_bytes, order[i].index));
    }
}

typedef struct pass {
    const sb_sort_job *job;
    sb_range range;
    unsigned parts;
    unsigned shift;
    sb_items from, to;
    uint64_t (*places)[DIGITS]; /* for each part: first its counts, then where each digit goes */
} pass;

/* With a constant `key_bytes` and `move`, the loop has no branch that depends on the keys. */
__attribute__((always_inline)) static inline void sweep(const pass *shared, unsigned part,
                                                        unsigned key_bytes, bool move) {
    const pass p = *shared;
    const sb_ranking ranking = p.job->ranking;
    const unsigned value_bytes = p.job->value_bytes;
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

__attribute__((always_inline)) static inline void sweep_any(const pass *p, unsigned part,
                                                            bool move) {
    const unsigned key_bytes = p->job->ranking.bytes;
    if (key_bytes == 4)
        sweep(p, part, 4, move);
    else if (key_bytes == 8)
        sweep(p, part, 8, move);
    else
        sweep(p, part, key_bytes, move);
}

static void count_part(const pass *p, unsigned part) {
    memset(p->places[part], 0, sizeof p->places[part]);
    sweep_any(p, part, false);
}

static void move_part(const pass *p, unsigned part) {
    sweep_any(p, part, true);
}

static void copy_elements(void *to, const void *from, unsigned bytes, sb_range range) {
    if (bytes)
        memcpy((char *)to + range.begin * bytes, (const char *)from + range.begin * bytes,
               (range.end - range.begin) * bytes);
}

static void copy_part(const pass *p, unsigned part) {
    const sb_range range = sb_part_of(p->range, part, p->parts);
    copy_elements(p->to.keys, p->from.keys, p->job->ranking.bytes, range);
    copy_elements(p->to.values, p->from.values, p->job->value_bytes, range);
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

static void counting_sort(const sb_sort_job *job, sb_range range, unsigned parts) {
    uint64_t places[parts][DIGITS];
    const unsigned passes = (job->ranking.width + DIGIT_BITS - 1) / DIGIT_BITS;
    pass p = {.job = job, .range = range, .parts = parts, .from = job->from, .places = places};
    p.to = passes % 2 ? job->to : job->spare;
    for (; p.shift < job->ranking.width; p.shift += DIGIT_BITS) {
        for_each_part(&p, count_part);
        if (!turn_counts_into_places(&p))
            continue;
        for_each_part(&p, move_part);
        p.from = p.to;
        p.to = p.from.keys == job->to.keys ? job->spare : job->to;
    }
    p.to = job->to;
    if (p.from.keys != p.to.keys)
        for_each_part(&p, copy_part);
}

static void sort_range(const sb_sort_job *job, sb_range range, unsigned parts) {
    if (range.end - range.begin <= SHORT_RANGE)
        insertion_sort(job, range);
    else
        counting_sort(job, range, parts);
}

void sb_stable_sort(const sb_sort_job *job) {
    const uint64_t count = sb_range_count(job->segments, job->count);
#pragma omp parallel for if (count > 1 && sb_part_count(job->count) > 1) schedule(guided)
    for (uint64_t i = 0; i < count; i++) {
        const sb_range range = sb_range_at(job->segments, job->count, i);
        if (!sb_is_long(range))
            sort_range(job, range, 1);
    }
    for (uint64_t i = 0; i < count; i++) {
        const sb_range range = sb_range_at(job->segments, job->count, i);
        if (sb_is_long(range))
            sort_range(job, range, sb_part_count(range.end - range.begin));
    }
}
