#include "datasets/npy.h"

#include "base/names.h"
#include "base/output_file.h"
#include "datasets/formats.h"
#include "datasets/npy_header.h"

#include <string.h>

/* PyTorch can hand bf16 to NumPy only as a view of 16-bit integers. */
static bool may_read_as(sb_key stated, sb_key wanted) {
    return stated == wanted || (wanted == SB_BF16 && (stated == SB_U16 || stated == SB_I16));
}

static void copy_keys(const char *data, const sb_npy_header *header, sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    if (!header->fortran_order && !header->big_endian) {
        memcpy(keys->data, data, keys->count * bytes);
        return;
    }
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t place = header->fortran_order
                                   ? i % header->row_length * header->rows + i / header->row_length
                                   : i;
        uint64_t bits = 0;
        memcpy(&bits, data + place * bytes, bytes);
        sb_store_bits(keys->data, bytes, i,
                      header->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * bytes) : bits);
    }
}

bool sb_read_npy(const sb_file_bytes *bytes, const sb_key *type, sb_key_file *file,
                 sb_error *error) {
    sb_npy_header header;
    if (!sb_parse_npy_header(bytes, &header, error))
        return false;
    if (type && !may_read_as(header.type, *type))
        return SB_BAD_FILE(error, bytes, "holds %s keys, not %s; keys are never converted",
                           sb_key_name(header.type), sb_key_name(*type));
    if (!sb_allocate_keys(type ? *type : header.type, header.rows * header.row_length, &file->keys,
                          error))
        return false;
    copy_keys(bytes->data + header.size, &header, &file->keys);
    if (header.has_rows) {
        file->has_rows = true;
        file->rows = header.rows;
        file->row_length = header.row_length;
    }
    return true;
}

static void print_array(FILE *stream, const sb_key_file *array) {
    const sb_npy_header header = {
        .type = array->keys.type,
        .has_rows = array->has_rows,
        .rows = array->rows,
        .row_length = array->has_rows ? array->row_length : array->keys.count,
    };
    sb_print_npy_header(stream, &header);
    if (array->keys.count)
        fwrite(array->keys.data, sb_key_bytes(array->keys.type), array->keys.count, stream);
}

static bool stage(const char *path, const sb_key_file *array, sb_output_file *file,
                  sb_error *error) {
    if (!sb_open_output(path, file, error))
        return false;
    print_array(file->stream, array);
    return sb_flush_output(file, error);
}

bool sb_write_arrays(const char *first_path, const sb_key_file *first, const char *second_path,
                     const sb_key_file *second, sb_error *error) {
    sb_output_file files[2] = {0};
    const bool written = stage(first_path, first, &files[0], error) &&
                         (!second_path || (stage(second_path, second, &files[1], error) &&
                                           sb_commit_output(&files[1], error))) &&
                         sb_commit_output(&files[0], error);
    sb_discard_output(&files[0]);
    return written;
}

bool sb_write_npy(const char *path, const sb_keys *keys, sb_error *error) {
    return sb_write_arrays(path, &(sb_key_file){.keys = *keys}, NULL, NULL, error);
}
