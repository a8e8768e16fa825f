/* Text and CSV. The first byte and the size choose the options, and the rest is the file. */
#include "datasets/formats.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    static const char *const columns[] = {NULL, "x", "1", "2"};
    const sb_key_source source = {.column = columns[data[0] % 4],
                                  .decimal_mark = "\0\0.,"[data[0] / 64],
                                  .delimiter = "\0\0\0\0\0, "[size % 7],
                                  .first_line = size % 5 == 4 ? 2 : 0,
                                  .last_line = size % 11 == 10 ? 3 : 0};
    const unsigned choice = data[0] / 4U % 16;
    const sb_key type = (sb_key)choice;
    const sb_file_bytes bytes = {"fuzz", (const char *)data + 1, size - 1};
    sb_key_file file = {0};
    sb_error error;
    if (sb_read_text(&bytes, &source, choice <= SB_F64 ? &type : NULL, &file, &error))
        require(file.keys.count > 0 && file.keys.count < size &&
                file.empty_cells <= file.keys.count);
    else
        require(error.code == SB_EXIT_USAGE);
    sb_free_keys(&file.keys);
    return 0;
}
