/* What a sweep tells the user: a heading, its progress, and at the end what it found. */
#ifndef SB_HARNESS_RUN_SUMMARY_H
#define SB_HARNESS_RUN_SUMMARY_H

#include "harness/records/reader.h"
#include "harness/run/plan.h"

typedef struct sb_summary {
    const sb_plan *plan;
    const char *path;         /* of the records */
    sb_records records;       /* one for each case that is done, resumed ones included */
    struct sb_tally *tallies; /* for each sort */
    size_t counts[SB_CASE_STATUS_COUNT];

    /* Of the cases that are not resumed. */
    size_t cases, cases_done;
    double cost, cost_done;
    uint64_t started_ns, shown_ns;
} sb_summary;

/* Free the summary whether or not it succeeds. */
bool sb_open_summary(sb_summary *summary, const sb_plan *plan, const sb_run_record *run,
                     const char *path, sb_error *error);
void sb_free_summary(sb_summary *summary);

/* Keeps a copy of a record of the plan's sort numbered `sort`. Its strings must last. */
bool sb_add_to_summary(sb_summary *summary, size_t sort, const sb_case_record *record,
                       sb_error *error);

/* Prints the heading, once `cases` and `cost` are set. */
void sb_start_progress(sb_summary *summary);

/* After a case: a bar on a terminal, and otherwise a line now and then. */
void sb_show_progress(sb_summary *summary, const sb_axes *latest, double cost);
void sb_end_progress(const sb_summary *summary);

void sb_print_interruption(const sb_summary *summary);

/* Prints the summary of a finished sweep, and returns its exit code. */
sb_exit sb_conclude(sb_summary *summary, sb_error *error);

#endif
