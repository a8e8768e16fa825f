/* The worker's part of a sweep: makes each input, checks each sort on it, and times the sound. */
#ifndef SB_HARNESS_SWEEP_RUNNER_H
#define SB_HARNESS_SWEEP_RUNNER_H

#include "harness/isolation/supervisor.h"
#include "harness/sweep/plan.h"
#include "harness/verify/verdict.h"

/* A worker that finds the plan incomplete first sends an sb_device_info. Every other message is
 * a result, cut off after its last sample. */
typedef struct sb_result {
    size_t index; /* of the case */
    sb_verdict verdict;
    bool lacks_memory; /* the reason why it was skipped */
    uint64_t scratch_bytes;
    sb_emu_counts counts;
    size_t sample_count;
    double samples_ns[SB_MAX_SAMPLES];
} sb_result;

/* Runs every case that is not settled. */
bool sb_run_plan(sb_plan *plan, sb_worker *worker, sb_error *error);

/* What the loss of a worker says of the case that it was running. */
void sb_result_of_loss(const sb_loss *loss, sb_result *result);

#endif
