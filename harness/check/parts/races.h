/* Reads what compute-sanitizer's racecheck prints about a run of `sortbench check`. */
#ifndef SB_HARNESS_CHECK_PARTS_RACES_H
#define SB_HARNESS_CHECK_PARTS_RACES_H

#include "harness/check/command.h"

typedef enum sb_race_answer { SB_NO_RACE, SB_RACE, SB_RACES_UNKNOWN } sb_race_answer;

typedef struct sb_race_report {
    sb_race_answer answer;
    const char *text; /* interned: the first hazard, a line an access; or why there is no answer */
} sb_race_report;

/* There is no race only if the tool says so, and the check that it watched passed. */
sb_race_report sb_read_racecheck(sb_command_result result);

#endif
