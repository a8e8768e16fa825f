/* The conformance suite for one sort: the cases that it declares and the user allows, a seeded way
 * to draw tests among them, and the parts that do so. */
#ifndef SB_HARNESS_CHECK_SUITE_H
#define SB_HARNESS_CHECK_SUITE_H

#include "base/random.h"
#include "harness/check/failure.h"

/* Runs the statement that follows for each member of a set made with SB_BIT. */
#define SB_FOR_EACH(type, member, set)                                                             \
    for (type member = (type)0; (set) >> (member); (member)++)                                     \
        if ((set) >> (member)&1)

/* Runs the statement that follows for each of a suite's sample lengths. */
#define SB_FOR_EACH_SAMPLE(length, suite)                                                          \
    for (uint64_t sample = 0, (length) = 0;                                                        \
         sample < (suite)->sample_count && ((length) = (suite)->samples[sample], true); sample++)

typedef struct sb_part_tally {
    size_t part;
    uint64_t cases;
    uint64_t runs;
    uint64_t skipped;
    const char *remark; /* the first reason for skipping, or something that the part left out */
} sb_part_tally;

typedef struct sb_suite {
    sb_tester *tester;
    const sb_algo *algo;
    const sb_effort *effort;
    const sb_choices *given;
    sb_random random;

    uint32_t keys, values, orders, float_orders, layouts;
    bool sizes_given;  /* by --n or --input; parts then choose no lengths but the samples */
    bool shapes_given; /* by --segments or --input */
    uint64_t *samples; /* owned; ascending lengths, with at least one in each path of the sort */
    size_t sample_count;
    uint64_t every_width; /* the effort's, or the longest length that the user named outright */

    /* Of the part that is running. */
    sb_part_tally tally;
    bool allows_nans; /* even for a sort that compares with < */
    bool stopped;
    sb_failure failure; /* the worst so far, if its result is flawed */

    uint64_t *tried; /* owned; with --input, a hash of each test so far */
    size_t tried_count;
} sb_suite;

bool sb_open_suite(sb_suite *suite, sb_tester *tester);
void sb_run_part(sb_suite *suite, size_t part);
void sb_close_suite(sb_suite *suite);

uint64_t sb_roll(sb_suite *suite, uint64_t bound);
unsigned sb_pick(sb_suite *suite, uint32_t set);

/* The longest array, row or segment that the sort takes, and is not too slow for, up to `most`. */
uint64_t sb_limit(const sb_suite *suite, uint64_t most);

/* A test of random types, order and distribution, made of one or more ranges of `length` keys. */
sb_test sb_draw_in(sb_suite *suite, sb_layout layout, uint64_t length);
sb_test sb_draw(sb_suite *suite, uint64_t length);

/* These two yield to what the user has given. */
void sb_use_distribution(sb_suite *suite, sb_test *test, const char *name);
void sb_prefer_values(sb_suite *suite, sb_test *test);

/* Tries a test that the sort takes: for sure, or with a chance that falls as it gets longer. */
void sb_try(sb_suite *suite, sb_test test);
void sb_maybe_try(sb_suite *suite, sb_test test);

/* Each part goes after one way in which sorts fail. */
typedef struct sb_part {
    const char *name;
    void (*run)(sb_suite *suite);
} sb_part;

enum { SB_PART_COUNT = 18 };

/* In the order in which they run: the plain and short cases first. */
extern const sb_part sb_parts[SB_PART_COUNT];

#endif
