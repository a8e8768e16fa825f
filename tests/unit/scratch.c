/* What `auto` asks for and declines, at sizes that no test could sort. */
#include "algos/simt/emulator.h"
#include "algos/sorts.h"
#include "tests/unit/refusals.h"

extern const sb_algo sb_auto_on_EMU32;

/* As an H100, an A100, an RTX 4090 and a T4 are, and the emulator's own. */
static const sb_emu_gpu gpus[] = {
    {132, 227}, {108, 163}, {128, 99}, {40, 64}, {SB_EMU_DEFAULT_SMS, SB_EMU_DEFAULT_SHARED_KIB}};

/* The bound is this share of the keys and values, and 4 MiB. */
static void assert_within(double share, sb_problem problem) {
    const uint64_t input =
        problem.count * (sb_key_bytes(problem.key) + sb_value_bytes(problem.value));
    const size_t asked = sb_auto_on_EMU32.scratch_bytes(&problem);
    if ((double)asked > share * (double)input + (4 << 20))
        fail_msg("%zu bytes for %zu of input: key %d, value %d, layout %d, rows of %zu", asked,
                 (size_t)input, problem.key, problem.value, problem.layout,
                 (size_t)problem.row_length);
}

static void assert_for_every_layout(double share, sb_problem problem) {
    assert_within(share, problem);
    problem.layout = SB_ROWS;
    for (uint64_t length = 1; length < problem.count; length *= 2) {
        problem.row_length = length + 1;
        assert_within(share, problem);
    }
    problem.layout = SB_SEGMENTS;
    for (problem.segment_count = 1; problem.segment_count <= problem.count;
         problem.segment_count *= 4)
        assert_within(share, problem);
}

static void assert_for_every_type(double share, sb_problem problem) {
    const sb_value first_value = problem.op == SB_OP_SORT ? SB_VALUE_NONE : SB_VALUE_U32;
    for (problem.key = SB_U8; problem.key <= SB_F64; problem.key++)
        for (problem.value = first_value; problem.value <= SB_VALUE_U64; problem.value++)
            for (problem.float_order = SB_TOTAL; problem.float_order <= SB_ZEROS_EQUAL;
                 problem.float_order++)
                assert_for_every_layout(share, problem);
}

static void assert_for_every_size(double share, sb_op op, sb_buffers buffers) {
    sb_problem problem = {.size = sizeof problem, .op = op, .buffers = buffers};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        sb_emu_set_gpu(gpus[i]);
        for (problem.count = 1; problem.count < 4000000000; problem.count += problem.count / 2 + 1)
            assert_for_every_type(share, problem);
    }
}

TEST(is_at_most_a_quarter_more_than_the_input) {
    for (sb_op op = SB_OP_SORT; op <= SB_OP_ARGSORT; op++) {
        assert_for_every_size(1.25, op, SB_BUFFERS_KEEP);
        assert_for_every_size(1.25, op, SB_BUFFERS_IN_PLACE);
    }
}

TEST(is_at_most_a_tenth_with_double_buffers) {
    assert_for_every_size(0.1, SB_OP_SORT, SB_BUFFERS_DOUBLE);
    assert_for_every_size(0.1, SB_OP_ARGSORT, SB_BUFFERS_DOUBLE);
}

TEST(rows_longer_than_any_kernel_takes_are_declined) {
    const sb_problem problem = {.size = sizeof problem,
                                .count = 8000000002,
                                .layout = SB_ROWS,
                                .row_length = 4000000001,
                                .scratch_bytes = SIZE_MAX};
    assert_int_equal(sb_auto_on_EMU32.run(&problem), SB_UNSUPPORTED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_at_most_a_quarter_more_than_the_input),
        cmocka_unit_test(is_at_most_a_tenth_with_double_buffers),
        cmocka_unit_test(rows_longer_than_any_kernel_takes_are_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
