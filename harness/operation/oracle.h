/* The right answer for one input: worked out on first use, and then shared by every sort. It shares
 * no code with the sorts. They flip bits to order keys; it counts from the definition of each
 * order, so that a slip in their mapping cannot also be in its own. */
#ifndef SB_HARNESS_OPERATION_ORACLE_H
#define SB_HARNESS_OPERATION_ORACLE_H

#include "harness/case/case.h"

/* Gives a key its place in an order, as an unsigned number: keys tie when their ranks are equal. */
typedef struct sb_ranking {
    unsigned bytes; /* of a key */
    unsigned width; /* of a rank, in bits */
    unsigned skipped_bits;
    bool descending;
    bool zeros_tie;
    bool nans_tie;
    uint64_t last;     /* the largest rank */
    uint64_t middle;   /* the rank of zero over the whole key; 0 for unsigned keys */
    uint64_t infinity; /* its magnitude; 0 for integer keys */
} sb_ranking;

/* SB_LESS ranks as SB_NAN_LARGEST does: they agree wherever < is an order. */
sb_ranking sb_make_ranking(sb_key key, sb_order order, sb_float_order float_order, sb_bits bits);

/* The order in which only equal bits tie. */
static inline sb_ranking sb_plain_ranking(sb_key key) {
    return sb_make_ranking(key, SB_ASCENDING, SB_TOTAL, (sb_bits){0});
}

static inline bool sb_is_nan(const sb_ranking *ranking, uint64_t key) {
    return ranking->infinity && (key & (ranking->middle - 1)) > ranking->infinity;
}

static inline uint64_t sb_float_rank(const sb_ranking *ranking, uint64_t key) {
    const uint64_t magnitude = key & (ranking->middle - 1);
    const uint64_t below_zero = (key != magnitude) & !(ranking->zeros_tie & (magnitude == 0));
    const uint64_t rank = ranking->middle + magnitude - below_zero * (2 * magnitude + 1);
    return (ranking->nans_tie & (magnitude > ranking->infinity)) ? ranking->last : rank;
}

static inline uint64_t sb_rank(const sb_ranking *ranking, uint64_t key) {
    const uint64_t rank = ranking->infinity
                              ? sb_float_rank(ranking, key)
                              : (key + ranking->middle) >> ranking->skipped_bits & ranking->last;
    return ranking->descending ? ranking->last - rank : rank;
}

/* The value that travels with a key is its index, scrambled. Every value is then different, names
 * the key that it belongs to, and is nothing that a sort would invent, as it might 0, 1, 2, ... */
#define SB_VALUE_OFFSET UINT64_C(0x2545f4914f6cdd1d)
#define SB_VALUE_FACTOR UINT64_C(0x9e3779b97f4a7c15)
#define SB_VALUE_FACTOR_INVERSE UINT64_C(0xf1de83e19937733d) /* modulo 2^64, and so 2^32 */

/* A u32 value keeps the low half. */
static inline uint64_t sb_value_of_index(uint64_t index) {
    return index * SB_VALUE_FACTOR + SB_VALUE_OFFSET;
}

static inline uint64_t sb_index_of_value(sb_value type, uint64_t value) {
    const uint64_t index = (value - SB_VALUE_OFFSET) * SB_VALUE_FACTOR_INVERSE;
    return type == SB_VALUE_U32 ? (uint32_t)index : index;
}

typedef struct sb_items {
    void *keys;
    void *values; /* unused without values */
} sb_items;

/* The oracle's sort: stable, parallel, and by rank alone. */
typedef struct sb_sorting {
    sb_ranking ranking;
    unsigned value_bytes;
    uint64_t count;
    const sb_segments *segments;
    sb_items from; /* only read */
    sb_items to;   /* its gaps are left alone */
    sb_items spare;
} sb_sorting;

void sb_stable_sort(const sb_sorting *sorting);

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
