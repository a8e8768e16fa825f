/* What CUDA code on the emulator calls in the sortbench program. The program compiles such code
 * against its own copy of this folder, so nothing here is a stable interface. */
#ifndef SORTBENCH_EMULATOR_CALLS_H
#define SORTBENCH_EMULATOR_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SB_EMU_WARP_SIZE = 32,
    /* For a kernel's static shared memory, and for all of it unless the kernel has opted in. */
    SB_EMU_PLAIN_SHARED_BYTES = 48 * 1024,
};

typedef struct sb_emu_kernel {
    const char *name;
    unsigned grid[3], block[3];
    unsigned max_threads; /* of a block, from __launch_bounds__ */
    size_t dynamic_bytes;
    size_t opted_bytes; /* from cudaFuncSetAttribute; 0 if it was not called */
    void (*body)(const void *closure);
    const void *closure;
} sb_emu_kernel;

/* Returns false if the launch was refused or did not finish. A race lets it finish. Either way the
 * harness learns of the fault, whatever the caller then does. */
bool sb_emu_run_kernel(const sb_emu_kernel *kernel);

/* Fails the run, naming the caller's line. In a kernel it does not return. */
void sb_emu_refuse(const char *why);

/* The memory of a __shared__ variable, at one address for all the blocks of this host thread. A
 * null key gives the dynamic shared memory. */
void *sb_emu_shared_variable(const void *key, const char *name, size_t bytes);

typedef struct sb_emu_votes {
    int yes, all;
} sb_emu_votes;

sb_emu_votes sb_emu_barrier(bool vote, const char *file, int line);

typedef enum sb_emu_warp_op {
    SB_WARP_SYNC,
    SB_WARP_SHUFFLE,
    SB_WARP_BALLOT,
    SB_WARP_MATCH_ANY,
    SB_WARP_MATCH_ALL,
    SB_WARP_ADD,
    SB_WARP_MIN,
    SB_WARP_MAX,
    SB_WARP_AND,
    SB_WARP_OR,
    SB_WARP_XOR,
    SB_WARP_ACTIVE, /* gives the lanes that arrive with the same value, once no more will */
} sb_emu_warp_op;

/* Waits for the lanes of `mask` that have not returned. `source` is a shuffle's lane. */
int64_t sb_emu_warp(sb_emu_warp_op op, uint32_t mask, int64_t value, unsigned source);

/* Lets other threads run. */
void sb_emu_pause(void);

/* The running thread's index in its block, with the three dimensions as one. */
unsigned sb_emu_thread_rank(void);

// NOLINTBEGIN(readability-redundant-declaration): the scheduler's own headers are not installed
const char *sb_emu_fault(void);
int sb_emu_sms(void);
int sb_emu_shared_bytes(void);
// NOLINTEND(readability-redundant-declaration)

#ifdef __cplusplus
}
#endif

#endif
