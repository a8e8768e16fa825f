/* .npy, raw and SOSD files, built here byte by byte. */
#include "datasets/formats.h"
#include "tests/unit/refusals.h"

#include <stdio.h>

static sb_error error;
static sb_key_file file;

static void forget_file(void) {
    sb_free_keys(&file.keys);
    file = (sb_key_file){0};
}

/* The keys' bytes are 1, 2, 3 and so on. */
static bool read_npy(int version, const char *dictionary, int key_bytes, const sb_key *type) {
    char data[512];
    FILE *stream = fmemopen(data, sizeof data, "w");
    const size_t length = strlen(dictionary);
    fprintf(stream, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, 1, version == 1 ? 2 : 4, stream);
    fputs(dictionary, stream);
    for (int i = 1; i <= key_bytes; i++)
        fputc(i, stream);
    const sb_file_bytes bytes = {"k.npy", data, (size_t)ftell(stream)};
    fclose(stream);
    forget_file();
    return sb_read_npy(&bytes, type, &file, &error);
}

#define HEADER(descr, fortran, shape)                                                              \
    "{'descr': " descr ", 'fortran_order': " fortran ", 'shape': " shape ", }\n"

static void expect_bytes(sb_key type, const char *expected) {
    assert_int_equal(file.keys.type, type);
    assert_int_equal(file.keys.count * sb_key_bytes(type), strlen(expected));
    assert_memory_equal(file.keys.data, expected, strlen(expected));
}

TEST(npy_of_every_version_and_byte_order) {
    for (int version = 1; version <= 3; version++) {
        expect_success(read_npy(version, HEADER("'<i2'", "False", "(2,)"), 4, NULL), &error);
        expect_bytes(SB_I16, "\1\2\3\4");
        expect_success(read_npy(version, HEADER("'>f4'", "False", "(2,)"), 8, NULL), &error);
        expect_bytes(SB_F32, "\4\3\2\1\10\7\6\5");
    }
    expect_success(
        read_npy(1, "{\"shape\":(2L,),\"fortran_order\":False,\"descr\":\"|u1\"}", 2, NULL),
        &error);
    expect_bytes(SB_U8, "\1\2");
}

TEST(npy_rows_in_either_order) {
    expect_success(read_npy(1, HEADER("'|u1'", "True", "(2, 3)"), 6, NULL), &error);
    expect_bytes(SB_U8, "\1\3\5\2\4\6");
    assert_true(file.has_rows && file.rows == 2 && file.row_length == 3);
    expect_success(read_npy(1, HEADER("'>f8'", "True", "(5, 0)"), 0, NULL), &error);
    assert_true(file.keys.count == 0 && file.rows == 5);
}

TEST(bf16_travels_as_opaque_bytes_or_integers) {
    expect_success(read_npy(1, HEADER("'|V2'", "False", "(1,)"), 2, NULL), &error);
    expect_bytes(SB_BF16, "\1\2");
    expect_success(read_npy(1, HEADER("'<u2'", "False", "(1,)"), 2, &(sb_key){SB_BF16}), &error);
    expect_bytes(SB_BF16, "\1\2");
    expect_refusal(read_npy(1, HEADER("'<f2'", "False", "(1,)"), 2, &(sb_key){SB_BF16}), &error,
                   "holds f16 keys, not bf16");
}

TEST(bad_npy_headers_are_refused) {
    static const char *const cases[][2] = {
        {HEADER("'<u4'", "False", "(3,)"),
         "truncated: its header promises 3 keys in 12 bytes, but 8"},
        {HEADER("'<u4'", "False", "(1,)"), "too long"},
        {HEADER("'<u8'", "False", "(1099511627776,)"), "truncated"},
        {HEADER("'<u4'", "False", "(4611686018427387906,)"), "more than 2^48"},
        {HEADER("'|u1'", "False", "(4294967296, 4294967296)"), "more than 2^48"},
        {HEADER("'<u4'", "False", "(-2,)"), "malformed"},
        {HEADER("'<u4'", "False", "(1, 2, 1)"), "3 dimensions"},
        {HEADER("'<u8'", "False", "()"), "0 dimensions"},
        {HEADER("'<c8'", "False", "(1,)"), "dtype '<c8'"},
        {HEADER("''", "False", "(1,)"), "dtype ''"},
        {HEADER("[('a', '<u8')]", "False", "(1,)"), "structured"},
        {"{'descr': '<u4', 'shape': (2,)}", "malformed"},
        {"{'descr': '<u4", "malformed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(read_npy(1, cases[i][0], 8, NULL), &error, cases[i][1]);
    expect_refusal(read_npy(4, "{}", 0, NULL), &error, "version 4");
    expect_refusal(sb_read_npy(&(sb_file_bytes){"k", "\x93NUMPY\2\0\xff\xff\xff\xff{", 13}, NULL,
                               &file, &error),
                   &error, "truncated within");
}

TEST(raw_and_sosd_must_fit_their_type) {
    const sb_file_bytes bytes = {"k", "\2\0\0\0\0\0\0\0abcdefgh", 16};
    forget_file();
    expect_success(sb_read_sosd(&bytes, NULL, &file, &error), &error);
    expect_bytes(SB_U32, "abcdefgh");
    expect_refusal(sb_read_sosd(&bytes, &(sb_key){SB_U64}, &file, &error), &error,
                   "has 4 bytes for each key");
    expect_refusal(sb_read_sosd(&(sb_file_bytes){"k", bytes.data, 12}, NULL, &file, &error), &error,
                   "promises 2 keys");
    forget_file();
    expect_success(sb_read_raw(&(sb_file_bytes){"k", "abcd", 4}, &(sb_key){SB_F16}, &file, &error),
                   &error);
    expect_bytes(SB_F16, "abcd");
    expect_refusal(sb_read_raw(&(sb_file_bytes){"k", "abc", 3}, &(sb_key){SB_F16}, &file, &error),
                   &error, "no multiple of 2");
    expect_refusal(sb_read_raw(&bytes, NULL, &file, &error), &error, "give --key");
}

#define FILE_OF(name, text)                                                                        \
    { name, text, sizeof(text) - 1 }

TEST(other_formats_are_named) {
    static const struct {
        sb_file_bytes bytes;
        const char *expected;
    } cases[] = {
        /* As SOSD, this would be 8 keys of 4 bytes. */
        {FILE_OF("k", "\x08\0\0\0\0\0\0\0{\"x\":{\"data_offsets\":[0,0]}}    "),
         "a safetensors file"},
        {FILE_OF("k", "PK\3\4\0\0arr_0.npy"), ".npz archive, which sortbench does not read; unzip"},
        {FILE_OF("k.npy", "PK\3\4\0\0k/data.pkl"), "a PyTorch file"},
        {FILE_OF("pytorch_model.bin", "PK\3\4\0\0k/data.pkl"), "torch.load"},
        {FILE_OF("k.bin", "\x80\2\x8a\n"), "give --input-format raw"},
        {FILE_OF("k.csv", "PK\3\4\0\0xl/workbook.xml"), "save the sheet as CSV"},
        {FILE_OF("k", "PK\3\4\0\0keys.csv"), "a zip archive"},
        {FILE_OF("k", "PAR1\0\0\0\0PAR1"), "pyarrow.parquet"},
        {FILE_OF("k", "ARROW1\0\0"), "an Arrow"},
        {FILE_OF("k", "\x89HDF\r\n\x1a\n"), "an HDF5 file"},
        {FILE_OF("k.onnx", "\x08\x07\0"), "an ONNX model"},
        {FILE_OF("k.csv", "\x1f\x8b\x08\0"), "zcat"},
        {FILE_OF("k.json", "[3, 1, 2]"), "is JSON"},
    };
    sb_file_format format;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(sb_detect_format(&cases[i].bytes, &format, &error), &error,
                       cases[i].expected);
}

TEST(our_formats_are_not_mistaken_for_those) {
    static const struct {
        sb_file_bytes bytes;
        sb_file_format format;
    } cases[] = {
        {FILE_OF("k", "PAR1,PAR2\n1,2\n"), SB_FORMAT_TEXT},
        {FILE_OF("k.mat", "1\n2\n"), SB_FORMAT_TEXT},
        {FILE_OF("k.jsonl", "1\n2\n"), SB_FORMAT_TEXT},
        {FILE_OF("k.u32", "\x1f\x8b\x08\0"), SB_FORMAT_RAW},
        {FILE_OF("k", "\1\0\0\0\0\0\0\0{\"\0\0"), SB_FORMAT_SOSD},
        {FILE_OF("k.pt", "\x93NUMPY\1\0"), SB_FORMAT_NPY},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sb_file_format format = SB_FORMAT_AUTO;
        expect_success(sb_detect_format(&cases[i].bytes, &format, &error), &error);
        assert_int_equal(format, cases[i].format);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npy_of_every_version_and_byte_order),
        cmocka_unit_test(npy_rows_in_either_order),
        cmocka_unit_test(bf16_travels_as_opaque_bytes_or_integers),
        cmocka_unit_test(bad_npy_headers_are_refused),
        cmocka_unit_test(raw_and_sosd_must_fit_their_type),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(our_formats_are_not_mistaken_for_those),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
