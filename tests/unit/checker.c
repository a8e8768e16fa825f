/* Spoils right answers in known ways, and expects the checker to name each. */
#include "harness/operation/operation.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST = 8 };
#define ONE 0x3f800000u
#define TWO 0x40000000u
#define MINUS_ZERO 0x80000000u
#define GAP 0xa5a5a5a5u
#define NO_INPUT 99

typedef struct example {
    uint64_t n;
    uint32_t input[MOST];
    uint32_t output[MOST];
    bool has_values;
    uint32_t sources[MOST];
    int64_t offsets[3]; /* of two segments; all zero for one array */
    sb_promise promise;
    sb_flaw flaw;
    const char *detail;
} example;

// clang-format off
static example examples[] = {
    {.n = 0},
    {3, {TWO, ONE, ONE}, {ONE, ONE, TWO}, true, {2, 1, 0}, .flaw = SB_FLAW_NONE},
    {3, {TWO, ONE, ONE}, {ONE, ONE, TWO}, true, {2, 1, 0}, .promise.stable = true,
     .flaw = SB_FLAW_UNSTABLE, "ties are out of input order: output 0 is input 2, and should be input 1"},
    {3, {TWO, ONE, ONE}, {ONE, ONE, TWO}, true, {1, 1, 0}, .flaw = SB_FLAW_ELEMENTS,
     "input 2, with the key 1, is lost, and input 1 appears twice"},
    {2, {TWO, ONE}, {ONE, TWO}, true, {0, 1}, .flaw = SB_FLAW_ELEMENTS,
     "output 0 has the key 1, but the value of input 0, whose key is 2"},
    {2, {TWO, ONE}, {ONE, TWO}, true, {1, NO_INPUT}, .flaw = SB_FLAW_ELEMENTS,
     "the value at output 1 belongs to no input key"},
    {2, {TWO, ONE}, {TWO, ONE}, .flaw = SB_FLAW_UNSORTED,
     "outputs 0 and 1 are out of order: 2 comes before 1"},
    {3, {TWO, ONE, ONE}, {ONE, TWO, TWO}, .flaw = SB_FLAW_ELEMENTS,
     "the key 1 is lost, and output 2 holds an extra 2"},

    /* Zeros that tie may change places, but not signs. */
    {2, {0, MINUS_ZERO}, {MINUS_ZERO, 0}, .promise = {SB_ZEROS_EQUAL}},
    {2, {0, MINUS_ZERO}, {MINUS_ZERO, 0}, .promise = {SB_ZEROS_EQUAL, .stable = true}, SB_FLAW_UNSTABLE, "ties"},
    {2, {0, MINUS_ZERO}, {0, 0}, .promise = {SB_ZEROS_EQUAL}, SB_FLAW_ELEMENTS, "the key -0"},
    {2, {0, MINUS_ZERO}, {0, MINUS_ZERO}, .flaw = SB_FLAW_UNSORTED, "outputs 0 and 1"},

    {4, {ONE, TWO, ONE, 0}, {GAP, ONE, TWO, 0}, .offsets = {1, 3, 4}},
    {4, {ONE, TWO, ONE, 0}, {ONE, ONE, TWO, 0}, .offsets = {1, 3, 4}, .flaw = SB_FLAW_GAP,
     "it wrote to output 0, which no segment covers"},
    {2, {ONE, ONE}, {ONE, ONE}, true, {1, 0}, {0, 1, 2}, .flaw = SB_FLAW_ELEMENTS,
     "output 0 holds input 1, from outside its segment"},
    {2, {TWO, ONE}, {ONE, TWO}, .offsets = {0, 1, 2}, .flaw = SB_FLAW_ELEMENTS, "the key 2 is lost"},
};
// clang-format on

static sb_verdict judge(sb_oracle *oracle, sb_promise promise, sb_items output) {
    sb_verdict verdict = {0};
    sb_judge_gaps(oracle, output, (sb_items){0}, "output", &verdict);
    assert_true(verdict.flaw || sb_judge(oracle, promise, output, &verdict, &(sb_error){0}));
    return verdict;
}

static void names_each_flaw(void **state) {
    (void)state;
    sb_oracle oracle = {0};
    for (example *e = examples; e < examples + sizeof examples / sizeof *examples; e++) {
        const sb_case axes = {.key = SB_F32, .value = e->has_values ? SB_VALUE_U32 : SB_VALUE_NONE};
        const sb_segments segments = {e->offsets[2] ? SB_SEGMENTS : SB_ARRAY, .count = 2,
                                      e->offsets, e->offsets + 1};
        uint32_t values[MOST];
        for (int i = 0; i < MOST; i++)
            values[i] = (uint32_t)sb_value_of_index(e->sources[i]);
        assert_true(sb_oracle_load(&oracle, &axes, &(sb_keys){SB_F32, e->n, e->input}, &segments,
                                   SB_SCRAMBLED, &(sb_error){0}));
        const sb_verdict verdict = judge(&oracle, e->promise, (sb_items){e->output, values});
        assert_int_equal(verdict.flaw, e->flaw);
        if (e->detail && strncmp(verdict.detail, e->detail, strlen(e->detail)) != 0)
            fail_msg("'%s', not '%s'", verdict.detail, e->detail);
    }
    sb_oracle_free(&oracle);
}

/* The loops are split among threads; a flaw must show wherever it lies, the seams included. */
static void sees_one_bit_anywhere(void **state) {
    (void)state;
    enum { N = 70001 };
    sb_keys keys;
    sb_oracle oracle = {0};
    sb_items answer;
    sb_error error;
    const sb_segments array = {0};
    assert_true(sb_generate_keys(sb_distribution_at(0), SB_U32, N, 1, &keys, &error));
    assert_true(sb_oracle_load(&oracle, &(sb_case){.key = SB_U32, .value = SB_VALUE_U32}, &keys,
                               &array, SB_SCRAMBLED, &error));
    assert_true(sb_oracle_answer(&oracle, SB_TOTAL, &answer, &error));
    static uint32_t output[2][N];
    memcpy(output[0], answer.keys, sizeof output[0]);
    memcpy(output[1], answer.values, sizeof output[1]);
    const sb_items items = {output[0], output[1]};
    const uint64_t places[] = {0, N / 2 - 1, N / 2, N - 2, N - 1};
    for (size_t i = 0; i < 2 * sizeof places / sizeof *places; i++) {
        uint32_t *word = &output[i % 2][places[i / 2]];
        *word ^= 1;
        assert_int_equal(judge(&oracle, (sb_promise){0}, items).position, places[i / 2]);
        *word ^= 1;
    }
    assert_int_equal(judge(&oracle, (sb_promise){0}, items).flaw, SB_FLAW_NONE);

    for (int array_index = 0; array_index < 2; array_index++) {
        const uint32_t word = output[array_index][N / 2];
        output[array_index][N / 2] = output[array_index][N / 2 - 1];
        output[array_index][N / 2 - 1] = word;
    }
    assert_int_equal(judge(&oracle, (sb_promise){0}, items).flaw, SB_FLAW_UNSORTED);
    sb_oracle_free(&oracle);
    sb_free_keys(&keys);
}

static void describes_long_input_outside_the_contract(void **state) {
    (void)state;
    enum { N = 70001 };
    static uint32_t input[N], output[N];
    for (uint32_t i = 0; i < N; i++)
        input[i] = output[i] = i + 1 < N ? ONE + i : UINT32_MAX;
    sb_oracle oracle = {0};
    const sb_segments array = {0};
    const sb_promise less = {.float_order = SB_LESS};
    assert_true(sb_oracle_load(&oracle, &(sb_case){.key = SB_F32}, &(sb_keys){SB_F32, N, input},
                               &array, SB_SCRAMBLED, &(sb_error){0}));
    assert_int_equal(judge(&oracle, less, (sb_items){output, NULL}).flaw, SB_FLAW_NONE);
    output[5] = input[N - 1];
    assert_int_equal(judge(&oracle, less, (sb_items){output, NULL}).flaw, SB_FLAW_ELEMENTS);
    output[N - 1] = input[5];
    assert_int_equal(judge(&oracle, less, (sb_items){output, NULL}).flaw, SB_FLAW_UNSORTED);
    sb_oracle_free(&oracle);
}

static void holds_the_floor_to_a_copy(void **state) {
    (void)state;
    uint32_t input[] = {2, 1}, sorted[] = {1, 2};
    sb_oracle oracle = {0};
    const sb_segments array = {0};
    assert_true(sb_oracle_load(&oracle, &(sb_case){.key = SB_U32}, &(sb_keys){SB_U32, 2, input},
                               &array, SB_SCRAMBLED, &(sb_error){0}));
    sb_verdict verdict = {0};
    sb_judge_copy(&oracle, (sb_items){input, NULL}, &verdict);
    assert_int_equal(verdict.status, SB_CASE_OK);
    sb_judge_copy(&oracle, (sb_items){sorted, NULL}, &verdict);
    assert_int_equal(verdict.status, SB_CASE_WRONG);
    sb_oracle_free(&oracle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_each_flaw),
                                       cmocka_unit_test(sees_one_bit_anywhere),
                                       cmocka_unit_test(describes_long_input_outside_the_contract),
                                       cmocka_unit_test(holds_the_floor_to_a_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
