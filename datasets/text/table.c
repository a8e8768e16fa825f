/* Every guess made here is held against every row afterwards, so a wrong one ends in a refusal
 * that names a line, and not in wrong keys. */
#include "datasets/text/table.h"

#include "base/names.h"
#include "datasets/text/cell.h"
#include "datasets/text/delimiter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    const sb_file_bytes *text;
    const char *name;
    sb_table *table;
    size_t rows_seen;
    size_t header_width;
} search;

static void take_header(search *s, const sb_row *row) {
    s->table->header_line = row->line;
    s->table->first_line = row->line + 1;
    s->table->named_width = row->filled;
    s->header_width = row->count;
}

/* A title may be the column's very name, so a fuller row with the name, above the data, wins. */
static sb_row_step find_named_header(const sb_row *row, void *context, sb_error *error) {
    search *s = context;
    size_t column = 0;
    const size_t matches = sb_match_name(row, s->name, &column);
    if (s->table->header_line && sb_row_has_number(row) && row->count == s->table->width)
        return SB_ENOUGH_ROWS;
    if (matches > 1) {
        sb_set_bad_file(error, s->text,
                        "line %" PRIu64 ": %zu columns are named '%s'; give --column a number",
                        row->line, matches, s->name);
        return SB_ROW_FAILED;
    }
    if (matches == 1 && (!s->table->header_line || row->filled >= s->table->named_width)) {
        take_header(s, row);
        s->table->column = column;
    }
    return (s->rows_seen += row->filled > 0) < SB_SAMPLED_ROWS ? SB_NEXT_ROW : SB_ENOUGH_ROWS;
}

/* An empty or spoiled key, such as "about 5", must not pass for the header's second line. */
static bool could_be_bad_key(const char *key, const sb_table *table) {
    const char *last_word = strrchr(key, ' ');
    if (!*key)
        return table->header_line || table->width == 1;
    return table->header_line && last_word && sb_is_numeral(last_word + 1);
}

/* With no name to look for, the header is the last row of the table's width above the first
 * number, and the data starts below it. */
static sb_row_step find_first_data(const sb_row *row, void *context, sb_error *error) {
    (void)error;
    search *s = context;
    sb_table *table = s->table;
    const char *key = table->column < row->count ? row->cells[table->column] : "";
    const bool full = row->count == table->width;
    if (sb_looks_like_data(key) || (full && sb_row_has_number(row)))
        return SB_ENOUGH_ROWS;
    if (full && could_be_bad_key(key, table))
        return SB_NEXT_ROW;
    if (full && row->filled > 0)
        take_header(s, row);
    else if (row->filled > 0)
        table->first_line = row->line + 1;
    return SB_NEXT_ROW;
}

static sb_row_step suggest_name(const sb_row *row, void *context, sb_error *error) {
    search *s = context;
    if (row->line < s->table->header_line)
        return SB_NEXT_ROW;
    size_t index;
    sb_error unknown = {0};
    sb_find_name("column", s->name, (const char *const *)row->cells, row->filled, &index, &unknown);
    sb_set_bad_file(error, s->text, "line %" PRIu64 ": %s", row->line, unknown.message);
    return SB_ROW_FAILED;
}

static bool refuse_name(search *s, sb_error *error) {
    s->table->column = s->table->width - 1;
    if (!sb_visit_rows(s->text, s->table->delimiter, find_first_data, s, error))
        return false;
    if (!s->table->header_line || sb_is_numeral(s->name))
        return SB_BAD_FILE(
            error, s->text,
            "has no header that names a column '%s'; give --column a number from 1 to %zu", s->name,
            s->table->width);
    return sb_visit_rows(s->text, s->table->delimiter, suggest_name, s, error);
}

static bool find_by_name(search *s, sb_error *error) {
    sb_table *table = s->table;
    if (!sb_visit_rows(s->text, table->delimiter, find_named_header, s, error))
        return false;
    if (!table->header_line)
        return refuse_name(s, error);
    /* Under a lone name, commas and spaces are part of the numbers. */
    if (s->header_width == 1 && (table->delimiter == ',' || table->delimiter == ' ')) {
        table->delimiter = SB_NO_DELIMITER;
        table->width = 1;
    }
    if (table->width < table->named_width)
        table->width = s->header_width;
    return true;
}

/* A number beyond the table's width is a name, such as 2024. */
static size_t column_number(const char *column, size_t width) {
    char *end;
    const unsigned long number = strtoul(column, &end, 10);
    return *end || number > width ? 0 : number;
}

bool sb_find_table(const sb_file_bytes *text, const sb_key_source *source, sb_table *table,
                   sb_error *error) {
    if (text->size == 0)
        return SB_BAD_FILE(error, text, "holds no keys");
    const sb_grid grid = sb_guess_grid(text, source);
    const char *column = source->borrowed && !grid.several_columns ? NULL : source->column;
    *table =
        (sb_table){.delimiter = grid.delimiter, .width = grid.width, .named_width = grid.width};
    if (!column && grid.several_columns)
        return SB_BAD_FILE(error, text,
                           "has %zu columns; choose one with --column NAME or --column NUMBER%s",
                           table->width,
                           table->delimiter == ',' && table->width == 2
                               ? ", or give --decimal-mark , if its commas are decimal"
                               : "");
    search s = {.text = text, .name = column, .table = table};
    const size_t number = column ? column_number(column, table->width) : 1;
    if (number == 0)
        return find_by_name(&s, error);
    table->column = number - 1;
    if (!sb_visit_rows(text, table->delimiter, find_first_data, &s, error))
        return false;
    table->header_guessed = table->header_line != 0;
    if (!column)
        table->named_width = 1;
    return true;
}
