/* Spoils right answers in known ways, and expects the checker to name each. */
#include "base/random.h"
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

    const sb_case topk = {SB_OP_TOPK, .k = 3, .key = SB_U32, .value = SB_VALUE_U32};
    assert_true(sb_oracle_load(&oracle, &topk, &(sb_keys){SB_U32, 2, input}, &array,
                               SB_INDEX_IN_ROW, &(sb_error){0}));
    verdict = (sb_verdict){0};
    sb_judge_copy(&oracle, (sb_items){(uint32_t[]){2, 1, 0}, (uint32_t[]){0, 1, 2}}, &verdict);
    assert_int_equal(verdict.status, SB_CASE_OK);
    sb_judge_copy(&oracle, (sb_items){NULL, (uint32_t[]){0, 1, 1}}, &verdict);
    assert_int_equal(verdict.position, 2);
    sb_oracle_free(&oracle);
}

/* Whether `picks` are a right output of one array, straight from the definition. */
static bool is_right(const sb_case *axes, const uint32_t *keys, const uint32_t *picks,
                     bool stable) {
    const uint64_t k = axes->op == SB_OP_ARGSORT ? axes->n : axes->k;
    const uint64_t chosen = k < axes->n ? k : axes->n;
    bool is_picked[MOST] = {0};
    for (uint64_t i = 0; i < k; i++) {
        if (i < chosen ? picks[i] >= axes->n || is_picked[picks[i]] : picks[i] != UINT32_MAX)
            return false;
        if (i < chosen)
            is_picked[picks[i]] = true;
    }
    for (uint64_t i = 0; i < chosen; i++) {
        for (uint32_t other = 0; other < axes->n; other++) {
            const bool must_follow = !is_picked[other] || (axes->op != SB_OP_TOPK_UNORDERED &&
                                                           i + 1 < chosen && other == picks[i + 1]);
            if (must_follow && (keys[other] < keys[picks[i]] ||
                                (stable && keys[other] == keys[picks[i]] && other < picks[i])))
                return false;
        }
    }
    return true;
}

/* Each output is the answer with a few indices swapped or replaced, among keys with many ties. */
static void agrees_with_the_definition(void **state) {
    (void)state;
    sb_random random = {.seed = 1};
    sb_oracle oracle = {0};
    sb_error error;
    unsigned verdicts[2] = {0};
    for (int trial = 0; trial < 30000; trial++) {
        const sb_case axes = {.op = (sb_op)(SB_OP_ARGSORT + trial % 3),
                              .k = 1 + sb_random_below(&random, 5),
                              .key = SB_U32,
                              .value = SB_VALUE_U32,
                              .n = 1 + sb_random_below(&random, MOST)};
        uint32_t input[MOST], picks[MOST], keys[MOST];
        for (int i = 0; i < MOST; i++)
            input[i] = (uint32_t)sb_random_below(&random, 3);
        sb_items answer;
        const sb_segments array = {0};
        assert_true(sb_oracle_load(&oracle, &axes, &(sb_keys){SB_U32, axes.n, input}, &array,
                                   SB_INDEX_IN_ROW, &error) &&
                    sb_oracle_answer(&oracle, SB_TOTAL, &answer, &error));
        const uint64_t count = oracle.output_count;
        memcpy(picks, answer.values, count * sizeof *picks);
        for (uint64_t changes = sb_random_below(&random, 3); changes-- > 0;) {
            uint32_t *a = picks + sb_random_below(&random, count), was = *a;
            uint32_t *b = picks + sb_random_below(&random, count);
            if (sb_random_below(&random, 2))
                *a = *b, *b = was;
            else
                *a = (uint32_t)sb_random_below(&random, axes.n + 2) - 1;
        }
        for (uint64_t i = 0; i < count; i++)
            keys[i] = picks[i] < axes.n ? input[picks[i]] : GAP + 1;
        const sb_promise promise = {.stable = sb_random_below(&random, 2)};
        const bool right = is_right(&axes, input, picks, promise.stable);
        assert_int_equal(judge(&oracle, promise, (sb_items){keys, picks}).flaw == 0, right);
        assert_int_equal(judge(&oracle, promise, (sb_items){NULL, picks}).flaw == 0, right);
        keys[0]++;
        assert_int_equal(judge(&oracle, promise, (sb_items){keys, picks}).flaw, SB_FLAW_ELEMENTS);
        verdicts[right]++;
    }
    assert_true(verdicts[false] > 5000 && verdicts[true] > 5000);
    sb_oracle_free(&oracle);
}

static void any_nan_may_stand_only_for_a_nan(void **state) {
    (void)state;
    uint32_t input[] = {0x7fc00001, ONE, 0xffc00002}, indices[] = {1, 0, 2};
    sb_oracle oracle = {0};
    const sb_segments array = {0};
    for (sb_op op = SB_OP_SORT; op <= SB_OP_TOPK_UNORDERED; op++) {
        const sb_case axes = {op, .k = 3, .key = SB_F32,
                              .value = op ? SB_VALUE_U32 : SB_VALUE_NONE};
        assert_true(sb_oracle_load(&oracle, &axes, &(sb_keys){SB_F32, 3, input}, &array,
                                   SB_INDEX_IN_ROW, &(sb_error){0}));
        const sb_promise exact = {.float_order = SB_NAN_LARGEST};
        const sb_promise loose = {SB_NAN_LARGEST, .any_nan = true};
        const uint32_t quiet = 0x7fc00000, infinity = 0x7f800000;
        void *values = op ? indices : NULL;
#define FLAW(promise, ...)                                                                         \
    judge(&oracle, promise, (sb_items){(uint32_t[]){__VA_ARGS__}, values}).flaw
        assert_int_equal(FLAW(exact, ONE, quiet, quiet), SB_FLAW_ELEMENTS);
        assert_int_equal(FLAW(loose, ONE, quiet, quiet), SB_FLAW_NONE);
        assert_int_equal(FLAW(loose, ONE, infinity, quiet), SB_FLAW_ELEMENTS);
        assert_int_equal(FLAW(loose, quiet, quiet, quiet), SB_FLAW_ELEMENTS);
    }
    sb_oracle_free(&oracle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_each_flaw),
                                       cmocka_unit_test(sees_one_bit_anywhere),
                                       cmocka_unit_test(agrees_with_the_definition),
                                       cmocka_unit_test(any_nan_may_stand_only_for_a_nan),
                                       cmocka_unit_test(describes_long_input_outside_the_contract),
                                       cmocka_unit_test(holds_the_floor_to_a_copy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
