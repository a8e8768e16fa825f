/* The order of keys, and a stable sort by it. They share no code with the sorts under test. Those
 * flip bits to order keys; this counts from the definition of each order, so that a slip in their
 * mapping cannot also be in its own. */
#ifndef SB_HARNESS_OPERATION_RANKING_H
#define SB_HARNESS_OPERATION_RANKING_H

#include "base/numbers.h"
#include "datasets/input.h"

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

/* Keys, and their values or indices. An array that does not exist is null. */
typedef struct sb_items {
    void *keys;
    void *values;
} sb_items;

static inline bool sb_has_items(sb_items items) {
    return items.keys || items.values;
}

typedef struct sb_sorting {
    sb_ranking ranking;
    unsigned value_bytes;
    sb_items from; /* only read, unless it is the spare */
    sb_items to;
    sb_items spare;
} sb_sorting;

/* Sorts one range, on `parts` threads. */
void sb_sort_range(const sb_sorting *sorting, sb_range range, unsigned parts);

/* Sorts every range of `count` keys, and leaves the gaps alone. */
void sb_sort_ranges(const sb_sorting *sorting, const sb_segments *segments, uint64_t count);

#endif
