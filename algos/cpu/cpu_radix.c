/* A stable counting radix sort on one host thread, a byte a pass.
 *
 * A range that fits the cache is sorted from its lowest digit up, after one read that counts every
 * digit; a digit on which all keys agree costs no pass. A longer range is first split on its
 * highest digit, so that it crosses the memory bus once or twice rather than once a digit.
 *
 * An argsort makes its indices in its first pass. A top-k is an argsort into the scratch. */
#include "algos/cpu/host_order.h"

enum {
    DIGIT_BITS = 8,
    BINS = 1 << DIGIT_BITS,
    BATCH = 64,
    INSERTION_LIMIT = 48,
    CACHED_LIMIT = 1 << 17,
};

/* Keys move unchanged and are ranked afresh in each pass, since keys that tie share a rank. */
typedef struct ranking {
    host_order order;
    uint64_t mask; /* of the bits that are still to be sorted on */
} ranking;

/* `from` is the input, or either of the others. If it has no values, they are its indices. */
typedef struct buffers {
    host_span from;
    host_span to;
    host_span spare;
} buffers;

typedef void sized_sort(ranking by, buffers b, uint64_t length);

SB_SPECIALISED uint64_t rank_of(ranking by, uint64_t key, unsigned bytes) {
    if (by.order.zeros_tie) {
        const uint64_t magnitudes = by.order.top_bit - 1;
        key = key == by.order.top_bit ? 0 : key;
        key = (key & magnitudes) > magnitudes - by.order.nan_count ? magnitudes : key;
    }
    return (flip_negative(by.order, key, bytes) ^ (by.order.flip ^ by.order.reverse)) & by.mask;
}

SB_SPECIALISED uint64_t value_at(host_span span, uint64_t index, unsigned bytes) {
    return span.values ? load(span.values, index, bytes) : index;
}

SB_SPECIALISED void insertion_sort(ranking by, buffers b, uint64_t length, unsigned key_bytes,
                                   unsigned value_bytes) {
    uint64_t ranks[INSERTION_LIMIT];
    for (uint64_t i = 0; i < length; i++) {
        const uint64_t key = load(b.from.keys, i, key_bytes);
        const uint64_t value = value_at(b.from, i, value_bytes);
        const uint64_t rank = rank_of(by, key, key_bytes);
        uint64_t place = i;
        for (; place > 0 && ranks[place - 1] > rank; place--) {
            ranks[place] = ranks[place - 1];
            store(b.to.keys, place, key_bytes, load(b.to.keys, place - 1, key_bytes));
            store(b.to.values, place, value_bytes, load(b.to.values, place - 1, value_bytes));
        }
        ranks[place] = rank;
        store(b.to.keys, place, key_bytes, key);
        store(b.to.values, place, value_bytes, value);
    }
}

/* Turns each bin's count into its end. */
SB_SPECIALISED void scatter(ranking by, unsigned shift, uint64_t *restrict bins, host_span from,
                            host_span to, uint64_t length, unsigned key_bytes,
                            unsigned value_bytes) {
    for (uint64_t bin = 0, start = 0; bin < BINS; bin++) {
        const uint64_t count = bins[bin];
        bins[bin] = start;
        start += count;
    }
    /* Claiming a batch of places before filling any keeps each claim from waiting on a store. */
    for (uint64_t first = 0; first < length; first += BATCH) {
        const uint64_t count = length - first < BATCH ? length - first : BATCH;
        uint64_t places[BATCH];
        for (uint64_t i = 0; i < count; i++)
            places[i] =
                bins[(rank_of(by, load(from.keys, first + i, key_bytes), key_bytes) >> shift) %
                     BINS]++;
        for (uint64_t i = 0; i < count; i++) {
            store(to.keys, places[i], key_bytes, load(from.keys, first + i, key_bytes));
            store(to.values, places[i], value_bytes, value_at(from, first + i, value_bytes));
        }
    }
}

/* The bits of the mask on which the keys do not all agree. */
SB_SPECIALISED uint64_t varying_bits(ranking by, const unsigned char *keys, uint64_t length,
                                     unsigned key_bytes) {
    const uint64_t first = rank_of(by, load(keys, 0, key_bytes), key_bytes);
    uint64_t varying = 0;
    for (uint64_t i = 1; i < length && varying != by.mask; i++)
        varying |= first ^ rank_of(by, load(keys, i, key_bytes), key_bytes);
    return varying;
}

static unsigned count_passes(uint64_t mask) {
    unsigned passes = 0;
    for (; mask; mask >>= DIGIT_BITS)
        passes += mask % BINS != 0;
    return passes;
}

SB_SPECIALISED void sort_from_lowest_digit(ranking by, buffers b, uint64_t length,
                                           unsigned key_bytes, unsigned value_bytes) {
    uint64_t bins[sizeof(uint64_t)][BINS];
    memset(bins, 0, key_bytes * sizeof *bins);
    for (uint64_t i = 0; i < length && by.mask; i++) {
        const uint64_t rank = rank_of(by, load(b.from.keys, i, key_bytes), key_bytes);
#pragma GCC unroll 8
        for (unsigned digit = 0; digit < key_bytes; digit++)
            if ((by.mask >> digit * DIGIT_BITS) % BINS)
                bins[digit][(rank >> digit * DIGIT_BITS) % BINS]++;
    }
    /* Where there is a choice, start so that the last pass lands in the output. */
    bool to_output =
        b.from.keys == b.spare.keys || (b.from.keys != b.to.keys && count_passes(by.mask) % 2);
    for (unsigned digit = 0; digit < key_bytes; digit++) {
        if ((by.mask >> digit * DIGIT_BITS) % BINS == 0)
            continue;
        const host_span target = to_output ? b.to : b.spare;
        scatter(by, digit * DIGIT_BITS, bins[digit], b.from, target, length, key_bytes,
                value_bytes);
        b.from = target;
        to_output = !to_output;
    }
    if (b.from.keys != b.to.keys)
        memcpy(b.to.keys, b.from.keys, length * key_bytes);
    if (value_bytes && !b.from.values) {
        for (uint64_t i = 0; i < length; i++)
            store(b.to.values, i, value_bytes, i);
    } else if (value_bytes && b.from.values != b.to.values) {
        memcpy(b.to.values, b.from.values, length * value_bytes);
    }
}

SB_SPECIALISED void split_on_highest_digit(ranking by, buffers b, uint64_t length,
                                           sized_sort *sort_bin, unsigned key_bytes,
                                           unsigned value_bytes) {
    const unsigned shift = (63 - (unsigned)__builtin_clzll(by.mask)) / DIGIT_BITS * DIGIT_BITS;
    uint64_t bins[BINS] = {0};
    for (uint64_t i = 0; i < length; i++)
        bins[(rank_of(by, load(b.from.keys, i, key_bytes), key_bytes) >> shift) % BINS]++;
    const host_span target = b.from.keys == b.to.keys ? b.spare : b.to;
    scatter(by, shift, bins, b.from, target, length, key_bytes, value_bytes);

    by.mask &= (UINT64_C(1) << shift) - 1;
    for (uint64_t bin = 0, start = 0; bin < BINS; start = bins[bin++]) {
        /* While the spare holds no keys, every bin reuses its first part, which stays cached. */
        const uint64_t spare_start = target.keys == b.spare.keys ? start : 0;
        const buffers of_bin = {span_from(target, start, key_bytes, value_bytes),
                                span_from(b.to, start, key_bytes, value_bytes),
                                span_from(b.spare, spare_start, key_bytes, value_bytes)};
        if (bins[bin] > start)
            sort_bin(by, of_bin, bins[bin] - start);
    }
}

/* The first digits tell apart the wide keys of a short range, so most passes would be wasted. */
static bool splitting_pays(uint64_t length, unsigned passes) {
    const unsigned length_digits =
        (64 - (unsigned)__builtin_clzll(length - 1) + DIGIT_BITS - 1) / DIGIT_BITS;
    return length > CACHED_LIMIT ? passes > 1 : passes > length_digits + 3;
}

SB_SPECIALISED void sort_any_length(ranking by, buffers b, uint64_t length, sized_sort *self,
                                    unsigned key_bytes, unsigned value_bytes) {
    if (length <= INSERTION_LIMIT) {
        insertion_sort(by, b, length, key_bytes, value_bytes);
        return;
    }
    by.mask = varying_bits(by, b.from.keys, length, key_bytes);
    if (splitting_pays(length, count_passes(by.mask)))
        split_on_highest_digit(by, b, length, self, key_bytes, value_bytes);
    else
        sort_from_lowest_digit(by, b, length, key_bytes, value_bytes);
}

#define DEFINE_SORT(K, V)                                                                          \
    static void sort_##K##_##V(ranking by, buffers b, uint64_t length) {                           \
        sort_any_length(by, b, length, sort_##K##_##V, (K) / 8, (V) / 8);                          \
    }
#define LIST_SORT(K, V) sort_##K##_##V,
SB_EACH_WIDTHS(DEFINE_SORT)
static sized_sort *const sorts[] = {SB_EACH_WIDTHS(LIST_SORT)};

/* A spare for one range, and then whatever of a whole result the output has no room for. */
static size_t scratch_bytes(const sb_problem *p) {
    const unsigned key_bytes = sb_key_bytes(p->key), pair = key_bytes + sb_value_bytes(p->value);
    const unsigned spare = p->buffers == SB_BUFFERS_DOUBLE ? 0 : pair;
    const unsigned result = sb_op_is_topk(p->op) ? pair : sb_wants_keys(p) ? 0 : key_bytes;
    return range_capacity(p) * (spare + result);
}

static uint64_t bits_below(unsigned bit) {
    return bit < 64 ? (UINT64_C(1) << bit) - 1 : UINT64_MAX;
}

static void take_first(const sb_problem *p, host_span sorted, host_span out, uint64_t length) {
    const unsigned key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    for (uint64_t i = 0; i < p->k; i++) {
        if (out.keys)
            store(out.keys, i, key_bytes, i < length ? load(sorted.keys, i, key_bytes) : 0);
        store(out.values, i, value_bytes,
              i < length ? load(sorted.values, i, value_bytes) : UINT64_MAX);
    }
}

static void sort_one_range(const sb_problem *p, host_span in, host_span out, uint64_t length) {
    const unsigned key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    buffers b = {.from = {in.keys, p->op == SB_OP_SORT ? in.values : NULL}, .to = out, .spare = in};
    if (p->buffers != SB_BUFFERS_DOUBLE && length > 0) {
        unsigned char *scratch = p->scratch, *result = scratch + length * (key_bytes + value_bytes);
        b.spare = (host_span){scratch, scratch + length * key_bytes};
        if (sb_op_is_topk(p->op))
            b.to = (host_span){result, result + length * key_bytes};
        else if (!out.keys)
            b.to.keys = result;
    }
    const host_order order = order_of(p);
    const ranking by = {order, bits_below(order.end_bit) & ~bits_below(order.begin_bit)};
    sorts[widths_index(p)](by, b, length);
    if (sb_op_is_topk(p->op))
        take_first(p, b.to, out, length);
}

static sb_status run(const sb_problem *problem) {
    return sort_each_range(problem, scratch_bytes(problem), sort_one_range);
}

SB_SORT(cpu_radix) = {
    SB_SORT_HEADER,
    .name = "cpu-radix",
    .summary = "counting radix sort on one host thread",
    SB_TAKES_EVERY_PROBLEM,
    .slow_above = (1 << 20) + 1,
    .stable = true,
    .path_limits = (const uint64_t[]){INSERTION_LIMIT, CACHED_LIMIT, 0},
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_ALL_OPS),
};
