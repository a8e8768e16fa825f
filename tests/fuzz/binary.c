/* .npy and SOSD files: no header may yield more keys than its file holds. */
#include "datasets/formats.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const sb_file_bytes bytes = {"fuzz", (const char *)data, size};
    sb_key_file file = {0};
    sb_error error;
    sb_file_format format;
    require(sb_detect_format(&bytes, &format, &error) || error.code == SB_EXIT_USAGE);
    if (sb_read_npy(&bytes, NULL, &file, &error) || sb_read_sosd(&bytes, NULL, &file, &error)) {
        require(file.keys.count * sb_key_bytes(file.keys.type) < size);
        require(!file.has_rows || file.rows * file.row_length == file.keys.count);
    } else {
        require(error.code == SB_EXIT_USAGE);
    }
    sb_free_keys(&file.keys);
    return 0;
}
