/* Whether each segment of an output holds the elements that went in, in whatever order. */
#ifndef SB_HARNESS_OPERATION_ELEMENTS_H
#define SB_HARNESS_OPERATION_ELEMENTS_H

#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

/* Convicts of SB_FLAW_ELEMENTS or of nothing. The oracle must have given an answer. */
bool sb_check_elements(const sb_oracle *oracle, sb_items output, sb_verdict *verdict,
                       sb_error *error);

/* Compares sums of hashes: one pass, and no memory. It is never grounds for an `ok`. */
bool sb_elements_seem_kept(const sb_oracle *oracle, sb_items output);

#endif
