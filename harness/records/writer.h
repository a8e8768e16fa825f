/* Writes records. Each goes to the file in one piece before the call returns, so that an
 * interrupt or a full disk loses no finished case. Nothing is buffered, so forking is safe. */
#ifndef SB_HARNESS_RECORDS_WRITER_H
#define SB_HARNESS_RECORDS_WRITER_H

#include "base/error.h"
#include "harness/records/record.h"

typedef enum sb_write_mode {
    SB_WRITE_NEW,     /* refuses a file that exists, naming --resume and --force */
    SB_WRITE_REPLACE, /* --force */
    SB_WRITE_APPEND,  /* --resume: the first write drops a cut-off last line */
} sb_write_mode;

typedef struct sb_writer {
    int descriptor;
    const char *path; /* borrowed */
    bool is_file;     /* rather than a device or a pipe, which holds no records to lose */
    bool needs_mending;
} sb_writer;

/* "-" is standard output. It refuses a file that another writer has open. */
bool sb_writer_open(sb_writer *writer, const char *path, sb_write_mode mode, sb_error *error);
bool sb_write_run(sb_writer *writer, const sb_run_record *run, sb_error *error);

/* Times are rounded to whole nanoseconds. */
bool sb_write_case(sb_writer *writer, const sb_case_record *record, sb_error *error);
bool sb_writer_close(sb_writer *writer, sb_error *error);

#endif
