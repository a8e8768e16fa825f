/* The __shared__ variables of plain CUDA. As on a GPU, a variable has one address in every block,
 * so its contents are swapped when another block runs. */
#ifndef SB_ALGOS_SIMT_CUDA_SHARED_MEMORY_H
#define SB_ALGOS_SIMT_CUDA_SHARED_MEMORY_H

#include "algos/simt/cuda/races.h"

/* Every variable lies in this range, with unused addresses around it that show an overrun. */
enum { SB_SHARED_RANGE = 1 << 29 };
extern SB_FAST_THREAD_LOCAL char *sb_shared_base;

/* On false, sb_emu_fault() says why. */
bool sb_shared_begin_launch(const sb_emu_kernel *kernel);

/* When a block's first thread starts, and then whenever a thread starts or resumes. */
void sb_shared_begin_block(void);
void sb_shared_enter_block(void);

/* Checks an access within the range that the running thread is about to make. */
void sb_shared_access(const sb_access *access);

#endif
