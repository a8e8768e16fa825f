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
    SB_EMU_MAX_LANES = 64,
    SB_EMU_RESIDENT_BLOCKS = 3, /* this many interleave, so that waits between blocks are real */
    SB_EMU_MAX_SHUFFLE = 512,   /* bytes a lane */
    SB_EMU_MAX_BALLOTS = 16,    /* in one exchange */
};

typedef struct sb_emu_grid {
    uint32_t blocks;
    int threads;
    int warp_size;
    size_t shared_bytes;
    bool sticky; /* a change of block is costly, so make few */
    void (*body)(void *closure);
    void *closure;
} sb_emu_grid;

/* Runs the body once for every thread. On false, sb_emu_fault() says why. */
bool sb_emu_launch(const sb_emu_grid *grid);

/* Gives sb_emu_fault() its text, unless it has one. Returns false. */
__attribute__((format(printf, 1, 2))) bool sb_emu_fail(const char *format, ...);

/* The next number of the seeded schedule. */
uint32_t sb_emu_random_below(uint32_t bound);

int sb_emu_sms(void);
int sb_emu_shared_bytes(void);

/* Each lane of a warp writes here before an exchange, and may read until its next one. */
typedef struct sb_emu_mailbox {
    uint64_t combined[SB_EMU_MAX_BALLOTS]; /* zero before the first lane writes */
    unsigned char shuffled[SB_EMU_MAX_LANES * SB_EMU_MAX_SHUFFLE];
} sb_emu_mailbox;

typedef struct sb_emu_place {
    int thread, threads;
    uint32_t block, blocks;
    int slot; /* which of the resident blocks */
    void *shared;
    sb_emu_mailbox *mailbox; /* for the warp's next exchange */
} sb_emu_place;

/* The running thread. This model of thread-local storage is read without a call. */
extern __thread sb_emu_place sb_emu_here __attribute__((tls_model("initial-exec")));

typedef void *sb_emu_fiber;

typedef struct sb_emu_handover {
    sb_emu_fiber *from;
    const sb_emu_fiber *to;
} sb_emu_handover;

/* Saves the caller in `from`, and then resumes `to`, which may be the same. */
void sb_emu_switch(sb_emu_handover handover);

typedef enum sb_emu_exchange {
    SB_EMU_SYNC,
    SB_EMU_BALLOT,  /* its size is the number of ballots, and each is counted */
    SB_EMU_SHUFFLE, /* its size is in bytes */
    SB_EMU_SUM,
    SB_EMU_MAX,
    SB_EMU_MIN,
} sb_emu_exchange;

/* The ways in which a running body waits. Threads that have returned take no part.
 *
 * Each only chooses who runs next, and the kernel must pass that to sb_emu_switch(). A switch made
 * any deeper would be followed by returns, and the processor would mispredict every one. */
sb_emu_handover sb_emu_meet_block(void);
sb_emu_handover sb_emu_meet_warp(sb_emu_exchange kind, unsigned size);
sb_emu_handover sb_emu_sleep(void); /* until another lane of the warp wakes it */
sb_emu_handover sb_emu_yield(void);
sb_emu_handover sb_emu_abort(const char *why);

/* Makes sleeping lanes of the running warp ready, and counts an exchange if they made one. */
void sb_emu_wake(uint64_t lanes, bool exchanged);

#ifdef __cplusplus
}
#endif

#endif
