/* Standings for people, and their boundaries for programs. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_LISTING_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_LISTING_H

#include "base/text.h"
#include "harness/analysis/crossover/standings.h"

typedef struct sb_reign_text {
    sb_text sizes, ending;
    sb_label winner, lead;
} sb_reign_text;

sb_reign_text sb_reign_words(const sb_reign *reign);

void sb_print_standings(FILE *stream, const sb_standings *standings);

/* A JSON object a line, one for each boundary. */
bool sb_print_boundaries(FILE *stream, const sb_standings *standings, sb_error *error);

#endif
