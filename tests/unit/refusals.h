/* cmocka, and a check that bad input was refused for the right reason. */
#ifndef SB_TESTS_UNIT_REFUSALS_H
#define SB_TESTS_UNIT_REFUSALS_H

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void expect_refusal(bool succeeded, const sb_error *error, const char *cause) {
    if (succeeded)
        fail_msg("accepted, where \"%s\" was expected", cause);
    if (!strstr(error->message, cause))
        fail_msg("no \"%s\" in: %s", cause, error->message);
    assert_int_equal(error->code, SB_EXIT_USAGE);
}

static inline void expect_success(bool succeeded, const sb_error *error) {
    if (!succeeded)
        fail_msg("refused: %s", error->message);
}

#endif
