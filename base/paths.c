#include "base/paths.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is known by its inode; one that does not exist yet, by its folder's and a name. */
typedef struct identity {
    struct stat status;
    const char *name;
} identity;

/* False for what holds no data to lose: a device, a pipe, or a path that leads nowhere. */
static bool identify(const char *path, int standard_stream, identity *file) {
    file->name = "";
    if (!path)
        return false;
    if (sb_is_standard_stream(path))
        return fstat(standard_stream, &file->status) == 0 && S_ISREG(file->status.st_mode);
    if (stat(path, &file->status) == 0)
        return S_ISREG(file->status.st_mode);
    char folder[PATH_MAX];
    file->name = basename(path);
    snprintf(folder, sizeof folder, "%.*s.", (int)(file->name - path), path);
    return stat(folder, &file->status) == 0;
}

static bool would_replace(const char *output, const char *other, int others_stream) {
    identity a, b;
    return identify(output, STDOUT_FILENO, &a) && identify(other, others_stream, &b) &&
           a.status.st_dev == b.status.st_dev && a.status.st_ino == b.status.st_ino &&
           strcmp(a.name, b.name) == 0;
}

static bool spares(const char *output, const char *input, sb_error *error) {
    return !would_replace(output, input, STDIN_FILENO) ||
           SB_FAIL(error, SB_EXIT_USAGE, "the output '%s' would replace the input '%s'", output,
                   input);
}

bool sb_check_outputs(const char *first, const char *second, const char *const *inputs,
                      size_t input_count, sb_error *error) {
    if ((sb_is_standard_stream(first) && sb_is_standard_stream(second)) ||
        would_replace(first, second, STDOUT_FILENO))
        return SB_FAIL(error, SB_EXIT_USAGE, "two outputs, '%s' and '%s', are the same file", first,
                       second);
    for (size_t i = 0; i < input_count; i++)
        if (!spares(first, inputs[i], error) || !spares(second, inputs[i], error))
            return false;
    return true;
}
