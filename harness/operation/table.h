/* Shows a flawed output beside its input and a right answer. */
#ifndef SB_HARNESS_OPERATION_TABLE_H
#define SB_HARNESS_OPERATION_TABLE_H

#include "harness/operation/checker.h"

/* Prints the whole of a short input, or else the rows around `position`. Without `output.keys`,
 * as after a crash, that column is left out. */
bool sb_print_table(FILE *stream, sb_oracle *oracle, sb_promise promise, sb_items output,
                    uint64_t position, sb_error *error);

#endif
