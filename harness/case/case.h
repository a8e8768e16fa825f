/* A case is one job for a sort: the operation, the types, the keys and their shape. Each member is
 * set by one row of the table in axes.c. Zeroed, it is an ascending sort of no keys. */
#ifndef SB_HARNESS_CASE_CASE_H
#define SB_HARNESS_CASE_CASE_H

#include "base/numbers.h"
#include "datasets/distributions.h"
#include "datasets/segments.h"

#include <sortbench/algo.h>

typedef enum sb_timing {
    SB_TIMING_COLD,
    SB_TIMING_WARM,
    SB_TIMING_GRAPH,
    SB_TIMING_WALL,
    SB_TIMING_NONE,
    SB_TIMING_COUNT,
} sb_timing;

extern const char *const sb_timing_names[SB_TIMING_COUNT];

typedef struct sb_case {
    sb_op op;
    uint64_t k; /* of a top-k */
    sb_buffers buffers;
    bool any_nan; /* the user allows it, whatever the sort declares */
    sb_key key;
    sb_value value;
    sb_order order;
    bool names_float_order; /* otherwise each sort is held to its own */
    sb_float_order float_order;
    sb_bits bits;
    sb_segment_spec segments;
    sb_timing timing;
    uint64_t n;
    uint64_t seed;
    sb_distribution distribution;

    /* For keys that are not generated; otherwise null. */
    const char *file_name;    /* stands for the distribution in records: "file:F", "shrunk" */
    const char *file_options; /* " --input F ...", quoted for a shell */
} sb_case;

/* Refuses axes that contradict each other, such as a bit range on float keys. */
bool sb_check_case(const sb_case *axes, sb_error *error);

sb_float_order sb_held_float_order(const sb_case *axes, const sb_algo *algo);

/* The case's problem without buffers or a segment count: enough for sb_refusal(). */
sb_problem sb_case_shape(const sb_case *axes, const sb_algo *algo);

#endif
