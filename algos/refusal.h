/* Holds a problem's shape against the limits that a sort's descriptor declares. */
#ifndef SB_ALGOS_REFUSAL_H
#define SB_ALGOS_REFUSAL_H

#include <sortbench/algo.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sb_reason {
    char text[96];
} sb_reason;

/* The sets that a descriptor declares, with the meaning of 0 filled in. */
static inline uint32_t sb_ops_of(const sb_algo *algo) {
    return algo->ops ? algo->ops : SB_BIT(SB_OP_SORT);
}

static inline uint32_t sb_buffers_of(const sb_algo *algo) {
    return algo->buffers ? algo->buffers : SB_BIT(SB_BUFFERS_KEEP);
}

/* The length of the longest array, row or segment; for the last, the one given. */
uint64_t sb_longest_row(const sb_problem *problem, uint64_t longest_segment);

/* Null if the sort takes the problem. Otherwise why not, worded to follow the sort's name ("takes
 * at most 1024 keys in a row") and stored in `reason`. It reads none of the problem's buffers, so
 * the caller gives the length of the longest segment of an SB_SEGMENTS problem, or 0 if unknown. */
const char *sb_refusal(const sb_algo *algo, const sb_problem *problem, uint64_t longest_segment,
                       sb_reason *reason);

#ifdef __cplusplus
}
#endif

#endif
