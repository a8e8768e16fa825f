/* The host sorts on every axis, judged by the checker, with which they share no code. */
#include "algos/sorts.h"
#include "base/names.h"
#include "base/random.h"
#include "harness/case/axes.h"
#include "harness/execute/executor.h"
#include "tests/unit/refusals.h"

extern const sb_algo sb_cpu_radix_on_HOST, sb_cpu_bitonic_on_HOST, sb_qsort_on_HOST;
static const sb_algo *const sorts[] = {&sb_cpu_radix_on_HOST, &sb_cpu_bitonic_on_HOST,
                                       &sb_qsort_on_HOST};

static sb_error error;

/* Every axis but the size, at random. */
static sb_case draw_case(uint64_t n, sb_random *random) {
    sb_case axes = {.n = n, .names_float_order = true, .seed = sb_random_next(random)};
    axes.key = (sb_key)sb_random_below(random, SB_KEY_COUNT);
    axes.value = (sb_value)sb_random_below(random, SB_VALUE_COUNT);
    axes.order = (sb_order)sb_random_below(random, SB_ORDER_COUNT);
    axes.float_order = (sb_float_order)sb_random_below(random, SB_LESS);
    axes.distribution = sb_distribution_at(sb_random_below(random, sb_distribution_count()));
    if (!sb_key_is_float(axes.key) && sb_random_below(random, 2)) {
        axes.bits =
            (sb_bits){true, 0, (uint32_t)sb_random_below(random, 8 * sb_key_bytes(axes.key) + 1)};
        axes.bits.begin = (uint32_t)sb_random_below(random, axes.bits.end + 1);
    }
    if (sb_random_below(random, 2)) {
        axes.segments.form = (sb_segment_form)sb_random_below(random, SB_FORM_FILE);
        axes.segments.length = 1 + sb_random_below(random, n);
    }
    return axes;
}

static void expect_sorted(sb_executor *executor, const sb_algo *algo, const sb_case *axes) {
    sb_result result;
    const sb_task misaligned = {algo, .conditions = {.input_shift = 1, .output_shift = 3}};
    expect_success(sb_execute(executor, &misaligned, &result, &error), &error);
    if (result.verdict.status == SB_CASE_OK)
        return;
    sb_print_repeat(stderr, "sortbench", &(sb_entry){.algo = algo}, axes, &(sb_device_info){0});
    fail_msg("\n%s", result.verdict.detail);
}

static void try_cases(size_t sort_count, unsigned cases, uint64_t least, uint64_t most) {
    sb_executor *executor = sb_executor_open(
        &(sb_executor_setup){{.backend = SB_BACKEND_EMU}, .memory_share = 1}, &error);
    assert_non_null(executor);
    sb_random random = {.seed = most};
    for (unsigned i = 0; i < cases; i++) {
        const sb_case axes = draw_case(least + sb_random_below(&random, most - least + 1), &random);
        sb_set_input(executor, &axes, NULL, NULL);
        for (size_t j = 0; j < sort_count; j++)
            expect_sorted(executor, sorts[j], &axes);
    }
    sb_executor_close(executor);
}

TEST(short_inputs) {
    try_cases(COUNT_OF(sorts), 3000, 0, 130);
}

TEST(inputs_of_several_tiles) {
    try_cases(COUNT_OF(sorts), 150, 2000, 9000);
}

TEST(radix_splits_inputs_beyond_the_cache) {
    const uint64_t cached = sorts[0]->path_limits[1];
    try_cases(1, 60, cached + 1, 2 * cached);
}

TEST(too_little_scratch_is_refused) {
    uint32_t in[2] = {2, 1}, out[2], values_out[2];
    const sb_problem problem = {.size = sizeof problem,
                                .count = 2,
                                .key = SB_U32,
                                .value = SB_VALUE_U32,
                                .keys_in = in,
                                .keys_out = out,
                                .values_in = in,
                                .values_out = values_out};
    assert_int_equal(sb_cpu_radix_on_HOST.run(&problem), SB_SHORT_SCRATCH);
    assert_int_equal(sb_qsort_on_HOST.run(&problem), SB_SHORT_SCRATCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_inputs),
        cmocka_unit_test(inputs_of_several_tiles),
        cmocka_unit_test(radix_splits_inputs_beyond_the_cache),
        cmocka_unit_test(too_little_scratch_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
