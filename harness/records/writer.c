#include "harness/records/writer.h"

#include "base/paths.h"
#include "harness/records/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const sb_writer *writer, sb_error *error) {
    return SB_FAIL(
        error, SB_EXIT_MACHINE,
        "cannot write %s: %s; the cases before this are kept, and --resume carries on a sweep",
        writer->path, strerror(errno));
}

static bool write_all(const sb_writer *writer, const char *text, size_t length, sb_error *error) {
    while (length > 0) {
        const ssize_t written = write(writer->descriptor, text, length);
        if (written < 0 && errno != EINTR)
            return fail_to_write(writer, error);
        if (written > 0) {
            text += written;
            length -= (size_t)written;
        }
    }
    return true;
}

/* Ends a last line that lacks only its newline, and drops one that was cut short. */
static bool mend_last_line(const sb_writer *writer, sb_error *error) {
    struct stat file;
    if (fstat(writer->descriptor, &file) != 0)
        return fail_to_write(writer, error);
    const size_t size = (size_t)file.st_size;
    if (size == 0)
        return true;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, writer->descriptor, 0);
    if (text == MAP_FAILED)
        return fail_to_write(writer, error);
    const char *newline = memrchr(text, '\n', size);
    size_t start = newline ? (size_t)(newline - text) + 1 : 0;
    start += sb_byte_order_mark(text + start, size - start);
    json_t *last = json_loadb(text + start, size - start, JSON_DECODE_INT_AS_REAL, NULL);
    const bool whole = last != NULL;
    json_decref(last);
    munmap(text, size);
    if (whole)
        return write_all(writer, "\n", 1, error);
    return ftruncate(writer->descriptor, (off_t)start) == 0 || fail_to_write(writer, error);
}

/* The lock lasts until the file is closed or the process ends. A file system without locks, as on
 * some clusters, is written all the same. */
static bool claim(sb_writer *writer, sb_write_mode mode, sb_error *error) {
    if (flock(writer->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "another run is writing %s: wait for it, or choose another --out",
                       writer->path);
    writer->needs_mending = mode == SB_WRITE_APPEND;
    return mode != SB_WRITE_REPLACE || ftruncate(writer->descriptor, 0) == 0 ||
           fail_to_write(writer, error);
}

bool sb_writer_open(sb_writer *writer, const char *path, sb_write_mode mode, sb_error *error) {
    static const int flags[] = {[SB_WRITE_NEW] = O_WRONLY | O_CREAT | O_APPEND | O_EXCL,
                                [SB_WRITE_REPLACE] = O_WRONLY | O_CREAT | O_APPEND,
                                [SB_WRITE_APPEND] = O_RDWR | O_CREAT | O_APPEND};
    struct stat file;
    const bool standard = sb_is_standard_stream(path);
    *writer = (sb_writer){
        .path = standard ? "standard output" : path,
        .is_file = !standard && (stat(path, &file) != 0 || S_ISREG(file.st_mode)),
    };
    writer->descriptor =
        standard ? dup(STDOUT_FILENO)
                 : open(path, (writer->is_file ? flags[mode] : O_WRONLY) | O_CLOEXEC, 0666);
    if (writer->descriptor < 0 && errno == EEXIST)
        return SB_FAIL(
            error, SB_EXIT_USAGE,
            "%s exists: add --force to replace it, or --resume to carry on a sweep in it", path);
    if (writer->descriptor < 0)
        return SB_FAIL_FILE(error, "create", path);
    if (!writer->is_file || claim(writer, mode, error))
        return true;
    close(writer->descriptor);
    writer->descriptor = -1;
    return false;
}

/* Consumes `object`. Its only real number is the noise, which two digits describe. */
static bool write_line(sb_writer *writer, json_t *object, sb_error *error) {
    char *line = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(2));
    json_decref(object);
    if (!line)
        return SB_OUT_OF_MEMORY(error);
    const size_t length = strlen(line);
    line[length] = '\n';
    const bool ok = (!writer->needs_mending || mend_last_line(writer, error)) &&
                    write_all(writer, line, length + 1, error);
    writer->needs_mending = false;
    free(line);
    return ok;
}

bool sb_write_run(sb_writer *writer, const sb_run_record *run, sb_error *error) {
    return write_line(writer, sb_encode_run(run), error);
}

bool sb_write_case(sb_writer *writer, const sb_case_record *record, sb_error *error) {
    return write_line(writer, sb_encode_case(record), error);
}

bool sb_writer_close(sb_writer *writer, sb_error *error) {
    return close(writer->descriptor) == 0 || fail_to_write(writer, error);
}
