/* Delimited text as rows of cells. libcsv does the splitting; this adds line numbers and limits. */
#ifndef SB_DATASETS_TEXT_ROWS_H
#define SB_DATASETS_TEXT_ROWS_H

#include "datasets/file_bytes.h"

#include <csv.h>
#include <stdint.h>

/* Two delimiters are special: with ' ', any run of spaces divides; with this, nothing does. */
enum { SB_NO_DELIMITER = '\0' };

typedef struct sb_rows {
    /* The current row. */
    uint64_t line; /* on which it starts, from 1 */
    char **cells;  /* without their quotes and the spaces around them */
    size_t count;  /* 0 for a blank line */
    size_t filled; /* the count without any empty cells at the end */
    bool unended;  /* the file stops within it */

    sb_error error; /* its code is 0 unless the rows ended in a failure */

    const sb_file_bytes *text;
    struct csv_parser parser;
    size_t offset;
    uint64_t lines_read, last_line;
    char *characters, *next_character;
    bool row_ended;
} sb_rows;

/* Rows that start after `last_line` are left unread, unless that is 0. */
sb_rows sb_open_rows(const sb_file_bytes *text, char delimiter, uint64_t last_line);
bool sb_next_row(sb_rows *r);
void sb_close_rows(sb_rows *r);

/* A cell that the row leaves out is empty. */
static inline const char *sb_cell(const sb_rows *rows, size_t column) {
    return column < rows->count ? rows->cells[column] : "";
}

#endif
