/* The HTML tables of a report. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_TABLES_H
#define SB_HARNESS_ANALYSIS_REPORT_TABLES_H

#include "harness/analysis/crossover/standings.h"

#include <stdio.h>

/* Writes `<tag>text</tag>`. */
void sb_print_element(FILE *page, const char *tag, const char *text);

void sb_print_status_totals(FILE *page, const sb_records *records);

/* The first cases that failed, then those whose input was outside the sort's contract. */
void sb_print_trouble_tables(FILE *page, const sb_records *records);

void sb_print_standings_table(FILE *page, const sb_standings *standings);
void sb_print_run_tables(FILE *page, const sb_records *records);

#endif
