/* Who wins which sizes of a contest. docs/crossovers.md gives the method. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_STANDINGS_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_STANDINGS_H

#include "harness/analysis/crossover/curves.h"

/* Why one algorithm's range ends. */
typedef enum sb_ending {
    SB_ENDS_OVERTAKEN,
    SB_ENDS_AT_LIMIT,   /* one of the two does not take the sizes on the other side */
    SB_ENDS_UNMEASURED, /* one of the two was not tried there */
    SB_ENDS_WITH_DATA,  /* the last range */
} sb_ending;

typedef struct sb_reign {
    const sb_curve *winner;
    uint64_t from, to; /* `to` estimates the crossover */
    sb_ending ending;
    uint64_t low, high;   /* measured sizes between which the data cannot place `to` */
    double lead;          /* the greatest, as the runner-up's time over the winner's; 0 if alone */
    const sb_curve *tied; /* one that is never clearly behind in this range; or null */

    /* The worst size at which it is clearly behind, though by too little to give way; or 0. */
    uint64_t lapse_size;
    double lapse; /* its time there, over the fastest's */
} sb_reign;

typedef struct sb_standings {
    const sb_contest *contest;
    sb_reign *reigns; /* by size; the caller frees them */
    size_t count;
} sb_standings;

bool sb_find_standings(const sb_contest *contest, sb_standings *standings, sb_error *error);

#endif
