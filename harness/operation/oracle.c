#include "harness/operation/oracle.h"

#include "harness/operation/parallel.h"
#include "harness/operation/values.h"

#include <stdlib.h>
#include <string.h>

static bool reserve(sb_block *block, size_t bytes, sb_error *error) {
    if (block->data && bytes <= block->capacity)
        return true;
    free(block->data);
    block->capacity = bytes + bytes / 2 + 1; /* pages cost nothing until they are touched */
    block->data = malloc(block->capacity);
    return block->data || SB_OUT_OF_MEMORY(error);
}

static uint64_t fill_values(const void *context, sb_range range, sb_range part) {
    (void)range;
    const sb_oracle *oracle = context;
    void *values = oracle->input.values;
    const unsigned bytes = sb_value_bytes(oracle->axes.value);
    for (uint64_t i = part.begin; i < part.end; i++)
        sb_store_bits(values, bytes, i, sb_value_of_index(i));
    return SB_NOWHERE;
}

/* Ordered so that the least over all the keys is the oddest. */
enum { A_NAN, A_NEGATIVE_ZERO };

static uint64_t find_oddest_float(const void *context, sb_range range, sb_range part) {
    (void)range;
    const sb_oracle *oracle = context;
    const sb_ranking ranking = sb_plain_ranking(oracle->axes.key);
    uint64_t oddest = SB_NOWHERE;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t key = sb_load_bits(oracle->input.keys, ranking.bytes, i);
        if (sb_is_nan(&ranking, key))
            return A_NAN;
        if (key == ranking.middle)
            oddest = A_NEGATIVE_ZERO;
    }
    return oddest;
}

bool sb_oracle_load(sb_oracle *oracle, const sb_case *axes, const sb_keys *keys,
                    const sb_segments *segments, sb_error *error) {
    oracle->axes = *axes;
    oracle->axes.n = keys->count;
    oracle->segments = segments;
    for (int order = SB_TOTAL; order <= SB_NAN_LARGEST; order++)
        oracle->answers[order].known = false;
    if (!reserve(&oracle->values, keys->count * sb_value_bytes(axes->value), error))
        return false;
    oracle->input = (sb_items){keys->data, oracle->values.data};
    if (axes->value != SB_VALUE_NONE)
        sb_visit_range((sb_range){0, keys->count}, fill_values, oracle);
    const uint64_t oddest = sb_key_is_float(axes->key)
                                ? sb_visit_ranges(segments, keys->count, find_oddest_float, oracle)
                                : SB_NOWHERE;
    oracle->has_nan = oddest == A_NAN;
    oracle->has_negative_zero = oddest == A_NEGATIVE_ZERO;
    return true;
}

sb_ranking sb_oracle_ranking(const sb_oracle *oracle, sb_float_order float_order) {
    return sb_make_ranking(oracle->axes.key, oracle->axes.order, float_order, oracle->axes.bits);
}

/* Orders that this input cannot tell apart share one answer. */
static sb_float_order first_equivalent(const sb_oracle *oracle, sb_float_order order) {
    if (oracle->has_nan)
        return order == SB_LESS ? SB_NAN_LARGEST : order;
    return oracle->has_negative_zero && order != SB_TOTAL ? SB_ZEROS_EQUAL : SB_TOTAL;
}

static sb_items items_of(const sb_answer *answer) {
    return (sb_items){answer->keys.data, answer->values.data};
}

static bool work_out(sb_oracle *oracle, sb_float_order order, sb_answer *answer, sb_error *error) {
    const unsigned value_bytes = sb_value_bytes(oracle->axes.value);
    const size_t keys_size = oracle->axes.n * sb_key_bytes(oracle->axes.key);
    const size_t values_size = oracle->axes.n * value_bytes;
    if (!reserve(&answer->keys, keys_size, error) ||
        !reserve(&answer->values, values_size, error) ||
        !reserve(&oracle->spare.keys, keys_size, error) ||
        !reserve(&oracle->spare.values, values_size, error))
        return false;
    if (oracle->segments->layout == SB_SEGMENTS) {
        memset(answer->keys.data, SB_POISON, keys_size);
        memset(answer->values.data, SB_POISON, values_size);
    }
    sb_stable_sort(&(sb_sort_job){.ranking = sb_oracle_ranking(oracle, order),
                                  .value_bytes = value_bytes,
                                  .count = oracle->axes.n,
                                  .segments = oracle->segments,
                                  .from = oracle->input,
                                  .to = items_of(answer),
                                  .spare = items_of(&oracle->spare)});
    answer->known = true;
    return true;
}

bool sb_oracle_answer(sb_oracle *oracle, sb_float_order float_order, sb_items *answer,
                      sb_error *error) {
    const sb_float_order order = first_equivalent(oracle, float_order);
    sb_answer *kept = &oracle->answers[order];
    if (!kept->known && !work_out(oracle, order, kept, error))
        return false;
    *answer = items_of(kept);
    return true;
}

static void free_answer(sb_answer *answer) {
    free(answer->keys.data);
    free(answer->values.data);
}

void sb_oracle_free(sb_oracle *oracle) {
    free(oracle->values.data);
    free_answer(&oracle->spare);
    for (int order = SB_TOTAL; order <= SB_NAN_LARGEST; order++)
        free_answer(&oracle->answers[order]);
    *oracle = (sb_oracle){0};
}
