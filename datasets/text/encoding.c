/* Turns a file's bytes into text, as its byte-order mark directs. */
#include "datasets/formats.h"
#include "datasets/text/column.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool is_text(const sb_file_bytes *text, sb_error *error) {
    const char *nul = memchr(text->data, '\0', text->size);
    return !nul ||
           SB_BAD_FILE(error, text,
                       "is neither .npy nor SOSD, and byte %td is NUL, so it is not text; if "
                       "it is compressed, unpack it first or in a pipe to --input -; if "
                       "it holds bare keys, give --input-format raw and --key",
                       nul - text->data);
}

static bool starts_with(const sb_file_bytes *bytes, const char *mark) {
    return bytes->size >= strlen(mark) && memcmp(bytes->data, mark, strlen(mark)) == 0;
}

/* `utf8` is twice the size of the file. */
static bool decode_utf16(const sb_file_bytes *bytes, char *utf8, size_t *size, sb_error *error) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1)
        return SB_FAIL_FILE(error, "decode", bytes->name);
    char *in = (char *)bytes->data, *out = utf8;
    size_t in_left = bytes->size, out_left = 2 * bytes->size;
    iconv(decoder, &in, &in_left, &out, &out_left);
    iconv_close(decoder);
    *size = (size_t)(out - utf8);
    return in_left == 0 ||
           SB_BAD_FILE(error, bytes, "is not valid UTF-16 at byte %zu", bytes->size - in_left);
}

bool sb_read_text(const sb_file_bytes *bytes, const sb_key_source *source, const sb_key *type,
                  sb_key_file *file, sb_error *error) {
    sb_file_bytes text = *bytes;
    if (!starts_with(bytes, "\xff\xfe") && !starts_with(bytes, "\xfe\xff")) {
        const size_t mark_size = starts_with(bytes, "\ufeff") ? strlen("\ufeff") : 0;
        text.data += mark_size;
        text.size -= mark_size;
        return is_text(&text, error) && sb_read_column(&text, source, type, file, error);
    }
    char *utf8 = malloc(2 * bytes->size);
    if (!utf8)
        return SB_OUT_OF_MEMORY(error);
    text.data = utf8;
    const bool read = decode_utf16(bytes, utf8, &text.size, error) && is_text(&text, error) &&
                      sb_read_column(&text, source, type, file, error);
    free(utf8);
    return read;
}
