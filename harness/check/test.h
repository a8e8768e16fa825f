/* A test is one attempt to make a sort fail: a case, its keys, and the conditions of the call. */
#ifndef SB_HARNESS_CHECK_TEST_H
#define SB_HARNESS_CHECK_TEST_H

#include "harness/check/check.h"

/* An edit of the distribution's keys, made alike in each row. Most take a position or a length. */
typedef enum sb_pattern {
    SB_UNEDITED,
    SB_ZERO_ONE,  /* the bits of the parameter plus the row's number */
    SB_TIES,      /* each key fills a stretch of that length */
    SB_NEAR_TIES, /* likewise, but for the lowest byte */
    SB_RUNS,      /* the keys are dealt into runs of that length */
    SB_ROTATED,   /* the first key moves to that position */
    SB_ONE_SWAP,  /* with the key before */
    SB_ONE_RANDOM,
    SB_ONE_SPECIAL,
    SB_ONE_BIT_FLIPPED,
    SB_RANDOM_TAIL,
    SB_SPECIAL_TAIL, /* one special key, again and again */
    SB_MIXED_RUNS,   /* of random lengths up to that, some backwards */
    /* The rest take no position or length. */
    SB_MEDIAN_KILLER, /* Musser's order, which drives a quicksort to its fallback */
    SB_ALL_NEGATIVE,
    SB_RANDOM_SIGNS,
    SB_AS_UNSIGNED,    /* the keys are made as unsigned integers; if they are such, as signed */
    SB_HALVES_SWAPPED, /* of each key's bits */
    SB_NARROW_RANGE,   /* the least and the greatest key's bits differ by exactly the parameter */
    SB_TWO_SPECIALS,   /* and no other key; each parameter below SB_SPECIALS squared is a pair */
    SB_STACKED_RUNS,   /* the worst case of TimSort's stack, if that is its shortest run */
    SB_FEW_LIVE,       /* the rest are at or near the end of the order, as padding is */
    SB_PATTERN_COUNT,
} sb_pattern;

/* Zero, the greatest magnitude, infinity and a NaN, with either sign. Integers have the first two.
 */
enum { SB_SPECIALS = 8, SB_INTEGER_SPECIALS = 4 };

typedef struct sb_test {
    sb_case axes;
    sb_conditions conditions;
    const void *keys; /* borrowed; null to generate them */
    sb_pattern pattern;
    uint64_t parameter;
    bool without_nans;   /* generate infinities in their place */
    bool on_twin;        /* see sb_tester */
    uint64_t most_waits; /* skip it if the emulator counts more barriers and exchanges; 0 for any */
} sb_test;

/* How far the suite goes on each kind of target. It counts cases and keys, never seconds, so that
 * a seed gives the same cases on a busy machine as on an idle one. */
typedef struct sb_effort {
    uint64_t every_length; /* is tried up to this */
    unsigned steps;        /* then a length grows by 1 / steps; 0 to stop there */
    uint64_t longest_tile;
    uint64_t longest;      /* of the lengths that no descriptor asks for */
    uint64_t longest_path; /* of those that one does */
    uint64_t cheap, sure;  /* see sb_chance */
    uint64_t crossed;      /* likewise */
    unsigned thinning;     /* likewise */
    unsigned zero_one_array, zero_one_row;
    unsigned repeats;
    unsigned large_rounds; /* of the cases past 2^24 keys */
    uint64_t shrinking;    /* keys that shrinking a failure may sort */
} sb_effort;

const sb_effort *sb_effort_for(sb_target target, bool quick);

/* Runs tests on one sort. */
typedef struct sb_tester {
    const sb_check_request *request;
    const sb_effort *effort;
    sb_executor *executor;
    sb_entry sort;
    /* The same source on the emulator: with the other size of warp, if `sort` is emulated too.
     * Its `algo` is null if there is none. */
    sb_entry twin;
    double timeout;
    double budget; /* this sort's share */
    sb_error *error;
    bool failed; /* the harness did, not the sort; every later test is skipped */
} sb_tester;

/* A case that contradicts itself, or that the sort does not take, is skipped. */
sb_result sb_run_test(sb_tester *tester, const sb_test *test);

static inline bool sb_is_flawed(const sb_result *result) {
    return result->verdict.flaw != SB_FLAW_NONE;
}

static inline const sb_entry *sb_sort_for(const sb_tester *tester, const sb_test *test) {
    return test->on_twin ? &tester->twin : &tester->sort;
}

static inline bool sb_has_other_width(const sb_tester *tester) {
    return tester->twin.algo && sb_target_is_emulator(tester->sort.algo->target);
}

/* Notes a failure of the harness. Returns `ok`. */
static inline bool sb_did(sb_tester *tester, bool ok) {
    tester->failed |= !ok;
    return ok;
}

static inline uint64_t sb_least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t sb_most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Whether the keys are divided into rows or segments of one length. */
static inline bool sb_has_equal_rows(const sb_case *axes) {
    return axes->segments.form == SB_FORM_ROWS || axes->segments.form == SB_FORM_FIXED;
}

/* The keys in the array, or in a row; for ragged segments, a typical number. */
uint64_t sb_row_length(const sb_case *axes);

/* keys.c */

bool sb_make_keys(const sb_test *test, sb_keys *keys, sb_error *error);

/* Gives the key of rank `index` among `count`. */
typedef uint64_t sb_key_scale(sb_key type, uint64_t index, uint64_t count);

/* 1, 2, 3, ...: easy to read. After SB_SMALL_KEYS, which every type holds exactly, they tie. */
enum { SB_SMALL_KEYS = 127 };
sb_key_scale sb_small_key;

/* Positive, finite and far from any extreme, yet varying in every byte. */
sb_key_scale sb_spread_key;

/* Gives each key the place on `scale` that it has among the others in the case's order, so that
 * every comparison stays as it was; or with `untie`, so that ties become ascending keys. Counts the
 * keys that tied with an earlier one. */
bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, bool untie, uint64_t *ties,
                sb_error *error);

#endif
