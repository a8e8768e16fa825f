#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void sb_set_error(sb_error *error, sb_exit code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
