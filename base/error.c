#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sb_set_error(sb_error *error, sb_exit code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void sb_set_file_error(sb_error *error, const char *action, const char *path) {
    const bool machine =
        errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO || errno == ENOMEM;
    sb_set_error(error, machine ? SB_EXIT_MACHINE : SB_EXIT_USAGE, "cannot %s '%s': %s", action,
                 path, strerror(errno));
}
