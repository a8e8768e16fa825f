/* NumPy's .npy files. NumPy has no bf16, so it travels as two opaque bytes ('<V2'), as ml_dtypes
 * writes it. Indices and offsets are keys of type SB_I64. */
#ifndef SB_DATASETS_NPY_H
#define SB_DATASETS_NPY_H

#include "datasets/key_file.h"

#include <stdio.h>

/* Writes `array->keys`, in two dimensions if it has rows. The caller checks the stream. */
void sb_print_npy(FILE *stream, const sb_key_file *array);

/* Writes a 1-D file, whole or not at all. */
bool sb_write_npy(const char *path, const sb_keys *keys, sb_error *error);

/* Reads a .npy file of indices or offsets, of any integer type, as SB_I64. */
bool sb_read_integers(const char *path, sb_key_file *file, sb_error *error);

#endif
