/* A failure on its way to the user: the exit code that it earns, and a message naming the cause.
 * A function that can fail returns false and fills the sb_error that it takes last. */
#ifndef SB_BASE_ERROR_H
#define SB_BASE_ERROR_H

#include <stdbool.h>

typedef enum sb_exit {
    SB_EXIT_OK = 0,
    SB_EXIT_WRONG = 1,       /* a sort was wrong, crashed or hung */
    SB_EXIT_USAGE = 2,       /* bad usage, a bad input file, or no case could run */
    SB_EXIT_SLOWER = 3,      /* gate */
    SB_EXIT_CANNOT_TELL = 4, /* gate */
    SB_EXIT_MACHINE = 5,     /* no such backend, no memory, a full disk */
} sb_exit;

typedef struct sb_error {
    sb_exit code;
    char message[1024];
} sb_error;

__attribute__((format(printf, 3, 4))) void sb_set_error(sb_error *error, sb_exit code,
                                                        const char *format, ...);

/* "cannot ACTION 'PATH': REASON", from errno. The reason decides between usage and machine. */
void sb_set_file_error(sb_error *error, const char *action, const char *path);

/* For `return SB_FAIL(error, code, ...)`. A macro, so that analysers see the false. */
#define SB_FAIL(...) (sb_set_error(__VA_ARGS__), false)
#define SB_FAIL_FILE(...) (sb_set_file_error(__VA_ARGS__), false)
#define SB_OUT_OF_MEMORY(error) SB_FAIL(error, SB_EXIT_MACHINE, "out of host memory")

#endif
