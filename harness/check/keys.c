/* The keys that no distribution gives: patterns that fool a shortcut, and ordinary keys to put in
 * the place of suspicious ones. */
#include "harness/check/test.h"

#include "base/random.h"
#include "datasets/key_bits.h"

#include <stdlib.h>

enum { MOST_RUNS = 512 }; /* enough for 2^24 keys */

/* A pattern on its way along one row. */
typedef struct editor {
    sb_pattern pattern;
    uint64_t parameter;
    sb_key_layout bits;
    sb_random random;
    uint64_t special, base;          /* drawn once for all the rows */
    uint64_t last_bits, last_number; /* in the order; they differ for floats, by being a NaN */
    uint64_t inward;                 /* the step from there to the number before */
    uint64_t length, at;
    uint64_t run_left, run_next, run_step;
    uint64_t runs[MOST_RUNS], run_count; /* lengths still to come, the next one last */
} editor;

static uint64_t special_key(const sb_key_layout *bits, uint64_t index) {
    const uint64_t magnitudes[] = {0, bits->sign - 1, bits->exponent, bits->exponent + 1};
    return magnitudes[index % SB_SPECIALS / 2] | index % 2 * bits->sign;
}

static uint64_t next_in_run(editor *e) {
    if (e->run_left == 0) {
        e->run_left = 1 + sb_random_below(&e->random, sb_least(e->parameter, e->length));
        e->run_next = sb_random_below(&e->random, e->length - e->run_left + 1);
        e->run_step = sb_random_below(&e->random, 2) ? 1 : UINT64_MAX;
        e->run_next += e->run_step == 1 ? 0 : e->run_left - 1;
    }
    e->run_left--;
    e->run_next += e->run_step;
    return e->run_next - e->run_step;
}

/* TimSort merges to keep each run on its stack longer than the next two together, which bounds the
 * stack. De Gouw et al. (CAV 2015) showed that a run which arrives in pieces can hide a breach of
 * that rule. Here every other run does, and the rest are as short as the rule allows. */
static void stack_runs(editor *e) {
    const uint64_t shortest = sb_most(e->parameter, 2);
    uint64_t left = e->length, pieced = shortest, whole = shortest + 4;
    for (e->run_count = 0; pieced <= left && e->run_count + 64 < MOST_RUNS;) {
        uint64_t first = pieced;
        for (; first > 2 * shortest; first = first / 2 + 1)
            e->runs[e->run_count++] = first - (first / 2 + 1);
        e->runs[e->run_count++] = first;
        if (pieced + whole > left)
            break;
        e->runs[e->run_count++] = whole;
        left -= pieced + whole;
        pieced = whole + first + 1;
        whole += pieced + 1;
    }
}

/* Each run spans all the keys, so that the next begins with a fall. */
static uint64_t next_in_stack(editor *e, uint64_t i) {
    if (i == 0)
        stack_runs(e);
    if (e->run_left == 0) {
        e->run_left = e->run_count ? e->runs[--e->run_count] : e->length - i;
        e->run_step = (e->length - 1) / sb_most(e->run_left - 1, 1);
    }
    return e->length - 1 - --e->run_left * e->run_step;
}

/* Which key of the row moves to position i. */
static uint64_t source_of(editor *e, uint64_t i) {
    const uint64_t stretch = sb_most(e->parameter, 1), half = e->length / 4 * 2;
    switch (e->pattern) {
    case SB_TIES:
    case SB_NEAR_TIES:
        return i - i % stretch;
    case SB_RUNS:
        return sb_least(i % stretch * e->length / stretch + i / stretch, e->length - 1);
    case SB_ROTATED:
        return (i + e->length - e->at) % e->length;
    case SB_ONE_SWAP:
        return i + 1 == e->at ? e->at : i == e->at && i > 0 ? i - 1 : i;
    case SB_MIXED_RUNS:
        return next_in_run(e);
    case SB_STACKED_RUNS:
        return next_in_stack(e, i);
    case SB_MEDIAN_KILLER:
        return i < half ? i + i % 2 * (half - 1) : i < 2 * half ? 2 * (i - half) + 1 : i;
    default:
        return i;
    }
}

/* Rows take turns at the ways to mask a key: with the last number, with various huge ones, with the
 * last but one, and with the last bits. Each round leaves about twice as many keys live. */
static uint64_t live_or_masked(editor *e, uint64_t key, uint64_t turn) {
    enum { WAYS = 4, ROUNDS = 12 };
    if (sb_random_below(&e->random, e->length) + 1 < UINT64_C(1) << turn / WAYS % ROUNDS)
        return key;
    switch (turn % WAYS) {
    case 0:
        return e->last_number;
    case 1:
        return e->last_number + e->inward * (1 + sb_random_below(&e->random, e->bits.sign / 16));
    case 2:
        return e->last_number + e->inward;
    default:
        return e->last_bits;
    }
}

static uint64_t edited(editor *e, uint64_t key, uint64_t row, uint64_t i) {
    const sb_key_layout *bits = &e->bits;
    switch (e->pattern) {
    case SB_ZERO_ONE: /* half of the sign bit is 2.0 in every float format */
        return ((e->parameter + row) >> i % 64 & 1) * (bits->sign / 2);
    case SB_NEAR_TIES:
        return key ^ sb_random_below(&e->random, 256);
    case SB_ONE_RANDOM:
        return i == e->at ? sb_random_next(&e->random) : key;
    case SB_ONE_SPECIAL:
        return i == e->at ? e->special : key;
    case SB_ONE_BIT_FLIPPED:
        return i == e->at ? key ^ UINT64_C(1) << sb_random_below(&e->random, bits->width) : key;
    case SB_RANDOM_TAIL:
        return i >= e->at ? sb_random_next(&e->random) : key;
    case SB_SPECIAL_TAIL:
        return i >= e->at ? e->special : key;
    case SB_ALL_NEGATIVE:
        return key | bits->sign;
    case SB_RANDOM_SIGNS:
        return key ^ (sb_random_next(&e->random) & bits->sign);
    case SB_HALVES_SWAPPED:
        return key << bits->width / 2 | key >> bits->width / 2;
    case SB_TWO_SPECIALS:
        return special_key(bits, key & 1 ? e->parameter : e->parameter / SB_SPECIALS);
    case SB_FEW_LIVE:
        return live_or_masked(e, key, row + e->parameter);
    case SB_NARROW_RANGE:
        return e->base + (i == e->length / 3       ? e->parameter
                          : i == e->length * 2 / 3 ? 0
                                                   : key % (e->parameter + 1));
    default:
        return key;
    }
}

static void find_end_of_order(editor *e, const sb_case *axes) {
    const sb_key_layout *bits = &e->bits;
    const bool ascending = axes->order == SB_ASCENDING;
    if (sb_key_is_float(axes->key)) {
        e->last_number = bits->exponent | (ascending ? 0 : bits->sign);
        e->last_bits = e->last_number | bits->mantissa;
        e->inward = UINT64_MAX;
    } else {
        const uint64_t least = sb_key_is_signed_integer(axes->key) ? bits->sign : 0;
        e->last_bits = e->last_number = ascending ? least ^ bits->all : least;
        e->inward = ascending ? UINT64_MAX : 1;
    }
}

static editor start_editing(const sb_test *test) {
    editor e = {test->pattern, test->parameter, sb_layout_of_key(test->axes.key),
                .random = {.seed = test->axes.seed, .stream = UINT32_MAX}};
    const uint64_t sign = e.bits.sign, range = test->parameter;
    const uint64_t specials = sb_key_is_float(test->axes.key) ? SB_SPECIALS : SB_INTEGER_SPECIALS;
    const uint64_t bases[] = {0, 0, 0 - range / 2, sign, sign - 1 - range, ~range};
    e.special = special_key(&e.bits, sb_random_below(&e.random, specials));
    e.base = bases[sb_random_below(&e.random, sizeof bases / sizeof *bases)];
    find_end_of_order(&e, &test->axes);
    return e;
}

static void apply_pattern(const sb_test *test, const sb_keys *from, sb_keys *to) {
    const sb_case *axes = &test->axes;
    const unsigned bytes = sb_key_bytes(axes->key);
    const uint64_t pitch =
        sb_has_equal_rows(axes) ? sb_most(axes->segments.length, axes->segments.pitch) : axes->n;
    editor e = start_editing(test);
    for (uint64_t begin = 0, row = 0; begin < axes->n; begin += pitch, row++) {
        e.length = sb_least(pitch, axes->n - begin);
        e.at = e.parameter % e.length;
        e.run_left = 0;
        for (uint64_t i = 0; i < e.length; i++) {
            const uint64_t key = sb_load_bits(from->data, bytes, begin + source_of(&e, i));
            sb_store_bits(to->data, bytes, begin + i, edited(&e, key, row, i));
        }
    }
}

static void replace_nans(sb_keys *keys) {
    const sb_ranking plain = sb_plain_ranking(keys->type);
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t key = sb_load_bits(keys->data, plain.bytes, i);
        if (sb_is_nan(&plain, key))
            sb_store_bits(keys->data, plain.bytes, i, (key & plain.middle) | plain.infinity);
    }
}

bool sb_make_keys(const sb_test *test, sb_keys *keys, sb_error *error) {
    static const sb_key as_unsigned[] = {SB_I8,  SB_U8,  SB_I16, SB_U16, SB_I32, SB_U32,
                                         SB_I64, SB_U64, SB_U16, SB_U16, SB_U32, SB_U64};
    const sb_case *axes = &test->axes;
    const sb_key type = test->pattern == SB_AS_UNSIGNED ? as_unsigned[axes->key] : axes->key;
    if (test->keys) {
        if (!sb_allocate_keys(axes->key, axes->n, keys, error))
            return false;
        memcpy(keys->data, test->keys, axes->n * sb_key_bytes(axes->key));
        return true;
    }
    sb_keys drawn = {0};
    const bool ok = sb_generate_keys(axes->distribution, type, axes->n, axes->seed,
                                     test->pattern ? &drawn : keys, error) &&
                    (!test->pattern || sb_allocate_keys(axes->key, axes->n, keys, error));
    if (ok && test->pattern)
        apply_pattern(test, &drawn, keys);
    if (ok && test->without_nans)
        replace_nans(keys);
    sb_free_keys(&drawn);
    return ok;
}

uint64_t sb_small_key(sb_key type, uint64_t index, uint64_t count) {
    (void)count;
    const uint64_t number = sb_least(index + 1, SB_SMALL_KEYS);
    return sb_key_is_float(type) ? sb_float_from_double(type, (double)number) : number;
}

uint64_t sb_spread_key(sb_key type, uint64_t index, uint64_t count) {
    const uint64_t lowest = UINT64_C(1) << (8 * sb_key_bytes(type) - 4), span = 6 * lowest;
    const uint64_t step = span / count;
    if (step == 0)
        return lowest + index * span / count;
    return lowest + index * step + sb_value_of_index(index) % step;
}

typedef struct ranked {
    uint64_t rank, position;
} ranked;

static int compare_ranked(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return a->rank != b->rank ? SB_COMPARE(a->rank, b->rank) : SB_COMPARE(a->position, b->position);
}

bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, bool untie, uint64_t *ties,
                sb_error *error) {
    const sb_ranking ranking =
        sb_make_ranking(axes->key, SB_ASCENDING, axes->float_order, (sb_bits){0});
    const uint64_t n = axes->n;
    ranked *order = calloc(n + 1, sizeof *order);
    if (!order)
        return SB_OUT_OF_MEMORY(error);
    for (uint64_t i = 0; i < n; i++)
        order[i] = (ranked){sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i)), i};
    qsort(order, n, sizeof *order, compare_ranked);
    *ties = 0;
    for (uint64_t i = 1; i < n; i++)
        *ties += order[i].rank == order[i - 1].rank;
    for (uint64_t i = 0, place = 0; i < n; i++) {
        place += i > 0 && (untie || order[i].rank != order[i - 1].rank);
        sb_store_bits(keys, ranking.bytes, order[i].position,
                      scale(axes->key, place, untie ? n : n - *ties));
    }
    free(order);
    return true;
}
