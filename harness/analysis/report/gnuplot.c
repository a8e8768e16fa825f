/* Writes gnuplot scripts in which names stay text, and runs them. */
#include "harness/analysis/report/figures.h"

#include "harness/analysis/curves.h"
#include "harness/records/encode.h"
#include "harness/records/markup.h"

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

enum { LONGEST_STEM = 120 };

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

static void print_image(FILE *page, const char *stem, const char *title) {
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
    print_image(gallery->page, name.text, heading.text);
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

void sb_free_gallery(sb_gallery *gallery) {
    sb_store_free(gallery->store);
    free(gallery->scripts.names);
    free(gallery->algos.names);
}
