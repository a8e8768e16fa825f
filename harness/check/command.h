/* The command lines that `check` prints, and runs itself: to see a failure repeat, and to put a
 * sort under compute-sanitizer. Each begins "sortbench check", and is interned. */
#ifndef SB_HARNESS_CHECK_COMMAND_H
#define SB_HARNESS_CHECK_COMMAND_H

#include "harness/check/test.h"

/* Reads the list that --conditions takes, such as "fence=end,runs=8", on top of `conditions`. */
bool sb_parse_conditions(const char *list, sb_conditions *conditions, sb_error *error);

/* The way back. It is "plain" for one ordinary call. */
const char *sb_conditions_text(const sb_conditions *conditions);

/* It starts with the given test, whose keys are in the file `input` unless that is null. */
const char *sb_test_command(sb_tester *tester, const sb_test *test, const char *input);

/* It runs these parts on the tester's sort, narrowed as the user asked. */
const char *sb_suite_command(sb_tester *tester, uint32_t parts);

typedef struct sb_command_result {
    int status;         /* of exit, or -1 */
    const char *output; /* interned: the start of its standard output and error together */
} sb_command_result;

/* Runs "TOOL COMMAND OPTIONS" with this very program. `tool` is empty or ends with a space. */
sb_command_result sb_run_check_command(const char *tool, const char *command, const char *options);

/* As a shell reads it back. */
const char *sb_shell_word(const char *word);

#endif
