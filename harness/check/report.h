/* Tells the user what the suite finds: on the screen as it goes, and in the files asked for. */
#ifndef SB_HARNESS_CHECK_REPORT_H
#define SB_HARNESS_CHECK_REPORT_H

#include "harness/check/suite.h"
#include "harness/records/junit.h"
#include "harness/records/writer.h"

typedef struct sb_sort_summary {
    uint64_t started_ns;
    uint64_t cases;
    uint64_t runs;
    sb_case_status worst;
    const char *remarks;   /* lines to print under the sort's own */
    const char *not_tried; /* more of them, for a sort that passes */
    sb_finding findings[SB_PART_COUNT];
    size_t finding_count;
} sb_sort_summary;

typedef struct sb_check_report {
    const sb_check_request *request;
    FILE *screen;
    bool shows_progress;
    sb_junit *junit;
    sb_writer records;
    bool has_records; /* open */

    uint64_t part_started_ns;
    sb_sort_summary sort;
    size_t sorts[SB_CASE_STATUS_COUNT]; /* by their worst status */
    const char *unchecked; /* a sort that was asked for by name, and had no case to run */
} sb_check_report;

bool sb_open_check_report(sb_check_report *report, const sb_check_request *request,
                          sb_error *error);
bool sb_report_start(sb_check_report *report, const sb_device_info *device,
                     const sb_catalog *catalog, sb_error *error);
bool sb_report_part(sb_check_report *report, const sb_suite *suite, sb_error *error);
void sb_report_sort(sb_check_report *report, const sb_suite *suite);

/* Gives the command's exit code. If the suite has not `finished`, `error` already says why. */
sb_exit sb_close_check_report(sb_check_report *report, bool finished, sb_error *error);

#endif
