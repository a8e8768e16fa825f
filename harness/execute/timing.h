#ifndef SB_HARNESS_EXECUTE_TIMING_H
#define SB_HARNESS_EXECUTE_TIMING_H

typedef enum sb_timing {
    SB_TIMING_COLD,
    SB_TIMING_WARM,
    SB_TIMING_GRAPH,
    SB_TIMING_WALL,
    SB_TIMING_NONE,
    SB_TIMING_COUNT,
} sb_timing;

extern const char *const sb_timing_names[SB_TIMING_COUNT];

#endif
