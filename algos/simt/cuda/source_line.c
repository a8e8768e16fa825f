/* Asks addr2line, which comes with the compiler's linker. */
#include "algos/simt/cuda/kernel.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its lines go from the innermost inlined function outwards. The user's first and last are kept. */
static void read_frames(FILE *frames, sb_source_line *found) {
    char path[4096], inner[56] = "", outer[56] = "";
    while (fgets(path, sizeof path, frames)) {
        if (path[0] == '?' || strstr(path, "/sortbench/emulator/") || strstr(path, "/include/c++/"))
            continue;
        const char *name = basename(path), *line = strchrnul(name, ':');
        const int length = (int)(line - name) + (int)strspn(line, ":0123456789");
        snprintf(inner[0] ? outer : inner, sizeof inner, "%.*s", length, name);
    }
    if (outer[0] && strcmp(inner, outer) != 0)
        snprintf(found->text, sizeof found->text, "%s (from %s)", inner, outer);
    else if (inner[0])
        snprintf(found->text, sizeof found->text, "%s", inner);
}

static sb_source_line look_up(const void *address) {
    sb_source_line found = {"a line that addr2line could not name"};
    Dl_info object;
    int ends[2];
    if (!dladdr(address, &object) || pipe2(ends, O_CLOEXEC) != 0)
        return found;
    char offset[32];
    snprintf(offset, sizeof offset, "%tx", (const char *)address - 1 - (char *)object.dli_fbase);
    char *const words[] = {"addr2line", "-i", "-e", (char *)object.dli_fname, offset, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child;
    const bool started = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                         posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *frames = fdopen(ends[0], "r");
    if (frames) {
        read_frames(frames, &found);
        fclose(frames);
    } else {
        close(ends[0]);
    }
    if (started)
        waitpid(child, NULL, 0);
    return found;
}

/* Shrinking meets the same fault hundreds of times. */
sb_source_line sb_source_line_of(const void *address) {
    enum { REMEMBERED = 16 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        const void *address;
        sb_source_line line;
    } recent[REMEMBERED];
    static unsigned count;
    pthread_mutex_lock(&lock);
    unsigned at = 0;
    while (at < REMEMBERED && recent[at].address != address)
        at++;
    if (at == REMEMBERED) {
        at = count++ % REMEMBERED;
        recent[at].address = address;
        recent[at].line = look_up(address);
    }
    const sb_source_line line = recent[at].line;
    pthread_mutex_unlock(&lock);
    return line;
}
