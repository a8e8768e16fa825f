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

/* Null if the sort takes the problem. Otherwise why not, worded to follow the sort's name ("takes
 * at most 1024 keys in a row") and stored in `reason`. It reads none of the problem's buffers, so
 * the caller gives the length of the longest segment of an SB_SEGMENTS problem, or 0 if unknown. */
const char *sb_refusal(const sb_algo *algo, const sb_problem *problem, uint64_t longest_segment,
                       sb_reason *reason);

#ifdef __cplusplus
}
#endif

#endif
