/* Picks the command that the first argument names, and prints the error that it ends with. */
#include "base/names.h"
#include "base/output_file.h"
#include "base/python.h"
#include "base/text.h"
#include "harness/build.h"
#include "harness/cli/commands.h"

#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_COMMANDS = 32 };

static const char introduction[] =
    "Usage: sortbench [COMMAND] [OPTION...]\n"
    "Checks GPU sorts on hard inputs, times them beside CUB and rocPRIM, and says who wins where.\n"
    "\n"
    "Commands (the default is run):\n";

static const char examples[] =
    "\n"
    "Examples:\n"
    "  sortbench --algo all --n 1..2^24\n"
    "  sortbench --algo 'radix,cub-*' --key f32 --value u32 --dist specials --n 2^20\n"
    "  sortbench check --plugin ./libmine.so --algo mine\n"
    "  sortbench gate base.jsonl new.jsonl\n"
    "\n"
    "`sortbench COMMAND --help` gives a command's options; `sortbench --version`, the build.\n";

static void print_help(FILE *stream) {
    fputs(introduction, stream);
    for (const sb_command *const *command = sb_commands; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs(examples, stream);
}

static void print_version(FILE *stream, struct argp_state *state) {
    (void)state;
    fprintf(stream, "sortbench %s (commit %s; %s; GPU toolkit: %s)\n", sb_build.version,
            sb_build.commit, sb_build.compiler, sb_build.toolkit);
}

/* argv[0] stands for the command's name, and is overwritten. */
static sb_exit run_command(const char *name, int argc, char **argv, sb_error *error) {
    const char *names[MOST_COMMANDS];
    size_t count = 0;
    for (; count < MOST_COMMANDS && sb_commands[count]; count++)
        names[count] = sb_commands[count]->name;
    size_t index = 0;
    if (!sb_find_name("command", name, names, count, &index, error))
        return error->code;
    static sb_text title;
    title = sb_format("sortbench %s", names[index]);
    argv[0] = title.text;
    return sb_commands[index]->run(argc, argv, error);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static sb_exit dispatch(int argc, char **argv, sb_error *error) {
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        char *words[] = {argv[0], "--help", NULL};
        return run_command(argv[2], 2, words, error);
    }
    if (argc < 2) {
        print_help(stderr);
        return SB_EXIT_USAGE;
    }
    if (asks_for_help(argv[1])) {
        print_help(stdout);
        return SB_EXIT_OK;
    }
    if (argv[1][0] == '-')
        return run_command("run", argc, argv, error);
    return run_command(argv[1], argc - 1, argv + 1, error);
}

static pid_t main_process; /* a worker inherits the handler */
static bool returning;

/* OpenMP's runtime calls exit(1) when it cannot start a thread, and 1 would say that a sort is
 * wrong. */
static void blame_the_machine(int code, void *unused) {
    (void)unused;
    if (code == SB_EXIT_WRONG && !returning && getpid() == main_process)
        _exit(SB_EXIT_MACHINE);
}

int main(int argc, char **argv) {
    sb_defer_to_python(argc, argv);
    argp_err_exit_status = SB_EXIT_USAGE;
    argp_program_version_hook = print_version;
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then reported as a full disk is */
    sb_discard_outputs_on_signals();
    main_process = getpid();
    on_exit(blame_the_machine, NULL);

    sb_error error = {0};
    sb_exit code = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == SB_EXIT_OK) {
        code = SB_EXIT_MACHINE;
        sb_set_error(&error, code, "cannot write to standard output: %s", strerror(errno));
    }
    if (error.message[0])
        fprintf(stderr, "sortbench: %s\n", error.message);
    returning = true;
    return (int)code;
}
