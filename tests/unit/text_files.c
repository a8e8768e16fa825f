/* Text and CSV as people save them: the right keys, or a refusal that says where and why. */
#include "base/names.h"
#include "datasets/formats.h"
#include "datasets/key_bits.h"
#include "tests/unit/refusals.h"

typedef struct example {
    const char *text;
    const char *column;
    const char *key;
    const char *expected; /* the keys, or part of the refusal */
} example;

static sb_error error;
static sb_key_file file;
static sb_key_source options; /* but for the column and the decimal mark */

static bool read_sized(example e, size_t size, char decimal_mark) {
    sb_key type = SB_U8;
    assert_true(!e.key || sb_parse_key(e.key, &type, &error));
    sb_free_keys(&file.keys);
    file = (sb_key_file){0};
    sb_key_source source = options;
    source.column = e.column;
    source.decimal_mark = decimal_mark;
    return sb_read_text(&(sb_file_bytes){"t.csv", e.text, size}, &source, e.key ? &type : NULL,
                        &file, &error);
}

static void expect_keys(example e, size_t size, char decimal_mark) {
    if (!read_sized(e, size, decimal_mark))
        fail_msg("%s\nwas refused: %s", e.text, error.message);
    char listed[512] = "";
    FILE *stream = fmemopen(listed, sizeof listed, "w");
    for (uint64_t i = 0; i < file.keys.count; i++) {
        const sb_text key = sb_key_text(
            file.keys.type, sb_load_bits(file.keys.data, sb_key_bytes(file.keys.type), i));
        fprintf(stream, "%s%.*s", i ? " " : "", (int)strcspn(key.text, " "), key.text);
    }
    fclose(stream);
    if (strcmp(listed, e.expected) != 0)
        fail_msg("%s\ngave %s, not %s", e.text, listed, e.expected);
}

static void expect_all(const example *examples, size_t count) {
    for (size_t i = 0; i < count; i++)
        expect_keys(examples[i], strlen(examples[i].text), 0);
}

TEST(one_table_saved_in_many_ways) {
    static const char *const tables[] = {
        "id,price\n1,2.5\n2,-30\n",
        "\ufeffprice,id\r\n2.5,1\r\n-30,2",
        "id,price\r1,2.5\r2,-30\r",
        "id\tprice\n1\t2.5\n2\t-30\n",
        "id|price\n1|2.5\n2|-30\n",
        "# id price\n1   2.5\n 2 -30 \n",
        "id;price\n1;2,5\n2;-30,0\n",
        "sep=;\nid;price\n1;2,5\n2;\u221230\n",
        "\"id\",\"price\"\n\"a,\"\"b\"\"\nc\",\"2,5\"\n\"d\",\"-30\"\n",
        "id,price\n2\" nail,2.5\nx;y,-30\n",
        " id , PRICE \n 1 ,\u00a0+2.5 \n 2 , \" -3e1 \"\n",
        "Prices, 2024\nby shop, in euros\n\nid;price\n1;2,5\n2;-30\n",
        "Price,,\n,,\nid,price,\n1,2.5,\n,,\n\n2,-30,\n\n",
        "id,price\n1,2.5,\n2,-30,\n",
        "price\n2,5\n-30,0\n",
        "price,tags\n2.5,\"3;4;5\"\n-30,6;7;8\n",
        "Price,price\n1,2.5\n2,-30\n",
        "caf\xe9,price\n\xe9,2.5\n\xff,-30\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        expect_all(&(example){tables[i], "price", "f32", "2.5 -30"}, 1);
    static const char utf16[] = "\xff\xfex\0\n\0"
                                "7\0\n\0";
    expect_keys((example){utf16, "x", NULL, "7"}, sizeof utf16 - 1, 0);
}

TEST(columns_need_no_name) {
    static const example examples[] = {
        {"3\n1\n2", NULL, NULL, "3 1 2"},
        {"A title\n\nkey\n3\n1\n", NULL, NULL, "3 1"},
        {"A title\n\"\"\nof 2024\nkey\n3\n4\n", NULL, NULL, "3 4"},
        {",a\n0,5\n1,6\n", "1", NULL, "0 1"},
        {"\u4fa1\u683c1\n3\n", NULL, NULL, "3"},
        {"\u20ac/kg\n3\n", NULL, NULL, "3"},
        {"3,\n1,\n", NULL, NULL, "3 1"},
        {"1,5\n2,6\n", "2", NULL, "5 6"},
        {"a,b\n1,5\n2,6\n", "1", NULL, "1 2"},
        {"a,b\nx,\ny,6\n", "2", NULL, "nan 6"},
        {"Prices, 2024\na;b\n1,5;x\n2,5;y\n", "1", NULL, "1.5 2.5"},
        {"land,2024\nx,5\n", "2024", NULL, "5"},
    };
    expect_all(examples, COUNT_OF(examples));
}

TEST(numbers_in_their_usual_spellings) {
    static const example examples[] = {
        {"nan\nNaN\n-nan\n-nan(ind)\n1.#QNAN\n.nan\n", NULL, "f32", "nan nan -nan -nan nan nan"},
        {"inf\n-Inf\n+Infinity\n-1.#INF00\n\u221e\n", NULL, "f16", "inf -inf inf -inf inf"},
        {"-0\n0\n-0.0\n.5\n5.\n1E-45\n", NULL, "f32", "-0 0 -0 0.5 5 1e-45"},
        {"1.00000005960464477539062500000001\n", NULL, "f32", "1.0000001"},
        {"00501\n7.0\n1e3\n-0\n", NULL, "u16", "501 7 1000 0"},
        {"-9223372036854775808\n9007199254740993\n", NULL, NULL,
         "-9223372036854775808 9007199254740993"},
        {"1\n18446744073709551615\n", NULL, NULL, "1 18446744073709551615"},
        {"x;y\n1.234;a\n2.000,5;b\n", "x", NULL, "1234 2000.5"},
        {"x,y\n\"1,234\",a\n\"1,000,000\",b\n", "x", "u32", "1234 1000000"},
        {"x;y\n1,234;a\n", "x", NULL, "1.234"},
        {"9007199254740994.00\n1e23\ninf\n", NULL, NULL, "9007199254740994 1e+23 inf"},
        {"1.234\n", NULL, NULL, "1.234"},
    };
    expect_all(examples, COUNT_OF(examples));
}

TEST(the_user_can_settle_the_decimal_mark) {
    static const char table[] = "x\n1,234\n";
    expect_keys((example){table, "x", NULL, "1234"}, sizeof table - 1, '.');
    expect_keys((example){table, NULL, NULL, "1.234"}, sizeof table - 1, ',');
}

TEST(what_is_left_out_is_counted) {
    expect_all(&(example){"Title\na,b\n1,\n\n2,7\n3,\"\"\n\n", "b", "f32", "nan 7 nan"}, 1);
    assert_int_equal(file.empty_cells, 2);
    assert_int_equal(file.skipped_rows, 2);
    assert_string_equal(file.guessed_header.text, "");
    expect_all(&(example){"O5\n3\n", NULL, NULL, "3"}, 1);
    assert_string_equal(file.guessed_header.text, "O5");
    expect_all(&(example){"x\n\"\"\n1\n", NULL, NULL, "nan 1"}, 1);
}

TEST(na_and_cells_left_out_are_missing) {
    expect_all(
        &(example){"\"\",\"x\"\n\"1\",NA\n\"2\",7\n\"3\"\n\"4\",NA\n", "x", NULL, "nan 7 nan nan"},
        1);
    assert_true(file.na_cells == 2 && file.empty_cells == 1);
    static const example examples[] = {
        {"NA\n2\n", NULL, NULL, "nan 2"},
        {"id,x,note\n1,3,late\n2,1\n3,2\n", "x", NULL, "3 1 2"},
        {"id,x,note\n1,3\n2,1,ok\n", "2", NULL, "3 1"},
        {"id;y;x\n1;3\n2;1;2,5\n3;4\n", "x", NULL, "nan 2.5 nan"},
        {"id,x\n1\n2,6\n3,7\n", "2", NULL, "nan 6 7"},
        {"name,x\ntea,2\njam\nrye,1\n", "x", NULL, "2 nan 1"},
        {"id,x\n1\n2\n3,6\n", "x", NULL, "nan nan 6"},
    };
    expect_all(examples, COUNT_OF(examples));
}

TEST(the_delimiter_follows_the_header_and_the_numbers) {
    static const example examples[] = {
        {"a,b,tags\n1,2,3;4\n5,6,7;8\n", "2", NULL, "2 6"},
        {"1,5;2,5\n3,5;4,5\n", "2", NULL, "2.5 4.5"},
        {"1,a\n2,x;5;y\n3,c\n", "1", NULL, "1 2 3"},
        {"The price list\nprice\n1\n2\n", "price", NULL, "1 2"},
        {"Units, price\nprice\n1\n2\n", "price", NULL, "1 2"},
        {"# made by us\n# on day 12\n1.5 2\n3 4\n", "1", NULL, "1.5 3"},
        {"Prices, by shop, in euros\n9,5;tea\n5,25;jam", "1", NULL, "9.5 5.25"},
        {"Title 2024\nid, unit price\n1, 2\n", "unit price", NULL, "2"},
    };
    expect_all(examples, COUNT_OF(examples));
}

TEST(a_possible_header_or_total_is_pointed_out) {
    expect_all(&(example){"Title\nland,1980\nx,5\n", "2", NULL, "1980 5"}, 1);
    assert_true(file.headless_line == 2 && !file.total_line);
    expect_all(&(example){"a,b\nx,1\nSubtotal x,1\ny,7\n", "b", NULL, "1 1 7"}, 1);
    assert_true(file.total_line == 3 && !file.headless_line);
    expect_all(&(example){"a,b\nx,1\ny,-2\nz,8\nGesamt,7\n", "b", "i8", "1 -2 8 7"}, 1);
    assert_int_equal(file.total_line, 5);
    expect_all(&(example){"0.1\n0.2\nNA\n0.4\n0.7\n", NULL, "f32", "0.1 0.2 nan 0.4 0.7"}, 1);
    assert_true(file.total_line == 5 && !file.headless_line);
    expect_all(&(example){"1\n2\n3\n4\n", NULL, NULL, "1 2 3 4"}, 1);
    assert_true(!file.total_line && !file.headless_line);
    expect_all(&(example){"a,b\nx,2.5\ny,1.5\n,4\n", "b", NULL, "2.5 1.5 4"}, 1);
    assert_int_equal(file.total_line, 4);
    expect_all(&(example){"0\n3.5\n2.0\n", NULL, NULL, "0 3.5 2"}, 1);
    assert_int_equal(file.headless_line, 1);
}

TEST(the_user_can_settle_the_lines_and_the_delimiter) {
    static const struct {
        sb_key_source options;
        example example;
    } cases[] = {
        {{.first_line = 2}, {"site,1980\n7,3.5\n8,2.5\n", "2", NULL, "3.5 2.5"}},
        {{.first_line = 1}, {"site,1980\n7,3.5\n8,2.5\n", "2", NULL, "1980 3.5 2.5"}},
        {{.first_line = 2}, {"0\n3.5\n", NULL, NULL, "3.5"}},
        {{.first_line = 3}, {"id,x\n-,kg\n1,5\n2\n", "x", NULL, "5 nan"}},
        {{.first_line = 3}, {"id,x\n-,kg\n1,5\n", "2", NULL, "5"}},
        {{.last_line = 2}, {"a,b\nx,1\nTotals,1\n\"open", "b", NULL, "1"}},
        {{.last_line = 3}, {"a,b\nx,1\nTotals,2\n", "b", NULL, "1 2"}},
        {{.delimiter = ':'}, {"a:b\n1:2\n", "b", NULL, "2"}},
        {{.delimiter = ',', .first_line = 1}, {"1,5;2,5\n", "3", NULL, "5"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        options = cases[i].options;
        expect_all(&cases[i].example, 1);
        assert_true(!file.headless_line && !file.skipped_rows);
    }
    options = (sb_key_source){0};
}

TEST(doubt_is_refused_with_its_place) {
    static const example examples[] = {
        {"", NULL, NULL, "t.csv: holds no keys"},
        {"a,b\n", "a", NULL, "holds no keys"},
        {"a,b\n1,2\n", NULL, NULL, "has 2 columns"},
        {"a,b\nx,1\nTotal,1\n\n", "b", NULL, "line 3: the last row is labelled as a total"},
        {"1 234\n2 345\n", NULL, NULL, "has 2 columns"},
        {"id,price\n1,2\n", "prize", NULL, "unknown column 'prize'; did you mean 'price'?"},
        {"1,2\n", "price", NULL, "has no header"},
        {"a,a\n1,2\n", "a", NULL, "2 columns are named 'a'"},
        {"a,b\n\"x\ny\",1\nz,1O\n", "b", NULL, "line 4, column 2: '1O' is not a number"},
        {"1O\n2\n", NULL, NULL, "line 1, column 1: '1O'"},
        {"key\nN/A\n2\n", NULL, "f32", "line 2, column 1: 'N/A'"},
        {"key\nabout 5\n2\n3\n", NULL, NULL, "line 2, column 1: 'about 5'"},
        {"", "a", NULL, "holds no keys"},
        {"\uff11\uff12\n3\n", NULL, NULL, "line 1, column 1: '\uff11\uff12' is not a number"},
        {"a,b\nx,\uff0d\uff15\ny,2\n", "2", NULL, "line 2, column 2"},
        {"\u0663\n3\n", NULL, NULL, "line 1, column 1"},
        {"\u20ac5\n3\n", NULL, NULL, "line 1, column 1"},
        {"\u00a35\n3\n", NULL, NULL, "line 1, column 1"},
        {"\u20135\n3\n", NULL, NULL, "line 1, column 1"},
        {"\ufeff\ufeff5\n3\n", NULL, NULL, "line 1, column 1"},
        {"#5\n3\n", NULL, NULL, "line 1, column 1"},
        {"a,b\n1,2\n", "3", NULL, "give --column a number from 1 to 2"},
        {"0x10\n", NULL, "f32", "is not a number"},
        {"a,b\n1,\n", "b", "i32", "line 2, column 2: '' is an empty cell"},
        {"1.5\n", NULL, "i32", "not a whole number"},
        {"nan\n", NULL, "i32", "not a whole number"},
        {"255\n256\n", NULL, "u8", "line 2, column 1: '256' is out of range for u8"},
        {"-128\n-129\n", NULL, "i8", "'-129' is out of range"},
        {"-1\n", NULL, "u64", "out of range"},
        {"18446744073709551616\n", NULL, NULL, "out of range for u64"},
        {"1e39\n", NULL, "f32", "out of range"},
        {"1e-9\n", NULL, "f16", "out of range"},
        {"9007199254740993\n0.5\n", NULL, NULL, "would be rounded"},
        {"9007199254740993.0\n", NULL, NULL, "would be rounded"},
        {"a,b\n\"1,234\",x\n", "a", NULL, "'1,234' is ambiguous"},
        {"a;b\n1.234;x\n", "a", NULL, "'1.234' is ambiguous"},
        {"a;b\n1,5;x\n2.5;y\n", "a", NULL, "line 3, column 1: '2.5' does not fit"},
        {"a,b\n1,2\n1,5,2\n3,4\n", "b", NULL, "line 3: 3 cells where the table has 2"},
        {"a,b\n1,5,2,5\n", "b", NULL, "line 2: 4 cells where the table has 2"},
        {"a,b\n1,2\n3,4\n5", "a", NULL, "line 4: 1 cell"},
        {"a,b\n1,x\n2,\"open\n3,y\n", "a", NULL, "line 3, column 2: a quote is never closed"},
        {"day,site,1980\n1,7,3.5\n2,7,2.5\n", "3", NULL,
         "like a header; give --lines 2.. if it is"},
        {"a,b\nx,1\nTotals,1\n", "b", NULL, "as a total; give --lines ..2 to leave it out"},
        {"a,b,c\n1,x,1\n,Total,5\n", "c", NULL, "line 3: the last row is labelled as a total"},
        {"a,b\nx,1\ny,3\nTotal,4\nMean,2\n", "b", NULL, "as one; give --lines ..3 to leave it out"},
        {"a,b\n1,x\n2,y\n3,TOTAL (all)\n", "a", NULL, "as a total, and adds up as one"},
        {"Prices, euros\ntea;41,19\njam;7,39\n", "2", NULL, "--delimiter , or --delimiter ';'"},
        {"a,b\nx,1\nSource: us\n", "b", NULL, "line 3: the last row is one cell of text"},
        {"a,b,c\n---\n1,2,3\n", "b", NULL, "line 2: 1 cell where the table has 3"},
        {"a,b,c\n1,2,3\n4,5", "b", NULL, "line 3: too few cells and no line end"},
        {"a b c\n1 2\n3 4 5\n", "b", NULL, "line 2: 2 cells where the table has 3"},
        {"1,5\n2\n3,25\n", "1", NULL, "line 2: 1 cell where the table has 2"},
        {"a,b\n1,oops\n2,3\n", "2", NULL, "line 2, column 2: 'oops' is not a number"},
        {"a,b\n1,NA\n", "b", "i32", "'NA' is a missing value"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        expect_refusal(read_sized(examples[i], strlen(examples[i].text), 0), &error,
                       examples[i].expected);
    expect_refusal(read_sized((example){.text = "1\n\0"}, 3, 0), &error, "is not text");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_table_saved_in_many_ways),
        cmocka_unit_test(columns_need_no_name),
        cmocka_unit_test(numbers_in_their_usual_spellings),
        cmocka_unit_test(the_user_can_settle_the_decimal_mark),
        cmocka_unit_test(what_is_left_out_is_counted),
        cmocka_unit_test(na_and_cells_left_out_are_missing),
        cmocka_unit_test(the_delimiter_follows_the_header_and_the_numbers),
        cmocka_unit_test(a_possible_header_or_total_is_pointed_out),
        cmocka_unit_test(the_user_can_settle_the_lines_and_the_delimiter),
        cmocka_unit_test(doubt_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
