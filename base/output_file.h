/* An output file that appears whole or not at all: it is written beside its place, then renamed.
 * The path "-" is standard output; devices and pipes are written in place. */
#ifndef SB_BASE_OUTPUT_FILE_H
#define SB_BASE_OUTPUT_FILE_H

#include "base/error.h"

#include <stdio.h>

typedef struct sb_output_file {
    FILE *stream;     /* write here without checking: committing reports any failure */
    const char *path; /* borrowed */
    char *target;     /* the path with its links followed; null when written in place */
    struct sb_temporary *temporary;
} sb_output_file;

/* Makes the signals that end a program, such as Ctrl-C, first remove its unfinished files. */
void sb_discard_outputs_on_signals(void);

/* One thread may open files, and have four open at once. */
bool sb_open_output(const char *path, sb_output_file *file, sb_error *error);

/* For files that belong together: flush each before committing any. Discards it on failure. */
bool sb_flush_output(sb_output_file *file, sb_error *error);

/* Closes the file and puts it in place. On failure, what was at the path stays. */
bool sb_commit_output(sb_output_file *file, sb_error *error);

/* Closes the file and leaves no trace of it. Harmless on a zeroed or committed file. */
void sb_discard_output(sb_output_file *file);

/* Like mkdir -p. */
bool sb_make_folders(const char *folder, sb_error *error);

#endif
