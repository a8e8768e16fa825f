/* The paths that a user names, and whether two of them are one file. */
#ifndef SB_BASE_PATHS_H
#define SB_BASE_PATHS_H

#include "base/error.h"

#include <string.h>

/* "-" is standard input or output. A null path is neither. */
static inline bool sb_is_standard_stream(const char *path) {
    return path && strcmp(path, "-") == 0;
}

/* Refuses an output that is, however it is spelled, the other output or one of the inputs. Any
 * path may be null. */
bool sb_check_outputs(const char *first, const char *second, const char *const *inputs,
                      size_t input_count, sb_error *error);

#endif
