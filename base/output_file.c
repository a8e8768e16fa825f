#include "base/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* Like fopen, returns null and leaves the reason in errno. */
static FILE *open_temporary(sb_output_file *file, mode_t mode) {
    char *name;
    if (!file->target || asprintf(&name, "%s.XXXXXX", file->target) < 0)
        return NULL;
    const int descriptor = mkstemp(name);
    if (descriptor < 0) {
        free(name);
        return NULL;
    }
    file->temporary = name;
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

static FILE *open_stream(sb_output_file *file) {
    if (strcmp(file->path, "-") == 0)
        return stdout;
    struct stat existing;
    if (stat(file->path, &existing) != 0) {
        if (errno != ENOENT || !*file->path)
            return NULL;
        file->target = strdup(file->path);
        return open_temporary(file, new_file_mode());
    }
    if (!S_ISREG(existing.st_mode))
        return fopen(file->path, "wb");
    if (access(file->path, W_OK) != 0)
        return NULL;
    file->target = realpath(file->path, NULL);
    return open_temporary(file, existing.st_mode & ACCESSPERMS);
}

static bool give_up(sb_output_file *file, sb_error *error) {
    sb_set_file_error(error, "write", file->path);
    sb_discard_output(file);
    return false;
}

bool sb_open_output(const char *path, sb_output_file *file, sb_error *error) {
    *file = (sb_output_file){.path = path};
    file->stream = open_stream(file);
    return file->stream || give_up(file, error);
}

static bool close_stream(sb_output_file *file) {
    FILE *stream = file->stream;
    file->stream = NULL;
    return !stream || stream == stdout || fclose(stream) == 0;
}

bool sb_flush_output(sb_output_file *file, sb_error *error) {
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || give_up(file, error);
}

bool sb_commit_output(sb_output_file *file, sb_error *error) {
    if (!sb_flush_output(file, error))
        return false;
    if (!close_stream(file) || (file->temporary && rename(file->temporary, file->target) != 0))
        return give_up(file, error);
    free(file->temporary);
    file->temporary = NULL;
    sb_discard_output(file);
    return true;
}

void sb_discard_output(sb_output_file *file) {
    close_stream(file);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
    *file = (sb_output_file){0};
}

bool sb_make_folders(const char *folder, sb_error *error) {
    char *path = strdup(folder);
    if (!path)
        return SB_OUT_OF_MEMORY(error);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS); /* a failure shows in the last one */
        *slash = '/';
    }
    free(path);
    return mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST ||
           SB_FAIL_FILE(error, "create", folder);
}
