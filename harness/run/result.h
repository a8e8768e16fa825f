/* What a worker found of one case, and the record that it becomes. */
#ifndef SB_HARNESS_RUN_RESULT_H
#define SB_HARNESS_RUN_RESULT_H

#include "harness/operation/verdict.h"
#include "harness/run/plan.h"

typedef struct sb_result {
    size_t index; /* of the case */
    sb_verdict verdict;
    bool lacks_memory; /* the reason why it was skipped */
    uint64_t scratch_bytes;
    sb_emu_counts counts;
    size_t sample_count;
    double samples_ns[SB_MAX_SAMPLES];
} sb_result;

/* It borrows the result's samples, and has no `detail`. */
sb_case_record sb_result_record(const sb_plan *plan, const sb_result *result);

/* The cause and, unless the case was skipped, the command that repeats it. The caller frees it;
 * null without memory. */
char *sb_result_detail(const sb_plan *plan, const sb_result *result);

#endif
