/* Which sort wins which sizes: the one method behind the summary of a run, `crossover` and
 * `report`. docs/crossovers.md explains it. */
#ifndef SB_HARNESS_ANALYSIS_WINNERS_H
#define SB_HARNESS_ANALYSIS_WINNERS_H

#include "base/text.h"
#include "harness/analysis/curves.h"

/* Why one sort's range ends. */
typedef enum sb_ending {
    SB_ENDS_OVERTAKEN,
    SB_ENDS_AT_LIMIT,   /* one of the two does not take the sizes on the other side */
    SB_ENDS_UNMEASURED, /* one of the two has no time there, for any other reason */
    SB_ENDS_WITH_DATA,  /* the last range */
} sb_ending;

typedef struct sb_win {
    const sb_curve *winner;
    uint64_t first, last; /* sizes at which it was measured */
    sb_ending ending;
    uint64_t crossover;   /* an estimate if it is overtaken, and otherwise `last` */
    uint64_t low, high;   /* measured sizes between which the data cannot place the crossover */
    double lead;          /* the greatest, as the runner-up's time over the winner's; 0 if alone */
    const sb_curve *tied; /* one that is never clearly behind in this range; or null */

    /* The worst size at which it is clearly behind, though by too little to give way; or 0. */
    uint64_t behind_at;
    double behind_by; /* its time there, over the fastest's */
} sb_win;

typedef struct sb_winners {
    const sb_comparison *comparison;
    sb_win *ranges; /* by size; free them whether or not the search succeeds */
    size_t count;
} sb_winners;

bool sb_find_winners(const sb_comparison *comparison, sb_winners *winners, sb_error *error);

/* The fastest that competes and was measured at a size, but for `except`; or null. */
const sb_curve *sb_fastest_at(const sb_comparison *comparison, uint64_t size,
                              const sb_curve *except);

/* Makes one choice at each step, at the least cost in all, where changing one's choice has a price:
 * the Viterbi algorithm. `costs` has a row a step, each with a finite cost, and is spoiled. */
void sb_choose_cheapest(double *costs, size_t steps, size_t choices, double price_of_change,
                        size_t *chosen);

/* The last step, from `first` on, that keeps the same choice. */
size_t sb_last_alike(const size_t *chosen, size_t steps, size_t first);

/* The size at which a lead, `before` at `left` and `after` at `right`, runs out; to three
 * digits, and below `right`. */
uint64_t sb_where_lead_ends(uint64_t left, double before, uint64_t right, double after);

typedef struct sb_win_text {
    sb_text sizes, ending;
    sb_label winner, lead;
} sb_win_text;

sb_win_text sb_win_words(const sb_win *range);

void sb_list_winners(FILE *stream, const sb_winners *winners);

/* The tables that end a run, as many as fit a screen; nothing if no sort has a time. It reads only
 * `records->cases`. */
bool sb_summarise_winners(FILE *stream, const sb_records *records, sb_error *error);

/* A JSON object a line, one for each boundary. */
bool sb_print_boundaries(FILE *stream, const sb_winners *winners, sb_error *error);

#endif
