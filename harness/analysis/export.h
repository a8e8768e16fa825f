/* Records in other programs' formats. */
#ifndef SB_HARNESS_ANALYSIS_EXPORT_H
#define SB_HARNESS_ANALYSIS_EXPORT_H

#include "harness/records/reader.h"

#include <stdio.h>

/* A row for every case, whatever its status. */
void sb_export_csv(FILE *stream, const sb_records *records);

/* Google Benchmark's JSON for the timed cases: a row a sample, or a row a case if `medians`. */
bool sb_export_gbench(FILE *stream, const sb_records *records, bool medians, sb_error *error);

#endif
