/* The keys that no distribution gives: patterns that fool a shortcut, and ordinary keys to put in
 * the place of suspicious ones. */
#include "harness/check/test.h"

#include "base/random.h"
#include "datasets/key_bits.h"

#include <stdlib.h>

/* Which key of the row moves to position i. */
static uint64_t source_of(sb_pattern pattern, uint64_t parameter, uint64_t i, uint64_t length) {
    const uint64_t at = parameter % length, stretch = sb_most(parameter, 1);
    switch (pattern) {
    case SB_TIES:
    case SB_NEAR_TIES:
        return i - i % stretch;
    case SB_RUNS:
        return sb_least(i % stretch * length / stretch + i / stretch, length - 1);
    case SB_ROTATED:
        return (i + length - at) % length;
    case SB_ONE_SWAP:
        return i + 1 == at ? at : i == at && at > 0 ? at - 1 : i;
    default:
        return i;
    }
}

static uint64_t edited(const sb_test *test, const sb_key_layout *bits, uint64_t key, uint64_t i,
                       uint64_t at, sb_random *random) {
    const uint64_t magnitudes[] = {0, bits->sign - 1, bits->exponent, bits->exponent + 1};
    switch (test->pattern) {
    case SB_NEAR_TIES:
        return key ^ sb_random_below(random, 256);
    case SB_ONE_RANDOM:
        return i == at ? sb_random_next(random) : key;
    case SB_ONE_SPECIAL:
        if (i != at)
            return key;
        key = magnitudes[sb_random_below(random, sb_key_is_float(test->axes.key) ? 4 : 2)];
        return key | (sb_random_next(random) & bits->sign);
    case SB_ONE_BIT_FLIPPED:
        return i == at ? key ^ UINT64_C(1) << sb_random_below(random, bits->width) : key;
    case SB_RANDOM_TAIL:
        return i >= at ? sb_random_next(random) : key;
    case SB_RANDOM_SIGNS:
        return key ^ (sb_random_next(random) & bits->sign);
    case SB_HALVES_SWAPPED:
        return key << bits->width / 2 | key >> bits->width / 2;
    default:
        return key;
    }
}

static void apply_pattern(const sb_test *test, const sb_keys *from, sb_keys *to) {
    const sb_case *axes = &test->axes;
    const sb_key_layout bits = sb_layout_of_key(axes->key);
    const unsigned bytes = sb_key_bytes(axes->key);
    const uint64_t pitch =
        sb_has_equal_rows(axes) ? sb_most(axes->segments.length, axes->segments.pitch) : axes->n;
    sb_random random = {.seed = axes->seed, .stream = UINT32_MAX};
    for (uint64_t begin = 0, row = 0; begin < axes->n; begin += pitch, row++) {
        const uint64_t length = sb_least(pitch, axes->n - begin), at = test->parameter % length;
        for (uint64_t i = 0; i < length; i++) {
            const uint64_t source = begin + source_of(test->pattern, test->parameter, i, length);
            const uint64_t key = /* half of the sign bit is 2.0 in every float format */
                test->pattern == SB_ZERO_ONE
                    ? ((test->parameter + row) >> i % 64 & 1) * (bits.sign / 2)
                    : edited(test, &bits, sb_load_bits(from->data, bytes, source), i, at, &random);
            sb_store_bits(to->data, bytes, begin + i, key);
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
