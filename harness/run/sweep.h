/* Runs a sweep: gives each input of the plan to the executor, and makes records of its results. The
 * GPU is left to the executor's workers, so one process may run any number of sweeps. */
#ifndef SB_HARNESS_RUN_SWEEP_H
#define SB_HARNESS_RUN_SWEEP_H

#include "harness/run/plan.h"

sb_exit sb_sweep(const sb_request *request, sb_error *error);

/* Runs the setup's sorts on a list of generated cases, with the setup's seed. It adds to the file
 * `out` those that it lacks, and prints only failures. */
sb_exit sb_measure_cases(const sb_setup *setup, const sb_case *cases, size_t count, const char *out,
                         sb_error *error);

#endif
