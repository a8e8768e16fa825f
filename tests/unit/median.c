/* The median, its interval and its standard error. */
#include "harness/records/median.h"

#include "base/random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void interval_of_descending(size_t count, double low, double middle, double high) {
    static double values[2000];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    const sb_interval interval = sb_median_interval(values, count);
    assert_true(interval.low == low && interval.middle == middle && interval.high == high);
}

static void ranks_are_those_of_the_sign_test(void **state) {
    (void)state;
    interval_of_descending(0, 0, 0, 0);
    interval_of_descending(1, 1, 1, 1);
    interval_of_descending(8, 1, 4.5, 8);
    interval_of_descending(9, 2, 5, 8);
    interval_of_descending(20, 6, 10.5, 15);
    interval_of_descending(100, 40, 50.5, 61);
    interval_of_descending(2000, 956, 1000.5, 1045); /* 2^-2000 underflows a double */
}

static void interval_covers_the_median_of_skewed_times_that_tie(void **state) {
    (void)state;
    enum { TRIALS = 4000, SAMPLES = 17, TICK = 32 };
    const double truth = TICK * floor(400 * M_LN2 / TICK);
    sb_random random = {.seed = 1};
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++)
            values[i] = TICK * floor(-400 * log((double)sb_random_next(&random) * 0x1p-64) / TICK);
        const sb_interval interval = sb_median_interval(values, SAMPLES);
        covered += interval.low <= truth && truth <= interval.high;
    }
    assert_in_range(covered, TRIALS * 95 / 100, TRIALS * 99 / 100);
}

static void error_is_that_of_a_uniform_median(void **state) {
    (void)state;
    double values[400];
    for (size_t i = 0; i < 400; i++)
        values[i] = (double)i / 400;
    assert_true(fabs(sb_median_error(values, 400) - 0.5 / sqrt(400)) < 1e-9);
}

static void error_ignores_a_stray_value_but_not_a_second_cluster(void **state) {
    (void)state;
    assert_true(sb_median_error((const double[]){99, 100, 100, 100, 101, 101, 900}, 7) < 1);
    assert_true(sb_median_error((const double[]){99, 100, 100, 100, 150, 150, 151}, 7) > 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_those_of_the_sign_test),
        cmocka_unit_test(interval_covers_the_median_of_skewed_times_that_tie),
        cmocka_unit_test(error_is_that_of_a_uniform_median),
        cmocka_unit_test(error_ignores_a_stray_value_but_not_a_second_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
