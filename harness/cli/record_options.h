/* The arguments of the commands that read records: FILE... and --algo. */
#ifndef SB_HARNESS_CLI_RECORD_OPTIONS_H
#define SB_HARNESS_CLI_RECORD_OPTIONS_H

#include "harness/analysis/selection.h"

#include <argp.h>

/* An argp child whose input is a zeroed sb_selection. */
extern const struct argp sb_selection_argp;

#endif
