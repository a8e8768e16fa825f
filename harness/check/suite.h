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

#define SB_RAGGED_FORMS                                                                            \
    (SB_BIT(SB_FORM_LOGNORMAL) | SB_BIT(SB_FORM_PARETO) | SB_BIT(SB_FORM_GAPS) |                   \
     SB_BIT(SB_FORM_SPARSE))

/* The values of each axis, as sets. */
typedef struct sb_axis_sets {
    uint32_t ops, buffers, keys, values, orders, float_orders, layouts;
} sb_axis_sets;

static inline uint32_t sb_orders_of(const sb_algo *algo) {
    return (algo->descending_only ? 0 : SB_BIT(SB_ASCENDING)) |
           (algo->ascending_only ? 0 : SB_BIT(SB_DESCENDING));
}

/* What a sort has passed so far. */
typedef struct sb_coverage {
    sb_axis_sets sets;
    uint64_t every_length; /* up to this, less 1; 0 for none */
    uint64_t longest_row, most_keys, most_rows, largest_k;
    uint64_t declined;
    int64_t taken_by_size[64];  /* less those declined, for each doubling of the count */
    const char *first_declined; /* the label of that case */
} sb_coverage;

typedef struct sb_part_tally {
    size_t part;
    uint64_t cases;
    uint64_t runs;
    uint64_t skipped;
    const char *first_skip; /* its reason */
    const char *not_tried;  /* something that the part left out, and why */
    const char *remark;     /* something else that the user should know */
} sb_part_tally;

typedef struct sb_suite {
    sb_tester *tester;
    const sb_algo *algo;
    const sb_effort *effort;
    const sb_choices *given;
    sb_axis_sets sets;
    bool sizes_given;  /* by --n, --rows or --input; parts then choose no lengths but the samples */
    bool shapes_given; /* by --segments or --input */
    uint64_t *samples; /* owned; ascending lengths, with at least one in each path of the sort */
    size_t sample_count;
    uint64_t sure, crossed; /* the effort's, or the longest size that the user named outright */

    sb_coverage coverage;
    sb_history history;
    uint32_t history_parts;

    /* Of the part that is running. */
    sb_random random;
    sb_part_tally tally;
    bool allows_nans; /* even for a sort that compares with < */
    bool stopped;
    sb_failure failure; /* the worst so far, if its result is flawed */
    sb_finding finding;
} sb_suite;

/* False if there is nothing to try, or the tester has failed. Close the suite either way. */
bool sb_open_suite(sb_suite *suite, sb_tester *tester);
void sb_close_suite(sb_suite *suite);

/* Leaves the part's tally and its finding in the suite. */
void sb_run_part(sb_suite *suite, size_t part);

/* Gives the next test a new process. */
void sb_start_afresh(sb_suite *suite);

/* How likely a test of n keys is to be tried. --quick divides all but the first by `thinning`. */
typedef enum sb_chance {
    SB_ALWAYS,
    SB_MOSTLY,    /* sure / n */
    SB_SOMETIMES, /* cheap / n */
} sb_chance;

/* Tries a test, if the sort takes it. Returns whether it ran and passed. */
bool sb_try(sb_suite *suite, sb_chance chance, sb_test test);

/* For the tests of a whole product of axes: sure at one long sample, and otherwise by chance. */
static inline sb_chance sb_if_crossed(const sb_suite *suite, uint64_t length) {
    return length == suite->crossed ? SB_ALWAYS : SB_SOMETIMES;
}

/* For the one test that every path of the sort must get, unless the suite is a quick one. */
static inline sb_chance sb_unless_quick(const sb_suite *suite) {
    return suite->effort->thinning == 1 ? SB_ALWAYS : SB_MOSTLY;
}

/* The longest array, row or segment that the sort takes, and is not too slow for, up to `most`. */
uint64_t sb_limit(const sb_suite *suite, uint64_t most);

/* Likewise for the keys of all its rows together. */
uint64_t sb_count_limit(const sb_suite *suite, uint64_t most);

static inline bool sb_is_narrowed(const sb_suite *suite) {
    return suite->sizes_given || suite->shapes_given;
}

/* draw.c */

uint64_t sb_roll(sb_suite *suite, uint64_t bound);
unsigned sb_pick(sb_suite *suite, uint32_t set);

/* From 1 to `most`, with each doubling as likely as the next. */
uint64_t sb_any_number(sb_suite *suite, uint64_t most);

static inline unsigned sb_first(uint32_t set) {
    return set ? (unsigned)__builtin_ctz(set) : 0;
}

/* A test of a random operation, types, order and distribution, on one or more rows of `length`
 * keys. A top-k's K stays 0, to be drawn when the test is tried. */
sb_test sb_draw_in(sb_suite *suite, sb_layout layout, uint64_t length);
sb_test sb_draw(sb_suite *suite, uint64_t length);
sb_test sb_draw_segments(sb_suite *suite, sb_segment_form form, uint64_t length, uint64_t n);

/* Random bits with values, in the sort's first layout: no slip hides behind a tie or an order. */
sb_test sb_draw_telling(sb_suite *suite, uint64_t length);

/* These yield to what the user has given, and to what the sort takes. */
__attribute__((format(printf, 3, 4))) void sb_use_distribution(sb_suite *suite, sb_test *test,
                                                               const char *format, ...);
void sb_use_pattern(sb_suite *suite, sb_test *test, const char *distribution, sb_pattern pattern,
                    uint64_t parameter);
void sb_use_op(sb_suite *suite, sb_test *test, sb_op op);
void sb_prefer_values(sb_suite *suite, sb_test *test);
void sb_add_pitch(sb_suite *suite, sb_test *test);
void sb_add_device_count(sb_suite *suite, sb_test *test);

/* Gives a test the user's segments numbered `index`, and a `size` of --n or of --rows. */
void sb_use_given_shape(sb_suite *suite, sb_test *test, size_t index, uint64_t size);

/* The suite's key types that are `bytes` wide. */
uint32_t sb_keys_of_width(const sb_suite *suite, unsigned bytes);

/* Parts set axes one by one; this makes them agree with each other and with the user. Returns
 * whether the sort takes the test. */
bool sb_settle(sb_suite *suite, sb_test *test);

/* Each part goes after one way in which sorts fail. */
typedef void sb_part_function(sb_suite *suite);

typedef struct sb_part {
    const char *name;
    sb_part_function *run;
} sb_part;

enum { SB_PART_COUNT = 25 };

/* In the order in which they run: the plain and short cases first. */
extern const sb_part sb_parts[SB_PART_COUNT];

/* parts/shapes.c */
sb_part_function sb_part_lengths, sb_part_thresholds, sb_part_tiles, sb_part_segments;

/* parts/counts.c */
sb_part_function sb_part_many, sb_part_large, sb_part_huge;

/* parts/keys.c */
sb_part_function sb_part_types, sb_part_padding, sb_part_floats, sb_part_ties, sb_part_zero_one,
    sb_part_distributions, sb_part_shortcuts, sb_part_bits, sb_part_contract;

/* parts/calls.c */
sb_part_function sb_part_operations, sb_part_warps, sb_part_buffers, sb_part_sequences,
    sb_part_graphs, sb_part_repeats, sb_part_streams, sb_part_random;

/* parts/races.c */
sb_part_function sb_part_races;

#endif
