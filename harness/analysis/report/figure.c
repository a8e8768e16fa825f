#include "harness/analysis/report/figure.h"

#include "harness/analysis/crossover/curves.h"
#include "harness/analysis/report/templates.h"
#include "harness/records/markup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
