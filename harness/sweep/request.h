/* A sweep as the user asked for it. */
#ifndef SB_HARNESS_SWEEP_REQUEST_H
#define SB_HARNESS_SWEEP_REQUEST_H

#include "datasets/axis_lists.h"
#include "datasets/key_file.h"
#include "harness/measure/stopwatch.h"
#include "harness/records/writer.h"

enum { SB_MAX_SHARDS = 1024 };

/* A user's file, read once for each key type. */
typedef struct sb_given_keys {
    sb_key_file files[SB_KEY_COUNT];
    size_t count;  /* 0 when the keys are generated */
    char *name;    /* stands for the distribution in records */
    char *options; /* that read it again */
} sb_given_keys;

typedef struct sb_request {
    const char *algos;
    const char *const *plugins;
    size_t plugin_count;
    sb_device_choice device;

    sb_axis_lists *lists; /* planning fills the unset ones with their defaults */
    sb_given_keys given;
    uint32_t timings; /* a set of sb_timing */
    uint64_t seed;
    uint64_t shard;
    uint64_t shard_count;

    uint64_t samples; /* 0 leaves it to the noise */
    double timeout;   /* seconds; 0 for none, and below 0 for one that grows with the size */
    bool unguarded;
    bool strict;

    const char *out; /* null for a new file under results/ */
    sb_write_mode out_mode;
    bool quiet;
    const char *command;
} sb_request;

#endif
