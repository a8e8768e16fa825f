/* `sortbench check`: runs the conformance suite on each chosen sort, and reports what it finds. */
#ifndef SB_HARNESS_CHECK_SUITE_H
#define SB_HARNESS_CHECK_SUITE_H

#include "harness/check/request.h"

sb_exit sb_check(const sb_check_request *request, sb_error *error);

#endif
