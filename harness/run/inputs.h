/* The inputs of a sweep: the product of its axes, less those of other shards. Neither depends on
 * the machine, so shards that run on different ones still fit together. */
#ifndef SB_HARNESS_RUN_INPUTS_H
#define SB_HARNESS_RUN_INPUTS_H

#include "harness/case/case.h"
#include "harness/run/request.h"

enum { SB_MAX_INPUTS = 1 << 22 };

/* Every axis but the size and the sort. */
typedef struct sb_workload {
    sb_case axes;
    sb_timing timing;
    const sb_keys *given; /* null for generated keys; a smaller size takes the first of them */
    size_t distribution;  /* its place in the user's list */
    const char *given_name;
    const char *segments_name;
    sb_text distribution_name;
    sb_text bits_name;
} sb_workload;

typedef struct sb_input {
    const sb_workload *workload;
    uint64_t n;
    bool named; /* outright, rather than by a range */
} sb_input;

/* Starts zeroed. The inputs of a workload are together, in ascending size. */
typedef struct sb_inputs {
    sb_workload *workloads;
    sb_input *items;
    size_t count;
} sb_inputs;

/* Refuses axes that contradict each other. Free the inputs whether or not it succeeds. */
bool sb_list_inputs(const sb_request *request, sb_inputs *inputs, sb_error *error);
void sb_free_inputs(sb_inputs *inputs);

/* Keeps part `shard` of `count` parts of about equal cost. */
bool sb_keep_shard(sb_inputs *inputs, size_t shard, size_t count, sb_error *error);

sb_case sb_input_case(const sb_input *input);

/* The strings live as long as the inputs and the sort. */
sb_axes sb_input_axes(const sb_input *input, const sb_algo *algo);

#endif
