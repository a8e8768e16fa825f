/* The kinds of figure. Each function adds its figures to the gallery and to its page. */
#ifndef SB_HARNESS_ANALYSIS_REPORT_DRAWINGS_H
#define SB_HARNESS_ANALYSIS_REPORT_DRAWINGS_H

#include "harness/analysis/crossover/standings.h"
#include "harness/analysis/report/figure.h"

/* Time, throughput and speed-up over the best reference, against size. */
bool sb_draw_curves(sb_gallery *gallery, const sb_standings *standings, sb_error *error);

/* The winner by size and distribution, for contests that differ only in distribution. */
bool sb_draw_winners(sb_gallery *gallery, const sb_contest *contests, size_t count,
                     sb_error *error);

/* How each algorithm fared on each distribution, key type and segment form. */
bool sb_draw_correctness(sb_gallery *gallery, const sb_records *records, sb_error *error);

#endif
