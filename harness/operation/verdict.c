#include "harness/operation/verdict.h"

#include <stdarg.h>
#include <stdio.h>

void sb_convict(sb_verdict *verdict, sb_flaw flaw, uint64_t position, const char *format, ...) {
    verdict->status = flaw == SB_FLAW_CRASH  ? SB_CASE_CRASHED
                      : flaw == SB_FLAW_HANG ? SB_CASE_TIMEOUT
                                             : SB_CASE_WRONG;
    verdict->flaw = flaw;
    verdict->position = position;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->detail, sizeof verdict->detail, format, arguments);
    va_end(arguments);
}

void sb_skip(sb_verdict *verdict, const char *format, ...) {
    *verdict = (sb_verdict){.status = SB_CASE_SKIPPED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->detail, sizeof verdict->detail, format, arguments);
    va_end(arguments);
}

void sb_excuse(sb_verdict *verdict) {
    const sb_verdict found = *verdict;
    verdict->status = SB_CASE_UNDEFINED;
    snprintf(verdict->detail, sizeof verdict->detail, "NaN is outside its contract; %.350s",
             found.flaw == SB_FLAW_NONE ? "it ranked NaNs above all numbers" : found.detail);
}
