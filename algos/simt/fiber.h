/* Cooperative threads with a switch of a few nanoseconds, known to AddressSanitizer. */
#ifndef SB_ALGOS_SIMT_FIBER_H
#define SB_ALGOS_SIMT_FIBER_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed fiber stands for the host thread's own stack. */
typedef struct sb_fiber {
    void *registers[5];
    void (*entry)(void); /* null once it has started */
    void *mapping;
    const void *stack;
    size_t stack_bytes;
} sb_fiber;

/* `entry` starts at the first switch to the fiber, and must never return. */
bool sb_fiber_create(sb_fiber *fiber, void (*entry)(void));
void sb_fiber_destroy(sb_fiber *fiber);
void sb_fiber_switch(sb_fiber *from, sb_fiber *to);

#endif
