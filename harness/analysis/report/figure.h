/* The figures of a report. Each is a gnuplot script that stands alone: data, then a template. The
 * scripts stay beside their SVG and PNG, for anyone who wants to restyle one. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_FIGURE_H
#define SB_HARNESS_ANALYSIS_REPORT_FIGURE_H

#include "base/output_file.h"
#include "harness/analysis/report/gnuplot.h"
#include "harness/records/store.h"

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

#endif
