#include "harness/analysis/report/gnuplot.h"

#include "harness/records/encode.h"

#include <ctype.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void sb_print_gnuplot_text(FILE *script, const char *text) {
    json_t *utf8 = sb_json_text(text);
    fputc('"', script);
    for (const char *c = utf8 ? json_string_value(utf8) : "?"; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        /* gnuplot reads escapes a second time when it draws, and passes "&#" into SVG as it is. */
        const bool unsafe = byte < ' ' || byte == '\\' || (byte == '&' && c[1] == '#');
        /* An octal escape that starts with 0 takes four digits. */
        fprintf(script, isalnum(byte) || strchr(" -+.,:=/()", byte) ? "%c" : "\\0%03o",
                unsafe ? '?' : byte);
    }
    fputc('"', script);
    json_decref(utf8);
}

void sb_print_gnuplot_item(FILE *script, const char *array, size_t index, const char *text) {
    sb_label line = {""};
    sb_extend_label(&line, "%s", text);
    fprintf(script, "%s[%zu] = ", array, index + 1);
    sb_print_gnuplot_text(script, line.text);
    fputc('\n', script);
}

static bool run_in(const char *folder, const char **words, sb_error *error) {
    posix_spawn_file_actions_t actions;
    /* The scripts are UTF-8, which gnuplot warns about in a locale that is not. */
    if (setenv("LC_ALL", "C.UTF-8", true) != 0 || posix_spawn_file_actions_init(&actions) != 0)
        return SB_OUT_OF_MEMORY(error);
    pid_t child = 0;
    int cause = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!cause)
        cause = posix_spawnp(&child, words[0], &actions, NULL, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return SB_FAIL(error, SB_EXIT_MACHINE,
                       "cannot run gnuplot: %s; on Debian and Ubuntu, install gnuplot-nox",
                       strerror(cause));
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        return SB_FAIL(error, SB_EXIT_MACHINE, "gnuplot failed on the scripts in %s", folder);
    return true;
}

bool sb_run_gnuplot(const char *folder, const sb_name_set *scripts, sb_error *error) {
    const char **words = calloc(scripts->count + 3, sizeof *words);
    if (!words)
        return SB_OUT_OF_MEMORY(error);
    words[0] = "gnuplot";
    words[1] = "--default-settings";
    for (size_t i = 0; i < scripts->count; i++)
        words[i + 2] = scripts->names[i];
    const bool ok = run_in(folder, words, error);
    free(words);
    return ok;
}
