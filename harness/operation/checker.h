/* Judges an output exactly, segment by segment: gaps untouched, the same keys bit for bit, each
 * value still with its key, the order, and stability where it is promised. */
#ifndef SB_HARNESS_OPERATION_CHECKER_H
#define SB_HARNESS_OPERATION_CHECKER_H

#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

typedef struct sb_promise {
    sb_float_order float_order;
    bool stable;
} sb_promise;

/* Convicts the first flaw, in the order above, and otherwise leaves the verdict alone. */
bool sb_check_sorted(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
                     sb_error *error);

/* The same for the floor, whose output is its input. */
void sb_check_copied(const sb_oracle *oracle, sb_items output, sb_verdict *verdict);

#endif
