/* The figures of a report. Each is a gnuplot script that stands alone: data, then a template. The
 * scripts stay beside their SVG and PNG, for anyone who wants to restyle one. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_FIGURES_H
#define SB_HARNESS_ANALYSIS_REPORT_FIGURES_H

#include "base/output_file.h"
#include "harness/analysis/name_set.h"
#include "harness/analysis/winners.h"

/* The files of scripts/report/, which the build turns into strings so that the program works
 * wherever it is copied. */
extern const char sb_opening_gp[], sb_closing_gp[], sb_curves_gp[], sb_winners_gp[], sb_matrix_gp[];
extern const char sb_page_css[];

typedef struct sb_figures {
    const char *folder;
    FILE *page;        /* gets an HTML element for each figure */
    sb_name_set algos; /* those with times; a sort's place here is its colour */
    sb_name_set stems; /* the file names so far, without their endings */
} sb_figures;

/* Time, throughput and speed-up over the best reference, against size. */
bool sb_draw_curves(sb_figures *figures, const sb_winners *winners, sb_error *error);

/* The winner by size and distribution, for comparisons that differ only in distribution. */
bool sb_draw_winners(sb_figures *figures, const sb_comparison *comparisons, size_t count,
                     sb_error *error);

/* How each sort fared on the values of each axis that varies. */
bool sb_draw_correctness(sb_figures *figures, const sb_records *records, sb_error *error);

/* Opens a script, for the variables that its template needs. `kind` starts the file's name, and
 * `subject` follows both it and `title`. */
bool sb_begin_figure(sb_figures *figures, const char *kind, const char *title, const char *subject,
                     const char *device, sb_output_file *script, sb_error *error);
bool sb_end_figure(sb_output_file *script, const char *drawing, sb_error *error);

/* Both write `ARRAY[index + 1] = "text"`, so that nothing in the text is expanded or run. */
void sb_print_gnuplot_item(FILE *script, const char *array, size_t index, const char *text);
void sb_print_gnuplot_tick(FILE *script, const char *array, size_t index, const char *text);

/* Fails unless every SVG and PNG was written to its end. */
bool sb_run_gnuplot(const sb_figures *figures, sb_error *error);

#endif
