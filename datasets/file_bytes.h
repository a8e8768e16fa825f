/* The whole of a file or a pipe, mapped into memory. */
#ifndef SB_DATASETS_FILE_BYTES_H
#define SB_DATASETS_FILE_BYTES_H

#include "base/error.h"

#include <string.h>

typedef struct sb_file_bytes {
    const char *name; /* for messages */
    const char *data; /* never null, and not terminated */
    size_t size;
} sb_file_bytes;

/* "-" is standard input. What a pipe held is kept, so that a later call, in this process or in a
 * child, finds the same bytes. */
bool sb_map_file(const char *path, sb_file_bytes *bytes, sb_error *error);
void sb_unmap_file(sb_file_bytes *bytes);

static inline bool sb_starts_with(const sb_file_bytes *bytes, const char *mark) {
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

/* For `return SB_BAD_FILE(error, bytes, format, ...)`: a usage error that starts with the name. */
__attribute__((format(printf, 3, 4))) void
sb_set_bad_file(sb_error *error, const sb_file_bytes *bytes, const char *format, ...);
#define SB_BAD_FILE(...) (sb_set_bad_file(__VA_ARGS__), false)

#endif
