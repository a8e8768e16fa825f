/* Shows how far a sweep has come: a bar on a terminal, and otherwise a line now and then. */
#ifndef SB_HARNESS_RUN_PROGRESS_H
#define SB_HARNESS_RUN_PROGRESS_H

#include "harness/records/record.h"

#include <stdio.h>

/* Zeroed, it shows nothing. */
typedef struct sb_progress {
    FILE *stream;
    bool terminal;
    size_t cases;
    size_t cases_done;
    size_t failures;
    double cost;
    double cost_done;
    uint64_t started_ns;
    uint64_t shown_ns;
} sb_progress;

sb_progress sb_progress_start(FILE *stream, size_t cases, double cost, uint64_t now_ns);
void sb_progress_add(sb_progress *progress, const sb_case_record *record, double cost,
                     uint64_t now_ns);

/* Takes the bar off the screen. */
void sb_progress_end(const sb_progress *progress);

#endif
