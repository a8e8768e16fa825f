/* What a user asks of `sortbench check`. */
#ifndef SB_HARNESS_CONFORMANCE_REQUEST_H
#define SB_HARNESS_CONFORMANCE_REQUEST_H

#include "datasets/axis_lists.h"
#include "harness/device/device.h"

enum { SB_MAX_STREAMS = 64 };

typedef struct sb_check_request {
    sb_device_choice device;
    const char *algos; /* null for the plug-ins' sorts, or without plug-ins for all */
    const char *const *plugins;
    size_t plugin_count;

    const sb_axis_lists *axes; /* those that are given narrow the suite */
    const sb_keys *input;      /* the one input to try; optional */
    uint32_t parts;            /* a set of positions in sb_parts */
    uint64_t seed;
    unsigned repeats; /* 0 leaves the number to the suite */
    unsigned streams;
    unsigned budget; /* seconds of random cases, for all the sorts together */
    double timeout;
    bool quick;
    bool unguarded;
    bool keep_going;
    bool strict;

    const char *save_folder;
    const char *junit_path;   /* optional */
    const char *records_path; /* optional */
    bool force;
} sb_check_request;

#endif
