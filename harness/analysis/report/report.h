/* A report on some records: figures, and an index.html that needs nothing outside its folder. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_REPORT_H
#define SB_HARNESS_ANALYSIS_REPORT_REPORT_H

#include "harness/records/reader.h"

/* Creates `folder` if need be. Each section draws at most `most_workloads` workloads. */
bool sb_write_report(const sb_records *records, const char *folder, size_t most_workloads,
                     sb_error *error);

#endif
