/* Keys from a user's file, whatever its format. */
#ifndef SB_DATASETS_KEY_FILE_H
#define SB_DATASETS_KEY_FILE_H

#include "datasets/input.h"

typedef enum sb_file_format {
    SB_FORMAT_AUTO, /* .npy by its first bytes, else by the file's name, else text */
    SB_FORMAT_NPY,
    SB_FORMAT_TEXT,
    SB_FORMAT_RAW,
    SB_FORMAT_SOSD,
} sb_file_format;

typedef struct sb_key_source {
    const char *path; /* "-" is standard input */
    sb_file_format format;
    const char *column;   /* of a table: its name, or its number from 1; optional */
    bool column_optional; /* a file with nothing to choose from ignores the column */
    char decimal_mark;    /* '.' or ','; 0 to judge by the column */
    bool shuffle;
} sb_key_source;

typedef struct sb_key_file {
    sb_keys keys;
    bool has_rows; /* a 2-D .npy, whose shape follows */
    uint64_t rows;
    uint64_t row_length;
    uint64_t empty_cells;  /* read as NaN */
    uint64_t skipped_rows; /* of text: titles and empty rows, but not the header */
} sb_key_file;

/* With a null `type`, the file decides it. Otherwise text is read as that type, and a file that
 * states another is refused. `seed` is for shuffling. A pipe may be read more than once.
 * Free the result with sb_free_keys(&file->keys). */
bool sb_read_key_file(const sb_key_source *source, const sb_key *type, uint64_t seed,
                      sb_key_file *file, sb_error *error);

#endif
