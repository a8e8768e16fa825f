/* Where in a text file the keys are, judged from its first rows. */
#ifndef SB_DATASETS_TEXT_TABLE_H
#define SB_DATASETS_TEXT_TABLE_H

#include "datasets/key_file.h"
#include "datasets/text/rows.h"

typedef struct sb_table {
    char delimiter;
    size_t width;         /* the cells in every row of data */
    size_t named_width;   /* the cells in the header, less empty ones at its end; else `width` */
    size_t column;        /* from 0 */
    uint64_t header_line; /* 0 without a header */
    uint64_t first_line;  /* of data */
    bool header_guessed;  /* rather than found by the column's name */
} sb_table;

/* A source that names no column must have only one. */
bool sb_find_table(const sb_file_bytes *text, const sb_key_source *source, sb_table *table,
                   sb_error *error);

#endif
