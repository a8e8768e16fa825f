/* Brings the output of a sort that ran elsewhere into the form that the checker judges. */
#ifndef SB_HARNESS_OPERATION_FOREIGN_H
#define SB_HARNESS_OPERATION_FOREIGN_H

#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

typedef struct sb_foreign_output {
    const sb_keys *sorted;  /* null to take the keys that the indices pick */
    const sb_keys *indices; /* SB_I64; optional. The oracle has u64 values if they are given. */
    bool indices_in_range;  /* they count from the start of their row, and not of the input */
} sb_foreign_output;

/* Fills `keys` and `values`, which the caller frees, unless it convicts of a wrong length or an
 * index out of range. Whatever the output holds between segments is ignored. */
bool sb_adopt_output(const sb_oracle *oracle, const sb_foreign_output *foreign, sb_keys *keys,
                     sb_keys *values, sb_verdict *verdict, sb_error *error);

#endif
