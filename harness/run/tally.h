/* Counts a sweep's cases by status, and keeps the first of each sort's troubles for the summary. */
#ifndef SB_HARNESS_RUN_TALLY_H
#define SB_HARNESS_RUN_TALLY_H

#include "base/error.h"
#include "harness/records/record.h"

#include <stdio.h>

typedef struct sb_trouble {
    char *first; /* owned */
    size_t count;
} sb_trouble;

typedef struct sb_tally {
    size_t counts[SB_CASE_STATUS_COUNT];
    sb_trouble (*troubles)[SB_CASE_STATUS_COUNT]; /* for each sort */
    size_t sort_count;
    sb_error first_skip; /* what to say if no case runs */
} sb_tally;

bool sb_tally_open(sb_tally *tally, size_t sort_count, sb_error *error);
void sb_tally_free(sb_tally *tally);

/* Most skipped cases are routine, so one is a trouble only if it `lacks_memory`. */
bool sb_tally_add(sb_tally *tally, size_t sort, const sb_case_record *record, bool lacks_memory,
                  sb_error *error);

size_t sb_tally_failures(const sb_tally *tally, bool strict);
size_t sb_tally_total(const sb_tally *tally);

/* With `strict`, undefined cases are among the failures. */
void sb_print_failures(FILE *stream, const sb_tally *tally, bool strict);
void sb_print_other_troubles(FILE *stream, const sb_tally *tally, bool strict);
void sb_print_counts(FILE *stream, const sb_tally *tally);

#endif
