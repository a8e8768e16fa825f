/* A JUnit XML report of one test suite, as CI systems read it. */
#ifndef SB_HARNESS_RECORDS_JUNIT_H
#define SB_HARNESS_RECORDS_JUNIT_H

#include "base/error.h"

#include <stdio.h>

/* Writes `text` so that it stays text in XML or HTML, between tags or as a quoted attribute. What
 * XML cannot hold becomes a question mark. */
void sb_print_markup_text(FILE *stream, const char *text);

typedef enum sb_junit_outcome {
    SB_JUNIT_PASSED,
    SB_JUNIT_FAILED,
    SB_JUNIT_ERROR, /* no verdict could be reached */
    SB_JUNIT_SKIPPED,
} sb_junit_outcome;

typedef struct sb_junit_test {
    const char *group; /* JUnit's class name: the algorithm */
    const char *name;
    sb_junit_outcome outcome;
    const char *message; /* optional, and may have many lines; the first is the headline */
    double seconds;      /* written with three decimals, the most that JUnit's schema allows */
} sb_junit_test;

typedef struct sb_junit sb_junit;

/* Creates the file at once, so that a bad path fails before the work. Borrows both strings.
 * Null on failure. */
sb_junit *sb_junit_open(const char *path, const char *suite, sb_error *error);

/* Copies what it needs. A failure shows when the report is closed. */
void sb_junit_add(sb_junit *junit, const sb_junit_test *test);

/* Writes the report and frees it. */
bool sb_junit_close(sb_junit *junit, sb_error *error);

#endif
