/* The summary's tables: for each range of sizes, the fastest of ours and the fastest reference. */
#ifndef SB_HARNESS_RUN_WINNERS_H
#define SB_HARNESS_RUN_WINNERS_H

#include "harness/run/plan.h"

#include <stdio.h>

/* Prints as many workloads as fit a screen or two, and says how many it left out. */
void sb_print_winners(FILE *stream, const sb_plan *plan);

#endif
