/* Little-endian keys with nothing before them (raw), or with only their count (SOSD). */
#include "base/names.h"
#include "datasets/formats.h"

#include <inttypes.h>
#include <string.h>

enum { SOSD_HEADER = sizeof(uint64_t) };

static bool copy_keys(const char *data, size_t size, sb_key type, sb_key_file *file,
                      sb_error *error) {
    if (!sb_allocate_keys(type, size / sb_key_bytes(type), &file->keys, error))
        return false;
    memcpy(file->keys.data, data, size);
    return true;
}

bool sb_read_raw(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                 sb_error *error) {
    if (!type)
        return SB_BAD_FILE(error, bytes, "raw keys do not state their type; give --key");
    if (bytes->size % sb_key_bytes(*type))
        return SB_BAD_FILE(error, bytes,
                           "truncated, or not of %s keys: %zu bytes is no multiple of %u",
                           sb_key_name(*type), bytes->size, sb_key_bytes(*type));
    return copy_keys(bytes->data, bytes->size, *type, file, error);
}

static uint64_t sosd_count(const sb_file_bytes *bytes) {
    uint64_t count;
    memcpy(&count, bytes->data, sizeof count);
    return count;
}

unsigned sb_sosd_key_bytes(const sb_file_bytes *bytes) {
    if (bytes->size < SOSD_HEADER)
        return 0;
    const size_t held = bytes->size - SOSD_HEADER;
    for (unsigned width = 8; width >= 4; width /= 2)
        if (held % width == 0 && held / width == sosd_count(bytes))
            return width;
    return 0;
}

bool sb_read_sosd(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                  sb_error *error) {
    if (bytes->size < SOSD_HEADER)
        return SB_BAD_FILE(error, bytes, "truncated: a SOSD file begins with an 8-byte count");
    const size_t held = bytes->size - SOSD_HEADER;
    const unsigned width = sb_sosd_key_bytes(bytes);
    if (!width)
        return SB_BAD_FILE(error, bytes,
                           "truncated, or not SOSD: its count promises %" PRIu64
                           " keys of 4 or 8 bytes, but %zu bytes follow",
                           sosd_count(bytes), held);
    if (type && held > 0 && sb_key_bytes(*type) != width)
        return SB_BAD_FILE(error, bytes,
                           "has %u bytes for each key that it counts, but %s takes %u", width,
                           sb_key_name(*type), sb_key_bytes(*type));
    const sb_key usual = width == 4 ? SB_U32 : SB_U64;
    return copy_keys(bytes->data + SOSD_HEADER, held, type ? *type : usual, file, error);
}
