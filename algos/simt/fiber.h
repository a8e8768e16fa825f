/* Cooperative threads with a switch of a few nanoseconds, known to AddressSanitizer. */
#ifndef SB_ALGOS_SIMT_FIBER_H
#define SB_ALGOS_SIMT_FIBER_H

#include "algos/simt/scheduler.h"

enum { SB_MAX_FIBERS = SB_EMU_RESIDENT_BLOCKS * SB_EMU_MAX_THREADS };

/* The stacks of a host thread's fibers, in one mapping. Starts zeroed. */
typedef struct sb_stacks {
    char *mapping;
    int count;
} sb_stacks;

/* Returns null for lack of memory. `entry` starts at the first switch to the fiber, and must never
 * return. */
sb_emu_fiber sb_fiber_create(sb_stacks *stacks, void (*entry)(void));

/* A switch from the host thread's own stack. Between fibers, sb_emu_switch() is enough. */
void sb_fiber_enter(const sb_stacks *stacks, sb_emu_handover handover);

void sb_stacks_free(sb_stacks *stacks);

#endif
