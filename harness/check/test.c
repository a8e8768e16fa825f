#include "harness/check/test.h"

enum { ON_GPU, ON_HOST, ON_EMULATOR };

// clang-format off
static const sb_effort efforts[][2] = {
    /*               every   every    longest  longest  cheap  thin  0-1   0-1  repeats many   huge   shrinking
                     length  width             path                  array row */
    [ON_GPU] =      {{1030,  1 << 22, 1 << 22, 1 << 25, 4096,  1,    10,   16,  500,    true,  true,  1 << 27},
                     {34,    1 << 13, 1 << 16, 1 << 23, 4096,  16,   3,    6,   4,      false, false, 1 << 22}},
    [ON_HOST] =     {{1030,  1 << 16, 1 << 18, 1 << 22, 2048,  1,    12,   14,  100,    true,  false, 1 << 25},
                     {66,    1 << 10, 1 << 13, 1 << 17, 256,   4,    6,    8,   4,      false, false, 1 << 22}},
    [ON_EMULATOR] = {{260,   1 << 12, 1 << 14, 1 << 17, 256,   1,    8,    10,  24,     true,  false, 1 << 20},
                     {34,    1 << 6,  1 << 11, 1 << 14, 64,    8,    3,    5,   4,      false, false, 1 << 18}},
};
// clang-format on

const sb_effort *sb_effort_for(sb_target target, bool quick) {
    return &efforts[sb_target_is_gpu(target) ? ON_GPU
                    : target == SB_ON_HOST   ? ON_HOST
                                             : ON_EMULATOR][quick];
}

static void fill_zero_one(const sb_test *test, sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    const uint64_t one = UINT64_C(1) << (8 * bytes - 2); /* 2.0 in every float format */
    const sb_segment_spec segments = test->axes.segments;
    const uint64_t length = segments.form == SB_FORM_NONE ? keys->count : segments.length;
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t word = test->word + i / length;
        sb_store_bits(keys->data, bytes, i, (word >> i % length % 64 & 1) * one);
    }
}

static void replace_nans(sb_keys *keys) {
    const sb_ranking plain = sb_plain_ranking(keys->type);
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t key = sb_load_bits(keys->data, plain.bytes, i);
        if (sb_is_nan(&plain, key))
            sb_store_bits(keys->data, plain.bytes, i, (key & plain.middle) | plain.infinity);
    }
}

bool sb_make_keys(const sb_test *test, sb_keys *keys, sb_error *error) {
    const sb_case *axes = &test->axes;
    if (test->keys || test->zero_one) {
        if (!sb_allocate_keys(axes->key, axes->n, keys, error))
            return false;
        if (test->keys)
            memcpy(keys->data, test->keys, axes->n * sb_key_bytes(axes->key));
        else
            fill_zero_one(test, keys);
        return true;
    }
    if (!sb_generate_keys(axes->distribution, axes->key, axes->n, axes->seed, keys, error))
        return false;
    if (test->without_nans)
        replace_nans(keys);
    return true;
}

/* The limit grows with the input, since the emulator is slow. */
static double seconds_for(const sb_tester *tester, const sb_algo *algo, uint64_t n) {
    const uint64_t extra = n / (sb_target_is_emulator(algo->target) ? 500 : 10000000);
    return tester->timeout > 0 ? tester->timeout + (double)extra : 0;
}

sb_result sb_run_test(sb_tester *tester, const sb_test *test) {
    const sb_algo *algo = sb_sort_for(tester, test)->algo;
    const sb_task task = {.algo = algo,
                          .conditions = test->conditions,
                          .seconds = seconds_for(tester, algo, test->axes.n)};
    const bool makes_keys = !test->keys && (test->zero_one || test->without_nans);
    sb_result result = {.verdict.status = SB_CASE_SKIPPED};
    sb_keys made = {0};
    if (tester->failed || (makes_keys && !sb_did(tester, sb_make_keys(test, &made, tester->error))))
        return result;
    sb_set_input(tester->executor, &test->axes, makes_keys ? made.data : test->keys, NULL);
    sb_error cause;
    if (!sb_execute(tester->executor, &task, &result, &cause)) {
        sb_skip(&result.verdict, "%s", cause.message); /* such as offsets past the last key */
        if (!sb_did(tester, cause.code == SB_EXIT_USAGE))
            *tester->error = cause;
    }
    sb_free_keys(&made);
    if (test->most_waits && !sb_is_flawed(&result) &&
        result.counts.barriers + result.counts.warp_exchanges > test->most_waits)
        sb_skip(&result.verdict, "too slow on the emulator");
    return result;
}
