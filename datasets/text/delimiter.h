/* What divides a text file's rows into cells, judged from its first rows. */
#ifndef SB_DATASETS_TEXT_DELIMITER_H
#define SB_DATASETS_TEXT_DELIMITER_H

#include "datasets/key_file.h"
#include "datasets/text/rows.h"

enum { SB_SAMPLED_ROWS = 200 };

typedef struct sb_grid {
    char delimiter;
    size_t width;         /* the cells in a row of data */
    bool several_columns; /* some cell beyond the first is not empty */
} sb_grid;

sb_grid sb_guess_grid(const sb_file_bytes *text, const sb_key_source *source);

bool sb_row_has_number(const sb_row *row);

/* Counts the cells that spell `name` exactly, or else in another case, and finds the last. */
size_t sb_match_name(const sb_row *row, const char *name, size_t *column);

#endif
