/* The files of scripts/report/, which the build turns into strings so that the program works
 * wherever it is copied. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_TEMPLATES_H
#define SB_HARNESS_ANALYSIS_REPORT_TEMPLATES_H

extern const char sb_opening_gp[], sb_closing_gp[];
extern const char sb_curves_gp[], sb_winners_gp[], sb_matrix_gp[];
extern const char sb_page_css[];

#endif
