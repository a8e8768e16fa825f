/* A sweep as the user asked for it. */
#ifndef SB_HARNESS_RUN_REQUEST_H
#define SB_HARNESS_RUN_REQUEST_H

#include "datasets/axis_lists.h"
#include "datasets/key_file.h"
#include "harness/catalog/setup.h"
#include "harness/execute/stopwatch.h"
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
    sb_setup setup; /* a timeout below 0 grows with the size */

    sb_axis_lists *lists; /* planning fills the unset ones with their defaults */
    sb_given_keys given;
    uint32_t timings; /* a set of sb_timing */
    uint64_t shard;
    uint64_t shard_count;

    uint64_t samples; /* 0 leaves it to the noise */
    bool strict;

    const char *out; /* null for a new file under results/ */
    sb_write_mode out_mode;
    bool quiet;
    const char *command;
} sb_request;

#endif
