#include "harness/operation/oracle.h"

#include "harness/operation/operation.h"
#include "harness/operation/parallel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static bool reserve(sb_block *block, size_t bytes, sb_error *error) {
    if (block->data && bytes <= block->capacity)
        return true;
    free(block->data);
    block->capacity = bytes + bytes / 2 + 1; /* pages cost nothing until they are touched */
    const bool is_large = bytes > HUGE_PAGE;
    if (posix_memalign(&block->data, is_large ? HUGE_PAGE : sizeof(uint64_t), block->capacity)) {
        block->data = NULL;
        return SB_OUT_OF_MEMORY(error);
    }
    if (is_large) /* a pass scatters to more small pages than the TLB holds */
        madvise(block->data, block->capacity, MADV_HUGEPAGE);
    return true;
}

/* ---- The input ---- */

/* Values like padding take turns among the quarters of their range, and count inwards from the end
 * of each that a sort might pad with. */
static uint64_t fill_values(const void *context, sb_range range, sb_range part) {
    const sb_oracle *oracle = context;
    void *values = oracle->input.values;
    const sb_numbering numbering = oracle->numbering;
    const unsigned bytes = sb_value_bytes(oracle->axes.value);
    const uint64_t first = numbering == SB_INDEX_IN_ROW ? range.begin : 0;
    const uint64_t quarter = UINT64_C(1) << (8 * bytes - 2);
    for (uint64_t i = part.begin; i < part.end; i++)
        sb_store_bits(values, bytes, i,
                      numbering == SB_SCRAMBLED ? sb_value_of_index(i)
                      : numbering == SB_LIKE_PADDING
                          ? i % 4 * quarter + (i % 2 ? quarter - 1 - i / 4 : i / 4)
                          : i - first);
    return SB_NOWHERE;
}

static bool number_keys(sb_oracle *oracle, sb_error *error) {
    const uint64_t n = oracle->axes.n;
    if (oracle->axes.value == SB_VALUE_NONE || sb_operation_of(oracle->axes.op)->selects)
        return true;
    if (!reserve(&oracle->values, n * sb_value_bytes(oracle->axes.value), error))
        return false;
    oracle->input.values = oracle->values.data;
    if (oracle->numbering == SB_INDEX_IN_ROW)
        sb_visit_ranges(oracle->segments, n, fill_values, oracle);
    else
        sb_visit_range((sb_range){0, n}, fill_values, oracle);
    return true;
}

static int compare_offsets(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* A gap begins at 0 or where a range ends, and ends where the next range begins or at n. */
static bool find_gaps(sb_oracle *oracle, sb_error *error) {
    const sb_segments *segments = oracle->segments;
    const uint64_t n = oracle->axes.n, ranges = sb_range_count(segments, n);
    sb_segments *gaps = &oracle->gaps;
    *gaps = (sb_segments){.layout = SB_SEGMENTS};
    if (segments->layout == SB_ROWS && !segments->row_pitch)
        return true;
    if (!reserve(&oracle->gap_offsets, 2 * (ranges + 1) * sizeof(int64_t), error))
        return false;
    int64_t *begin = oracle->gap_offsets.data, *end = begin + ranges + 1;
    uint64_t count = 0;
    bool in_order = true;
    begin[0] = 0;
    for (uint64_t i = 0; i < ranges; i++) {
        const sb_range range = sb_range_at(segments, n, i);
        if (sb_length(range) == 0)
            continue;
        in_order &= (int64_t)range.begin >= begin[count];
        end[count++] = (int64_t)range.begin;
        begin[count] = (int64_t)range.end;
    }
    end[count++] = (int64_t)n;
    if (!in_order) {
        qsort(begin, count, sizeof *begin, compare_offsets);
        qsort(end, count, sizeof *end, compare_offsets);
    }
    for (uint64_t i = 0; i < count; i++) {
        begin[gaps->count] = begin[i];
        end[gaps->count] = end[i];
        gaps->count += begin[i] < end[i];
    }
    gaps->begin = begin;
    gaps->end = end;
    return true;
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

static void forget_answers(sb_oracle *oracle) {
    for (int order = SB_TOTAL; order <= SB_NAN_LARGEST; order++)
        oracle->answers[order].known = false;
}

bool sb_oracle_load(sb_oracle *oracle, const sb_case *axes, const sb_keys *keys,
                    const sb_segments *segments, sb_numbering numbering, sb_error *error) {
    const uint64_t n = keys->count, rows = sb_range_count(segments, n);
    oracle->axes = *axes;
    oracle->axes.n = oracle->output_count = n;
    oracle->segments = segments;
    oracle->numbering = numbering;
    oracle->input = (sb_items){keys->data, NULL};
    if (sb_operation_of(axes->op)->selects &&
        (__builtin_mul_overflow(rows, axes->k, &oracle->output_count) ||
         oracle->output_count > SB_MAX_KEYS))
        return SB_OUT_OF_MEMORY(error);
    forget_answers(oracle);
    const uint64_t oddest = sb_key_is_float(axes->key)
                                ? sb_visit_ranges(segments, n, find_oddest_float, oracle)
                                : SB_NOWHERE;
    oracle->has_nan = oddest == A_NAN;
    oracle->has_negative_zero = oddest == A_NEGATIVE_ZERO;
    return number_keys(oracle, error) && find_gaps(oracle, error);
}

/* ---- The answer ---- */

/* Orders that this input cannot tell apart share one answer. */
static sb_float_order first_equivalent(const sb_oracle *oracle, sb_float_order order) {
    if (oracle->has_nan)
        return order == SB_LESS ? SB_NAN_LARGEST : order;
    return oracle->has_negative_zero && order != SB_TOTAL ? SB_ZEROS_EQUAL : SB_TOTAL;
}

static sb_items items_of(const sb_oracle *oracle, const sb_answer *answer) {
    return (sb_items){answer->keys.data,
                      oracle->axes.value == SB_VALUE_NONE ? NULL : answer->values.data};
}

static bool work_out(sb_oracle *oracle, sb_float_order order, sb_answer *answer, sb_error *error) {
    const sb_operation *operation = sb_operation_of(oracle->axes.op);
    const unsigned value_bytes = sb_value_bytes(oracle->axes.value);
    const size_t keys_size = oracle->output_count * sb_key_bytes(oracle->axes.key);
    const size_t values_size = oracle->output_count * value_bytes;
    if (!reserve(&answer->keys, keys_size, error) ||
        !reserve(&answer->values, values_size, error) ||
        !reserve(&oracle->spare.keys, keys_size > oracle->axes.n ? keys_size : oracle->axes.n,
                 error) ||
        !reserve(&oracle->spare.values, values_size, error))
        return false;
    if (oracle->gaps.count > 0 && !operation->selects) {
        memset(answer->keys.data, SB_POISON, keys_size);
        memset(answer->values.data, SB_POISON, values_size);
    }
    operation->answer(oracle,
                      &(sb_sorting){sb_oracle_ranking(oracle, order), value_bytes, oracle->input,
                                    items_of(oracle, answer), items_of(oracle, &oracle->spare)});
    answer->known = true;
    return true;
}

bool sb_oracle_answer(sb_oracle *oracle, sb_float_order float_order, sb_items *answer,
                      sb_error *error) {
    const sb_float_order order = first_equivalent(oracle, float_order);
    sb_answer *kept = &oracle->answers[order];
    if (!kept->known && !work_out(oracle, order, kept, error))
        return false;
    *answer = items_of(oracle, kept);
    return true;
}

bool sb_oracle_find_winner(sb_oracle *oracle, sb_float_order float_order, uint64_t *position,
                           sb_error *error) {
    sb_range range = {0};
    uint64_t row = 0;
    while (sb_length(range) == 0 && row < sb_range_count(oracle->segments, oracle->axes.n))
        range = sb_range_at(oracle->segments, oracle->axes.n, row++);
    *position = sb_length(range) ? range.begin : SB_NOWHERE;
    if (*position == SB_NOWHERE || !sb_operation_of(oracle->axes.op)->selects)
        return true;
    sb_items answer;
    if (!sb_oracle_answer(oracle, float_order, &answer, error))
        return false;
    if (answer.values)
        *position = sb_source_of(oracle, range, answer, (row - 1) * oracle->axes.k);
    return true;
}

/* The flip makes no NaN and ends none. A full sort's answers are kept, as they cost the most and a
 * rough judge reads none. */
void sb_oracle_flip_key(sb_oracle *oracle, uint64_t position) {
    const unsigned bytes = sb_key_bytes(oracle->axes.key);
    const uint64_t key = sb_load_bits(oracle->input.keys, bytes, position);
    sb_store_bits(oracle->input.keys, bytes, position, key ^ UINT64_C(1) << (8 * bytes - 1));
    if (sb_operation_of(oracle->axes.op)->selects) {
        oracle->has_negative_zero |= key == 0;
        forget_answers(oracle);
    }
}

static void free_answer(sb_answer *answer) {
    free(answer->keys.data);
    free(answer->values.data);
}

void sb_oracle_free(sb_oracle *oracle) {
    free(oracle->values.data);
    free(oracle->gap_offsets.data);
    free_answer(&oracle->spare);
    for (int order = SB_TOTAL; order <= SB_NAN_LARGEST; order++)
        free_answer(&oracle->answers[order]);
    *oracle = (sb_oracle){0};
}
