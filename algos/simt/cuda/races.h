/* Finds races on shared memory: two threads of a block touch one byte, at least one of them writes,
 * not both are atomic, and no __syncthreads or __syncwarp of both lies between. */
#ifndef SB_ALGOS_SIMT_CUDA_RACES_H
#define SB_ALGOS_SIMT_CUDA_RACES_H

#include "algos/simt/cuda/kernel.h"

typedef enum sb_access_kind { SB_READ, SB_WRITE, SB_ATOMIC } sb_access_kind;

typedef struct sb_access {
    const char *address;
    size_t bytes;
    sb_access_kind kind;
    const void *caller;
} sb_access;

/* Who last touched each byte of one variable of one block. Starts zeroed, and is never cleared. */
typedef struct sb_history {
    struct sb_cell *words, *bytes;
} sb_history;

/* What the threads of the resident blocks have waited for. Starts zeroed, likewise. */
typedef struct sb_clocks {
    uint64_t now; /* ticks at every barrier of any kind */
    struct sb_block_clock {
        uint64_t barrier;
        uint64_t whole_warp[SB_EMU_MAX_THREADS / SB_EMU_WARP_SIZE];
        /* When each thread was last ordered after each lane of its warp, by a partial mask. */
        uint64_t after_lane[SB_EMU_MAX_THREADS][SB_EMU_WARP_SIZE];
    } blocks[SB_EMU_RESIDENT_BLOCKS];
} sb_clocks;

/* Before each launch. */
void sb_races_begin(sb_clocks *clocks);

/* On failure it is still fit to free. */
bool sb_history_create(sb_history *history, size_t bytes);
void sb_history_free(sb_history *history);

/* Records an access that the running thread is about to make, `offset` bytes into a variable. A
 * race fails the run, and the kernel goes on. */
void sb_record_access(sb_history *history, const char *name, size_t offset,
                      const sb_access *access);

/* Threads may all write one value to a flag, so a race between writes is judged once the second has
 * been made. Call this before another thread runs. */
void sb_finish_write(void);

/* What the running block, or these lanes of the running warp, did so far precedes what they do. */
void sb_order_block(void);
void sb_order_lanes(uint32_t lanes);

#endif
