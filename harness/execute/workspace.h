/* The buffers of one problem on one device. */
#ifndef SB_HARNESS_EXECUTE_WORKSPACE_H
#define SB_HARNESS_EXECUTE_WORKSPACE_H

#include "harness/device/hold.h"
#include "harness/execute/buffer.h"
#include "harness/operation/operation.h"

enum {
    SB_KEYS_IN,
    SB_VALUES_IN,
    SB_OFFSETS, /* or the count on the device */
    SB_KEYS_OUT,
    SB_VALUES_OUT,
    SB_SCRATCH,
    SB_BUFFER_COUNT,
};

typedef struct sb_workspace {
    sb_queue queue;
    const sb_oracle *oracle; /* holds the input */
    bool unguarded;
    sb_hold *hold; /* for late input */
    sb_buffer buffers[SB_BUFFER_COUNT];
} sb_workspace;

/* It must not move while it is open. Closing takes a zeroed one too, and leaves it so. */
bool sb_workspace_open(sb_workspace *workspace, const sb_device *device, bool unguarded,
                       const sb_oracle *oracle, sb_error *error);
void sb_workspace_close(sb_workspace *workspace);

/* Must be called when the oracle's input has changed. */
void sb_workspace_forget_input(sb_workspace *workspace);

/* What a sort reads. The offsets are laid out as those of the oracle's segments are. */
typedef struct sb_sources {
    sb_items items;
    const int64_t *offsets;
    size_t offset_count;
} sb_sources;

sb_sources sb_sources_of(const sb_oracle *oracle);

/* Queues what makes the buffers ready for a problem. Keys and values keep to `alignment`. */
bool sb_workspace_load(sb_workspace *workspace, const sb_problem *problem, sb_sources sources,
                       const sb_conditions *conditions, unsigned alignment, sb_error *error);

/* Gives the problem its buffers and its stream. */
void sb_workspace_attach(const sb_workspace *workspace, sb_problem *problem);

/* For timing: after a load and a backup, each restore undoes what a run does to the results. */
bool sb_workspace_back_up(sb_workspace *workspace, sb_error *error);
bool sb_workspace_restore(const sb_workspace *workspace, void *stream, sb_error *error);

/* Brings the results to the host, and convicts of a write to a guard or to an input that is kept.
 */
bool sb_workspace_inspect(sb_workspace *workspace, sb_verdict *verdict, sb_error *error);

/* These two are for after that. */
void sb_workspace_judge_gaps(const sb_workspace *workspace, sb_verdict *verdict);
sb_items sb_workspace_output(const sb_workspace *workspace, const sb_problem *problem);

/* How many offsets lie from `begin` on. */
static inline size_t sb_offset_count(const sb_segments *segments) {
    return segments->layout == SB_SEGMENTS
               ? (size_t)(segments->end - segments->begin) + segments->count
               : 0;
}

#endif
