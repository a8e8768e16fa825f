/* Every guess made here is held against every row afterwards, so a wrong one ends in a refusal
 * that names a line, and not in wrong keys. */
#include "datasets/text/table.h"

#include "base/names.h"
#include "datasets/text/cell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLED_ROWS = 200 };

static bool any_cell(const sb_row *row, bool (*test)(const char *cell)) {
    for (size_t i = 0; i < row->filled; i++)
        if (test(row->cells[i]))
            return true;
    return false;
}

static bool has_comma(const char *cell) {
    return strchr(cell, ',') != NULL;
}

/* The widths of the first rows that hold a number. */
typedef struct sample {
    size_t widths[SAMPLED_ROWS];
    size_t count;
    size_t most_filled;
    size_t rows_seen;
    bool any_comma_within; /* a cell */
} sample;

static sb_row_step add_to_sample(const sb_row *row, void *context, sb_error *error) {
    (void)error;
    sample *s = context;
    if (any_cell(row, sb_is_numeral)) {
        s->widths[s->count++] = row->count;
        s->any_comma_within |= any_cell(row, has_comma);
        s->most_filled = row->filled > s->most_filled ? row->filled : s->most_filled;
    }
    s->rows_seen += row->filled > 0;
    return s->count < SAMPLED_ROWS && s->rows_seen < 50 * (size_t)SAMPLED_ROWS ? SB_NEXT_ROW
                                                                               : SB_ENOUGH_ROWS;
}

/* Of two widths that are equally common, the earlier wins. */
static size_t commonest_width(const sample *s, size_t *votes) {
    size_t commonest = 1;
    *votes = 0;
    for (size_t i = 0; i < s->count; i++) {
        size_t alike = 0;
        for (size_t j = i; j < s->count; j++)
            alike += s->widths[j] == s->widths[i];
        if (alike > *votes) {
            *votes = alike;
            commonest = s->widths[i];
        }
    }
    return commonest;
}

static const sb_table one_column = {.delimiter = SB_NO_DELIMITER, .width = 1, .named_width = 1};

/* The delimiter that cuts the most rows to one width. Commas and spaces also occur inside cells,
 * so they lose ties. Returns whether any column but the first holds something. */
static bool choose_delimiter(const sb_file_bytes *text, char decimal_mark, sb_table *table) {
    *table = one_column;
    size_t most_votes = 0, most_filled = 0;
    for (const char *delimiter = "\t;|, "; *delimiter; delimiter++) {
        if (*delimiter == ' ' && most_votes > 0)
            break;
        sample s = {0};
        sb_error wrong_delimiter;
        sb_visit_rows(text, *delimiter, add_to_sample, &s, &wrong_delimiter);
        size_t votes;
        const size_t width = commonest_width(&s, &votes);
        const bool bare_decimals = *delimiter == decimal_mark && width == 2 && !s.any_comma_within;
        if (width > 1 && votes > most_votes && !bare_decimals) {
            *table = (sb_table){.delimiter = *delimiter, .width = width, .named_width = width};
            most_votes = votes;
            most_filled = s.most_filled;
        }
    }
    return most_filled > 1;
}

typedef struct search {
    const sb_file_bytes *text;
    const char *name;
    sb_table *table;
    size_t rows_seen;
    size_t header_width;
} search;

/* numpy.savetxt starts its header with "# ". */
static const char *header_name(const sb_row *row, size_t column) {
    const char *cell = row->cells[column];
    return column == 0 && strncmp(cell, "# ", 2) == 0 ? cell + 2 : cell;
}

static size_t count_matches(const sb_row *row, const char *name,
                            int (*compare)(const char *, const char *), size_t *column) {
    size_t matches = 0;
    for (size_t i = 0; i < row->filled; i++) {
        if (compare(header_name(row, i), name) == 0) {
            *column = i;
            matches++;
        }
    }
    return matches;
}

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
    size_t matches = count_matches(row, s->name, strcmp, &column);
    if (matches == 0)
        matches = count_matches(row, s->name, strcasecmp, &column);
    if (s->table->header_line && any_cell(row, sb_is_numeral) && row->count == s->table->width)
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
    return (s->rows_seen += row->filled > 0) < SAMPLED_ROWS ? SB_NEXT_ROW : SB_ENOUGH_ROWS;
}

/* With no name to look for, the data starts at the first row that could be data, and the header
 * is the last row of the table's width above that. */
static sb_row_step find_first_data(const sb_row *row, void *context, sb_error *error) {
    (void)error;
    search *s = context;
    sb_table *table = s->table;
    const bool has_key = table->column < row->count;
    const bool empty_key = has_key && !*row->cells[table->column];
    const bool data =
        (has_key && sb_looks_like_data(row->cells[table->column])) ||
        (row->count == table->width && any_cell(row, sb_is_numeral)) ||
        (empty_key && row->count == table->width &&
         (table->width == 1 || (row->filled > 0 && table->named_width > 1 && table->header_line)));
    if (data) {
        table->first_line = row->line;
        return SB_ENOUGH_ROWS;
    }
    if (row->filled > 0 && row->count == table->width)
        take_header(s, row);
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
    if (!s->table->header_line)
        return SB_BAD_FILE(error, s->text,
                           "has no header that names a column '%s'; give --column a number",
                           s->name);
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
    const char *column = source->column;
    const bool several_columns = choose_delimiter(text, source->decimal_mark, table);
    if (!column && several_columns)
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
    if (!column)
        table->named_width = 1;
    return true;
}
