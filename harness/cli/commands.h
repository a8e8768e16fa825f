/* The commands. Each file in commands/ defines one, named after the file:
 *
 *     const sb_command sb_gate_command = {.name = "gate", ...};
 */
#ifndef SB_HARNESS_CLI_COMMANDS_H
#define SB_HARNESS_CLI_COMMANDS_H

#include "base/error.h"

typedef struct sb_command {
    const char *name;
    const char *summary;
    /* argv[0] is "sortbench NAME". If the command leaves a message in `error`, main prints it. */
    sb_exit (*run)(int argc, char **argv, sb_error *error);
} sb_command;

/* Gathered by the build; ends with a null pointer. */
extern const sb_command *const sb_commands[];

#endif
