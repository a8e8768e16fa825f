#include "harness/check/test.h"

enum { ON_GPU, ON_HOST, ON_EMULATOR };

/* The second row of each is for --quick. */
// clang-format off
static const sb_effort efforts[][2] = {
    /*                every  steps longest  longest  longest  cheap sure     crossed  thin 0-1   0-1 repeats large shrinking
                      length       tile              path                                  array row */
    [ON_GPU] =      {{4200,  64,   1 << 15, 5 << 20, 1 << 25, 4096, 1 << 19, 1 << 18, 1,   10,   16, 128,    3,    1 << 27},
                     {34,    0,    1 << 10, 1 << 16, 1 << 23, 4096, 1 << 13, 0,       16,  3,    6,  4,      0,    1 << 22}},
    [ON_HOST] =     {{4200,  64,   1 << 15, 5 << 18, 1 << 22, 2048, 5 << 15, 1 << 18, 1,   12,   14, 300,    1,    1 << 26},
                     {66,    0,    1 << 9,  1 << 13, 1 << 17, 256,  1 << 10, 0,       4,   6,    8,  4,      0,    1 << 22}},
    [ON_EMULATOR] = {{260,   4,    1 << 10, 1 << 14, 1 << 17, 256,  1 << 12, 0,       1,   8,    10, 24,     0,    1 << 20},
                     {34,    0,    1 << 7,  1 << 11, 1 << 14, 64,   1 << 7,  0,       8,   3,    5,  4,      0,    1 << 18}},
};
// clang-format on

const sb_effort *sb_effort_for(sb_target target, bool quick) {
    return &efforts[sb_target_is_gpu(target) ? ON_GPU
                    : target == SB_ON_HOST   ? ON_HOST
                                             : ON_EMULATOR][quick];
}

uint64_t sb_row_length(const sb_case *axes) {
    const sb_segment_spec *segments = &axes->segments;
    if (segments->form == SB_FORM_COUNTED)
        return axes->n * segments->percent / 100;
    const bool has_length = segments->form != SB_FORM_NONE && segments->form != SB_FORM_FILE;
    return has_length ? sb_least(segments->length, axes->n) : axes->n;
}

/* The limit grows with the input, since the emulator is slow. */
static double seconds_for(const sb_tester *tester, const sb_algo *algo, uint64_t n) {
    const uint64_t extra = n / (sb_target_is_emulator(algo->target) ? 500 : 500000);
    return tester->timeout > 0 ? tester->timeout + (double)extra : 0;
}

sb_result sb_run_test(sb_tester *tester, const sb_test *test) {
    const sb_algo *algo = sb_sort_for(tester, test)->algo;
    const sb_task task = {.algo = algo,
                          .conditions = test->conditions,
                          .seconds = seconds_for(tester, algo, test->axes.n)};
    const bool makes_keys = !test->keys && (test->pattern || test->without_nans);
    sb_result result = {.verdict.status = SB_CASE_SKIPPED};
    sb_keys made = {0};
    sb_error cause;
    if (!tester->failed && sb_check_case(&test->axes, &cause) &&
        (!makes_keys || sb_did(tester, sb_make_keys(test, &made, tester->error)))) {
        sb_set_input(tester->executor, &test->axes, makes_keys ? made.data : test->keys, NULL);
        if (!sb_execute(tester->executor, &task, &result, &cause)) {
            sb_skip(&result.verdict, "%s", cause.message); /* such as offsets past the last key */
            if (!sb_did(tester, cause.code == SB_EXIT_USAGE))
                *tester->error = cause;
        }
    }
    sb_free_keys(&made);
    if (test->most_waits && !sb_is_flawed(&result) &&
        result.counts.barriers + result.counts.warp_exchanges > test->most_waits)
        sb_skip(&result.verdict, "too slow on the emulator");
    return result;
}
