/* `sortbench check`: runs the conformance suite on each chosen sort, and reports what it finds.
 *
 * The parts (parts/) draw tests from what a sort declares (suite.c), and the executor runs them
 * (test.c). A test that fails is shrunk (shrink.c), given a kind (diagnosis.c), saved with a
 * command that repeats it (finding.c), and reported (report.c). */
#ifndef SB_HARNESS_CHECK_CHECK_H
#define SB_HARNESS_CHECK_CHECK_H

#include "harness/case/choices.h"
#include "harness/execute/executor.h"

typedef struct sb_check_request {
    sb_setup setup; /* null `algos`: the plug-ins' sorts, or without plug-ins all */

    const sb_choices *axes;          /* those that are given narrow the suite */
    const sb_keys *input;            /* the one input to try; optional */
    const char *input_name;          /* as in records */
    const char *input_options;       /* that read it, each after a space */
    const sb_conditions *conditions; /* of every test; optional */
    uint32_t parts;                  /* a set of positions in sb_parts */
    unsigned repeats;                /* 0 leaves the number to the suite */
    unsigned streams;
    unsigned budget; /* seconds of random cases, for all the sorts together */
    bool quick;
    bool huge;
    bool keep_going;
    bool strict;
    bool no_shrink;

    const char *save_folder;
    const char *junit_path;   /* optional */
    const char *records_path; /* optional */
    bool force;
} sb_check_request;

sb_exit sb_check(const sb_check_request *request, sb_error *error);

#endif
