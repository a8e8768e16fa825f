/* Narrows records to the cases that the axis options of an analysis command match. */
#ifndef SB_HARNESS_RECORDS_FILTER_H
#define SB_HARNESS_RECORDS_FILTER_H

#include "harness/records/reader.h"

/* Each is a comma-separated list, or null to keep everything. An item is a value as `run` takes it,
 * a name as records spell it, a glob, or `all`. A plain range A..B holds every number between. */
typedef struct sb_filter {
    const char *on[SB_AXIS_COUNT];
    const char *rows;    /* numbers of rows or fixed segments */
    const char *exclude; /* names and globs of sorts */
} sb_filter;

/* Narrows each of `count` sets. It refuses an item that matches no record of any set, and a filter
 * that leaves them all empty. */
bool sb_filter_records(sb_records *sets, size_t count, const sb_filter *filter, sb_error *error);

/* Reads the files into one set and narrows it. It fails if there are no cases. */
bool sb_load_records(sb_records *records, char *const *paths, size_t count, const sb_filter *filter,
                     sb_error *error);

#endif
