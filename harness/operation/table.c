#include "harness/operation/operation.h"

#include "datasets/key_text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROWS = 12 };
enum { INPUT, EXPECTED, ACTUAL, COLUMNS };

typedef struct table {
    const sb_oracle *oracle;
    bool stable;
    sb_items columns[COLUMNS];
    bool has_actual;
    int widths[COLUMNS];
    sb_range rows;
} table;

static int column_count(const table *t) {
    return t->has_actual ? COLUMNS : ACTUAL;
}

static const char *const headings[COLUMNS] = {"input", "expected", "actual"};

/* Tells one segment from another; 0 in a gap. */
static uint64_t segment_end(const table *t, uint64_t row) {
    return sb_range_around(t->oracle->segments, t->oracle->axes.n, row).end;
}

static uint64_t key_in(const table *t, int column, uint64_t row) {
    return sb_load_bits(t->columns[column].keys, sb_key_bytes(t->oracle->axes.key), row);
}

static uint64_t value_in(const table *t, int column, uint64_t row) {
    const unsigned bytes = sb_value_bytes(t->oracle->axes.value);
    return bytes ? sb_load_bits(t->columns[column].values, bytes, row) : 0;
}

static bool differs(const table *t, uint64_t row, bool values_count) {
    return key_in(t, EXPECTED, row) != key_in(t, ACTUAL, row) ||
           (values_count && value_in(t, EXPECTED, row) != value_in(t, ACTUAL, row));
}

/* A value shows as the position of the input that it came with: #3. */
static sb_text cell(const table *t, int column, uint64_t row) {
    const sb_case *axes = &t->oracle->axes;
    if (column != INPUT && segment_end(t, row) == 0 && (column < ACTUAL || !differs(t, row, true)))
        return sb_format("(gap)");
    const sb_text key = sb_key_text(axes->key, key_in(t, column, row));
    const uint64_t source = sb_index_of_value(axes->value, value_in(t, column, row));
    if (axes->value == SB_VALUE_NONE)
        return key;
    return source < axes->n ? sb_format("%s #%" PRIu64, key.text, source)
                            : sb_format("%s #?", key.text);
}

static void measure(table *t) {
    for (int column = 0; column < column_count(t); column++) {
        t->widths[column] = (int)strlen(headings[column]);
        for (uint64_t row = t->rows.begin; row < t->rows.end; row++) {
            const int width = (int)strlen(cell(t, column, row).text);
            t->widths[column] = width > t->widths[column] ? width : t->widths[column];
        }
    }
}

static void print_row(FILE *stream, const table *t, int digits, uint64_t row, uint64_t position) {
    if (row > t->rows.begin && segment_end(t, row) != segment_end(t, row - 1))
        fprintf(stream, "    %*s\n", digits, "--");
    fprintf(stream, "    %*" PRIu64, digits, row);
    for (int column = 0; column < column_count(t); column++)
        fprintf(stream, "  %*s", t->widths[column], cell(t, column, row).text);
    const bool marked = t->has_actual && differs(t, row, t->stable || row == position);
    fputs(marked ? "  <\n" : "\n", stream);
}

static sb_range rows_around(uint64_t position, uint64_t n) {
    if (n <= MOST_ROWS || position == SB_NOWHERE || position < MOST_ROWS / 2)
        return (sb_range){0, n < MOST_ROWS ? n : MOST_ROWS};
    const uint64_t end = position + MOST_ROWS / 2 < n ? position + MOST_ROWS / 2 : n;
    return (sb_range){end - MOST_ROWS, end};
}

bool sb_print_table(FILE *stream, sb_oracle *oracle, sb_promise promise, sb_items output,
                    uint64_t position, sb_error *error) {
    const uint64_t n = oracle->axes.n;
    sb_items expected = {0};
    if (n == 0 || !sb_oracle_answer(oracle, promise.float_order, &expected, error))
        return n == 0;
    table t = {.oracle = oracle,
               .stable = promise.stable,
               .columns = {oracle->input, expected, output},
               .has_actual = output.keys != NULL,
               .rows = rows_around(position, n)};

    measure(&t);
    const int digits = n < 100 ? 2 : snprintf(NULL, 0, "%" PRIu64, n);
    fprintf(stream, "    %*s", digits, "at");
    for (int column = 0; column < column_count(&t); column++)
        fprintf(stream, "  %*s", t.widths[column], headings[column]);
    fputc('\n', stream);
    for (uint64_t row = t.rows.begin; row < t.rows.end; row++)
        print_row(stream, &t, digits, row, position);
    if (n > MOST_ROWS)
        fprintf(stream, "    (%d of %" PRIu64 " rows)\n", MOST_ROWS, n);
    return true;
}
