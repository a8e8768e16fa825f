#include "datasets/file_bytes.h"

#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_PIPED_BYTES (UINT64_C(4) << 30)
enum { MOST_PIPES = 8 };

static struct drained_pipe {
    dev_t device;
    ino_t inode;
    int copy;
} drained[MOST_PIPES];
static size_t drained_count;

void sb_set_bad_file(sb_error *error, const sb_file_bytes *bytes, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sb_set_error(error, SB_EXIT_USAGE, "%s: %s", bytes->name, cause);
}

static bool map_whole(int descriptor, sb_file_bytes *bytes, sb_error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return SB_FAIL_FILE(error, "read", bytes->name);
    if (status.st_size == 0)
        return true;
    const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return SB_FAIL_FILE(error, "read", bytes->name);
    bytes->data = data;
    bytes->size = (size_t)status.st_size;
    return true;
}

static bool drain(int pipe, int copy, const sb_file_bytes *bytes, sb_error *error) {
    char buffer[1 << 16];
    for (uint64_t total = 0; total <= MOST_PIPED_BYTES;) {
        const ssize_t size = TEMP_FAILURE_RETRY(read(pipe, buffer, sizeof buffer));
        if (size == 0)
            return true;
        if (size < 0 || write(copy, buffer, (size_t)size) != size)
            return SB_FAIL_FILE(error, "read", bytes->name);
        total += (uint64_t)size;
    }
    return SB_BAD_FILE(error, bytes, "a pipe may carry at most %s; use a file",
                       sb_bytes_text(MOST_PIPED_BYTES).text);
}

static bool map_new(int descriptor, const struct stat *status, sb_file_bytes *bytes,
                    sb_error *error) {
    /* A shell may have read part of the file on standard input. */
    if (S_ISREG(status->st_mode) && lseek(descriptor, 0, SEEK_CUR) <= 0)
        return map_whole(descriptor, bytes, error);
    if (!S_ISFIFO(status->st_mode) && descriptor != STDIN_FILENO)
        return SB_BAD_FILE(error, bytes, "is a %s, not a file or a pipe",
                           S_ISDIR(status->st_mode) ? "folder" : "device");
    if (drained_count == MOST_PIPES)
        return SB_BAD_FILE(error, bytes, "at most %d inputs may be pipes", MOST_PIPES);
    const int copy = memfd_create("piped keys", MFD_CLOEXEC);
    if (copy < 0)
        return SB_FAIL_FILE(error, "read", bytes->name);
    if (!drain(descriptor, copy, bytes, error)) {
        close(copy);
        return false;
    }
    drained[drained_count++] = (struct drained_pipe){status->st_dev, status->st_ino, copy};
    return map_whole(copy, bytes, error);
}

bool sb_map_file(const char *path, sb_file_bytes *bytes, sb_error *error) {
    const bool is_stdin = sb_is_standard_stream(path);
    *bytes = (sb_file_bytes){.name = is_stdin ? "standard input" : path, .data = ""};
    /* Look before opening: to open a named pipe again would wait for another writer. */
    struct stat status;
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return SB_FAIL_FILE(error, "read", bytes->name);
    for (size_t i = 0; i < drained_count; i++)
        if (drained[i].device == status.st_dev && drained[i].inode == status.st_ino)
            return map_whole(drained[i].copy, bytes, error);
    if (is_stdin)
        return map_new(STDIN_FILENO, &status, bytes, error);

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return SB_FAIL_FILE(error, "read", path);
    const bool mapped = map_new(descriptor, &status, bytes, error);
    close(descriptor);
    return mapped;
}

void sb_unmap_file(sb_file_bytes *bytes) {
    if (bytes->size)
        munmap((void *)bytes->data, bytes->size);
    *bytes = (sb_file_bytes){0};
}
