/* The buffers of one problem on one device, each between two guard zones that show a stray write.
 * They only grow, so one workspace serves many inputs. */
#ifndef SB_HARNESS_EXECUTE_WORKSPACE_H
#define SB_HARNESS_EXECUTE_WORKSPACE_H

#include "harness/execute/executor.h"
#include "harness/operation/operation.h"

enum {
    SB_KEYS_IN,
    SB_VALUES_IN,
    SB_OFFSETS,
    SB_KEYS_OUT,
    SB_VALUES_OUT,
    SB_SCRATCH,
    SB_BUFFER_COUNT,
};

typedef struct sb_buffer {
    uint8_t *block;
    uint8_t *mirror; /* the host's copy of a GPU's block */
    size_t capacity;
    size_t before, bytes, after; /* guard, contents, guard */
} sb_buffer;

typedef struct sb_workspace {
    const sb_device *device;
    const sb_oracle *oracle; /* holds the input */
    void *stream;
    bool exact; /* no guards and no reuse: a sanitizer watches the ends of each allocation */
    bool unpoisoned;
    bool holds_input; /* clear it when the oracle gets another */
    sb_buffer buffers[SB_BUFFER_COUNT];
} sb_workspace;

bool sb_workspace_open(sb_workspace *workspace, const sb_device *device, bool unguarded,
                       const sb_oracle *oracle, sb_error *error);
void sb_workspace_close(sb_workspace *workspace);

/* Queues what makes the buffers ready for the problem, and attaches them to it. */
bool sb_workspace_prepare(sb_workspace *workspace, const sb_conditions *conditions,
                          sb_problem *problem, sb_error *error);
void sb_workspace_attach(const sb_workspace *workspace, sb_problem *problem);

/* Brings the buffers to the host, and convicts of any write to the input or to a guard. */
bool sb_workspace_inspect(sb_workspace *workspace, sb_verdict *verdict, sb_error *error);
sb_items sb_workspace_output(const sb_workspace *workspace);

/* How many offsets lie from `begin` on. */
static inline size_t sb_offset_count(const sb_segments *segments) {
    return segments->layout == SB_SEGMENTS
               ? (size_t)(segments->end - segments->begin) + segments->count
               : 0;
}

#endif
