/* One input and its right answer, which is worked out on first use and shared by every sort. */
#ifndef SB_HARNESS_OPERATION_ORACLE_H
#define SB_HARNESS_OPERATION_ORACLE_H

#include "harness/case/case.h"
#include "harness/operation/ranking.h"

/* What travels with each key. Every value is different, and so names the key that it belongs to. */
typedef enum sb_numbering {
    SB_SCRAMBLED,    /* nothing that a sort would invent, as it might 0, 1, 2, ... */
    SB_LIKE_PADDING, /* at and near 0, all ones and the signed extremes */
    SB_INDEX_IN_ROW, /* as an argsort or top-k writes them */
    SB_INDEX_IN_INPUT,
} sb_numbering;

#define SB_VALUE_OFFSET UINT64_C(0x2545f4914f6cdd1d)
#define SB_VALUE_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define SB_VALUE_FACTOR_INVERSE UINT64_C(0xf1de83e19937733d) /* modulo 2^64, and so 2^32 */

/* The scrambled value of a position, and the way back. A u32 value keeps the low half. */
static inline uint64_t sb_value_of_index(uint64_t index) {
    return index * SB_VALUE_FACTOR + SB_VALUE_OFFSET;
}

static inline uint64_t sb_index_of_value(sb_value type, uint64_t value) {
    const uint64_t index = (value - SB_VALUE_OFFSET) * SB_VALUE_FACTOR_INVERSE;
    return type == SB_VALUE_U32 ? (uint32_t)index : index;
}

/* The byte that fills an output before a sort. */
enum { SB_POISON = 0xa5 };

static inline bool sb_is_poison(const void *array, unsigned bytes, uint64_t position) {
    return sb_load_bits(array, bytes, position) ==
           UINT64_MAX / 0xff * SB_POISON >> (64 - 8 * bytes);
}

/* Host memory that is reused from input to input, since fresh pages cost as much as sorting. */
typedef struct sb_block {
    void *data;
    size_t capacity;
} sb_block;

typedef struct sb_answer {
    sb_block keys;
    sb_block values;
    bool known;
} sb_answer;

/* Starts zeroed. Others may read the fields up to `has_nan`. */
typedef struct sb_oracle {
    sb_case axes;
    const sb_segments *segments;
    sb_segments gaps; /* the ranges that no row or segment covers, in order */
    sb_numbering numbering;
    sb_items input;        /* a top-k has no values here */
    uint64_t output_count; /* of elements in each output buffer */
    bool has_nan;

    bool has_negative_zero;
    sb_block values, gap_offsets;
    sb_answer spare;
    sb_answer answers[SB_NAN_LARGEST + 1];
} sb_oracle;

/* Borrows the keys and segments until the next load. The keys decide `axes.n`. */
bool sb_oracle_load(sb_oracle *oracle, const sb_case *axes, const sb_keys *keys,
                    const sb_segments *segments, sb_numbering numbering, sb_error *error);
void sb_oracle_free(sb_oracle *oracle);

/* The stable answer, with SB_POISON where it has nothing. It holds until the next load. */
bool sb_oracle_answer(sb_oracle *oracle, sb_float_order float_order, sb_items *answer,
                      sb_error *error);

/* Finds an input key that is in the answer; SB_NOWHERE if there is none. */
bool sb_oracle_find_winner(sb_oracle *oracle, sb_float_order float_order, uint64_t *position,
                           sb_error *error);

/* Flips the top bit of one input key. Until it is flipped back, only sb_judge_roughly() may judge.
 */
void sb_oracle_flip_key(sb_oracle *oracle, uint64_t position);

/* A byte for each input key, free to use from one answer until the oracle works out the next. It
 * has room for the keys themselves, except in a top-k. */
static inline void *sb_oracle_spare(const sb_oracle *oracle) {
    return oracle->spare.keys.data;
}

static inline sb_ranking sb_oracle_ranking(const sb_oracle *oracle, sb_float_order float_order) {
    return sb_make_ranking(oracle->axes.key, oracle->axes.order, float_order, oracle->axes.bits);
}

static inline bool sb_outside_contract(const sb_oracle *oracle, sb_float_order float_order) {
    return oracle->has_nan && float_order == SB_LESS;
}

static inline bool sb_has_indices(const sb_oracle *oracle) {
    return oracle->numbering >= SB_INDEX_IN_ROW;
}

/* The position of the input that the value at `position` names, in the output of the input's
 * `range`. It may lie anywhere. */
static inline uint64_t sb_source_of(const sb_oracle *oracle, sb_range range, sb_items output,
                                    uint64_t position) {
    const unsigned bytes = sb_value_bytes(oracle->axes.value);
    const uint64_t value = sb_load_bits(output.values, bytes, position);
    if (oracle->numbering == SB_SCRAMBLED)
        return sb_index_of_value(oracle->axes.value, value);
    if (oracle->numbering != SB_LIKE_PADDING)
        return value + (oracle->numbering == SB_INDEX_IN_ROW ? range.begin : 0);
    const uint64_t quarter = value >> (8 * bytes - 2);
    return ((quarter % 2 ? ~value : value) & UINT64_MAX >> (66 - 8 * bytes)) * 4 + quarter;
}

#endif
