/* The file of records that a sweep writes, and what --resume may reuse of it. */
#ifndef SB_HARNESS_RUN_JOURNAL_H
#define SB_HARNESS_RUN_JOURNAL_H

#include "harness/records/reader.h"
#include "harness/run/plan.h"

/* Starts zeroed. */
typedef struct sb_journal {
    const char *path; /* null until it is open */
    sb_writer writer;
    sb_run_record run;
    bool has_run_line;
    sb_records earlier; /* of a resumed file */
} sb_journal;

/* The plan has its sorts. It refuses to resume a file from another device, build or seed, or one in
 * which a plug-in or an input file of this sweep had other contents. Close it either way. */
bool sb_open_journal(sb_journal *journal, const sb_plan *plan, sb_error *error);

/* The gravest record of a case in the resumed file, so that no later pass hides a failure; null if
 * it has none. */
const sb_case_record *sb_earlier_record(const sb_journal *journal, const sb_input *input,
                                        const sb_algo *algo);

/* The run line goes before the first case, so a resumed file that lacks nothing stays as it is. */
bool sb_write_journal(sb_journal *journal, const sb_case_record *record, sb_error *error);

bool sb_close_journal(sb_journal *journal, sb_error *error);

#endif
