/* Finds the ways in which a caller's problem can contradict itself. Each function returns null,
 * or the first fault as text, which it may have stored in `reason`. */
#ifndef SB_ALGOS_MISUSE_H
#define SB_ALGOS_MISUSE_H

#include "algos/refusal.h"

/* Looks at no pointer. */
const char *sb_shape_misuse(const sb_problem *problem, sb_reason *reason);

/* For a sound shape, whose sort uses `scratch_bytes` of the scratch. */
const char *sb_buffer_misuse(const sb_problem *problem, size_t scratch_bytes, sb_reason *reason);

#endif
