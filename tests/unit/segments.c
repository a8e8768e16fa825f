/* Segment forms: their spelling, the ranges that they give, and offsets from a file. */
#include "datasets/segments.h"

#include "datasets/npy.h"
#include "datasets/offsets_file.h"
#include "harness/case/choices.h"
#include "tests/unit/refusals.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static sb_error error;
static sb_segments segments;
static char path[] = P_tmpdir "/sortbench-offsets-XXXXXX";

static void generate(const char *text, uint64_t key_count) {
    sb_segment_spec spec = {0};
    sb_free_segments(&segments);
    expect_success(sb_parse_segments(text, &spec, &error) &&
                       sb_generate_segments(spec, key_count, 1, &segments, &error),
                   &error);
}

/* Also fails if a range passes the end or overlaps another. */
static uint64_t count_covered(uint64_t key_count) {
    bool *taken = test_calloc(key_count + 1, sizeof *taken);
    uint64_t covered = 0;
    for (uint64_t i = 0; i < sb_range_count(&segments, key_count); i++) {
        const sb_range range = sb_range_at(&segments, key_count, i);
        assert_true(range.begin <= range.end && range.end <= key_count);
        for (uint64_t key = range.begin; key < range.end; key++, covered++) {
            assert_false(taken[key]);
            taken[key] = true;
        }
    }
    test_free(taken);
    return covered;
}

TEST(forms_are_spelled_with_plain_integers) {
    sb_segment_spec spec = {0};
    assert_true(sb_parse_segments("fixed:2^20", &spec, &error));
    char *text = sb_segments_text(spec);
    assert_string_equal(text, "fixed:1048576");
    free(text);
    static const char *const cases[][2] = {{"row:8", "mean 'rows'"},
                                           {"rows", "needs an argument"},
                                           {"rows:0", "out of range"},
                                           {"none:1", "takes no length"},
                                           {"pareto:2^21", "from 1 to 2^20"},
                                           {"file:/no/such", "cannot read '/no/such'"},
                                           {"rows:8:7", "row pitch '7' is out of range"},
                                           {"counted:101", "from 0 to 100"},
                                           {"rows:1..8", "one length is needed"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(sb_parse_segments(cases[i][0], &spec, &error), &error, cases[i][1]);
}

TEST(only_gaps_leave_keys_uncovered) {
    static const char *const forms[] = {"none",        "rows:7",         "fixed:7", "fixed:2^48",
                                        "lognormal:1", "lognormal:2^48", "pareto:1"};
    for (uint64_t count = 0; count < 3000; count += 1 + count / 4) {
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
            generate(forms[i], count);
            assert_int_equal(count_covered(count), count);
        }
        generate("gaps:9", count);
        assert_true(count == 0 || count_covered(count) < count);
    }
}

TEST(lengths_follow_their_form) {
    generate("rows:7", 20);
    assert_true(sb_range_count(&segments, 20) == 3 && sb_range_at(&segments, 20, 2).begin == 14);
    generate("lognormal:100", 1000000);
    assert_in_range(segments.count, 9500, 10500);
    generate("pareto:2^18", 1 << 26);
    assert_int_equal(sb_longest_range(&segments, 1 << 26), 1 << 20);
    for (uint64_t i = 0; i + 1 < segments.count; i++)
        assert_true(segments.end[i] - segments.begin[i] >= 1 << 18);

    generate("gaps:20", 10000);
    uint64_t empty = 0, descents = 0;
    for (uint64_t i = 1; i < segments.count; i++) {
        empty += segments.begin[i] == segments.end[i];
        descents += segments.begin[i] < segments.begin[i - 1];
    }
    assert_true(empty > segments.count / 16 && descents > segments.count / 4);
    assert_int_equal(sb_longest_range(&segments, 10000), 20);
}

TEST(sparse_segments_come_in_order_among_runs_of_empty_ones) {
    generate("sparse:20", 10000);
    uint64_t run = 0, longest_run = 0;
    for (uint64_t i = 0; i < segments.count; i++) {
        run = segments.begin[i] == segments.end[i] ? run + 1 : 0;
        longest_run = run > longest_run ? run : longest_run;
    }
    assert_ptr_equal(segments.end, segments.begin + 1);
    assert_true(longest_run > 64);
    assert_in_range(count_covered(10000), 10000 - 2 * 20, 10000);
    assert_int_equal(sb_longest_range(&segments, 10000), 20);
}

static void expect_range(sb_range range, uint64_t begin, uint64_t end) {
    assert_int_equal(range.begin, begin);
    assert_int_equal(range.end, end);
}

TEST(a_pitch_and_a_count_leave_gaps) {
    generate("rows:5:8", 19);
    assert_int_equal(sb_range_count(&segments, 19), 3);
    assert_int_equal(count_covered(19), 13);
    expect_range(sb_range_at(&segments, 19, 1), 8, 13);
    expect_range(sb_range_around(&segments, 19, 18), 16, 19);
    expect_range(sb_range_around(&segments, 19, 13), 0, 0);
    generate("rows:5:5", 19);
    assert_int_equal(segments.row_pitch, 0);

    generate("counted", 19);
    assert_true(segments.layout == SB_ARRAY && sb_range_count(&segments, 19) == 1);
    expect_range(sb_range_around(&segments, 19, 8), 0, 9);
    expect_range(sb_range_around(&segments, 19, 9), 0, 0);
    generate("counted:0", 19);
    assert_int_equal(count_covered(19), 0);
    generate("counted:100", 19);
    assert_int_equal(count_covered(19), 19);
}

/* As --segments takes it. The stream, if any, gets each choice and a space. */
static bool expand(const char *text, FILE *stream) {
    sb_choices choices = {0};
    const bool ok = sb_choose(&choices, SB_AXIS_SEGMENTS, text, &error);
    for (size_t i = 0; stream && i < sb_choice_count(&choices, SB_AXIS_SEGMENTS); i++)
        fprintf(stream, "%s ", choices.on[SB_AXIS_SEGMENTS].items[i].text);
    sb_free_choices(&choices);
    return ok;
}

TEST(a_range_of_lengths_expands) {
    static const char *const cases[][2] = {{"rows:5..9", "rows:5 rows:6 rows:7 rows:8 rows:9 "},
                                           {"fixed:3..2^4:pow2", "fixed:4 fixed:8 fixed:16 "},
                                           {"rows:1..11:+5", "rows:1 rows:6 rows:11 "},
                                           {"rows:50:2^6", "rows:50:64 "},
                                           {"counted", "counted:50 "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[100];
        FILE *stream = fmemopen(text, sizeof text, "w");
        expect_success(expand(cases[i][0], stream), &error);
        fclose(stream);
        assert_string_equal(text, cases[i][1]);
    }
    expect_refusal(expand("rows:0..4", NULL), &error, "rows length '0' is out of range");
    expect_refusal(expand("file:../no/such", NULL), &error, "cannot read '../no/such'");
}

TEST(a_number_of_rows_gives_that_many) {
    static const char *const forms[] = {"rows:7", "rows:7:9", "fixed:3", "lognormal:9", "pareto:2"};
    sb_segment_spec spec = {0};
    uint64_t key_count = 0;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (uint64_t rows = 0; rows < 200; rows += 1 + rows / 2) {
            expect_success(sb_parse_segments(forms[i], &spec, &error) &&
                               sb_keys_for_rows(spec, rows, 1, &key_count, &error),
                           &error);
            generate(forms[i], key_count + 1);
            assert_int_equal(sb_range_count(&segments, key_count + 1), rows + 1);
            generate(forms[i], key_count);
            assert_int_equal(sb_range_count(&segments, key_count), rows);
        }
    }
    expect_refusal(sb_keys_for_rows((sb_segment_spec){0}, 4, 1, &key_count, &error), &error,
                   "--rows needs --segments");
    spec = (sb_segment_spec){.form = SB_FORM_ROWS, .length = 1 << 30};
    expect_refusal(sb_keys_for_rows(spec, 1 << 30, 1, &key_count, &error), &error, "at most 2^18");
}

TEST(saved_offsets_read_back) {
    static const char *const forms[] = {"pareto:2", "gaps:9"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        generate(forms[i], 500);
        sb_key_file array = {0};
        sb_segments read = {0};
        expect_success(sb_offsets_array(&segments, 500, &array, &error) &&
                           sb_write_arrays(path, &array, NULL, NULL, &error) &&
                           sb_read_offsets(path, 500, &read, &error),
                       &error);
        assert_int_equal(read.count, segments.count);
        assert_memory_equal(read.begin, segments.begin, read.count * sizeof *read.begin);
        assert_memory_equal(read.end, segments.end, read.count * sizeof *read.end);
        sb_free_segments(&read);
        sb_free_keys(&array.keys);
    }
}

static void expect_bad_offsets(int32_t *offsets, bool in_pairs, const char *cause) {
    const sb_key_file array = {
        .keys = {SB_I32, 6, offsets}, .has_rows = in_pairs, .rows = 3, .row_length = 2};
    assert_true(sb_write_arrays(path, &array, NULL, NULL, &error));
    sb_segments read;
    expect_refusal(sb_read_offsets(path, 10, &read, &error), &error, cause);
}

TEST(the_first_bad_offset_is_named) {
    expect_bad_offsets((int32_t[]){0, 5, 4, 3, 9, 10}, false, "position 2, 4, decreases from 5");
    expect_bad_offsets((int32_t[]){-1, 0, 1, 2, 3, 4}, false, "position 0, -1, is negative");
    expect_bad_offsets((int32_t[]){0, 1, 2, 10, 11, 12}, false,
                       "position 4, 11, passes the end of the 10 keys");
    expect_bad_offsets((int32_t[]){5, 6, 3, 2, 0, 1}, true, "position [1, 1], 2, decreases");
    expect_bad_offsets((int32_t[]){5, 9, 6, 6, 0, 6}, true, "positions 2 and 0 overlap from key 5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_are_spelled_with_plain_integers),
        cmocka_unit_test(only_gaps_leave_keys_uncovered),
        cmocka_unit_test(lengths_follow_their_form),
        cmocka_unit_test(sparse_segments_come_in_order_among_runs_of_empty_ones),
        cmocka_unit_test(a_pitch_and_a_count_leave_gaps),
        cmocka_unit_test(a_range_of_lengths_expands),
        cmocka_unit_test(a_number_of_rows_gives_that_many),
        cmocka_unit_test(saved_offsets_read_back),
        cmocka_unit_test(the_first_bad_offset_is_named),
    };
    close(mkstemp(path));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
