/* Decides a file's format, and hands it to that format's reader. */
#include "datasets/key_file.h"

#include "base/names.h"
#include "base/random.h"
#include "datasets/formats.h"
#include "datasets/npy_header.h"
#include "datasets/variates.h"

#include <fnmatch.h>

static const struct {
    const char *pattern;
    sb_file_format format;
} named_formats[] = {
    {"*.npy", SB_FORMAT_NPY},
    {"*.@(bin|raw|[ui]8|[uif]@(16|32|64)|bf16)", SB_FORMAT_RAW},
    {"*@(.sosd|_uint32|_uint64)", SB_FORMAT_SOSD},
};

static bool is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static sb_file_format format_by_name(const char *path) {
    for (size_t i = 0; i < sizeof named_formats / sizeof *named_formats; i++)
        if (is_named(path, named_formats[i].pattern))
            return named_formats[i].format;
    return SB_FORMAT_AUTO;
}

bool sb_check_npy_name(const char *path, sb_error *error) {
    static const char others[] = "*.@(csv|tsv|txt|json|jsonl|npz|pt|parquet|gz|bz2|xz|zst|zip)";
    if (!path)
        return true;
    const sb_file_format format = format_by_name(path);
    if (format == SB_FORMAT_RAW || format == SB_FORMAT_SOSD || is_named(path, others))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "the output is always NumPy's .npy, but '%s' names another format", path);
    return true;
}

/* Any bytes at all are valid raw keys, an archive's too, so only a name can stand for raw. */
static bool detect_format(const sb_file_bytes *bytes, sb_file_format *format, sb_error *error) {
    *format = sb_is_npy(bytes) ? SB_FORMAT_NPY : format_by_name(bytes->name);
    const bool counts_itself = sb_sosd_key_bytes(bytes) != 0;
    if (*format == SB_FORMAT_RAW && counts_itself)
        return SB_BAD_FILE(error, bytes,
                           "its first 8 bytes could be keys, or a count of the rest; give "
                           "--input-format raw or --input-format sosd");
    if (*format == SB_FORMAT_AUTO)
        *format = counts_itself ? SB_FORMAT_SOSD : SB_FORMAT_TEXT;
    return true;
}

static bool read_bytes(const sb_file_bytes *bytes, const sb_key_source *source, const sb_key *type,
                       sb_key_file *file, sb_error *error) {
    sb_file_format format = source->borrowed && sb_is_npy(bytes) ? SB_FORMAT_NPY : source->format;
    if (format == SB_FORMAT_AUTO && !detect_format(bytes, &format, error))
        return false;
    if (format == SB_FORMAT_TEXT)
        return sb_read_text(bytes, source, type, file, error);
    if (source->column && !source->borrowed)
        return SB_BAD_FILE(error, bytes, "is a binary file, so it has no column '%s'",
                           source->column);
    if (format == SB_FORMAT_NPY)
        return sb_read_npy(bytes, type, file, error);
    return (format == SB_FORMAT_RAW ? sb_read_raw : sb_read_sosd)(bytes, type, file, error);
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
    const bool read = read_bytes(&bytes, source, type, file, error);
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
