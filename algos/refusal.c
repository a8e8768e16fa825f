/* Holds a problem's shape against the limits that a sort's descriptor declares. */
#include "algos/refusal.h"

#include <inttypes.h>
#include <stdio.h>

static const char *missing_job(const sb_algo *algo, const sb_problem *problem) {
    static const char *const ops[] = {[SB_OP_SORT] = "a full sort",
                                      [SB_OP_ARGSORT] = "an argsort",
                                      [SB_OP_TOPK] = "an ordered top-k",
                                      [SB_OP_TOPK_UNORDERED] = "an unordered top-k"};
    static const char *const forms[] = {[SB_BUFFERS_KEEP] = "an input that must be kept",
                                        [SB_BUFFERS_DOUBLE] = "double buffers",
                                        [SB_BUFFERS_IN_PLACE] = "buffers in place"};
    if (!(sb_ops_of(algo) & SB_BIT(problem->op)))
        return ops[problem->op];
    if (!(sb_buffers_of(algo) & SB_BIT(problem->buffers)))
        return forms[problem->buffers];
    if (problem->op == SB_OP_SORT)
        return NULL;
    if (algo->key_output == (problem->indices_only ? SB_KEYS_ALWAYS : SB_KEYS_NEVER))
        return problem->indices_only ? "indices without keys" : "keys beside the indices";
    return NULL;
}

static const char *missing_feature(const sb_algo *algo, const sb_problem *problem) {
    static const char *const layouts[] = {
        [SB_ARRAY] = "a single array", [SB_ROWS] = "rows", [SB_SEGMENTS] = "segments by offsets"};
    const char *job = missing_job(algo, problem);
    if (job)
        return job;
    if (!(algo->keys & SB_BIT(problem->key)))
        return "this key type";
    if (!(algo->values & SB_BIT(problem->value)))
        return problem->value == SB_VALUE_NONE ? "keys without values" : "this value type";
    if (!(algo->layouts & SB_BIT(problem->layout)))
        return layouts[problem->layout];
    if (problem->order == SB_DESCENDING && algo->ascending_only)
        return "descending order";
    if (problem->order == SB_ASCENDING && algo->descending_only)
        return "ascending order";
    if (sb_key_is_float(problem->key) && !(algo->float_orders & SB_BIT(problem->float_order)))
        return "this float order";
    if (problem->use_bits && !algo->bit_ranges)
        return "a bit range";
    if (problem->layout == SB_ROWS && problem->row_pitch > problem->row_length &&
        !algo->row_pitches)
        return "rows with a pitch";
    if (problem->layout == SB_ARRAY && problem->use_device_count && !algo->device_counts)
        return "a count on the device";
    return NULL;
}

uint64_t sb_longest_row(const sb_problem *problem, uint64_t longest_segment) {
    if (problem->layout == SB_SEGMENTS)
        return longest_segment;
    if (problem->layout == SB_ROWS && problem->row_length < problem->count)
        return problem->row_length;
    return problem->count;
}

static const char *over_limit(uint64_t limit, const char *where, sb_reason *reason) {
    snprintf(reason->text, sizeof reason->text, "takes at most %" PRIu64 " keys %s", limit, where);
    return reason->text;
}

const char *sb_refusal(const sb_algo *algo, const sb_problem *problem, uint64_t longest_segment,
                       sb_reason *reason) {
    static const char *const ranges[] = {
        [SB_ARRAY] = "in an array", [SB_ROWS] = "in a row", [SB_SEGMENTS] = "in a segment"};
    if (sb_op_is_topk(problem->op) && problem->buffers != SB_BUFFERS_KEEP) {
        *reason = (sb_reason){"takes no such buffers for a top-k, which always keeps its input"};
        return reason->text;
    }
    const char *feature = missing_feature(algo, problem);
    if (feature) {
        snprintf(reason->text, sizeof reason->text, "does not take %s", feature);
        return reason->text;
    }
    if (algo->max_length && sb_longest_row(problem, longest_segment) > algo->max_length)
        return over_limit(algo->max_length, ranges[problem->layout], reason);
    if (algo->max_count && problem->count > algo->max_count)
        return over_limit(algo->max_count, "in all", reason);
    if (algo->max_k && sb_op_is_topk(problem->op) && problem->k > algo->max_k)
        return over_limit(algo->max_k, "as K", reason);
    return NULL;
}
