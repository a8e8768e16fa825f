/* The first rows are read under each delimiter. The reading that finds the column's name wins, and
 * else the one that divides the most rows with numbers. Every row is held to it afterwards. */
#include "datasets/text/table.h"

#include "base/names.h"
#include "datasets/text/cell.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLED_ROWS = 200 };

typedef struct reading {
    sb_table table;
    const char *name; /* of the column; null if it was chosen by number, or not at all */
    size_t matches;   /* of the name in the header */
    size_t header_width;
    size_t divided, undivided; /* rows with numbers */
    size_t columns;            /* the most that any of those fills */
    bool uneven;               /* they differ in width */
    bool decimal_commas;       /* one of their numbers has a comma in it */
    char rival;                /* another delimiter that fits as well */
    sb_error unknown_name;
} reading;

/* Passes over empty rows, and stops at the end of the sample. */
static bool next_sampled(sb_rows *rows, const sb_key_source *source, size_t *seen) {
    while (*seen < SAMPLED_ROWS && sb_next_row(rows)) {
        if (rows->filled > 0) {
            *seen += rows->line >= source->first_line;
            return true;
        }
    }
    return false;
}

/* A bit for each of the row's first 64 cells that passes the test. */
static uint64_t cells_that(bool (*test)(const char *), const sb_rows *row) {
    uint64_t bits = 0;
    for (size_t i = 0; i < row->filled && i < 64; i++)
        bits |= (uint64_t)test(row->cells[i]) << i;
    return bits;
}

static bool has_number(const sb_rows *row) {
    size_t i = 0;
    while (i < row->filled && !sb_is_numeral(row->cells[i]))
        i++;
    return i < row->filled;
}

static bool is_number_with_comma(const char *cell) {
    return strchr(cell, ',') && sb_is_numeral(cell);
}

static bool is_word(const char *cell) {
    return *cell && !sb_looks_like_data(cell);
}

/* The width comes from the last row with a number, which no title can be. */
static void count_rows(const sb_file_bytes *text, const sb_key_source *source, reading *r) {
    sb_rows rows = sb_open_rows(text, r->table.delimiter, source->last_line);
    for (size_t seen = 0; next_sampled(&rows, source, &seen);) {
        if (rows.line < source->first_line || !has_number(&rows))
            continue;
        r->uneven |= r->divided && rows.count != r->table.width;
        r->decimal_commas |= cells_that(is_number_with_comma, &rows) != 0;
        ++*(rows.count > 1 ? &r->divided : &r->undivided);
        r->table.width = r->table.named_width = rows.count;
        r->columns = rows.filled > r->columns ? rows.filled : r->columns;
    }
    sb_close_rows(&rows);
}

static void take_header(reading *r, const sb_rows *row) {
    r->table.header_line = row->line;
    r->table.first_line = row->line + 1;
    r->table.named_width = row->filled;
    r->header_width = row->count;
}

/* The exact spelling comes first. A title may be the column's very name, so a fuller row wins. */
static void look_for_name(reading *r, const sb_rows *row) {
    if (r->matches && row->filled < r->table.named_width)
        return;
    size_t matches = 0;
    for (int pass = 0; pass < 2 && !matches; pass++) {
        for (size_t i = 0; i < row->filled; i++) {
            if ((pass ? strcasecmp : strcmp)(row->cells[i], r->name) == 0) {
                take_header(r, row);
                r->table.column = i;
                r->matches = ++matches;
            }
        }
    }
    size_t nearest;
    if (!r->matches && !r->unknown_name.code && row->count == r->table.width && !has_number(row))
        sb_find_name("column", r->name, (const char *const *)row->cells, row->filled, &nearest,
                     &r->unknown_name);
}

/* Below a header, an empty key or a spoiled one, such as "about 5", is no second header. */
static bool could_be_bad_key(const reading *r, const sb_rows *row) {
    const char *key = sb_cell(row, r->table.column), *last_word = strrchr(key, ' ');
    if (!r->table.header_line)
        return false;
    if (row->count < r->table.width)
        return !*key && has_number(row);
    return !*key || (last_word && sb_is_numeral(last_word + 1));
}

/* A header may name cells that the last row leaves out. A row wider than all data is a title. */
static bool could_be_header(const reading *r, const sb_rows *row) {
    return row->count == r->table.width ||
           (row->count > r->table.width && row->count <= r->columns && r->table.delimiter != ' ');
}

/* With no name to look for, the header is the last full row above the first number. */
static void find_header(const sb_file_bytes *text, const sb_key_source *source, reading *r) {
    sb_rows rows = sb_open_rows(text, r->table.delimiter, source->last_line);
    for (size_t seen = 0; next_sampled(&rows, source, &seen);) {
        const char *key = sb_cell(&rows, r->table.column);
        const bool full_of_data = rows.count == r->table.width && has_number(&rows);
        if (source->first_line ? rows.line >= source->first_line
            : r->name          ? r->matches && full_of_data
                               : sb_looks_like_data(key) || full_of_data)
            break;
        if (r->name) {
            look_for_name(r, &rows);
        } else if (could_be_bad_key(r, &rows)) {
            continue;
        } else if (could_be_header(r, &rows)) {
            take_header(r, &rows);
            r->table.header = sb_format("%s", source->first_line ? "" : key);
        } else {
            r->table.first_line = rows.line + 1;
        }
    }
    sb_close_rows(&rows);
}

static reading read_under(char delimiter, const sb_file_bytes *text, const sb_key_source *source,
                          const char *column) {
    reading r = {.table = {.delimiter = delimiter, .width = 1, .named_width = 1}};
    count_rows(text, source, &r);
    char *end = NULL;
    const unsigned long number = column ? strtoul(column, &end, 10) : 1;
    /* A number beyond the table's width is a name, such as 2024. */
    if ((end && *end) || number == 0 || (number > r.table.width && number > r.columns))
        r.name = column;
    else
        r.table.column = number - 1;
    find_header(text, source, &r);
    return r;
}

static size_t score(const reading *r, const sb_key_source *source) {
    size_t rows = r->divided > r->undivided ? r->divided : 0;
    if (r->table.delimiter == SB_NO_DELIMITER && source->decimal_mark == ',')
        rows = r->undivided;
    /* A number could match data rather than a header. */
    const bool named = r->matches && (rows || !sb_is_numeral(r->name) || !r->table.delimiter);
    const bool headed = r->table.header_line && !r->uneven;
    return named ? SAMPLED_ROWS + 1 + rows : rows ? rows + headed : 0;
}

static reading best_reading(const sb_file_bytes *text, const sb_key_source *source,
                            const char *column) {
    reading best = read_under(source->delimiter, text, source, column);
    /* Commas also occur inside numbers, so they lose ties. Spaces are a last resort. */
    for (const char *next = source->delimiter ? "" : "\t;|, "; *next; next++) {
        reading r = read_under(*next, text, source, column);
        if (*next == ',' && !r.matches && best.decimal_commas && best.divided >= r.divided)
            r.rival = best.table.delimiter;
        const bool needless = *next == ' ' && best.table.delimiter && (best.matches || !r.matches);
        /* Under a lone name, commas and spaces are part of the numbers. */
        const bool lone_name = r.matches && r.header_width == 1 && strchr(", ", *next);
        if (!needless && !lone_name && score(&r, source) > score(&best, source))
            best = r;
    }
    return best;
}

/* A first row with words where all later rows have numbers is a header, whatever else it holds. */
static bool check_first_row(const sb_file_bytes *text, const sb_key_source *source,
                            const sb_table *table, sb_error *error) {
    sb_rows rows = sb_open_rows(text, table->delimiter, source->last_line);
    uint64_t first = 0, last = 0, words = 0;
    for (size_t seen = 0; next_sampled(&rows, source, &seen);) {
        if (rows.line < table->first_line)
            continue;
        words = first ? words & cells_that(sb_is_numeral, &rows) : cells_that(is_word, &rows);
        first = first ? first : rows.line;
        last = rows.line;
    }
    sb_close_rows(&rows);
    return !words || last == first ||
           SB_BAD_FILE(error, text,
                       "line %" PRIu64
                       " has numbers, but looks like a header; give --lines %" PRIu64
                       ".. if it is one, or --lines %" PRIu64 ".. if it is data",
                       first, first + 1, first);
}

static bool check_column(const sb_file_bytes *text, const reading *r, sb_error *error) {
    if (r->rival)
        return SB_BAD_FILE(error, text,
                           "its commas could divide cells or belong to numbers; give --delimiter , "
                           "or --delimiter %s",
                           r->rival == '\t' ? "tab" : sb_format("'%c'", r->rival).text);
    if (r->matches > 1)
        return SB_BAD_FILE(error, text,
                           "line %" PRIu64 ": %zu columns are named '%s'; give --column a number",
                           r->table.header_line, r->matches, r->name);
    if (!r->name || r->matches)
        return true;
    if (r->divided + r->undivided == 0)
        return SB_BAD_FILE(error, text, "holds no keys in a column '%s'", r->name);
    if (r->unknown_name.code && !sb_is_numeral(r->name))
        return SB_BAD_FILE(error, text, "%s", r->unknown_name.message);
    return SB_BAD_FILE(
        error, text, "has no header that names a column '%s'; give --column a number from 1 to %zu",
        r->name, r->table.width);
}

bool sb_find_table(const sb_file_bytes *text, const sb_key_source *source, sb_table *table,
                   sb_error *error) {
    reading r = best_reading(text, source, NULL);
    if (r.columns > 1 && !source->column)
        return SB_BAD_FILE(error, text,
                           "has %zu columns; choose one with --column NAME or --column NUMBER%s",
                           r.columns,
                           r.table.delimiter == ',' && r.columns == 2
                               ? ", or give --decimal-mark , if its commas are decimal"
                               : "");
    if (source->column && (r.columns > 1 || !source->borrowed))
        r = best_reading(text, source, source->column);
    else
        r.table.named_width = 1;
    *table = r.table;
    table->width = r.header_width > table->width ? r.header_width : table->width;
    if (source->first_line)
        table->first_line = source->first_line;
    return check_column(text, &r, error) && (table->header_line || source->first_line ||
                                             check_first_row(text, source, table, error));
}
