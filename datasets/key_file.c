/* Hands a file to its format's reader. The two simplest are here: little-endian keys with nothing
 * before them (raw), or with only their count (SOSD). */
#include "datasets/key_file.h"

#include "base/names.h"
#include "base/python.h"
#include "base/random.h"
#include "datasets/formats.h"

#include <inttypes.h>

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

static bool read_bytes(const sb_file_bytes *bytes, const sb_key_source *source, const sb_key *type,
                       sb_key_file *file, sb_error *error) {
    sb_file_format format = source->borrowed && sb_is_npy(bytes) ? SB_FORMAT_NPY : source->format;
    if (format == SB_FORMAT_AUTO && !sb_detect_format(bytes, &format, error))
        return false;
    if (format == SB_FORMAT_TEXT)
        return sb_read_text(bytes, source, type, file, error);
    if (source->column && !source->borrowed)
        return SB_BAD_FILE(error, bytes, "is a binary file, so it has no column '%s'",
                           source->column);
    if ((source->first_line || source->last_line || source->delimiter) && !source->borrowed)
        return SB_BAD_FILE(error, bytes,
                           "is a binary file, so --lines and --delimiter do not apply");
    if (format == SB_FORMAT_NPY)
        return sb_read_npy(bytes, type, file, error);
    return (format == SB_FORMAT_RAW ? sb_read_raw : sb_read_sosd)(bytes, type, file, error);
}

static bool read_through_python(const sb_key_source *source, const sb_key *type, sb_key_file *file,
                                sb_error *error) {
    sb_file_bytes npy = {.name = source->path};
    sb_key_source plain = *source;
    plain.column = NULL;
    return sb_python->read_keys(source->path, source->borrowed ? NULL : source->column, &npy.data,
                                &npy.size, error) &&
           read_bytes(&npy, &plain, type, file, error);
}

static void shuffle_each_row(sb_key_file *file, uint64_t seed) {
    sb_random random = {.seed = seed, .stream = SB_SHUFFLE_STREAM};
    const uint64_t length = file->has_rows ? file->row_length : file->keys.count;
    const unsigned bytes = sb_key_bytes(file->keys.type);
    for (uint64_t first = 0; first < file->keys.count; first += length)
        sb_shuffle(&random, (char *)file->keys.data + first * bytes, length, bytes);
}

bool sb_read_key_file(const sb_key_source *source, const sb_key *type, uint64_t seed,
                      sb_key_file *file, sb_error *error) {
    *file = (sb_key_file){0};
    sb_file_bytes bytes;
    if (!sb_map_file(source->path, &bytes, error))
        return false;
    const bool read = sb_python && source->format == SB_FORMAT_AUTO && sb_python_reads(source->path)
                          ? read_through_python(source, type, file, error)
                          : read_bytes(&bytes, source, type, file, error);
    sb_unmap_file(&bytes);
    if (!read)
        sb_free_keys(&file->keys);
    else if (source->shuffle)
        shuffle_each_row(file, seed);
    return read;
}

static bool widen(const char *path, const sb_keys *narrow, sb_keys *wide, sb_error *error) {
    if (sb_key_is_float(narrow->type))
        return SB_FAIL(error, SB_EXIT_USAGE, "%s: holds %s, not integers", path,
                       sb_key_name(narrow->type));
    if (!sb_allocate_keys(SB_I64, narrow->count, wide, error))
        return false;
    const unsigned bytes = sb_key_bytes(narrow->type);
    const uint64_t sign =
        sb_key_is_signed_integer(narrow->type) ? UINT64_C(1) << (8 * bytes - 1) : 0;
    for (uint64_t i = 0; i < narrow->count; i++)
        sb_store_bits(wide->data, sizeof(int64_t), i,
                      (sb_load_bits(narrow->data, bytes, i) ^ sign) - sign);
    return true;
}

bool sb_read_integers(const char *path, sb_key_file *file, sb_error *error) {
    if (!sb_read_key_file(&(sb_key_source){.path = path}, NULL, 0, file, error))
        return false;
    if (file->keys.type == SB_I64)
        return true;
    sb_keys narrow = file->keys;
    file->keys = (sb_keys){0};
    const bool widened = widen(path, &narrow, &file->keys, error);
    sb_free_keys(&narrow);
    return widened;
}
