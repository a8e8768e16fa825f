/* Only a clean report from a run that passed counts as no race. */
#include "harness/check/parts/races.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BANNER "========= COMPUTE-SANITIZER\n"
#define PASSED "mine ok 12 cases 12 runs 1 s\n1 passed, 0 failed\n"
#define CLEAN "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n"

static sb_race_report read_output(int status, const char *output) {
    return sb_read_racecheck((sb_command_result){status, output});
}

static void a_clean_run_has_no_race(void **state) {
    (void)state;
    assert_int_equal(read_output(0, BANNER PASSED CLEAN).answer, SB_NO_RACE);
}

static void a_hazard_is_a_race_though_the_output_is_right(void **state) {
    (void)state;
    const sb_race_report report = read_output(
        0, BANNER "========= Error: Race reported between Write access at step()+0x70 in a.cu:9\n"
                  "=========     and Read access at step()+0x90 in a.cu:11 [64 hazards]\n"
                  "========= \n" PASSED
                  "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n");
    assert_int_equal(report.answer, SB_RACE);
    assert_string_equal(report.text,
                        "    Error: Race reported between Write access at step()+0x70 in a.cu:9\n"
                        "    and Read access at step()+0x90 in a.cu:11 [64 hazards]\n");
}

static void a_wrong_output_under_the_tool_is_a_failure(void **state) {
    (void)state;
    assert_int_equal(read_output(1, BANNER "mine: wrong at u32 n=9: lost\n" CLEAN).answer, SB_RACE);
}

static void anything_else_is_no_answer(void **state) {
    (void)state;
    const sb_command_result results[] = {
        {0, ""},
        {0, PASSED},
        {0, BANNER CLEAN},
        {-1, BANNER PASSED CLEAN},
        {1, BANNER "mine: timeout at u32 n=9: no answer\n" CLEAN},
        {0, BANNER PASSED "========= RACECHECK SUMMARY: 10 hazards displayed\n"},
        {0, BANNER "========= Error: Device not supported\n" PASSED CLEAN},
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(sb_read_racecheck(results[i]).answer, SB_RACES_UNKNOWN);
    assert_string_equal(sb_read_racecheck(results[6]).text, "Error: Device not supported");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_run_has_no_race),
        cmocka_unit_test(a_hazard_is_a_race_though_the_output_is_right),
        cmocka_unit_test(a_wrong_output_under_the_tool_is_a_failure),
        cmocka_unit_test(anything_else_is_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
