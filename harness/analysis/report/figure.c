#include "harness/analysis/report/figure.h"

#include "harness/analysis/crossover/curves.h"
#include "harness/analysis/report/templates.h"
#include "harness/records/encode.h"
#include "harness/records/markup.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_STEM = 120 };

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

void sb_print_legend_size(FILE *script, size_t count) {
    fprintf(script, "algos = %zu\n", count);
    fputs("array algo[algos]; array role[algos]; array paint[algos]; array wins[algos]\n", script);
}

void sb_print_legend_entry(FILE *script, const sb_gallery *gallery, size_t index,
                           const sb_case_record *record, bool wins) {
    sb_print_gnuplot_item(script, "algo", index, sb_algo_label(record).text);
    sb_print_gnuplot_item(script, "role", index, sb_role_names[record->role]);
    fprintf(script, "paint[%zu] = %zu; wins[%zu] = %d\n", index + 1,
            sb_name_index(&gallery->algos, record->axes.algo), index + 1, wins);
}

/* Letters and digits, joined by hyphens, and a number if an earlier figure has the same. */
static sb_label unused_script_name(const sb_gallery *gallery, const char *kind,
                                   const char *subject) {
    sb_label stem = {""}, name = {""};
    sb_extend_label(&stem, "%s-%.*s", kind, LONGEST_STEM, subject);
    for (char *c = stem.text; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '-';
    sb_extend_label(&name, "%s.gp", stem.text);
    for (size_t copy = 2; sb_has_name(&gallery->scripts, name.text); copy++) {
        name = stem;
        sb_extend_label(&name, "-%zu.gp", copy);
    }
    return name;
}

static void print_element(FILE *page, const char *stem, const char *title) {
    fprintf(page, "<figure><img src=\"%s.svg\" alt=\"", stem);
    sb_print_markup_text(page, title);
    fprintf(page,
            "\"><figcaption><a href=\"%s.svg\">SVG</a> <a href=\"%s.png\">PNG</a> "
            "<a href=\"%s.gp\">gnuplot script</a></figcaption></figure>\n",
            stem, stem, stem);
}

static bool open_script(sb_gallery *gallery, const char *name, sb_figure *figure, sb_error *error) {
    if (!gallery->store && !(gallery->store = sb_store_create()))
        return SB_OUT_OF_MEMORY(error);
    const size_t folder_length = strlen(gallery->folder);
    char *path = sb_store_allocate(gallery->store, folder_length + strlen(name) + sizeof "/");
    if (!path)
        return SB_OUT_OF_MEMORY(error);
    stpcpy(stpcpy(stpcpy(path, gallery->folder), "/"), name);
    if (!sb_add_name(&gallery->scripts, path + folder_length + 1, error) ||
        !sb_open_output(path, &figure->file, error))
        return false;
    figure->script = figure->file.stream;
    return true;
}

bool sb_begin_figure(sb_gallery *gallery, const char *kind, const char *title, const char *subject,
                     const char *device, sb_figure *figure, sb_error *error) {
    sb_label name = unused_script_name(gallery, kind, subject), heading = {""};
    if (!open_script(gallery, name.text, figure, error))
        return false;
    *strrchr(name.text, '.') = 0;
    sb_extend_label(&heading, "%s: %s", title, subject);
    print_element(gallery->page, name.text, heading.text);
    fprintf(figure->script,
            "reset session\nset encoding utf8\nstem = \"%s\"\nheading = ", name.text);
    sb_print_gnuplot_text(figure->script, heading.text);
    fputs("\ndevice = ", figure->script);
    sb_print_gnuplot_text(figure->script, device);
    fputc('\n', figure->script);
    return true;
}

bool sb_end_figure(sb_figure *figure, const char *drawing, sb_error *error) {
    fprintf(figure->script, "\n%s\n%s\n%s", sb_opening_gp, drawing, sb_closing_gp);
    return sb_commit_output(&figure->file, error);
}

/* The scripts are UTF-8, which gnuplot warns about in a locale that is not. */
static char **utf8_environment(void) {
    size_t count = 0, kept = 1;
    while (environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    variables[0] = "LC_ALL=C.UTF-8";
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "LC_ALL=", strlen("LC_ALL=")) != 0)
            variables[kept++] = environ[i];
    return variables;
}

static bool run_in(const char *folder, const char **words, sb_error *error) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0, cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return SB_OUT_OF_MEMORY(error);
    char **variables = utf8_environment();
    cause = variables ? posix_spawn_file_actions_addchdir_np(&actions, folder) : ENOMEM;
    cause =
        cause ? cause : posix_spawnp(&child, words[0], &actions, NULL, (char **)words, variables);
    free(variables);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return SB_FAIL(error, SB_EXIT_MACHINE,
                       "cannot run gnuplot: %s; on Debian and Ubuntu, install gnuplot-nox",
                       strerror(cause));
    if (waitpid(child, &status, 0) != child || status != 0)
        return SB_FAIL(error, SB_EXIT_MACHINE, "gnuplot failed on the scripts in %s", folder);
    return true;
}

bool sb_render_gallery(const sb_gallery *gallery, sb_error *error) {
    const char **words = calloc(gallery->scripts.count + 3, sizeof *words);
    if (!words)
        return SB_OUT_OF_MEMORY(error);
    words[0] = "gnuplot";
    words[1] = "--default-settings";
    for (size_t i = 0; i < gallery->scripts.count; i++)
        words[i + 2] = gallery->scripts.names[i];
    const bool ok = run_in(gallery->folder, words, error);
    free(words);
    return ok;
}

void sb_free_gallery(sb_gallery *gallery) {
    sb_store_free(gallery->store);
    free(gallery->scripts.names);
    free(gallery->algos.names);
}
