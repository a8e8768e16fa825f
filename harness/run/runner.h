/* The worker's part of a sweep: makes each input, checks each sort on it, and times the sound. */
#ifndef SB_HARNESS_RUN_RUNNER_H
#define SB_HARNESS_RUN_RUNNER_H

#include "harness/execute/supervisor.h"
#include "harness/run/plan.h"

/* Runs every case that is not settled; an attempt's number is its case's index. If the plan is
 * incomplete, the first message is an sb_device_info. Every other is an sb_result, cut off after
 * its last sample. */
bool sb_run_plan(sb_plan *plan, sb_worker *worker, sb_error *error);

#endif
