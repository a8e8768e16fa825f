/* What a sweep and a check are both told: which sorts to run, where, and how. */
#ifndef SB_HARNESS_CATALOG_SETUP_H
#define SB_HARNESS_CATALOG_SETUP_H

#include "harness/device/device.h"

typedef struct sb_setup {
    const char *algos;
    const char *const *plugins;
    size_t plugin_count;
    sb_device_choice device;
    uint64_t seed;
    double timeout; /* seconds; 0 for none */
    bool unguarded;
} sb_setup;

#endif
