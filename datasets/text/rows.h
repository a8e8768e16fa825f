/* Delimited text as rows of cells. libcsv does the splitting; this adds line numbers and limits. */
#ifndef SB_DATASETS_TEXT_ROWS_H
#define SB_DATASETS_TEXT_ROWS_H

#include "datasets/file_bytes.h"

#include <stdint.h>

/* Two delimiters are special: with ' ', any run of spaces divides; with this, nothing does. */
enum { SB_NO_DELIMITER = '\0' };

typedef struct sb_row {
    uint64_t line;      /* on which it starts, from 1 */
    char *const *cells; /* without their quotes and the spaces around them */
    size_t count;       /* 0 for a blank line */
    size_t filled;      /* the count without any empty cells at the end */
} sb_row;

typedef enum sb_row_step { SB_NEXT_ROW, SB_ENOUGH_ROWS, SB_ROW_FAILED } sb_row_step;

typedef sb_row_step sb_row_visitor(const sb_row *row, void *context, sb_error *error);

bool sb_visit_rows(const sb_file_bytes *text, char delimiter, sb_row_visitor *visit, void *context,
                   sb_error *error);

#endif
