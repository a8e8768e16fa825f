/* The gate's false alarms and catches, on simulated machines whose truth is known. */
#include "harness/analysis/gate/gate.h"

#include "base/random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SAMPLES = 15, SORTS = 3, GATES = 600, SLOWED_GATES = 120 };

/* Each figure but the timer's step is a standard deviation. */
typedef struct machine {
    const char *name;
    double jitter;          /* of a sample */
    double drift, drift_ns; /* of a case, between processes */
    double shift;           /* of a whole process */
    double step_ns;
} machine;

static const machine QUIET = {"quiet", 0.002, 0.003, 50, 0.002, 32};
static const machine JITTERY = {"jittery", 0.008, 0.003, 50, 0.004, 32};
static const machine COARSE = {"coarse", 0.002, 0.003, 50, 0.002, 1024};
static const machine RESTLESS = {"restless", 0.005, 0.008, 150, 0.004, 32};

static double normal(sb_random *random) {
    return sb_normal_variate(sb_random_next(random));
}

/* One sample in fifty is disturbed, and takes half as long again. */
static void add_case(sb_records *records, sb_axes axes, double ns, const machine *gpu,
                     sb_random *random) {
    double *samples = calloc(SAMPLES, sizeof *samples);
    assert_non_null(samples);
    ns = ns * (1 + gpu->drift * normal(random)) + gpu->drift_ns * normal(random);
    for (int i = 0; i < SAMPLES; i++) {
        const double stray = sb_random_below(random, 50) ? 1 : 1.5;
        const double exact = ns * stray * (1 + gpu->jitter * normal(random));
        samples[i] = round(exact / gpu->step_ns) * gpu->step_ns;
    }
    sb_case_record record = {.axes = axes, .samples_ns = samples, .sample_count = SAMPLES};
    sb_error error;
    assert_true(sb_describe_samples(&record, &error));
    assert_true(sb_records_add_case(records, record, &error));
}

/* Each sort's times spread over 4 us to 2 ms. The first sort's are multiplied by `slowed`. */
static void add_run(sb_records *records, const machine *gpu, int sizes, double slowed,
                    sb_random *random) {
    static const char *const names[SORTS] = {"a", "b", "c"};
    sb_error error;
    assert_true(sb_records_add_run(records, &(sb_run_record){.device = gpu->name}, &error));
    const double shift = 1 + gpu->shift * normal(random);
    for (int sort = 0; sort < SORTS; sort++)
        for (int i = 0; i < sizes; i++) {
            const sb_axes axes = {names[sort], "cuda",          "u32",  "none",          "uniform",
                                  "asc",       (uint64_t)i + 1, "none", .timing = "cold"};
            const double ns = 4000 * pow(500, (i + 0.5) / sizes) * (1 + 0.1 * sort);
            add_case(records, axes, ns * shift * (sort == 0 ? slowed : 1), gpu, random);
        }
    assert_true(sb_records_sort(records, &error));
}

/* The gates go through sweeps of 3 to 96 cases; every fifth has three runs a side. */
static int count_exits(const machine *gpu, double slowed, int gates, sb_exit wanted) {
    static const int sizes[] = {1, 4, 12, 32};
    sb_random random = {.seed = 1};
    int count = 0;
    for (int i = 0; i < gates; i++) {
        sb_records base = {0}, next = {0};
        for (int run = 0; run < (i % 5 ? 1 : 3); run++) {
            add_run(&base, gpu, sizes[i % 4], 1, &random);
            add_run(&next, gpu, sizes[i % 4], slowed, &random);
        }
        sb_gate gate = {.rules = SB_DEFAULT_GATE_RULES, .base = &base, .next = &next};
        sb_error error;
        assert_true(sb_run_gate(&gate, &error));
        count += sb_gate_exit(&gate) == wanted;
        free(gate.findings);
        sb_records_free(&base);
        sb_records_free(&next);
    }
    print_message("%s, %+.0f%%: %d of %d gates exit with %d\n", gpu->name, 100 * (slowed - 1),
                  count, gates, (int)wanted);
    return count;
}

static void at_most_one_false_alarm_in_a_hundred(void **state) {
    (void)state;
    const machine *const machines[] = {&QUIET, &JITTERY, &COARSE, &RESTLESS};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        assert_true(100 * count_exits(machines[i], 1, GATES, SB_EXIT_OK) >= 99 * GATES);
}

static void expect_caught(const machine *gpu, double slowed, int percent) {
    assert_true(100 * count_exits(gpu, slowed, SLOWED_GATES, SB_EXIT_SLOWER) >=
                percent * SLOWED_GATES);
}

static void a_slowdown_of_one_sort_is_caught(void **state) {
    (void)state;
    expect_caught(&QUIET, 1.05, 95);
    expect_caught(&COARSE, 1.05, 75);
    expect_caught(&JITTERY, 1.05, 55);
    expect_caught(&RESTLESS, 1.05, 25);
    expect_caught(&JITTERY, 1.1, 95);
    expect_caught(&RESTLESS, 1.1, 90);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_one_false_alarm_in_a_hundred),
        cmocka_unit_test(a_slowdown_of_one_sort_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
