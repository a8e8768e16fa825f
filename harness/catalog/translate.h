/* Rewrites what no header can give the host compiler: <<<>>>, __global__, __shared__ and inline
 * PTX. <sortbench/emulator/cuda_runtime.h> defines what they become. */
#ifndef SB_HARNESS_CATALOG_TRANSLATE_H
#define SB_HARNESS_CATALOG_TRANSLATE_H

#include <stdbool.h>
#include <stdio.h>

/* Takes preprocessed text, and keeps everything on its line. What it cannot make sense of it leaves
 * for the compiler to refuse. Returns false for lack of memory. */
bool sb_translate_cuda(const char *text, size_t bytes, FILE *output);

#endif
