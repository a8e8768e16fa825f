/* Where in a text file the keys are. */
#ifndef SB_DATASETS_TEXT_TABLE_H
#define SB_DATASETS_TEXT_TABLE_H

#include "datasets/key_file.h"
#include "datasets/text/rows.h"

typedef struct sb_table {
    char delimiter;
    size_t column;        /* from 0 */
    size_t width;         /* the cells in a full row */
    size_t named_width;   /* the cells that may be filled: no more than the header names */
    uint64_t header_line; /* 0 without a header */
    uint64_t first_line;  /* of data */
    sb_text header;       /* the column's, if the user neither named it nor gave the first line */
} sb_table;

/* A source that names no column must have only one. */
bool sb_find_table(const sb_file_bytes *text, const sb_key_source *source, sb_table *table,
                   sb_error *error);

#endif
