/* What a sweep takes for the axes that the user left unset. */
#ifndef SB_HARNESS_RUN_DEFAULTS_H
#define SB_HARNESS_RUN_DEFAULTS_H

#include "harness/run/request.h"

/* Fills the unset lists of keys, values, distributions and sizes. A file of keys supplies its own
 * type, size and rows, and stands for the distribution. */
bool sb_fill_default_axes(const sb_request *request, sb_error *error);

#endif
