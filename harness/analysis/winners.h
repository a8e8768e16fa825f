/* Which sort wins which sizes. docs/crossovers.md gives the method. */
#ifndef SB_HARNESS_ANALYSIS_WINNERS_H
#define SB_HARNESS_ANALYSIS_WINNERS_H

#include "base/error.h"
#include "base/text.h"
#include "harness/analysis/curves.h"

#include <stddef.h>

/* Why one algorithm's range ends. */
typedef enum sb_ending {
    SB_ENDS_OVERTAKEN,
    SB_ENDS_AT_LIMIT,   /* one of the two does not take the sizes on the other side */
    SB_ENDS_UNMEASURED, /* one of the two was not tried there */
    SB_ENDS_WITH_DATA,  /* the last range */
} sb_ending;

typedef struct sb_win {
    const sb_curve *winner;
    uint64_t from, to; /* `to` estimates the crossover */
    sb_ending ending;
    uint64_t low, high;   /* measured sizes between which the data cannot place `to` */
    double lead;          /* the greatest, as the runner-up's time over the winner's; 0 if alone */
    const sb_curve *tied; /* one that is never clearly behind in this range; or null */

    /* The worst size at which it is clearly behind, though by too little to give way; or 0. */
    uint64_t behind_at;
    double behind_by; /* its time there, over the fastest's */
} sb_win;

typedef struct sb_winners {
    const sb_comparison *comparison;
    sb_win *ranges; /* by size; the caller frees them */
    size_t count;
} sb_winners;

bool sb_find_winners(const sb_comparison *comparison, sb_winners *winners, sb_error *error);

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

typedef struct sb_win_text {
    sb_text sizes, ending;
    sb_label winner, lead;
} sb_win_text;

sb_win_text sb_win_words(const sb_win *range);

void sb_list_winners(FILE *stream, const sb_winners *winners);

/* A JSON object a line, one for each boundary. */
bool sb_print_boundaries(FILE *stream, const sb_winners *winners, sb_error *error);

#endif
