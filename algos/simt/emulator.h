/* What the harness can ask of the emulator. Emulated device memory is host memory, a launch has
 * finished when it returns, and every host thread has an emulator of its own. */
#ifndef SB_ALGOS_SIMT_EMULATOR_H
#define SB_ALGOS_SIMT_EMULATOR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the sorts are told of the GPU, and so which of their paths they take. */
typedef struct sb_emu_gpu {
    int sms;
    int shared_kib; /* the most for one block; a launch that asks for more fails */
} sb_emu_gpu;

enum {
    /* So few that the paths for large inputs begin at sizes that tests can afford. */
    SB_EMU_DEFAULT_SMS = 1,
    SB_EMU_MAX_SMS = 1024,
    SB_EMU_DEFAULT_SHARED_KIB = 99,
    SB_EMU_MIN_SHARED_KIB = 16,
    SB_EMU_MAX_SHARED_KIB = 1024,
};

/* The GPU is one for the whole process. Set it while no sort runs, and before asking a sort for its
 * scratch size. A figure is within the limits above, or 0 for the default. */
void sb_emu_set_gpu(sb_emu_gpu wanted);

/* The options that give the present GPU, each after a space; empty for the default one. */
const char *sb_emu_gpu_options(void);

/* For one input and seed these repeat exactly, on any machine. */
typedef struct sb_emu_counts {
    uint64_t launches;
    uint64_t barriers;       /* one for each block that passes a barrier */
    uint64_t warp_exchanges; /* one for each warp that shuffles or votes */
} sb_emu_counts;

/* Clears the counts and the fault, and seeds the order in which blocks, warps and lanes run. */
void sb_emu_reset(uint64_t seed);

sb_emu_counts sb_emu_counted(void);

/* The most shared memory that a launch since the reset has given a block. */
uint64_t sb_emu_most_shared_bytes(void);

/* Why a launch since the reset returned SB_DEVICE_ERROR (a deadlock, say), or null. */
const char *sb_emu_fault(void); // NOLINT(readability-redundant-declaration): see emulator_calls.h

#ifdef __cplusplus
}
#endif

#endif
