/* Picks the command that the first argument names, and prints the error that it ends with. */
#include "harness/cli/commands.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    for (const sb_command *const *command = sb_commands; argc > 1 && *command; command++) {
        if (strcmp(argv[1], (*command)->name) == 0) {
            sb_error error = {0};
            const sb_exit code = (*command)->run(argc - 1, argv + 1, &error);
            if (error.message[0])
                fprintf(stderr, "sortbench: %s\n", error.message);
            return (int)code;
        }
    }
    fputs("sortbench: no such command\n", stderr);
    return SB_EXIT_USAGE;
}
