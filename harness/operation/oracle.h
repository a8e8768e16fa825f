/* The right answer for one input: worked out on first use, and then shared by every sort. */
#ifndef SB_HARNESS_OPERATION_ORACLE_H
#define SB_HARNESS_OPERATION_ORACLE_H

#include "harness/case/case.h"
#include "harness/operation/stable_sort.h"

/* The byte that fills an output before a sort, and so what its gaps must hold afterwards. */
enum { SB_POISON = 0xa5 };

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
    sb_items input; /* the values are those of values.h */
    bool has_nan;

    bool has_negative_zero;
    sb_block values;
    sb_answer spare;
    sb_answer answers[SB_NAN_LARGEST + 1];
} sb_oracle;

/* Borrows the keys and segments until the next load. The keys decide `axes.n`. */
bool sb_oracle_load(sb_oracle *oracle, const sb_case *axes, const sb_keys *keys,
                    const sb_segments *segments, sb_error *error);

sb_ranking sb_oracle_ranking(const sb_oracle *oracle, sb_float_order float_order);

/* The stable answer, with SB_POISON in its gaps. It holds until the next load. */
bool sb_oracle_answer(sb_oracle *oracle, sb_float_order float_order, sb_items *answer,
                      sb_error *error);

/* Room for the input's keys, free to use from one answer until the oracle works out the next. */
static inline void *sb_oracle_spare(const sb_oracle *oracle) {
    return oracle->spare.keys.data;
}

static inline bool sb_outside_contract(const sb_oracle *oracle, sb_float_order float_order) {
    return oracle->has_nan && float_order == SB_LESS;
}

void sb_oracle_free(sb_oracle *oracle);

#endif
