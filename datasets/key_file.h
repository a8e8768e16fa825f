/* Keys from a user's file, whatever its format. */
#ifndef SB_DATASETS_KEY_FILE_H
#define SB_DATASETS_KEY_FILE_H

#include "base/text.h"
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
    const char *column;             /* of a table: its name, or its number from 1; optional */
    char decimal_mark;              /* '.' or ','; 0 to judge by the column */
    char delimiter;                 /* 0 to judge by the first rows */
    uint64_t first_line, last_line; /* of text that hold keys, from 1; 0 leaves that end open */
    bool shuffle;
    bool borrowed; /* another file's options, which hold only where this one leaves a choice */
} sb_key_source;

typedef struct sb_key_file {
    sb_keys keys;
    bool has_rows; /* a 2-D .npy, whose shape follows */
    uint64_t rows;
    uint64_t row_length;

    /* What the user should be told of a text file. */
    uint64_t empty_cells, na_cells; /* read as NaN */
    uint64_t skipped_rows;          /* titles and empty rows, but not the header */
    sb_text guessed_header;         /* a cell that was passed over only because it is no number */
    uint64_t headless_line; /* a table's first row, read as data as no header stands above it */
    uint64_t total_line;    /* a row that was read as data, but resembles a total */
} sb_key_file;

/* With a null `type`, the file decides it. Otherwise text is read as that type, and a file that
 * states another is refused. `seed` is for shuffling. A pipe may be read more than once.
 * Free the result with sb_free_keys(&file->keys). */
bool sb_read_key_file(const sb_key_source *source, const sb_key *type, uint64_t seed,
                      sb_key_file *file, sb_error *error);

/* Reads a file of indices or offsets, of any integer type, as SB_I64. */
bool sb_read_integers(const char *path, sb_key_file *file, sb_error *error);

/* Refuses, for an output in .npy, a name that promises another format. `path` may be null. */
bool sb_check_npy_name(const char *path, sb_error *error);

#endif
