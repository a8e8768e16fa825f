/* How far the suite goes on each kind of target. It counts cases and keys, never seconds, so that
 * a seed gives the same cases on a busy machine as on an idle one. */
#ifndef SB_HARNESS_CHECK_EFFORT_H
#define SB_HARNESS_CHECK_EFFORT_H

#include <sortbench/algo.h>

typedef struct sb_effort {
    uint64_t every_length; /* up to this */
    uint64_t every_width;  /* of key and value, at lengths up to this */
    uint64_t longest;      /* of the lengths that no descriptor asks for */
    uint64_t longest_path; /* of those that one does */
    uint64_t cheap;        /* a longer case is tried with the chance cheap / length ... */
    unsigned thinning;     /* ... divided by this */
    unsigned zero_one_array;
    unsigned zero_one_row;
    unsigned repeats;
    bool many_segments;
    bool huge;
    uint64_t inquiry; /* keys that shrinking a failure may sort */
} sb_effort;

const sb_effort *sb_effort_for(sb_target target, bool quick);

#endif
