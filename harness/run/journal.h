/* The file of records that a sweep writes. */
#ifndef SB_HARNESS_RUN_JOURNAL_H
#define SB_HARNESS_RUN_JOURNAL_H

#include "harness/run/plan.h"

/* Starts zeroed. */
typedef struct sb_journal {
    const char *path; /* null until it is open */
    sb_text default_path;
    sb_writer writer;
    bool has_run_line;
} sb_journal;

/* Refuses to resume a file from another device, build or seed. The plan is complete. */
bool sb_journal_open(sb_journal *journal, const sb_plan *plan, sb_error *error);

/* The run line goes before the first case, so a resumed file that lacks nothing stays as it is. */
bool sb_journal_write(sb_journal *journal, const sb_plan *plan, const sb_case_record *record,
                      sb_error *error);

bool sb_journal_close(sb_journal *journal, sb_error *error);

#endif
