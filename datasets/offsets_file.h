/* Segments from a .npy file: count + 1 rising offsets, or rows of (begin, end) in any order. */
#ifndef SB_DATASETS_OFFSETS_FILE_H
#define SB_DATASETS_OFFSETS_FILE_H

#include "datasets/input.h"

/* Refuses offsets that are negative, decrease, overlap or pass `key_count`, naming the first. */
bool sb_read_offsets(const char *path, uint64_t key_count, sb_segments *segments, sb_error *error);

#endif
