/* The outcomes of a sort's probes, which the supervisor keeps for a new worker to replay. */
#ifndef SB_HARNESS_CHECK_HISTORY_H
#define SB_HARNESS_CHECK_HISTORY_H

#include "harness/check/probe.h"
#include "harness/execute/supervisor.h"

typedef struct sb_history_entry {
    uint64_t step;
    sb_probe_outcome outcome;
} sb_history_entry;

typedef struct sb_history {
    sb_history_entry *entries; /* owned; in order; the steps that are missing were ok */
    size_t count;
    uint64_t steps;
} sb_history;

bool sb_history_add(sb_history *history, const sb_history_entry *entry, sb_error *error);
bool sb_history_add_loss(sb_history *history, const sb_loss *loss, sb_error *error);
void sb_history_clear(sb_history *history);

#endif
