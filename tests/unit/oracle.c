/* Holds the oracle against a slow sort that compares real numbers, as the definitions do. */
#include "base/names.h"
#include "base/random.h"
#include "datasets/key_bits.h"
#include "harness/operation/operation.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_floats(const sb_case *axes, uint64_t a, uint64_t b) {
    const double x = sb_float_to_double(axes->key, a), y = sb_float_to_double(axes->key, b);
    const uint64_t sign = sb_layout_of_key(axes->key).sign;
    const int x_side = a & sign ? -1 : 1, y_side = b & sign ? -1 : 1;
    if (!isnan(x) && !isnan(y))
        return x == y && axes->float_order == SB_TOTAL ? COMPARE(x_side, y_side) : COMPARE(x, y);
    if (axes->float_order >= SB_NAN_LARGEST)
        return COMPARE(!!isnan(x), !!isnan(y));
    if (isnan(x) && isnan(y) && x_side == y_side)
        return x_side * COMPARE(a, b);
    return isnan(x) ? x_side : -y_side;
}

static int compare_integers(const sb_case *axes, uint64_t a, uint64_t b) {
    const unsigned width = 8 * sb_key_bytes(axes->key);
    const unsigned begin = axes->bits.used ? axes->bits.begin : 0;
    for (unsigned bit = axes->bits.used ? axes->bits.end : width; bit-- > begin;) {
        const int order = COMPARE(a >> bit & 1, b >> bit & 1);
        if (order)
            return bit == width - 1 && sb_key_is_signed_integer(axes->key) ? -order : order;
    }
    return 0;
}

static int compare_indices(const void *left, const void *right, void *context) {
    const sb_oracle *oracle = context;
    const sb_case *axes = &oracle->axes;
    const uint64_t i = *(const uint64_t *)left, j = *(const uint64_t *)right;
    const uint64_t a = sb_load_bits(oracle->input.keys, sb_key_bytes(axes->key), i);
    const uint64_t b = sb_load_bits(oracle->input.keys, sb_key_bytes(axes->key), j);
    const int order = (sb_key_is_float(axes->key) ? compare_floats : compare_integers)(axes, a, b);
    return order ? (axes->order == SB_DESCENDING ? -order : order) : COMPARE(i, j);
}

/* For each output, the input that belongs there, or UINT64_MAX in a gap. */
static uint64_t *slow_sort(sb_oracle *oracle) {
    const uint64_t n = oracle->axes.n;
    uint64_t *sources = test_malloc((n + 1) * sizeof *sources);
    memset(sources, 0xff, n * sizeof *sources);
    for (uint64_t r = 0; r < sb_range_count(oracle->segments, n); r++) {
        const sb_range range = sb_range_at(oracle->segments, n, r);
        for (uint64_t i = range.begin; i < range.end; i++)
            sources[i] = i;
        qsort_r(sources + range.begin, range.end - range.begin, sizeof *sources, compare_indices,
                oracle);
    }
    return sources;
}

static void expect_item(const sb_oracle *oracle, sb_items answer, uint64_t at, sb_range range,
                        uint64_t source) {
    const unsigned key_bytes = sb_key_bytes(oracle->axes.key);
    assert_int_equal(sb_load_bits(answer.keys, key_bytes, at),
                     sb_load_bits(oracle->input.keys, key_bytes, source));
    if (oracle->axes.value != SB_VALUE_NONE)
        assert_int_equal(sb_source_of(oracle, range, answer, at), source);
}

/* The gaps are in order, and hold exactly the keys that have no source. */
static void expect_gaps(const sb_oracle *oracle, sb_items answer, const uint64_t *sources) {
    const sb_segments *gaps = &oracle->gaps;
    for (uint64_t i = 0, gap = 0; i < oracle->axes.n; i++) {
        gap += gap < gaps->count && (int64_t)i == gaps->end[gap];
        assert_int_equal(gap < gaps->count && (int64_t)i >= gaps->begin[gap],
                         sources[i] == UINT64_MAX);
        if (sources[i] == UINT64_MAX && !sb_op_is_topk(oracle->axes.op))
            assert_true(sb_is_poison(answer.keys, sb_key_bytes(oracle->axes.key), i));
    }
}

static void expect_right_answer(sb_oracle *oracle) {
    const sb_case *axes = &oracle->axes;
    const bool selects = sb_op_is_topk(axes->op);
    sb_items answer;
    assert_true(sb_oracle_answer(oracle, axes->float_order, &answer, &(sb_error){0}));
    uint64_t *sources = slow_sort(oracle);
    expect_gaps(oracle, answer, sources);
    for (uint64_t row = 0; row < sb_range_count(oracle->segments, axes->n); row++) {
        const sb_range range = sb_range_at(oracle->segments, axes->n, row);
        const uint64_t first = selects ? row * axes->k : range.begin;
        for (uint64_t i = 0; i < (selects ? axes->k : range.end - range.begin); i++) {
            if (range.begin + i < range.end)
                expect_item(oracle, answer, first + i, range, sources[range.begin + i]);
            else
                assert_int_equal(sb_index_at(oracle, answer, first + i), -1);
        }
    }
    test_free(sources);
}

/* Segments may come in any order. */
static void reverse_segments(sb_segments *segments) {
    if (segments->layout != SB_SEGMENTS || segments->end != segments->begin + segments->count)
        return;
    for (uint64_t i = 0, j = segments->count; i + 1 < j--; i++) {
        const int64_t begin = segments->begin[i], end = segments->end[i];
        segments->begin[i] = segments->begin[j], segments->end[i] = segments->end[j];
        segments->begin[j] = begin, segments->end[j] = end;
    }
}

static sb_case random_case(sb_random *random, uint64_t n) {
    sb_case axes = {.n = n, .seed = sb_random_next(random)};
    axes.key = (sb_key)sb_random_below(random, SB_KEY_COUNT);
    axes.value = (sb_value)sb_random_below(random, SB_VALUE_COUNT);
    axes.order = (sb_order)sb_random_below(random, SB_ORDER_COUNT);
    axes.distribution = sb_distribution_at(sb_random_below(random, sb_distribution_count()));
    axes.segments.form = (sb_segment_form)sb_random_below(random, SB_FORM_FILE);
    axes.segments.length = 1 + sb_random_below(random, n);
    if (axes.segments.form == SB_FORM_ROWS && sb_random_below(random, 2))
        axes.segments.pitch = axes.segments.length + 1 + sb_random_below(random, 9);
    if (axes.segments.form == SB_FORM_NONE && sb_random_below(random, 2))
        axes.segments = (sb_segment_spec){SB_FORM_COUNTED, .percent = sb_random_below(random, 101)};
    if (axes.value != SB_VALUE_NONE)
        axes.op = (sb_op)sb_random_below(random, SB_OP_COUNT);
    axes.k = 1 + sb_random_below(random, sb_random_below(random, 2) ? 9 : axes.segments.length + 9);
    if (!sb_key_is_float(axes.key) && sb_random_below(random, 2)) {
        const uint32_t end = (uint32_t)sb_random_below(random, 8 * sb_key_bytes(axes.key) + 1);
        axes.bits = (sb_bits){true, (uint32_t)sb_random_below(random, end + 1), end};
    }
    return axes;
}

/* One oracle serves them all, and every float order of each, as it does in a sweep. */
static void try_cases(int count, uint64_t shortest, uint64_t longest) {
    sb_random random = {.seed = longest};
    sb_oracle oracle = {0};
    sb_error error;
    for (int i = 0; i < count; i++) {
        const sb_case axes =
            random_case(&random, shortest + sb_random_below(&random, longest - shortest));
        sb_keys keys;
        sb_segments segments;
        assert_true(
            sb_generate_keys(axes.distribution, axes.key, axes.n, axes.seed, &keys, &error));
        assert_true(sb_generate_segments(axes.segments, axes.n, axes.seed, &segments, &error));
        if (i % 2)
            reverse_segments(&segments);
        const sb_numbering numbering = axes.op != SB_OP_SORT ? SB_INDEX_IN_ROW
                                       : i % 3               ? SB_SCRAMBLED
                                                             : SB_LIKE_PADDING;
        assert_true(sb_oracle_load(&oracle, &axes, &keys, &segments, numbering, &error));
        for (int order = 0; order < (sb_key_is_float(axes.key) ? SB_FLOAT_ORDER_COUNT : 1);
             order++) {
            oracle.axes.float_order = (sb_float_order)order;
            expect_right_answer(&oracle);
        }
        sb_free_keys(&keys);
        sb_free_segments(&segments);
    }
    sb_oracle_free(&oracle);
}

static void short_inputs(void **state) {
    (void)state;
    try_cases(3000, 0, 200);
}

static void inputs_for_several_threads(void **state) {
    (void)state;
    try_cases(16, 70000, 150000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_inputs),
                                       cmocka_unit_test(inputs_for_several_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
