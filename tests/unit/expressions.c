/* Names, numbers, sizes and bit ranges as users type them, and quantities as they are shown. */
#include "base/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "tests/unit/refusals.h"

#include <inttypes.h>
#include <stdlib.h>

static sb_error error;

TEST(names_go_both_ways) {
    for (unsigned i = 0; i < SB_KEY_COUNT; i++) {
        sb_key key = SB_U8;
        expect_success(sb_parse_key(sb_key_name((sb_key)i), &key, &error), &error);
        assert_int_equal(key, i);
    }
    assert_string_equal(sb_key_name(SB_BF16), "bf16");
    assert_string_equal(sb_value_name(SB_VALUE_U64), "u64");
    assert_string_equal(sb_order_name(SB_DESCENDING), "desc");
    assert_string_equal(sb_float_order_name(SB_NAN_LARGEST), "nan-largest");
}

TEST(operations_and_buffers_go_both_ways) {
    static const char *const ops[SB_OP_COUNT] = {"sort", "argsort", "topk:50", "topk-unordered:1"};
    sb_op op = SB_OP_SORT;
    uint64_t k = 7;
    for (unsigned i = 0; i < SB_OP_COUNT; i++) {
        expect_success(sb_parse_op(ops[i], &op, &k, &error), &error);
        assert_true(op == i && (k > 0) == sb_op_is_topk(op));
        assert_string_equal(sb_op_text(op, k).text, ops[i]);
    }
    expect_refusal(sb_parse_op("topk:0", &op, &k, &error), &error, "K '0' is out of range");
    expect_refusal(sb_parse_op("topk", &op, &k, &error), &error, "as in topk:50");
    expect_refusal(sb_parse_op("argsort:5", &op, &k, &error), &error, "takes no K");
    expect_refusal(sb_parse_op("top-k:5", &op, &k, &error), &error, "mean 'topk'");

    sb_buffers buffers = SB_BUFFERS_KEEP;
    expect_success(sb_parse_buffers("in-place", &buffers, &error), &error);
    assert_int_equal(buffers, SB_BUFFERS_IN_PLACE);
    assert_string_equal(sb_buffers_name(SB_BUFFERS_DOUBLE), "double");
}

TEST(an_unknown_name_gets_the_nearest) {
    static const char *const names[] = {"auto", "radix", "cub-radix", "cpu-bitonic", "f32", "u32"};
    static const char *const cases[][2] = {{"raidx", "unknown sort 'raidx'; did you mean 'radix'?"},
                                           {"cub_radix", "mean 'cub-radix'"},
                                           {"bitonic", "mean 'cpu-bitonic'"},
                                           {"float32", "mean 'f32'"},
                                           {"U32", "mean 'u32'"},
                                           {"", "unknown sort ''"}};
    size_t index;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(sb_find_name("sort", cases[i][0], names, COUNT_OF(names), &index, &error),
                       &error, cases[i][1]);
}

TEST(numbers_are_exact) {
    static const struct {
        const char *text;
        uint64_t number;
    } cases[] = {{"0", 0},
                 {"1000", 1000},
                 {"2^20+1", 1048577},
                 {"3*2^10-1", 3071},
                 {"1e6", 1000000},
                 {"2.5E+3", 2500},
                 {"1200e-2", 12},
                 {"10^3", 1000},
                 {"0e99999999999", 0},
                 {"1^99999999999", 1},
                 {"9007199254740993", 9007199254740993},
                 {"18446744073709551615", UINT64_MAX}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t number = 7;
        expect_success(sb_parse_number("n", cases[i].text, 0, UINT64_MAX, &number, &error), &error);
        assert_int_equal(number, cases[i].number);
    }
}

static void expect_sizes(const char *text, const char *expected) {
    sb_sizes sizes = {0};
    expect_success(sb_parse_sizes(text, &sizes, &error), &error);
    sb_text listed = {""};
    for (size_t i = 0; i < sizes.count; i++)
        listed = sb_format("%s%s%" PRIu64 "%s", listed.text, i ? " " : "", sizes.items[i].count,
                           sizes.items[i].named ? "!" : "");
    assert_string_equal(listed.text, expected);
    sb_free_sizes(&sizes);
}

TEST(sizes_ascend_and_remember_being_named) {
    expect_sizes("10..50", "10 12 15 16 17 24 31 32 33 48 50");
    expect_sizes("0..4", "0 1 2 3 4");
    expect_sizes("5..5", "5");
    expect_sizes("3..2^6:pow2", "4 8 16 32 64");
    expect_sizes("1..11:+4", "1 5 9");
    expect_sizes("1e2,4..16:pow2,8,8", "4 8! 16 100!");
}

TEST(bad_sizes_are_quoted) {
    static const char *const cases[][2] = {{"5..2", "'5..2' ends before"},
                                           {"2^99", "'2^99' is out of range"},
                                           {"1..2^64", "'2^64' is out of range"},
                                           {"1e30", "out of range"},
                                           {"1-2", "out of range"},
                                           {"-1", "'-1' is not a whole number"},
                                           {"1.5", "not a whole number"},
                                           {"12k", "'12k'"},
                                           {"", "''"},
                                           {"1,", "''"},
                                           {"2^", "'2^'"},
                                           {"1..", "FIRST..LAST"},
                                           {"1...5e1", "FIRST..LAST"},
                                           {"5..7:pow2", "no power of two"},
                                           {"1..9:+0", "step '0'"},
                                           {"1..9:3", "':pow2' or ':+STEP'"},
                                           {"1..2^40:+1", "more than 1048576 sizes"},
                                           {"1,000", "commas separate"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sb_sizes sizes = {0};
        expect_refusal(sb_parse_sizes(cases[i][0], &sizes, &error), &error, cases[i][1]);
        sb_free_sizes(&sizes);
    }
}

TEST(bit_ranges_stay_within_integer_keys) {
    sb_bits bits = {0};
    assert_true(sb_check_bits(bits, SB_F32, &error));
    assert_true(sb_parse_bits("7:7", &bits, &error) && sb_check_bits(bits, SB_U8, &error));
    assert_true(sb_parse_bits("8:64", &bits, &error) && sb_check_bits(bits, SB_I64, &error));
    assert_true(bits.used && bits.begin == 8 && bits.end == 64);
    expect_refusal(sb_check_bits(bits, SB_U32, &error), &error, "u32 has no bit 32");
    expect_refusal(sb_check_bits(bits, SB_F64, &error), &error, "needs integer keys");
    expect_refusal(sb_parse_bits("9:8", &bits, &error), &error, "ends before");
    expect_refusal(sb_parse_bits("0:4294967304", &bits, &error), &error, "no key has a bit 64");
    expect_refusal(sb_parse_bits("8", &bits, &error), &error, "not BEGIN:END");
}

TEST(quantities_read_well) {
    assert_string_equal(sb_bytes_text(1023).text, "1023 B");
    assert_string_equal(sb_bytes_text(3U << 29).text, "1.50 GiB");
    assert_string_equal(sb_bytes_text(UINT64_MAX).text, "16.0 EiB");
    assert_string_equal(sb_size_text(4096).text, "4096");
    assert_string_equal(sb_size_text(1048577).text, "2^20+1");
    assert_string_equal(sb_size_text(3 << 20).text, "3*2^20");
    assert_string_equal(sb_duration_text(11650.1).text, "11.7 us");
    assert_string_equal(sb_duration_text(999700).text, "1.00 ms");
    assert_string_equal(sb_duration_text(185e9).text, "3 min 05 s");
}

TEST(shell_words_are_quoted_only_when_needed) {
    static const char *const cases[][2] = {
        {"2^20+1", "2^20+1"}, {"3*2^20", "'3*2^20'"}, {"", "''"}, {"it's $(x)", "'it'\\''s $(x)'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char word[64] = "";
        FILE *stream = fmemopen(word, sizeof word, "w");
        sb_print_shell_word(stream, cases[i][0]);
        fclose(stream);
        assert_string_equal(word, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_go_both_ways),
        cmocka_unit_test(operations_and_buffers_go_both_ways),
        cmocka_unit_test(an_unknown_name_gets_the_nearest),
        cmocka_unit_test(numbers_are_exact),
        cmocka_unit_test(sizes_ascend_and_remember_being_named),
        cmocka_unit_test(bad_sizes_are_quoted),
        cmocka_unit_test(bit_ranges_stay_within_integer_keys),
        cmocka_unit_test(quantities_read_well),
        cmocka_unit_test(shell_words_are_quoted_only_when_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
