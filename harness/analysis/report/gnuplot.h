/* Hands gnuplot its text and its scripts. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_GNUPLOT_H
#define SB_HARNESS_ANALYSIS_REPORT_GNUPLOT_H

#include "harness/analysis/selection.h"

#include <stdio.h>

/* Writes a gnuplot string in which nothing is expanded or run. */
void sb_print_gnuplot_text(FILE *script, const char *text);

/* Writes `ARRAY[index + 1] = "text"`. */
void sb_print_gnuplot_item(FILE *script, const char *array, size_t index, const char *text);

/* The scripts are named from `folder`, where their figures go too. */
bool sb_run_gnuplot(const char *folder, const sb_name_set *scripts, sb_error *error);

#endif
