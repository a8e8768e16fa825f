#include "base/output_file.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPEN = 4 };

/* Static, so that a signal handler may read them at any moment. */
static struct sb_temporary {
    _Atomic pid_t owner; /* 0 while unused; a forked child must leave its parent's alone */
    char name[PATH_MAX];
} temporaries[MOST_OPEN];

static void remove_temporaries_and_die(int number) {
    for (size_t i = 0; i < MOST_OPEN; i++)
        if (temporaries[i].owner == getpid())
            unlink(temporaries[i].name);
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* the first process of a container survives its own signal */
}

void sb_discard_outputs_on_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    const struct sigaction action = {.sa_handler = remove_temporaries_and_die,
                                     .sa_flags = SA_NODEFER};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

/* Like the functions below, returns null and leaves the reason in errno. */
static struct sb_temporary *claim_temporary(const char *target) {
    for (struct sb_temporary *slot = temporaries; slot < temporaries + MOST_OPEN; slot++) {
        if (slot->owner == getpid())
            continue;
        if (snprintf(slot->name, PATH_MAX, "%s.XXXXXX", target) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return NULL;
        }
        slot->owner = getpid();
        return slot;
    }
    errno = EMFILE;
    return NULL;
}

static void release_temporary(sb_output_file *file) {
    if (file->temporary)
        file->temporary->owner = 0;
    file->temporary = NULL;
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static FILE *open_temporary(sb_output_file *file, mode_t mode) {
    file->temporary = file->target ? claim_temporary(file->target) : NULL;
    const int descriptor = file->temporary ? mkostemp(file->temporary->name, O_CLOEXEC) : -1;
    if (descriptor < 0) {
        release_temporary(file);
        return NULL;
    }
    (void)fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

static FILE *open_stream(sb_output_file *file) {
    if (sb_is_standard_stream(file->path))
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
    if (!close_stream(file) ||
        (file->temporary && rename(file->temporary->name, file->target) != 0))
        return give_up(file, error);
    release_temporary(file);
    sb_discard_output(file);
    return true;
}

void sb_discard_output(sb_output_file *file) {
    close_stream(file);
    if (file->temporary)
        unlink(file->temporary->name);
    release_temporary(file);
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
