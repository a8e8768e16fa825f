/* Reads records into memory and finds cases among them. */
#ifndef SB_HARNESS_RECORDS_READER_H
#define SB_HARNESS_RECORDS_READER_H

#include "base/error.h"
#include "harness/records/record.h"

/* Starts as {0}. It owns its records and their samples. */
typedef struct sb_records {
    const sb_run_record **runs;
    size_t run_count;
    sb_case_record *cases; /* in the order read */
    size_t case_count;
    const sb_case_record **sorted; /* by sb_compare_axes, then in the order read */
    bool cut_off;                  /* a file ended within a line, so a record is lost */
} sb_records;

/* Records of one case: more than one where runs were repeated and their files merged. */
typedef struct sb_repeats {
    const sb_case_record *const *records;
    size_t count;
} sb_repeats;

/* Adds the records of a file, or of standard input for "-"; an empty file has none. A cut-off last
 * line earns a warning on standard error. Any other bad line fails, naming file and line.
 * Free the records whether or not this succeeds. */
bool sb_records_read(sb_records *records, const char *path, sb_error *error);

bool sb_records_read_all(sb_records *records, char *const *paths, size_t count, sb_error *error);

/* For records that come from no file. A case belongs to the last run added, and its samples become
 * the set's to free. Sort the set before anything looks for a case in it. */
bool sb_records_add_run(sb_records *records, const sb_run_record *run, sb_error *error);
bool sb_records_add_case(sb_records *records, sb_case_record record, sb_error *error);
bool sb_records_sort(sb_records *records, sb_error *error);

/* The bytes of the UTF-8 byte-order mark that the text starts with, or 0. */
static inline size_t sb_byte_order_mark(const char *text, size_t length) {
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* A count of 0 if the case is absent. */
sb_repeats sb_records_find(const sb_records *records, const sb_axes *axes);

/* The repeats that start at `sorted[first]`. */
sb_repeats sb_repeats_at(const sb_records *records, size_t first);

/* Drops the cases for which `keep` is false. */
bool sb_records_filter(sb_records *records, bool (*keep)(const sb_case_record *, const void *),
                       const void *context, sb_error *error);

void sb_records_free(sb_records *records);

#endif
