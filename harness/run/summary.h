/* What a sweep tells the user as it starts and as it ends. */
#ifndef SB_HARNESS_RUN_SUMMARY_H
#define SB_HARNESS_RUN_SUMMARY_H

#include "harness/run/plan.h"
#include "harness/run/tally.h"

void sb_print_heading(const sb_plan *plan, size_t left, const char *destination);

/* `path` is that of the records. */
void sb_print_summary(const sb_plan *plan, const sb_tally *tally, const char *path);
void sb_print_interruption(const sb_plan *plan, const sb_tally *tally, const char *path);

#endif
