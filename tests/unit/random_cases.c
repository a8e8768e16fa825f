/* Our sorts on cases drawn from every axis at once, judged by the executor, with which they share
 * no code. `check` varies a few axes at a time; this finds what only a combination breaks. */
#include "algos/refusal.h"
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

static sb_executor *open_executor(unsigned warp_size) {
    const sb_executor_setup setup = {{.backend = SB_BACKEND_EMU, .warp_size = warp_size},
                                     .memory_share = 1};
    sb_executor *executor = sb_executor_open(&setup, &error);
    assert_non_null(executor);
    return executor;
}

static void expect_sorted(sb_executor *executor, const sb_algo *algo, const sb_case *axes,
                          bool indices_only) {
    sb_result result;
    const sb_task misaligned = {
        algo, .conditions = {.input_shift = 1, .output_shift = 3, .indices_only = indices_only}};
    expect_success(sb_execute(executor, &misaligned, &result, &error), &error);
    if (result.verdict.status == SB_CASE_OK)
        return;
    sb_print_repeat(stderr, "sortbench", &(sb_entry){.algo = algo}, axes, &(sb_device_info){0});
    fail_msg("\n%s", result.verdict.detail);
}

static void try_cases(size_t sort_count, unsigned cases, uint64_t least, uint64_t most) {
    sb_executor *executor = open_executor(32);
    sb_random random = {.seed = most};
    for (unsigned i = 0; i < cases; i++) {
        const sb_case axes = draw_case(least + sb_random_below(&random, most - least + 1), &random);
        sb_set_input(executor, &axes, NULL, NULL);
        for (size_t j = 0; j < sort_count; j++)
            expect_sorted(executor, sorts[j], &axes, false);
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

/* Adds an operation, a form of buffers, and perhaps a pitch or a count on the device. */
static sb_case draw_variant(uint64_t n, sb_random *random) {
    sb_case axes = draw_case(n, random);
    axes.op = (sb_op)sb_random_below(random, SB_OP_TOPK_UNORDERED + 1);
    if (sb_op_is_topk(axes.op))
        axes.k =
            1 + sb_random_below(random, 2 * (axes.segments.length ? axes.segments.length : n) + 1);
    else
        axes.buffers = (sb_buffers)sb_random_below(random, SB_BUFFERS_IN_PLACE + 1);
    if (axes.op != SB_OP_SORT && axes.value == SB_VALUE_NONE)
        axes.value = SB_VALUE_U32;
    if (axes.segments.form == SB_FORM_ROWS && sb_random_below(random, 2))
        axes.segments.pitch = axes.segments.length + 1 + sb_random_below(random, 40);
    if (axes.segments.form == SB_FORM_NONE && sb_random_below(random, 2))
        axes.segments = (sb_segment_spec){SB_FORM_COUNTED, .percent = sb_random_below(random, 101)};
    return axes;
}

/* Draws until the sort has had this many cases that it takes. */
static void try_variants(const sb_algo *algo, unsigned cases, uint64_t least, uint64_t most) {
    sb_executor *executor = open_executor(algo->target == SB_ON_EMU64 ? 64 : 32);
    sb_random random = {.seed = most + strlen(algo->summary)};
    for (unsigned draws = 0; cases > 0; draws++) {
        assert_in_range(draws, 0, 100000);
        const sb_case axes =
            draw_variant(least + sb_random_below(&random, most - least + 1), &random);
        const sb_problem shape = sb_case_shape(&axes, algo);
        if (sb_refusal(algo, &shape, 0, &(sb_reason){0}))
            continue;
        const bool indices_only = axes.op != SB_OP_SORT && axes.buffers == SB_BUFFERS_KEEP &&
                                  algo->key_output == SB_KEYS_OPTIONAL &&
                                  sb_random_below(&random, 2);
        sb_set_input(executor, &axes, NULL, NULL);
        expect_sorted(executor, algo, &axes, indices_only);
        cases--;
    }
    sb_executor_close(executor);
}

TEST(radix_takes_every_variant_on_the_host) {
    try_variants(sorts[0], 2000, 0, 130);
    try_variants(sorts[0], 200, 2000, 9000);
    try_variants(sorts[0], 30, sorts[0]->path_limits[1] + 1, 2 * sorts[0]->path_limits[1]);
}

TEST(gpu_sorts_take_the_variants_that_they_declare) {
    for (const sb_algo *const *sort = sb_emulated_sorts; *sort; sort++) {
        const uint64_t limit = (*sort)->max_length;
        try_variants(*sort, 12, 0, 300);
        if (sb_ops_of(*sort) != SB_BIT(SB_OP_SORT))
            try_variants(*sort, 6, 0, limit && limit < 20000 ? limit : 20000);
    }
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
        cmocka_unit_test(radix_takes_every_variant_on_the_host),
        cmocka_unit_test(gpu_sorts_take_the_variants_that_they_declare),
        cmocka_unit_test(too_little_scratch_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
