/* Writes gnuplot scripts in which names stay text, runs them, and checks what they drew. */
#include "harness/analysis/report/figures.h"
#include "harness/records/junit.h"

#include <ctype.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_STEM = 120 };

/* gnuplot reads escapes a second time when it draws. Into SVG it passes "&#" as it is, and also
 * U+FFFE, U+FFFF and "]]>", none of which XML allows. A tick's label is a printf format too. */
static void print_text(FILE *script, const char *text, bool is_format) {
    static const char WORD_JOINER[] = "\xe2\x81\xa0";
    sb_label line = {""};
    sb_extend_label(&line, "%s", text);
    json_t *utf8 = sb_json_text(line.text);
    fputc('"', script);
    for (const char *c = utf8 ? json_string_value(utf8) : "?"; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        const bool no_character = !strncmp(c, "\xef\xbf\xbe", 3) || !strncmp(c, "\xef\xbf\xbf", 3);
        const bool unsafe = no_character || byte == '\\' || !strncmp(c, "&#", 2);
        /* An octal escape that starts with 0 takes four digits. */
        fprintf(script, isalnum(byte) || strchr(" -+.,:=/()%", byte) ? "%c" : "\\0%03o",
                unsafe ? '?' : byte);
        fputs(!strncmp(c, "]>", 2) ? WORD_JOINER : is_format && byte == '%' ? "%" : "", script);
        c += no_character ? 2 : 0;
    }
    fputs("\"\n", script);
    json_decref(utf8);
}

void sb_print_gnuplot_item(FILE *script, const char *array, size_t index, const char *text) {
    fprintf(script, "%s[%zu] = ", array, index + 1);
    print_text(script, text, false);
}

void sb_print_gnuplot_tick(FILE *script, const char *array, size_t index, const char *text) {
    fprintf(script, "%s[%zu] = ", array, index + 1);
    print_text(script, text, true);
}

/* Letters and digits, joined by hyphens, and a number if an earlier figure has the same. */
static const char *unused_stem(const sb_figures *figures, const char *kind, const char *subject) {
    sb_label plain = {""};
    sb_extend_label(&plain, "%s-%.*s", kind, LONGEST_STEM, subject);
    for (char *c = plain.text; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '-';
    const char *stem = sb_intern(plain.text);
    for (size_t copy = 2; sb_has_name(&figures->stems, stem); copy++)
        stem = sb_intern_format("%s-%zu", plain.text, copy);
    return stem;
}

static const char *path_of(const sb_figures *figures, const char *stem, const char *ending) {
    return sb_intern_format("%s/%s.%s", figures->folder, stem, ending);
}

bool sb_begin_figure(sb_figures *figures, const char *kind, const char *title, const char *subject,
                     const char *device, sb_output_file *script, sb_error *error) {
    const char *stem = unused_stem(figures, kind, subject);
    const char *heading = sb_intern_format("%s: %s", title, subject);
    if (!sb_add_name(&figures->stems, stem, error) ||
        !sb_open_output(path_of(figures, stem, "gp"), script, error))
        return false;
    fprintf(figures->page, "<figure><img loading=\"lazy\" src=\"%s.svg\" alt=\"", stem);
    sb_print_markup_text(figures->page, heading);
    fprintf(figures->page,
            "\"><figcaption><a href=\"%s.svg\">SVG</a> <a href=\"%s.png\">PNG</a> "
            "<a href=\"%s.gp\">gnuplot script</a></figcaption></figure>\n",
            stem, stem, stem);
    fprintf(script->stream, "reset session\nset encoding utf8\nstem = \"%s\"\nheading = ", stem);
    print_text(script->stream, heading, false);
    fputs("device = ", script->stream);
    print_text(script->stream, device, false);
    return true;
}

bool sb_end_figure(sb_output_file *script, const char *drawing, sb_error *error) {
    fprintf(script->stream, "\n%s\n%s\n%s", sb_opening_gp, drawing, sb_closing_gp);
    return sb_commit_output(script, error);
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

/* gnuplot says nothing of a write that fails. */
static bool check_ending(const char *path, const char *mark, sb_error *error) {
    char tail[16];
    FILE *file = fopen(path, "re");
    const bool whole = file && fseek(file, -(long)sizeof tail, SEEK_END) == 0 &&
                       fread(tail, sizeof tail, 1, file) == 1 &&
                       memmem(tail, sizeof tail, mark, strlen(mark));
    if (file)
        fclose(file);
    return whole || SB_FAIL(error, SB_EXIT_MACHINE,
                            "gnuplot did not write '%s' whole; is the disk full?", path);
}

bool sb_run_gnuplot(const sb_figures *figures, sb_error *error) {
    const sb_name_set *stems = &figures->stems;
    const char **words = calloc(stems->count + 3, sizeof *words);
    if (!words)
        return SB_OUT_OF_MEMORY(error);
    words[0] = "gnuplot";
    words[1] = "--default-settings";
    for (size_t i = 0; i < stems->count; i++)
        words[i + 2] = sb_intern_format("%s.gp", stems->names[i]);
    bool ok = run_in(figures->folder, words, error);
    for (size_t i = 0; ok && i < stems->count; i++)
        ok = check_ending(path_of(figures, stems->names[i], "svg"), "</svg>", error) &&
             check_ending(path_of(figures, stems->names[i], "png"), "IEND", error);
    free(words);
    return ok;
}
