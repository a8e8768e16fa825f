/* One choice at each step, where changing one's choice has a price: the Viterbi algorithm. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_PATH_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_PATH_H

#include "base/error.h"

#include <stddef.h>

typedef struct sb_path {
    size_t steps, choices;
    double *costs;  /* a row a step, for the caller to fill; each row needs a finite cost */
    size_t *chosen; /* at each step */
} sb_path;

/* Free the path whether or not this succeeds. */
bool sb_path_create(sb_path *path, size_t steps, size_t choices, sb_error *error);

/* Fills `chosen` with the cheapest sequence, and spoils the costs. */
void sb_path_choose(sb_path *path, double price_of_change);

/* The last step, from `first` on, that keeps the same choice. */
size_t sb_path_stretch(const sb_path *path, size_t first);

void sb_path_free(sb_path *path);

#endif
