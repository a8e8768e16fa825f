/* The scratch that `auto` asks for, at sizes that no test could sort. */
#include "algos/sorts.h"
#include "tests/unit/refusals.h"

extern const sb_algo sb_auto_on_EMU32;

static void assert_within_bound(sb_problem problem) {
    const uint64_t input =
        problem.count * (sb_key_bytes(problem.key) + sb_value_bytes(problem.value));
    assert_in_range(sb_auto_on_EMU32.scratch_bytes(&problem), 0, input + input / 4 + (4 << 20));
}

static void assert_for_every_layout(sb_problem problem) {
    assert_within_bound(problem);
    problem.layout = SB_ROWS;
    for (uint64_t length = 1; length < problem.count; length *= 2) {
        problem.row_length = length + 1;
        assert_within_bound(problem);
    }
    problem.layout = SB_SEGMENTS;
    for (problem.segment_count = 1; problem.segment_count <= problem.count;
         problem.segment_count *= 4)
        assert_within_bound(problem);
}

TEST(is_at_most_a_quarter_more_than_the_input) {
    sb_problem problem = {.size = sizeof problem};
    for (problem.count = 1; problem.count < 1 << 29; problem.count += problem.count / 2 + 1)
        for (problem.key = SB_U8; problem.key <= SB_F64; problem.key++)
            for (problem.value = SB_VALUE_NONE; problem.value <= SB_VALUE_U64; problem.value++)
                for (problem.float_order = SB_TOTAL; problem.float_order <= SB_ZEROS_EQUAL;
                     problem.float_order++)
                    assert_for_every_layout(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(is_at_most_a_quarter_more_than_the_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
