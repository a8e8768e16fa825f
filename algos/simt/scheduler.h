/* The emulator as a kernel sees it: every GPU thread is a fiber, which runs until it must wait. */
#ifndef SB_ALGOS_SIMT_SCHEDULER_H
#define SB_ALGOS_SIMT_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SB_EMU_MAX_THREADS = 1024,
    SB_EMU_RESIDENT_BLOCKS = 3, /* this many interleave, so that waits between blocks are real */
    SB_EMU_MAX_EXCHANGE = 512,  /* bytes a lane */
};

typedef struct sb_emu_grid {
    uint32_t blocks;
    int threads;
    int warp_size;
    size_t shared_bytes;
    void (*body)(void *closure);
    void *closure;
} sb_emu_grid;

typedef struct sb_emu_place {
    const sb_emu_grid *grid;
    uint32_t block;
    int thread;
    void *shared;
} sb_emu_place;

/* Runs the body once for every thread. On false, sb_emu_fault() says why. */
bool sb_emu_launch(const sb_emu_grid *grid);

/* The rest are for a running body. Threads that have returned take no part. */
const sb_emu_place *sb_emu_here(void);
void sb_emu_sync_block(void);
void sb_emu_sync_warp(void);
uint64_t sb_emu_ballot(bool vote);
/* Returns every lane's bytes, in lane order. They last until this lane's next exchange. */
const void *sb_emu_exchange(const void *mine, size_t bytes);
void sb_emu_yield(void);
void sb_emu_abort(const char *why);

#ifdef __cplusplus
}
#endif

#endif
