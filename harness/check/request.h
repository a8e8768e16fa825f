/* What a user asks of `sortbench check`. */
#ifndef SB_HARNESS_CHECK_REQUEST_H
#define SB_HARNESS_CHECK_REQUEST_H

#include "datasets/axis_lists.h"
#include "harness/catalog/setup.h"

enum { SB_MAX_STREAMS = 64 };

typedef struct sb_check_request {
    sb_setup setup; /* null `algos`: the plug-ins' sorts, or without plug-ins all */

    const sb_axis_lists *axes; /* those that are given narrow the suite */
    const sb_keys *input;      /* the one input to try; optional */
    uint32_t parts;            /* a set of positions in sb_parts */
    unsigned repeats;          /* 0 leaves the number to the suite */
    unsigned streams;
    unsigned budget; /* seconds of random cases, for all the sorts together */
    bool quick;
    bool keep_going;
    bool strict;

    const char *save_folder;
    const char *junit_path;   /* optional */
    const char *records_path; /* optional */
    bool force;
} sb_check_request;

#endif
