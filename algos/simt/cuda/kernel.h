/* Plain CUDA on the emulator: what its parts ask of the kernel that is running. */
#ifndef SB_ALGOS_SIMT_CUDA_KERNEL_H
#define SB_ALGOS_SIMT_CUDA_KERNEL_H

#include "algos/simt/scheduler.h"

#include <sortbench/emulator/emulator_calls.h>

#define SB_FAST_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define SB_CALLER __builtin_return_address(0)

/* Null while host code runs. */
extern SB_FAST_THREAD_LOCAL const sb_emu_kernel *sb_running_kernel;

/* Fails the run, unless it has failed already, and adds the kernel and the block to the text. */
__attribute__((format(printf, 1, 2))) void sb_kernel_fail(const char *format, ...);

/* Ends the launch. Does not return. */
void sb_kernel_stop(void);

/* Chooses by the seed where to preempt next, which is not within the next few accesses. */
void sb_put_off_preemption(void);

typedef struct sb_source_line {
    char text[120];
} sb_source_line;

/* "sort.cu:21" for a return address, or "sort.cu:8 (from sort.cu:21)" if that code was inlined. */
sb_source_line sb_source_line_of(const void *address);

#endif
