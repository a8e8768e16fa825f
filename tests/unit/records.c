/* Format 1 keeps its meaning, and a file of it survives being cut off anywhere. */
#include "harness/records/junit.h"
#include "harness/records/reader.h"
#include "harness/records/writer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#define SAMPLE FIXTURES "/format-1.jsonl"

static char path[] = P_tmpdir "/sortbench-records-XXXXXX";
static sb_error error;

static sb_records load(const char *file) {
    sb_records records = {0};
    assert_true(sb_records_read(&records, file, &error));
    return records;
}

static char *contents(const char *file) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *stream = fopen(file, "r");
    assert_true(stream && getdelim(&text, &capacity, 0, stream) > 0);
    fclose(stream);
    return text;
}

static void save(const char *text, size_t length) {
    FILE *stream = fopen(path, "w");
    assert_true(stream && fwrite(text, 1, length, stream) == length);
    fclose(stream);
}

static void needs_only_the_basic_fields(void **state) {
    (void)state;
    sb_records records = load(SAMPLE);
    const sb_case_record *cases = records.cases;
    assert_int_equal(records.case_count, 6);
    assert_string_equal(cases[0].run->device, "Some GPU");
    assert_true(cases[0].time_ns.middle == 11650 && cases[0].time_ns.high == 11712);
    assert_true(cases[0].sample_count == 3 && cases[0].samples_ns[0] == 11712);
    assert_true(cases[0].role == SB_CONTENDER && cases[1].role == SB_REFERENCE);
    assert_true(cases[2].role == SB_FLOOR && cases[2].axes.n == UINT64_C(1) << 33);
    assert_true(cases[3].run->seed == UINT64_MAX && cases[3].not_native);
    assert_true(cases[4].counted && cases[4].counts.warp_exchanges == 77);
    assert_true(cases[5].role == SB_CONTENDER && cases[5].status == SB_CASE_WRONG);
    sb_records_free(&records);
}

static void writes_the_sample_back_byte_for_byte(void **state) {
    (void)state;
    sb_records records = load(SAMPLE);
    sb_writer writer;
    assert_true(sb_writer_open(&writer, path, SB_WRITE_REPLACE, &error));
    assert_true(sb_write_run(&writer, records.runs[1], &error));
    for (size_t i = 3; i < records.case_count; i++)
        assert_true(sb_write_case(&writer, &records.cases[i], &error));
    assert_true(sb_writer_close(&writer, &error));
    char *sample = contents(SAMPLE), *written = contents(path);
    assert_string_equal(written, strstr(sample + 1, "{\"type\":\"run\""));
    free(sample);
    free(written);
    sb_records_free(&records);
}

static void finds_each_case_and_its_repeats(void **state) {
    (void)state;
    sb_records records = load(SAMPLE);
    assert_true(sb_records_read(&records, SAMPLE, &error));
    for (size_t i = 0; i < 6; i++) {
        sb_axes axes = records.cases[i].axes;
        const sb_repeats found = sb_records_find(&records, &axes);
        assert_int_equal(found.count, 2);
        assert_ptr_equal(found.records[0], &records.cases[i]);
        assert_ptr_equal(found.records[1], &records.cases[i + 6]);
        axes.bits = "0:1";
        assert_int_equal(sb_records_find(&records, &axes).count, 0);
    }
    sb_records_free(&records);
}

static size_t append_and_count(const sb_case_record *record) {
    sb_writer writer;
    assert_true(sb_writer_open(&writer, path, SB_WRITE_APPEND, &error));
    assert_true(sb_write_run(&writer, record->run, &error));
    assert_true(sb_write_case(&writer, record, &error));
    assert_true(sb_writer_close(&writer, &error));
    sb_records records = load(path);
    const size_t count = records.run_count + records.case_count;
    sb_records_free(&records);
    return count;
}

static void carries_on_after_a_cut_at_any_byte(void **state) {
    (void)state;
    sb_records sample = load(SAMPLE);
    char *text = contents(SAMPLE);
    size_t whole_lines = 0;
    for (size_t cut = 0; whole_lines < 2; cut++) {
        whole_lines += text[cut] == '\n';
        save(text, cut);
        sb_records records = load(path);
        assert_int_equal(records.run_count + records.case_count, whole_lines);
        assert_int_equal(append_and_count(sample.cases), whole_lines + 2);
        sb_records_free(&records);
    }
    free(text);
    sb_records_free(&sample);
}

static void keeps_a_case_whose_detail_is_not_utf8(void **state) {
    (void)state;
    sb_records sample = load(SAMPLE);
    sample.cases[5].detail = "caf\xe9.csv";
    save("", 0);
    assert_int_equal(append_and_count(&sample.cases[5]), 2);
    sb_records_free(&sample);
}

static void refuses_an_existing_file_and_reports_a_full_disk(void **state) {
    (void)state;
    sb_writer writer;
    assert_false(sb_writer_open(&writer, path, SB_WRITE_NEW, &error));
    assert_int_equal(error.code, SB_EXIT_USAGE);
    assert_true(sb_writer_open(&writer, "/dev/full", SB_WRITE_NEW, &error));
    assert_false(sb_write_run(&writer, &(sb_run_record){.device = "x"}, &error));
    assert_int_equal(error.code, SB_EXIT_MACHINE);
    assert_true(sb_writer_close(&writer, &error));
}

static void refuses_a_second_writer_and_leaves_the_file(void **state) {
    (void)state;
    sb_writer first, second;
    assert_true(sb_writer_open(&first, path, SB_WRITE_REPLACE, &error));
    assert_true(sb_write_run(&first, &(sb_run_record){.device = "x"}, &error));
    assert_false(sb_writer_open(&second, path, SB_WRITE_APPEND, &error));
    assert_false(sb_writer_open(&second, path, SB_WRITE_REPLACE, &error));
    assert_true(sb_writer_close(&first, &error));
    sb_records records = load(path);
    assert_int_equal(records.run_count, 1);
    sb_records_free(&records);
}

/* So an axis that is added without its parser, printer or field fails here. */
static void keeps_every_axis_of_a_case(void **state) {
    (void)state;
    const char *const texts[SB_AXIS_COUNT] = {
        [SB_AXIS_KEY] = "bf16",          [SB_AXIS_VALUE] = "u64",
        [SB_AXIS_DIST] = "low-bits:3",   [SB_AXIS_ORDER] = "asc",
        [SB_AXIS_SEGMENTS] = "rows:5:8", [SB_AXIS_TIMING] = "warm",
        [SB_AXIS_BITS] = "1:9",          [SB_AXIS_FLOAT_ORDER] = "less",
        [SB_AXIS_OP] = "topk:7",         [SB_AXIS_BUFFERS] = "double",
        [SB_AXIS_ANY_NAN] = "true",
    };
    sb_case axes = {.n = 40};
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        assert_int_equal(texts[axis] != NULL, sb_is_workload_axis(axis));
        assert_true(!texts[axis] || sb_axis_table[axis].parse(texts[axis], &axes, &error));
    }
    const sb_case_record written = {.axes = sb_case_axes(&axes, &(sb_algo){.name = "a"})};
    sb_case_record read = {0};
    json_t *object = sb_encode_case(&written);
    assert_true(sb_decode_case(object, &read, &error));
    json_decref(object);
    assert_int_equal(sb_compare_axes(&read.axes, &written.axes), 0);
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (texts[axis])
            assert_string_equal(sb_axis_value(&read.axes, axis), texts[axis]);
}

static void junit_times_have_three_decimals(void **state) {
    (void)state;
    sb_junit *junit = sb_junit_open(path, "suite", &error);
    assert_non_null(junit);
    sb_junit_add(junit, &(sb_junit_test){.group = "a", .name = "b", .seconds = 0.0123456});
    sb_junit_add(junit, &(sb_junit_test){.group = "a", .name = "c", .seconds = 2});
    assert_true(sb_junit_close(junit, &error));
    char *text = contents(path);
    assert_true(strstr(text, "time=\"0.012\"") && strstr(text, "time=\"2.012\""));
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_only_the_basic_fields),
        cmocka_unit_test(writes_the_sample_back_byte_for_byte),
        cmocka_unit_test(finds_each_case_and_its_repeats),
        cmocka_unit_test(carries_on_after_a_cut_at_any_byte),
        cmocka_unit_test(keeps_a_case_whose_detail_is_not_utf8),
        cmocka_unit_test(refuses_an_existing_file_and_reports_a_full_disk),
        cmocka_unit_test(refuses_a_second_writer_and_leaves_the_file),
        cmocka_unit_test(keeps_every_axis_of_a_case),
        cmocka_unit_test(junit_times_have_three_decimals),
    };
    if (close(mkstemp(path)) != 0)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
