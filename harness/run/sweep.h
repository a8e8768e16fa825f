/* Runs a sweep: plans it, has a worker run it, records what comes back, and sums it up. */
#ifndef SB_HARNESS_RUN_SWEEP_H
#define SB_HARNESS_RUN_SWEEP_H

#include "harness/run/request.h"

/* It leaves the GPU to its workers, so one process may run any number of sweeps. */
sb_exit sb_sweep(const sb_request *request, sb_error *error);

#endif
