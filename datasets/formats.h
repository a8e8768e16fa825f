/* A reader for each format of key file. Each takes a zeroed `file` and an optional `type`. */
#ifndef SB_DATASETS_FORMATS_H
#define SB_DATASETS_FORMATS_H

#include "datasets/file_bytes.h"
#include "datasets/key_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary files are copied as they are");

bool sb_read_npy(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                 sb_error *error);
bool sb_read_raw(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                 sb_error *error);
bool sb_read_sosd(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                  sb_error *error);
bool sb_read_text(const sb_file_bytes *bytes, const sb_key_source *source, const sb_key *type,
                  sb_key_file *file, sb_error *error);

/* Refuses a format that no reader takes, with its name and the way to convert it. */
bool sb_detect_format(const sb_file_bytes *bytes, sb_file_format *format, sb_error *error);

bool sb_is_npy(const sb_file_bytes *bytes);

/* The width of the keys, if the first 8 bytes count the 4- or 8-byte keys that follow; else 0. */
unsigned sb_sosd_key_bytes(const sb_file_bytes *bytes);

#endif
