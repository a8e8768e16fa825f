/* What a sweep is to do: its inputs, which are the product of its axes, and its sorts. A case is
 * one sort on one input. The inputs do not depend on the machine, so shards that run on different
 * ones still fit together. */
#ifndef SB_HARNESS_RUN_PLAN_H
#define SB_HARNESS_RUN_PLAN_H

#include "algos/refusal.h"
#include "harness/case/choices.h"
#include "harness/records/writer.h"

enum { SB_MAX_INPUTS = 1 << 22, SB_MAX_SHARDS = 1024 };

/* A sweep as the user asked for it. */
typedef struct sb_request {
    sb_setup setup;      /* a timeout below 0 grows with the size */
    sb_choices *choices; /* planning fills the unset axes with their defaults */
    sb_case base;        /* what the axes do not set: the name and options of a file of keys */
    sb_key_file files[SB_KEY_COUNT]; /* that file, read as each of the chosen types */

    const sb_case *cases; /* in place of the choices */
    size_t case_count;

    uint64_t shard, shard_count;
    uint64_t samples; /* 0 leaves it to the noise */
    bool strict;
    bool quiet;
    const char *out; /* null for a new file under results/ */
    sb_write_mode out_mode;
    const char *command;
} sb_request;

/* Every axis but the size and the sort. */
typedef struct sb_workload {
    sb_case axes;
    const sb_keys *keys;    /* null if they are generated; a smaller size takes the first of them */
    const char *input_hash; /* of the keys and offsets that come from files; null if none do */
} sb_workload;

typedef struct sb_input {
    const sb_workload *workload;
    sb_size size;
} sb_input;

typedef struct sb_plan {
    const sb_request *request;
    sb_workload *workloads;
    size_t workload_count;
    sb_input *inputs; /* of this shard; those of a workload are together, in ascending size */
    size_t input_count;

    /* Known once a worker has opened the device. */
    sb_device_info device;
    sb_catalog sorts;
} sb_plan;

/* Lists the inputs, and refuses axes that contradict each other. Free the plan either way. */
bool sb_plan_inputs(sb_plan *plan, const sb_request *request, sb_error *error);
void sb_free_plan(sb_plan *plan);

static inline sb_case sb_input_case(const sb_input *input) {
    sb_case axes = input->workload->axes;
    axes.n = input->size.count;
    return axes;
}

/* What the reason for leaving a size out of a range begins with. */
#define SB_TOO_SLOW "too slow "

/* Why a case is not to be run, as far as that can be told without its input; or null. */
const char *sb_exclusion(const sb_input *input, const sb_algo *algo, sb_reason *reason);

/* A rough guess at the seconds that a case takes, for the progress bar. */
double sb_case_cost(const sb_input *input, const sb_algo *algo);

/* The seconds that one run of a sort may take; 0 for no limit. */
double sb_time_limit(const sb_plan *plan, const sb_input *input, const sb_algo *algo);

#endif
