/* The figures of a report. Each is a gnuplot script that stands alone: data, then a template. The
 * scripts stay beside their SVG and PNG, for anyone who wants to restyle one. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_FIGURES_H
#define SB_HARNESS_ANALYSIS_REPORT_FIGURES_H

#include "base/output_file.h"
#include "harness/analysis/selection.h"
#include "harness/analysis/winners.h"
#include "harness/records/store.h"

#include <stdio.h>

extern const char sb_opening_gp[], sb_closing_gp[];
extern const char sb_curves_gp[], sb_winners_gp[], sb_matrix_gp[];
extern const char sb_page_css[];

/* Starts zeroed but for the folder and the page. */
typedef struct sb_gallery {
    const char *folder;
    FILE *page;             /* gets an HTML element for each figure */
    sb_name_set algos;      /* those with times; an algorithm's place here is its colour */
    sb_name_set scripts;    /* the file names so far */
    sb_record_store *store; /* holds those names */
} sb_gallery;

typedef struct sb_figure {
    FILE *script; /* takes the variables that the template needs */
    sb_output_file file;
} sb_figure;

/* `kind` starts the file's name, and `subject` follows both it and `title`. */
bool sb_begin_figure(sb_gallery *gallery, const char *kind, const char *title, const char *subject,
                     const char *device, sb_figure *figure, sb_error *error);
bool sb_end_figure(sb_figure *figure, const char *drawing, sb_error *error);

/* Declares the arrays of a legend; then gives one entry its name, role and colour. */
void sb_print_legend_size(FILE *script, size_t count);
void sb_print_legend_entry(FILE *script, const sb_gallery *gallery, size_t index,
                           const sb_case_record *record, bool wins);

void sb_free_gallery(sb_gallery *gallery);

/* Writes a gnuplot string in which nothing is expanded or run. */
void sb_print_gnuplot_text(FILE *script, const char *text);

/* Writes `ARRAY[index + 1] = "text"`. */
void sb_print_gnuplot_item(FILE *script, const char *array, size_t index, const char *text);

/* The scripts are named from `folder`, where their figures go too. */
bool sb_run_gnuplot(const char *folder, const sb_name_set *scripts, sb_error *error);

/* Time, throughput and speed-up over the best reference, against size. */
bool sb_draw_curves(sb_gallery *gallery, const sb_winners *winners, sb_error *error);

/* The winner by size and distribution, for comparisons that differ only in distribution. */
bool sb_draw_winners(sb_gallery *gallery, const sb_comparison *comparisons, size_t count,
                     sb_error *error);

/* How each algorithm fared on each distribution, key type and segment form. */
bool sb_draw_correctness(sb_gallery *gallery, const sb_records *records, sb_error *error);

#endif
