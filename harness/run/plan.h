/* The cases of a sweep, and what has come of each. Case i is sort i % sorts on input i / sorts.
 * A worker reads the plan to know what is left; only the supervisor's copy changes. */
#ifndef SB_HARNESS_RUN_PLAN_H
#define SB_HARNESS_RUN_PLAN_H

#include "algos/refusal.h"
#include "harness/records/reader.h"
#include "harness/run/inputs.h"

typedef struct sb_outcome {
    float ns;       /* 0 without a time */
    uint8_t status; /* an sb_case_status */
    bool settled;
    bool skipped_before; /* in the resumed file; it is tried again, as its size may now be named */
} sb_outcome;

typedef struct sb_plan {
    const sb_request *request;
    sb_inputs inputs;
    sb_records earlier; /* of the resumed file */

    /* Known once a worker has opened the device. */
    sb_device_info device;
    sb_catalog catalog;
    sb_outcome *outcomes;
    size_t case_count;
    uint64_t *fatal_sizes; /* for each sort: the least n at which a NaN brought it down, or 0 */
} sb_plan;

/* Does all that needs no device. Free the plan whether or not it succeeds. */
bool sb_plan_open(sb_plan *plan, const sb_request *request, sb_error *error);

/* Chooses the sorts, and settles the cases that the resumed file has. */
bool sb_plan_complete(sb_plan *plan, const sb_device_info *device, sb_error *error);
void sb_plan_free(sb_plan *plan);

static inline const sb_input *sb_plan_input(const sb_plan *plan, size_t index) {
    return &plan->inputs.items[index / plan->catalog.count];
}

static inline const sb_entry *sb_plan_sort(const sb_plan *plan, size_t index) {
    return &plan->catalog.entries[index % plan->catalog.count];
}

sb_axes sb_plan_axes(const sb_plan *plan, size_t index);

/* The last record of the case in the resumed file, or null. */
const sb_case_record *sb_plan_earlier(const sb_plan *plan, size_t index);

void sb_plan_settle(sb_plan *plan, size_t index, const sb_case_record *record);

/* Notes that a case outside its sort's contract cost a worker. */
void sb_plan_note_fatal(sb_plan *plan, size_t index);

/* Whether the case, if it is outside the contract too, would only cost another. */
bool sb_plan_seems_fatal(const sb_plan *plan, size_t index);

/* Why the case is not to be run, as far as the plan can tell; or null. */
const char *sb_plan_exclusion(const sb_plan *plan, size_t index, sb_reason *reason);

/* A rough guess at the seconds that the case takes, for the progress bar. */
double sb_plan_cost(const sb_plan *plan, size_t index);

/* The seconds that one run of the case's sort may take; 0 for no limit. */
double sb_plan_time_limit(const sb_plan *plan, size_t index);

#endif
