/* What the program asks of Python. The `sortbench` command of the Python package is this same
 * program inside an extension module, which fills in the table. On its own the program has none. */
#ifndef SB_BASE_PYTHON_H
#define SB_BASE_PYTHON_H

#include "base/error.h"

#include <sortbench/algo.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct sb_python_hooks {
    const char *command; /* the words with which a shell starts this program again */

    /* Lists that end with a null pointer and are never freed. `hash` is of the plug-in's code. */
    const sb_algo *const *(*load_plugin)(const char *path, uint64_t *hash, sb_error *error);
    const sb_algo *const *(*references)(sb_target target);

    /* A tensor or a column of a file, as the bytes of a .npy file, valid until the next call. */
    bool (*read_keys)(const char *path, const char *column, const char **npy, size_t *bytes,
                      sb_error *error);

    pid_t (*fork)(void);
    void (*enter_worker)(void);     /* imports the plug-ins, under no time limit */
    void (*note_stack)(pid_t late); /* of a worker that is about to be killed */

    bool (*is_function)(const sb_algo *algo);
    /* Why this thread's last call failed, or null. Asking clears it. */
    const char *(*take_fault)(void);

    /* For a sample, run() comes in three steps, of which only the call is timed. The first alters
     * a few keys, so that no two samples see one input, and the last puts them back. */
    sb_status (*begin_sample)(const sb_problem *problem);
    sb_status (*call)(const sb_problem *problem);
    sb_status (*end_sample)(const sb_problem *problem);

    /* Prints the last traceback if `raised`, and Python that repeats the case if `input` is set. */
    void (*print_failure)(FILE *stream, const sb_algo *algo, const sb_problem *shape,
                          const char *input, bool raised);
} sb_python_hooks;

extern const sb_python_hooks *sb_python;

static inline bool sb_is_python(const sb_algo *algo) {
    return sb_python && sb_python->is_function(algo);
}

/* Whether the name is that of a file for read_keys(), or for load_plugin(). */
bool sb_python_reads(const char *path);
bool sb_python_loads(const char *path);

#define SB_NEEDS_PYTHON "its Python package (`pip install .` in its source)"

/* What the Python package needs for the references that this name or glob matches, as in "PyTorch";
 * null if it matches none. */
const char *sb_python_reference_needs(const char *pattern);

/* If the arguments need Python, and `python3` has the package, its command takes over. */
void sb_defer_to_python(int argc, char **argv);

#endif
