/* Judges the output of an operation exactly, and shows a flawed one beside a right answer. */
#ifndef SB_HARNESS_OPERATION_OPERATION_H
#define SB_HARNESS_OPERATION_OPERATION_H

#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

#include <stdio.h>

typedef struct sb_promise {
    sb_float_order float_order;
    bool stable;
} sb_promise;

/* Convicts the first flaw, and otherwise leaves the verdict alone. */
bool sb_check_sorted(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
                     sb_error *error);

/* The same for the floor, whose output is its input. */
void sb_check_copied(const sb_oracle *oracle, sb_items output, sb_verdict *verdict);

/* Prints the whole of a short input, or else the rows around `position`. Without `output.keys`,
 * as after a crash, that column is left out. */
bool sb_print_table(FILE *stream, sb_oracle *oracle, sb_promise promise, sb_items output,
                    uint64_t position, sb_error *error);

#endif
