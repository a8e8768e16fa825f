/* A .npy file is a magic string, a version, a length, a Python dictionary, and then the keys. */
#include "datasets/npy.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/output_file.h"
#include "datasets/formats.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
static const char *const dtypes[SB_KEY_COUNT] = {"u1", "i1", "u2", "i2", "u4", "i4",
                                                 "u8", "i8", "f2", "V2", "f4", "f8"};

enum {
    MAGIC_SIZE = sizeof magic - 1,
    LENGTH_AT = MAGIC_SIZE + 2,
    LONGEST_DICTIONARY = 65535,
    ALIGNMENT = 64
};

typedef struct npy_header {
    sb_key type;
    bool big_endian;
    bool fortran_order;
    bool has_rows; /* two dimensions; otherwise the keys are one row */
    uint64_t rows;
    uint64_t row_length;
    size_t size; /* of all that comes before the keys */
} npy_header;

typedef struct dictionary {
    sb_text descr;
    bool structured;
    bool fortran_order;
    uint64_t dimensions;
    uint64_t shape[2];
} dictionary;

bool sb_is_npy(const sb_file_bytes *bytes) {
    return sb_starts_with(bytes, magic);
}

static void skip_spaces(const char **cursor) {
    *cursor += strspn(*cursor, " \t\r\n");
}

static bool accept(const char **cursor, const char *token) {
    skip_spaces(cursor);
    if (strncmp(*cursor, token, strlen(token)) != 0)
        return false;
    *cursor += strlen(token);
    return true;
}

static bool scan_string(const char **cursor, sb_text *string) {
    if (!accept(cursor, "'") && !accept(cursor, "\""))
        return false;
    const char *end = strchr(*cursor, (*cursor)[-1]);
    if (!end)
        return false;
    *string = sb_format("%.*s", (int)(end - *cursor), *cursor);
    *cursor = end + 1;
    return true;
}

static bool scan_shape(const char **cursor, dictionary *fields) {
    if (!accept(cursor, "("))
        return false;
    for (fields->dimensions = 0; !accept(cursor, ")");) {
        if (sb_scan_whole_number(cursor, &fields->shape[fields->dimensions++ % 2]) != SB_SCANNED)
            return false;
        accept(cursor, "L"); /* Python 2 wrote 10L */
        if (!accept(cursor, ","))
            return accept(cursor, ")");
    }
    return true;
}

/* Returns a different bit for each of the three fields, or 0 for anything else. */
static unsigned scan_field(const char **cursor, dictionary *fields) {
    sb_text name;
    if (!scan_string(cursor, &name) || !accept(cursor, ":"))
        return 0;
    if (strcmp(name.text, "descr") == 0) {
        fields->structured = accept(cursor, "[");
        return !fields->structured && scan_string(cursor, &fields->descr) ? 1 : 0;
    }
    if (strcmp(name.text, "fortran_order") == 0) {
        fields->fortran_order = accept(cursor, "True");
        return fields->fortran_order || accept(cursor, "False") ? 2 : 0;
    }
    return strcmp(name.text, "shape") == 0 && scan_shape(cursor, fields) ? 4 : 0;
}

static bool scan_dictionary(const char **cursor, dictionary *fields) {
    if (!accept(cursor, "{"))
        return false;
    for (unsigned seen = 0; seen != (1 | 2 | 4);) {
        const unsigned field = scan_field(cursor, fields);
        if (!field || seen & field)
            return false;
        seen |= field;
        accept(cursor, ",");
    }
    return accept(cursor, "}");
}

static bool read_dictionary(const sb_file_bytes *bytes, dictionary *fields, size_t *header_size,
                            sb_error *error) {
    const unsigned char *data = (const unsigned char *)bytes->data;
    if (bytes->size < LENGTH_AT + 4)
        return SB_BAD_FILE(error, bytes, "truncated within its .npy header");
    const unsigned version = data[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return SB_BAD_FILE(error, bytes, ".npy version %u is unknown; versions 1 to 3 are read",
                           version);
    const size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    size_t length = 0;
    memcpy(&length, data + LENGTH_AT, start - LENGTH_AT);
    if (length > bytes->size - start)
        return SB_BAD_FILE(error, bytes, "truncated within its .npy header");
    if (length > LONGEST_DICTIONARY)
        return SB_BAD_FILE(error, bytes, "its .npy header is longer than %d bytes",
                           LONGEST_DICTIONARY);

    char text[LONGEST_DICTIONARY + 1];
    *(char *)mempcpy(text, data + start, length) = '\0';
    *header_size = start + length;
    const char *cursor = text;
    if (scan_dictionary(&cursor, fields))
        return true;
    if (fields->structured)
        return SB_BAD_FILE(error, bytes, "holds a structured array; save one field of it");
    return SB_BAD_FILE(error, bytes, "its .npy header is malformed at byte %zu",
                       start + (size_t)(cursor - text));
}

static bool find_type(const char *descr, npy_header *header) {
    header->big_endian = descr[0] == '>';
    descr += descr[0] && strchr("<>|=", descr[0]);
    for (unsigned type = 0; type < SB_KEY_COUNT; type++) {
        header->type = (sb_key)type;
        if (strcmp(descr, dtypes[type]) == 0)
            return true;
    }
    return false;
}

static bool check_size(const sb_file_bytes *bytes, const npy_header *header, sb_error *error) {
    uint64_t count;
    if (__builtin_mul_overflow(header->rows, header->row_length, &count) || count > SB_MAX_KEYS ||
        header->rows > SB_MAX_KEYS || header->row_length > SB_MAX_KEYS)
        return SB_BAD_FILE(error, bytes, "its header promises more than %s keys",
                           sb_size_text(SB_MAX_KEYS).text);
    const uint64_t promised = count * sb_key_bytes(header->type);
    const uint64_t held = bytes->size - header->size;
    return promised == held ||
           SB_BAD_FILE(error, bytes,
                       "%s: its header promises %" PRIu64 " keys in %" PRIu64 " bytes, but %" PRIu64
                       " bytes follow",
                       held < promised ? "truncated" : "too long", count, promised, held);
}

/* Also refuses a header that promises more keys, or fewer, than the file holds. */
static bool parse_header(const sb_file_bytes *bytes, npy_header *header, sb_error *error) {
    if (!sb_is_npy(bytes))
        return SB_BAD_FILE(error, bytes, "not a .npy file: %s",
                           bytes->size ? "it does not begin with \\x93NUMPY" : "it is empty");
    dictionary fields = {0};
    if (!read_dictionary(bytes, &fields, &header->size, error))
        return false;
    if (!find_type(fields.descr.text, header))
        return SB_BAD_FILE(
            error, bytes,
            "dtype '%s' is no key type; keys are integers and floats of up to 8 bytes",
            fields.descr.text);
    if (fields.dimensions != 1 && fields.dimensions != 2)
        return SB_BAD_FILE(error, bytes, "has %" PRIu64 " dimensions; reshape it to one or two",
                           fields.dimensions);
    header->fortran_order = fields.fortran_order;
    header->has_rows = fields.dimensions == 2;
    header->rows = header->has_rows ? fields.shape[0] : 1;
    header->row_length = fields.shape[header->has_rows];
    return check_size(bytes, header, error);
}

/* Writes version 1, little-endian and in C order. */
static void print_header(FILE *stream, const npy_header *header) {
    const sb_text shape = header->has_rows
                              ? sb_format("%" PRIu64 ", %" PRIu64, header->rows, header->row_length)
                              : sb_format("%" PRIu64 ",", header->row_length);
    /* Two units of alignment hold the longest shape, and are what NumPy writes. */
    enum { LENGTH = 2 * ALIGNMENT - LENGTH_AT - 2 };
    fprintf(stream, "%s%c%c%c%c", magic, 1, 0, LENGTH, 0);
    const int written =
        fprintf(stream, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }",
                sb_key_bytes(header->type) == 1 ? '|' : '<', dtypes[header->type], shape.text);
    fprintf(stream, "%*c", LENGTH - written, '\n');
}

/* PyTorch can hand bf16 to NumPy only as a view of 16-bit integers. */
static bool may_read_as(sb_key stated, sb_key wanted) {
    return stated == wanted || (wanted == SB_BF16 && (stated == SB_U16 || stated == SB_I16));
}

static void copy_keys(const char *data, const npy_header *header, sb_keys *keys) {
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
    npy_header header;
    if (!parse_header(bytes, &header, error))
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
    const npy_header header = {
        .type = array->keys.type,
        .has_rows = array->has_rows,
        .rows = array->rows,
        .row_length = array->has_rows ? array->row_length : array->keys.count,
    };
    print_header(stream, &header);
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
