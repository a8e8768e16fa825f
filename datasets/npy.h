/* NumPy's .npy files. NumPy has no bf16, so it travels as two opaque bytes ('<V2'), as ml_dtypes
 * writes it. Indices and offsets are keys of type SB_I64. */
#ifndef SB_DATASETS_NPY_H
#define SB_DATASETS_NPY_H

#include "datasets/key_file.h"

/* Writes one array, or two that belong together: both appear whole, or neither does. An array with
 * rows gets two dimensions. A null `second_path` leaves out the second. */
bool sb_write_arrays(const char *first_path, const sb_key_file *first, const char *second_path,
                     const sb_key_file *second, sb_error *error);

/* Writes a 1-D file, whole or not at all. */
bool sb_write_npy(const char *path, const sb_keys *keys, sb_error *error);

#endif
