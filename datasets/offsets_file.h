/* Segments from a .npy file: count + 1 rising offsets, or rows of (begin, end) in any order. */
#ifndef SB_DATASETS_OFFSETS_FILE_H
#define SB_DATASETS_OFFSETS_FILE_H

#include "datasets/key_file.h"

/* Refuses offsets that are negative, decrease, overlap or pass `key_count`, naming the first. */
bool sb_read_offsets(const char *path, uint64_t key_count, sb_segments *segments, sb_error *error);

/* The array that sb_read_offsets would turn back into these segments. Free its keys. */
bool sb_offsets_array(const sb_segments *segments, uint64_t key_count, sb_key_file *array,
                      sb_error *error);

#endif
