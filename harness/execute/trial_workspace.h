/* The guarded buffers of one problem on one device. */
#ifndef SB_HARNESS_EXECUTE_TRIAL_WORKSPACE_H
#define SB_HARNESS_EXECUTE_TRIAL_WORKSPACE_H

#include "harness/execute/buffer.h"
#include "harness/execute/trial.h"

enum {
    SB_KEYS_IN,
    SB_VALUES_IN,
    SB_OFFSETS,
    SB_KEYS_OUT,
    SB_VALUES_OUT,
    SB_SCRATCH,
    SB_BUFFER_COUNT,
};

/* It points into itself, so it must not move. */
typedef struct sb_workspace {
    sb_queue queue;
    bool unpoisoned;
    sb_buffer buffers[SB_BUFFER_COUNT];
    const sb_oracle *oracle;
    bool holds_input; /* clear it when the oracle gets another */
    unsigned input_shift;
} sb_workspace;

bool sb_trial_workspace_open(sb_workspace *workspace, const sb_device *device, bool unguarded,
                             const sb_oracle *oracle, sb_error *error);
void sb_trial_workspace_close(sb_workspace *workspace);

/* Queues what makes the buffers ready for a run. */
bool sb_trial_workspace_prepare(sb_workspace *workspace, const sb_conditions *conditions,
                                size_t scratch_bytes, sb_error *error);

/* Fills in a problem's pointers. */
void sb_trial_workspace_attach(const sb_workspace *workspace, sb_problem *problem);

/* Brings the buffers to the host, and convicts of any write to the input or to a guard. */
bool sb_trial_workspace_inspect(sb_workspace *workspace, sb_verdict *verdict, sb_error *error);

#endif
