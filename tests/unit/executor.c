/* The executor on the host and on a pretend GPU: a sound sort passes under every condition, and
 * each fault is caught by the condition that is there for it. */
#include "harness/execute/executor.h"
#include "base/random.h"
#include "tests/unit/pretend_gpu.h"
#include "tests/unit/refusals.h"

#include <signal.h>

extern const sb_algo sb_cpu_radix_on_HOST;

typedef enum fault_kind {
    SOUND,
    READS_PAST_KEYS,
    READS_BEFORE_VALUES,
    WRITES_PAST_OUTPUT,
    WRITES_PAST_SCRATCH,
    CHANGES_LAST_INPUT,
    WRITES_LAST_INPUT_KEY, /* which may lie in a gap */
    DROPS_ALL_ONES,
    NEEDS_ALIGNED_VALUES,
    TRUSTS_USED_SCRATCH,
    FORGETS_WHERE,
    LIES_ABOUT_WHERE,
    ON_NULL_STREAM,
    WAITS,
    KEEPS_FIRST_COUNT,
    IDLES_LATER,
    IDLES_EVERY_OTHER_RUN,
    REMEMBERS_OUTPUT,
    CHANGES_INPUT_LATER,
    WRONG_ON_OTHER_KEYS,
    NEEDS_FRESH_INPUT,
    REFUSES_SET_UP,
    CRASHES_IN_TEAR_DOWN,
} fault_kind;

/* What set_up() makes. A leak of it shows under AddressSanitizer. */
typedef struct context {
    fault_kind fault;
    bool on_gpu;
    unsigned runs;
    int64_t first_count;
    uint32_t kept[2][8];
} context;

/* A worker inherits cmocka's handler, which would carry on with the tests. */
static void leave_faults_to_the_executor(void) {
    struct sigaction handler;
    if (sigaction(SIGSEGV, NULL, &handler) == 0 && !(handler.sa_flags & SA_SIGINFO))
        signal(SIGSEGV, SIG_DFL);
}

static sb_status set_up(const sb_algo *algo, const sb_problem *problem, void **made) {
    const fault_kind fault = *(const fault_kind *)algo->user_data;
    leave_faults_to_the_executor();
    if (problem->keys_in || fault == REFUSES_SET_UP)
        return SB_UNSUPPORTED;
    context *c = *made = malloc(sizeof *c);
    *c = (context){fault, .on_gpu = algo->target != SB_ON_HOST};
    return SB_OK;
}

static void tear_down(void *made) {
    if (((context *)made)->fault == CRASHES_IN_TEAR_DOWN)
        raise(SIGUSR1);
    free(made);
}

/* With double buffers it sorts the input in place, so that the result is there. */
static sb_problem as_radix_takes_it(const sb_problem *problem) {
    sb_problem p = *problem;
    p.keys_in = in_kernel(p.keys_in), p.keys_out = in_kernel(p.keys_out);
    p.values_in = in_kernel(p.values_in), p.values_out = in_kernel(p.values_out);
    p.begin_offsets = in_kernel(p.begin_offsets), p.end_offsets = in_kernel(p.end_offsets);
    p.device_count = in_kernel(p.device_count), p.scratch = in_kernel(p.scratch);
    if (p.buffers == SB_BUFFERS_DOUBLE) {
        p.buffers = SB_BUFFERS_IN_PLACE;
        p.keys_out = (void *)p.keys_in;
        p.values_out = (void *)p.values_in;
    }
    return p;
}

static size_t scratch_bytes(const sb_problem *problem) {
    const sb_problem p = as_radix_takes_it(problem);
    return sb_cpu_radix_on_HOST.scratch_bytes(&p) + 1;
}

static bool rises(const uint32_t *keys, uint64_t count) {
    for (uint64_t i = 1; i < count; i++)
        if (keys[i - 1] > keys[i])
            return false;
    return true;
}

static bool skips_work(context *c, sb_problem *p) {
    const uint8_t *scratch = p->scratch;
    switch (c->fault) {
    case NEEDS_ALIGNED_VALUES:
        return (uintptr_t)p->values_in % 8 != 0 && (uintptr_t)p->keys_in % 8 == 0;
    case TRUSTS_USED_SCRATCH:
        return scratch[0] == 1;
    case KEEPS_FIRST_COUNT:
        c->first_count = c->runs ? c->first_count : *p->device_count;
        p->device_count = &c->first_count;
        return false;
    case IDLES_LATER:
        return c->runs > 0;
    case IDLES_EVERY_OTHER_RUN:
        return c->runs % 2;
    case NEEDS_FRESH_INPUT:
        if (rises(p->keys_in, p->count))
            raise(SIGUSR1);
        return false;
    default:
        return c->fault == REMEMBERS_OUTPUT && c->runs > 0;
    }
}

static void spoil(context *c, const sb_problem *p) {
    volatile uint32_t *keys_in = (uint32_t *)p->keys_in, *values_in = (uint32_t *)p->values_in;
    uint32_t *const outputs[] = {p->keys_out, p->values_out};
    const size_t bytes = sb_output_count(p) * sizeof(uint32_t);
    if (c->fault == READS_PAST_KEYS)
        (void)keys_in[p->count];
    if (c->fault == READS_BEFORE_VALUES)
        (void)values_in[-1];
    if (c->fault == WRITES_PAST_OUTPUT)
        outputs[1][sb_output_count(p)] = 0;
    if (c->fault == WRITES_PAST_SCRATCH)
        ((uint8_t *)p->scratch)[p->scratch_bytes] = 0;
    if (c->fault == CHANGES_LAST_INPUT || (c->fault == CHANGES_INPUT_LATER && c->runs > 1))
        values_in[p->count - 1] = 0;
    if (c->fault == WRITES_LAST_INPUT_KEY)
        keys_in[p->count - 1] ^= 1;
    if (c->fault == WRONG_ON_OTHER_KEYS && c->runs == 0)
        c->kept[0][0] = keys_in[0];
    if (c->fault == WRONG_ON_OTHER_KEYS && keys_in[0] != c->kept[0][0])
        outputs[1][0] = 0;
    if (c->fault == TRUSTS_USED_SCRATCH)
        *(uint8_t *)p->scratch = 1;
    for (uint64_t i = 0; c->fault == DROPS_ALL_ONES && i < p->count; i++)
        outputs[1][i] = outputs[1][i] == UINT32_MAX ? 0x12345678 : outputs[1][i];
    for (int i = 0; c->fault == REMEMBERS_OUTPUT && i < 2; i++)
        memcpy(c->runs ? outputs[i] : c->kept[i], c->runs ? c->kept[i] : outputs[i], bytes);
}

static void kernel(const sb_problem *problem) {
    context *c = problem->context;
    sb_problem p = as_radix_takes_it(problem);
    if (!skips_work(c, &p) && sb_cpu_radix_on_HOST.run(&p) != SB_OK)
        abort();
    spoil(c, &p);
    c->runs++;
}

static sb_status run(const sb_problem *problem) {
    const context *c = problem->context;
    if (problem->scratch_bytes < scratch_bytes(problem))
        return SB_SHORT_SCRATCH;
    if (problem->buffers == SB_BUFFERS_DOUBLE && c->fault != FORGETS_WHERE)
        *problem->result_in_input = c->fault != LIES_ABOUT_WHERE;
    void *stream = c->on_gpu && c->fault != ON_NULL_STREAM ? problem->stream : NULL;
    return pretend_queue(stream, (pretend_work){kernel, .problem = *problem}) ||
                   (c->fault == WAITS && pretend_wait(stream))
               ? SB_DEVICE_ERROR
               : SB_OK;
}

static fault_kind faults[CRASHES_IN_TEAR_DOWN + 1];
static sb_executor *executor;
static sb_error error;

static sb_algo algo_with(fault_kind fault, sb_target target) {
    sb_algo algo = sb_cpu_radix_on_HOST;
    algo.target = target;
    algo.set_up = set_up;
    algo.tear_down = tear_down;
    algo.user_data = &faults[fault];
    algo.scratch_bytes = scratch_bytes;
    algo.run = run;
    return algo;
}

static int open_executor(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        faults[i] = (fault_kind)i;
    executor = sb_executor_open(&(sb_executor_setup){.memory_share = 0.5}, &error);
    return !executor;
}

static int close_executor(void **state) {
    (void)state;
    sb_executor_close(executor);
    return 0;
}

static sb_result results[2];
static size_t sample_counts[2];

static bool keep(void *none, size_t task, const sb_result *result, const double *ns, size_t count,
                 sb_error *unused) {
    (void)none, (void)ns, (void)unused;
    results[task] = *result;
    sample_counts[task] = count;
    return true;
}

static void execute(const sb_task *tasks, size_t count, const sb_case *axes, sb_timing timing) {
    sb_set_input(executor, axes, NULL, NULL);
    expect_success(sb_execute_timed(executor, tasks, count,
                                    &(sb_timed_run){timing, .samples = 6, .deliver = keep}, &error),
                   &error);
}

/* Null expects a pass. */
static void expect_detail(const sb_result *result, const char *text) {
    const sb_verdict *verdict = &result->verdict;
    if (text ? !strstr(verdict->detail, text) : verdict->status != SB_CASE_OK)
        fail_msg("'%s', not '%s'", verdict->detail, text ? text : "ok");
}

static void expect_of(const sb_algo *algo, sb_case axes, sb_conditions conditions,
                      const char *text) {
    execute(&(sb_task){algo, .conditions = conditions}, 1, &axes, SB_TIMING_NONE);
    expect_detail(results, text);
}

static void expect_on_gpu(fault_kind fault, sb_case axes, sb_conditions conditions,
                          const char *text) {
    const sb_algo algo = algo_with(fault, SB_ON_CUDA);
    expect_of(&algo, axes, conditions, text);
}

static void expect_on_host(fault_kind fault, sb_case axes, sb_conditions conditions,
                           const char *text) {
    const sb_algo algo = algo_with(fault, SB_ON_HOST);
    expect_of(&algo, axes, conditions, text);
}

static void expect(fault_kind fault, sb_case axes, sb_conditions conditions, const char *text) {
    expect_on_host(fault, axes, conditions, text);
    expect_on_gpu(fault, axes, conditions, text);
}

#define PAIRS(count, ...)                                                                          \
    (sb_case) {                                                                                    \
        .key = SB_U32, .value = SB_VALUE_U32, .distribution = sb_distribution_at(0), .n = (count), \
        __VA_ARGS__                                                                                \
    }
#define UNDER(...)                                                                                 \
    (sb_conditions) {                                                                              \
        __VA_ARGS__                                                                                \
    }

static const sb_conditions ordinary;
static const sb_segment_spec counted = {SB_FORM_COUNTED, .percent = 50};

static sb_case draw_case(sb_random *random) {
    static const sb_segment_spec shapes[] = {{0},
                                             {SB_FORM_ROWS, .length = 7},
                                             {SB_FORM_ROWS, .length = 50, .pitch = 64},
                                             {SB_FORM_GAPS, .length = 9},
                                             {SB_FORM_COUNTED, .percent = 70}};
    sb_case axes = PAIRS(sb_random_below(random, sb_random_below(random, 20) ? 200 : 40000),
                         .seed = sb_random_next(random));
    axes.op = (sb_op)sb_random_below(random, SB_OP_TOPK_UNORDERED + 1);
    axes.k = 1 + sb_random_below(random, 12);
    axes.buffers = (sb_buffers)sb_random_below(random, sb_op_is_topk(axes.op) ? 1 : 3);
    axes.key = (sb_key)sb_random_below(random, SB_F64 + 1);
    axes.value = (sb_value)(SB_VALUE_U64 - sb_random_below(random, axes.op == SB_OP_SORT ? 3 : 2));
    axes.segments = shapes[sb_random_below(random, COUNT_OF(shapes))];
    return axes;
}

TEST(a_sound_sort_passes_under_any_conditions) {
    sb_random random = {.seed = 1};
    for (int i = 0; i < 600; i++) {
        const sb_case axes = draw_case(&random);
        const uint64_t bits = sb_random_next(&random);
        sb_conditions conditions = {
            .input_shift = bits & 3,
            .output_shift = bits >> 2 & 3,
            .value_shift = bits >> 4 & 1,
            .fence = (sb_fence)sb_random_below(&random, SB_FENCE_START + 1),
            .scratch = (sb_scratch_state)sb_random_below(&random, SB_SCRATCH_SHORT + 1),
            .graph = bits >> 5 & 1,
            .padding_values = bits >> 6 & 1,
            .indices_only = bits >> 7 & 1 && axes.op != SB_OP_SORT && !axes.buffers,
            .runs = bits >> 8 & 3,
            .streams = bits >> 10 & 15 ? 1 : 3,
        };
        expect_on_host(SOUND, axes, conditions, NULL);
        conditions.late_input = bits >> 14 & 1;
        expect_on_gpu(SOUND, axes, conditions, NULL);
    }
}

TEST(a_sound_sort_is_timed_in_every_mode) {
    sb_random random = {.seed = 2};
    for (int i = 0; i < 200; i++) {
        const sb_case axes = draw_case(&random);
        sb_algo algos[] = {algo_with(SOUND, i % 3 ? SB_ON_CUDA : SB_ON_HOST),
                           algo_with(SOUND, SB_ON_CUDA)};
        algos[0].key_output = axes.buffers ? SB_KEYS_ALWAYS : SB_KEYS_NEVER;
        execute((sb_task[]){{.algo = &algos[0]}, {.algo = &algos[1]}}, 2, &axes,
                (sb_timing)(i % SB_TIMING_NONE));
        for (int j = 0; j < 2; j++) {
            expect_detail(&results[j], NULL);
            assert_int_equal(sample_counts[j], 6);
        }
    }
}

/* Where AddressSanitizer watches host buffers, it is the one to report. */
TEST(guards_show_stray_writes) {
#ifdef __SANITIZE_ADDRESS__
    const __auto_type check = expect_on_gpu;
#else
    const __auto_type check = expect;
#endif
    for (uint64_t n = 5; n <= 50000; n *= 10000) {
        check(WRITES_PAST_OUTPUT, PAIRS(n), ordinary, "past the end of the output values");
        check(WRITES_PAST_OUTPUT, PAIRS(n, .op = SB_OP_TOPK, .k = 2), ordinary,
              "past the end of the indices, at element 2");
        check(WRITES_PAST_SCRATCH, PAIRS(n), ordinary, "past the end of the scratch");
        check(CHANGES_LAST_INPUT, PAIRS(n), ordinary, "of the input values");
    }
}

TEST(an_input_longer_than_its_mirror_is_compared_to_the_end) {
    sb_case axes =
        PAIRS((1 << 24) + 2, .segments = {SB_FORM_COUNTED, .percent = 0}, .op = SB_OP_TOPK, .k = 1);
    expect_on_gpu(WRITES_LAST_INPUT_KEY, axes, ordinary, "element 16777217 of the input keys");
}

TEST(unmapped_pages_show_stray_reads) {
    const sb_conditions at_end = {.fence = SB_FENCE_END}, at_start = {.fence = SB_FENCE_START};
    expect(READS_PAST_KEYS, PAIRS(5), at_start, NULL);
    expect(READS_BEFORE_VALUES, PAIRS(5), at_end, NULL);
    expect_on_host(READS_PAST_KEYS, PAIRS(5), at_end, "past the end of the input keys, at byte 20");
    expect_on_host(READS_BEFORE_VALUES, PAIRS(5), at_start, "before the input values, at byte -4");
    expect_on_gpu(READS_PAST_KEYS, PAIRS(5), at_end, "");
    assert_int_equal(results->verdict.flaw, SB_FLAW_CRASH);

    sb_algo aligned = algo_with(READS_PAST_KEYS, SB_ON_HOST);
    aligned.alignment = 16;
    expect_of(&aligned, PAIRS(5), at_end, NULL);
}

TEST(gaps_must_stay_in_every_buffer) {
    expect(WRITES_LAST_INPUT_KEY, PAIRS(8, .segments = counted, .buffers = SB_BUFFERS_DOUBLE),
           ordinary, "wrote to input 7, which is past the count");
    expect(WRITES_LAST_INPUT_KEY,
           PAIRS(8, .segments = {SB_FORM_ROWS, 3, .pitch = 4}, .buffers = SB_BUFFERS_IN_PLACE),
           ordinary, "wrote to output 7, which lies between rows");
}

TEST(each_condition_shows_its_fault) {
    expect(DROPS_ALL_ONES, PAIRS(9), ordinary, NULL);
    expect(DROPS_ALL_ONES, PAIRS(9), UNDER(.padding_values = true), "it is 0x12345678");
    expect(NEEDS_ALIGNED_VALUES, PAIRS(9), UNDER(.input_shift = 1), NULL);
    expect(NEEDS_ALIGNED_VALUES, PAIRS(9), UNDER(.value_shift = 1), "never written");
    expect(TRUSTS_USED_SCRATCH, PAIRS(9), UNDER(.runs = 2), NULL);
    expect_on_gpu(TRUSTS_USED_SCRATCH, PAIRS(8), UNDER(.scratch = SB_SCRATCH_USED),
                  "never written");
    expect(KEEPS_FIRST_COUNT, PAIRS(40, .segments = counted), UNDER(.runs = 2), NULL);
    expect(KEEPS_FIRST_COUNT, PAIRS(40, .segments = counted), UNDER(.graph = true),
           "never written");
    expect_on_gpu(ON_NULL_STREAM, PAIRS(9), ordinary, NULL);
    expect_on_gpu(ON_NULL_STREAM, PAIRS(9), UNDER(.late_input = true), "never written");
    expect_on_gpu(WAITS, PAIRS(9), ordinary, NULL);
    expect_on_gpu(WAITS, PAIRS(9), UNDER(.graph = true), "no graph can capture it");
}

TEST(the_descriptor_is_honoured) {
    sb_algo algo = algo_with(NEEDS_ALIGNED_VALUES, SB_ON_CUDA);
    algo.alignment = 8;
    expect_of(&algo, PAIRS(9), UNDER(.value_shift = 1), NULL);
    algo.allocates = true;
    expect_of(&algo, PAIRS(9), UNDER(.graph = true), "allocates memory");
    assert_int_equal(results->verdict.status, SB_CASE_SKIPPED);

    expect(REFUSES_SET_UP, PAIRS(9), ordinary, "declines");
    assert_true(results->declined);
    expect(CRASHES_IN_TEAR_DOWN, PAIRS(9), ordinary, "SIGUSR1");
    expect(FORGETS_WHERE, PAIRS(9, .buffers = SB_BUFFERS_DOUBLE), ordinary, "result_in_input");
    expect(LIES_ABOUT_WHERE, PAIRS(9, .buffers = SB_BUFFERS_DOUBLE), ordinary, "never written");
}

static sb_status takes_the_first_size(const sb_problem *problem) {
    return problem->size == SB_FIRST_PROBLEM_SIZE ? SB_OK : SB_INVALID;
}

TEST(a_sort_of_the_first_abi_gets_the_first_size) {
    sb_algo algo = sb_cpu_radix_on_HOST;
    algo.run = takes_the_first_size;
    expect_of(&algo, PAIRS(0), ordinary, "SB_INVALID");
    algo.abi_version = 1;
    expect_of(&algo, PAIRS(0), ordinary, NULL);
}

static size_t a_terabyte_a_segment(const sb_problem *problem) {
    return problem->segment_count << 40;
}

TEST(what_cannot_fit_is_skipped) {
    sb_algo algo = sb_cpu_radix_on_HOST;
    algo.scratch_bytes = a_terabyte_a_segment;
    expect_of(&algo, PAIRS(4000, .segments = {SB_FORM_FIXED, .length = 2}), ordinary, "needs");
    assert_true(results->lacks_memory);
    expect(SOUND,
           PAIRS(1 << 20, .segments = {SB_FORM_ROWS, .length = 1}, .op = SB_OP_TOPK,
                 .k = UINT64_C(1) << 44),
           ordinary, "needs");
    assert_true(results->lacks_memory);
}

/* The faulty sort takes turns with a sound one, which must keep its time. */
static void expect_when_timed(fault_kind fault, sb_case axes, const char *text) {
    for (int i = 0; i < 2 * SB_TIMING_NONE; i++) {
        const sb_target target = i % 2 ? SB_ON_CUDA : SB_ON_HOST;
        const sb_algo algos[] = {algo_with(SOUND, target), algo_with(fault, target)};
        execute((sb_task[]){{.algo = &algos[0]}, {.algo = &algos[1]}}, 2, &axes,
                (sb_timing)(i / 2));
        expect_detail(&results[0], NULL);
        expect_detail(&results[1], text);
        assert_int_equal(sample_counts[0], 6);
        assert_int_equal(sample_counts[1], text ? 0 : 6);
    }
}

TEST(a_sort_that_skips_its_work_gets_no_time) {
    expect_when_timed(IDLES_LATER, PAIRS(8), "failed while it was timed");
    expect_when_timed(IDLES_EVERY_OTHER_RUN, PAIRS(8), "it was right");
    expect_when_timed(CHANGES_INPUT_LATER, PAIRS(8), "timed: it changed element 7");
    expect_when_timed(REMEMBERS_OUTPUT, PAIRS(8), "did not sort again with one key changed");
    expect_when_timed(REMEMBERS_OUTPUT, PAIRS(900, .op = SB_OP_TOPK, .k = 2), "one key changed");
}

TEST(a_time_speaks_only_of_its_own_input) {
    expect_when_timed(WRONG_ON_OTHER_KEYS, PAIRS(8), NULL);
}

TEST(every_sample_gets_the_input_back) {
    expect_when_timed(NEEDS_FRESH_INPUT, PAIRS(90, .buffers = SB_BUFFERS_IN_PLACE), NULL);
    expect_when_timed(NEEDS_FRESH_INPUT, PAIRS(90, .buffers = SB_BUFFERS_DOUBLE), NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_sort_passes_under_any_conditions),
        cmocka_unit_test(a_sound_sort_is_timed_in_every_mode),
        cmocka_unit_test(guards_show_stray_writes),
        cmocka_unit_test(an_input_longer_than_its_mirror_is_compared_to_the_end),
        cmocka_unit_test(unmapped_pages_show_stray_reads),
        cmocka_unit_test(gaps_must_stay_in_every_buffer),
        cmocka_unit_test(each_condition_shows_its_fault),
        cmocka_unit_test(the_descriptor_is_honoured),
        cmocka_unit_test(a_sort_of_the_first_abi_gets_the_first_size),
        cmocka_unit_test(what_cannot_fit_is_skipped),
        cmocka_unit_test(a_sort_that_skips_its_work_gets_no_time),
        cmocka_unit_test(a_time_speaks_only_of_its_own_input),
        cmocka_unit_test(every_sample_gets_the_input_back),
    };
    return cmocka_run_group_tests(tests, open_executor, close_executor);
}
