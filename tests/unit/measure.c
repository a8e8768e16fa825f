/* The timing logic, on a pretend GPU that logs its calls and has a clock that the test sets. */
#include "harness/execute/timer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { CACHE_BYTES = 4096, KEYS = 100, FULL_MHZ = 1980, SORT_NS = 20000 };

/* In the log: f fill, h hold, [ and ] events, t a reading, w a wait, c a copy, ( and ) a capture,
 * g a graph's launch, and a capital for each sort. */
static struct pretend_gpu {
    char log[1 << 14];
    size_t length;
    sb_hold *hold; /* while the stream is held */
    size_t readings;
    size_t runs;
    size_t graphs;
    size_t copied_bytes;
    unsigned throttle_every;
} gpu;

static sb_runtime runtime;
static sb_device device;
static sb_timer timer;
static sb_subject subjects[2];
static char start_event, stop_event;

static const char *note(char call) {
    assert_true(gpu.length + 1 < sizeof gpu.log);
    gpu.log[gpu.length++] = call;
    return NULL;
}

static size_t calls(char call) {
    size_t count = 0;
    for (size_t i = 0; i < gpu.length; i++)
        count += gpu.log[i] == call;
    return count;
}

static const char *fill(void *to, uint8_t byte, size_t bytes, void *stream) {
    (void)stream;
    assert_int_equal(bytes, CACHE_BYTES);
    memset(to, byte, bytes);
    return note('f');
}

static const char *copy(void *to, const void *from, size_t bytes, void *stream) {
    (void)stream;
    memcpy(to, from, bytes);
    gpu.copied_bytes += bytes;
    return note('c');
}

static const char *wait_for_stream(void *stream) {
    (void)stream;
    return note('w');
}

static const char *create_event(void **event) {
    *event = timer.start ? &stop_event : &start_event;
    return NULL;
}

static void destroy_event(void *event) {
    (void)event;
}

static const char *record_event(void *event, void *stream) {
    (void)stream;
    assert_true(!gpu.hold || !gpu.hold->released);
    return note(event == &start_event ? '[' : ']');
}

static const char *hold_stream(sb_hold *hold, void *stream) {
    (void)stream;
    gpu.hold = hold;
    return note('h');
}

static const char *time_between(void *start, void *stop, double *ns) {
    assert_true(start == &start_event && stop == &stop_event);
    const bool throttled = gpu.throttle_every && gpu.readings % gpu.throttle_every == 1;
    *ns = SORT_NS * (throttled ? 2 : 1);
    if (gpu.hold) {
        assert_true(gpu.hold->released);
        gpu.hold->clock_mhz = throttled ? FULL_MHZ / 2 : FULL_MHZ;
        *ns += gpu.hold->expired ? 4e7 : 0;
    }
    gpu.hold = NULL;
    gpu.readings++;
    return note('t');
}

static const char *begin_capture(void *stream) {
    (void)stream;
    return note('(');
}

static const char *end_capture(void *stream, void **graph) {
    (void)stream;
    *graph = &gpu;
    gpu.graphs++;
    return note(')');
}

static const char *launch_graph(void *graph, void *stream) {
    (void)graph, (void)stream;
    return note('g');
}

static void destroy_graph(void *graph) {
    (void)graph;
    gpu.graphs--;
}

static sb_status sort_a(const sb_problem *problem) {
    (void)problem;
    note('A');
    return SB_OK;
}

static sb_status sort_b(const sb_problem *problem) {
    (void)problem;
    note('B');
    return SB_OK;
}

static sb_status sort_that_waits(const sb_problem *problem) {
    if (gpu.hold)
        gpu.hold->expired = 1;
    return sort_a(problem);
}

static sb_status sort_that_waits_once(const sb_problem *problem) {
    return ++gpu.runs == 3 ? sort_that_waits(problem) : sort_a(problem);
}

static sb_status sort_that_fails_later(const sb_problem *problem) {
    return ++gpu.runs == 3 ? SB_DEVICE_ERROR : sort_a(problem);
}

static int set_up(void **state) {
    (void)state;
    gpu = (struct pretend_gpu){0};
    runtime = *sb_host_device().runtime;
    runtime.fill = fill;
    runtime.copy = copy;
    runtime.wait = wait_for_stream;
    runtime.create_event = create_event;
    runtime.destroy_event = destroy_event;
    runtime.record_event = record_event;
    runtime.time_between = time_between;
    runtime.hold = hold_stream;
    runtime.begin_capture = begin_capture;
    runtime.end_capture = end_capture;
    runtime.launch_graph = launch_graph;
    runtime.destroy_graph = destroy_graph;
    device = (sb_device){{.target = SB_ON_CUDA, .cache_bytes = CACHE_BYTES}, &runtime};
    timer = (sb_timer){.device = &device};
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    sb_timer_free(&timer);
    assert_int_equal(gpu.graphs, 0);
    return 0;
}

static void announce(void *context, size_t subject) {
    (void)context;
    assert_true(subject < 2);
}

static void measure(sb_timing timing, size_t samples, const sb_algo *first, const sb_algo *second) {
    static uint32_t buffers[4][KEYS];
    const sb_problem problem = {.count = KEYS,
                                .key = SB_U32,
                                .value = SB_VALUE_U32,
                                .keys_in = buffers[0],
                                .keys_out = buffers[1],
                                .values_in = buffers[2],
                                .values_out = buffers[3]};
    subjects[0] = (sb_subject){.algo = first, .problem = problem};
    subjects[1] = (sb_subject){.algo = second, .problem = problem};
    const sb_measurement measurement = {timing, samples, announce, announce, NULL};
    sb_error error;
    assert_true(sb_time_sorts(&timer, &measurement, subjects, second ? 2 : 1, &error));
}

static void expect_only_true_times(const sb_subject *subject, size_t count) {
    double ns[SB_MAX_SAMPLES];
    assert_null(subject->failure);
    assert_int_equal(sb_series_times(&subject->series, ns), count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal((uint64_t)ns[i], SORT_NS);
}

#define ON_GPU(...) (&(sb_algo){.target = SB_ON_CUDA, __VA_ARGS__})

static void cold_samples_flush_and_hold(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 2, ON_GPU(.run = sort_a), NULL);
    assert_string_equal(gpu.log, "Awfh[A]tfh[A]t");
    expect_only_true_times(&subjects[0], 2);
}

static void warm_samples_leave_the_cache(void **state) {
    (void)state;
    measure(SB_TIMING_WARM, 2, ON_GPU(.run = sort_a), NULL);
    assert_string_equal(gpu.log, "Awh[A]th[A]t");
}

static void a_graph_is_captured_once(void **state) {
    (void)state;
    measure(SB_TIMING_GRAPH, 6, ON_GPU(.run = sort_a), NULL);
    assert_memory_equal(gpu.log, "(A)gwfh[g]t", 11);
    assert_int_equal(calls('A'), 1);
}

static void a_graph_can_be_checked(void **state) {
    (void)state;
    sb_subject subject = {.algo = ON_GPU(.run = sort_a)};
    timer.timing = SB_TIMING_GRAPH;
    sb_run_untimed(&timer, &subject);
    assert_string_equal(gpu.log, "(A)gw");
    assert_null(subject.failure);
    destroy_graph(subject.graph);

    gpu.runs = 2;
    subject = (sb_subject){.algo = ON_GPU(.run = sort_that_fails_later)};
    sb_run_untimed(&timer, &subject);
    assert_non_null(subject.failure);
    assert_null(subject.graph);
}

static void wall_samples_include_both_transfers(void **state) {
    (void)state;
    measure(SB_TIMING_WALL, 1, ON_GPU(.run = sort_a), NULL);
    assert_string_equal(gpu.log, "ccwAwccAccw");
    assert_int_equal(gpu.copied_bytes, sizeof(uint32_t) * KEYS * 6);
}

static void host_sorts_leave_the_gpu_alone(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 3, &(sb_algo){.target = SB_ON_HOST, .run = sort_a}, NULL);
    assert_string_equal(gpu.log, "AAA");
    assert_int_equal(subjects[0].series.count, 3);
}

static void sorts_take_turns(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 7, ON_GPU(.run = sort_a), ON_GPU(.run = sort_b));
    char sorts[32] = "";
    for (size_t i = 0, length = 0; i < gpu.length; i++)
        if (gpu.log[i] == 'A' || gpu.log[i] == 'B')
            sorts[length++] = gpu.log[i];
    assert_string_equal(sorts, "AAAAAABBBBBBAAABBB");
}

static void a_sort_that_says_it_waits_is_not_held(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 5, ON_GPU(.run = sort_that_waits, .synchronises = true), NULL);
    assert_int_equal(calls('h'), 0);
    expect_only_true_times(&subjects[0], 5);
}

static void a_sort_that_waits_unannounced_is_held_only_twice(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 5, ON_GPU(.run = sort_that_waits), NULL);
    assert_int_equal(calls('h'), 2);
    expect_only_true_times(&subjects[0], 5);
}

static void one_expiry_costs_one_sample(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 5, ON_GPU(.run = sort_that_waits_once), NULL);
    assert_int_equal(calls('h'), 6);
    expect_only_true_times(&subjects[0], 5);
}

static void throttled_samples_are_replaced(void **state) {
    (void)state;
    gpu.throttle_every = 3;
    measure(SB_TIMING_COLD, 10, ON_GPU(.run = sort_a), NULL);
    assert_int_equal(gpu.readings, 15);
    expect_only_true_times(&subjects[0], 10);
}

static void a_failure_releases_the_stream_and_spares_the_others(void **state) {
    (void)state;
    measure(SB_TIMING_COLD, 5, ON_GPU(.run = sort_b), ON_GPU(.run = sort_that_fails_later));
    assert_non_null(subjects[1].failure);
    assert_true(timer.hold->released);
    expect_only_true_times(&subjects[0], 5);
}

/* How many samples the rule takes when each is `ns` give or take `noise`, and costs `cost_ns`. */
static size_t samples_taken(bool on_host, double ns, double noise, double cost_ns) {
    const sb_stop_rule rule = sb_choose_stop_rule(on_host, 0);
    static sb_series series;
    for (series.count = 0, series.spent_ns = 0; !sb_series_is_done(&series, &rule);) {
        series.samples[series.count] =
            (sb_sample){ns * (1 + noise * (series.count % 2 ? 1 : -1)), 0, 0};
        series.count++;
        series.spent_ns += cost_ns;
    }
    return series.count;
}

static void sampling_stops_when_tight_or_spent(void **state) {
    (void)state;
    assert_int_equal(samples_taken(false, 2e4, 0.001, 5e4), 15);
    assert_int_equal(samples_taken(false, 3e3, 0.01, 5e4), 15); /* within two ticks */
    assert_int_equal(samples_taken(false, 2e4, 0.1, 5e4), 50);
    assert_int_equal(samples_taken(false, 2e4, 0.1, 1e5), 30);
    assert_int_equal(samples_taken(false, 3e6, 0.1, 3e6), 10);
    assert_int_equal(samples_taken(false, 1e9, 0.1, 1e9), 7);
    assert_int_equal(samples_taken(true, 1e9, 0.1, 1e9), 3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(cold_samples_flush_and_hold),
        TEST(warm_samples_leave_the_cache),
        TEST(a_graph_is_captured_once),
        TEST(a_graph_can_be_checked),
        TEST(wall_samples_include_both_transfers),
        TEST(host_sorts_leave_the_gpu_alone),
        TEST(sorts_take_turns),
        TEST(a_sort_that_says_it_waits_is_not_held),
        TEST(a_sort_that_waits_unannounced_is_held_only_twice),
        TEST(one_expiry_costs_one_sample),
        TEST(throttled_samples_are_replaced),
        TEST(a_failure_releases_the_stream_and_spares_the_others),
        TEST(sampling_stops_when_tight_or_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
