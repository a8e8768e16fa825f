/* Tells the user what the suite finds: on the screen as it goes, and in the files asked for. */
#ifndef SB_HARNESS_CHECK_REPORT_H
#define SB_HARNESS_CHECK_REPORT_H

#include "harness/check/messages.h"
#include "harness/check/request.h"
#include "harness/records/junit.h"
#include "harness/records/writer.h"

typedef struct sb_sort_summary {
    uint64_t started_ns;
    uint64_t cases;
    uint64_t runs;
    sb_case_status worst;
    char *remarks; /* owned; lines to print under the sort's own */
} sb_sort_summary;

typedef struct sb_check_report {
    const sb_check_request *request;
    FILE *screen;
    bool shows_progress;
    sb_junit *junit;
    sb_writer records;
    bool has_records; /* open */

    uint64_t part_started_ns;
    char *part_finding; /* owned */
    sb_case_status part_status;
    sb_sort_summary sort;
    size_t sorts[SB_CASE_STATUS_COUNT]; /* by their worst status */
} sb_check_report;

bool sb_check_report_open(sb_check_report *report, const sb_check_request *request,
                          sb_error *error);
bool sb_check_report_take(sb_check_report *report, const sb_check_message *message,
                          sb_error *error);

/* Gives the command's exit code. If the suite has not `finished`, `error` already says why. */
sb_exit sb_check_report_close(sb_check_report *report, bool finished, sb_error *error);

#endif
