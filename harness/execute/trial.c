#include "harness/execute/trial.h"

#include "algos/refusal.h"
#include "algos/simt/emulator.h"
#include "harness/execute/trial_workspace.h"
#include "harness/operation/checker.h"

#include <stdlib.h>
#include <string.h>

struct sb_trial {
    sb_oracle oracle;
    uint64_t longest_range;
    sb_workspace on_device;
    sb_workspace on_host;

    /* The last run. */
    const sb_algo *algo;
    sb_workspace *workspace;
};

sb_trial *sb_trial_create(const sb_device *device, bool unguarded, sb_error *error) {
    sb_trial *trial = calloc(1, sizeof *trial);
    if (!trial) {
        (void)SB_OUT_OF_MEMORY(error);
        return NULL;
    }
    const sb_device host = sb_host_device();
    if (sb_trial_workspace_open(&trial->on_device, device, unguarded, &trial->oracle, error) &&
        sb_trial_workspace_open(&trial->on_host, &host, unguarded, &trial->oracle, error))
        return trial;
    sb_trial_destroy(trial);
    return NULL;
}

void sb_trial_destroy(sb_trial *trial) {
    if (!trial)
        return;
    sb_trial_workspace_close(&trial->on_device);
    sb_trial_workspace_close(&trial->on_host);
    sb_oracle_free(&trial->oracle);
    free(trial);
}

bool sb_trial_load(sb_trial *trial, const sb_case *axes, const sb_keys *keys,
                   const sb_segments *segments, sb_error *error) {
    trial->on_device.holds_input = trial->on_host.holds_input = false;
    trial->longest_range = sb_longest_range(segments, keys->count);
    return sb_oracle_load(&trial->oracle, axes, keys, segments, error);
}

static sb_workspace *workspace_for(sb_trial *trial, const sb_algo *algo) {
    const bool emulated_beside_gpu = sb_target_is_emulator(algo->target) &&
                                     sb_target_is_gpu(trial->on_device.queue.device.info.target);
    return algo->target == SB_ON_HOST || emulated_beside_gpu ? &trial->on_host : &trial->on_device;
}

static sb_problem shape_for(const sb_trial *trial, const sb_algo *algo) {
    const sb_segments *segments = trial->oracle.segments;
    sb_problem problem = sb_case_shape(&trial->oracle.axes, algo);
    problem.layout = segments->layout;
    problem.row_length = segments->layout == SB_ROWS ? segments->row_length : 0;
    problem.segment_count = segments->layout == SB_SEGMENTS ? segments->count : 0;
    return problem;
}

static size_t scratch_for(const sb_algo *algo, const sb_problem *problem) {
    return algo->scratch_bytes ? algo->scratch_bytes(problem) : 0;
}

static void judge_status(const sb_device *device, sb_status status, bool short_of_scratch,
                         sb_verdict *verdict) {
    static const char *const names[] = {"SB_OK", "SB_INVALID", "SB_UNSUPPORTED",
                                        "SB_SHORT_SCRATCH"};
    const char *name = (unsigned)status < SB_DEVICE_ERROR ? names[status] : "an unknown status";
    const char *fault = sb_device_last_fault(device);
    if (status == SB_DEVICE_ERROR)
        sb_convict(verdict, fault && strstr(fault, "deadlock") ? SB_FLAW_HANG : SB_FLAW_CRASH,
                   SB_NOWHERE, "%s", fault ? fault : "it returned SB_DEVICE_ERROR");
    else if (status == SB_UNSUPPORTED)
        sb_skip(verdict, "declines this problem, though its descriptor takes it");
    else if (status == SB_SHORT_SCRATCH && short_of_scratch)
        sb_skip(verdict, "refuses too little scratch, as it must");
    else if (status != SB_OK)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "it returned %s for a sound problem", name);
    else if (fault)
        sb_convict(verdict, SB_FLAW_STATUS, SB_NOWHERE, "it returned SB_OK after a failure: %s",
                   fault);
}

bool sb_trial_excuses(const sb_trial *trial, const sb_algo *algo) {
    return algo->role != SB_FLOOR &&
           sb_outside_contract(&trial->oracle, sb_held_float_order(&trial->oracle.axes, algo));
}

static void launch(sb_trial *trial, const sb_problem *problem, const sb_conditions *conditions,
                   sb_verdict *verdict) {
    const sb_queue *queue = &trial->workspace->queue;
    if (sb_target_is_emulator(trial->algo->target))
        sb_emu_reset(trial->oracle.axes.seed + conditions->schedule);
    const sb_status status = trial->algo->run(problem);
    judge_status(&queue->device, status, conditions->scratch == SB_SCRATCH_SHORT, verdict);
    sb_error fault = {0};
    if (!sb_stream_wait(&queue->device, queue->stream, &fault) && verdict->flaw != SB_FLAW_CRASH)
        sb_convict(verdict, SB_FLAW_CRASH, SB_NOWHERE, "%.300s", fault.message);
    if (verdict->flaw != SB_FLAW_NONE && sb_trial_excuses(trial, trial->algo))
        sb_excuse(verdict);
}

bool sb_trial_run(sb_trial *trial, const sb_algo *algo, const sb_conditions *conditions,
                  sb_verdict *verdict, sb_error *error) {
    static const sb_conditions ordinary = {0};
    conditions = conditions ? conditions : &ordinary;
    *verdict = (sb_verdict){0};
    trial->algo = algo;
    trial->workspace = workspace_for(trial, algo);

    sb_problem problem = shape_for(trial, algo);
    sb_reason reason;
    const char *refusal = sb_refusal(algo, &problem, trial->longest_range, &reason);
    if (!refusal && problem.value == SB_VALUE_U32 && problem.count > UINT64_C(1) << 32)
        refusal = "u32 values cannot tell more than 2^32 keys apart; use u64";
    if (refusal) {
        sb_skip(verdict, "%s", refusal);
        return true;
    }
    problem.scratch_bytes = scratch_for(algo, &problem);
    if (conditions->scratch == SB_SCRATCH_SHORT)
        problem.scratch_bytes /= 2;

    if (!sb_trial_workspace_prepare(trial->workspace, conditions, problem.scratch_bytes, error))
        return false;
    sb_trial_workspace_attach(trial->workspace, &problem);
    launch(trial, &problem, conditions, verdict);
    /* Only an inspection can vouch for the input again. */
    trial->workspace->holds_input = false;
    return true;
}

bool sb_trial_judge(sb_trial *trial, sb_verdict *verdict, sb_error *error) {
    if (verdict->status != SB_CASE_OK)
        return true;
    const sb_algo *algo = trial->algo;
    const sb_promise promise = {sb_held_float_order(&trial->oracle.axes, algo), algo->stable};
    if (!sb_trial_workspace_inspect(trial->workspace, verdict, error))
        return false;
    if (verdict->flaw == SB_FLAW_NONE) {
        if (algo->role == SB_FLOOR)
            sb_check_copied(&trial->oracle, sb_trial_output(trial), verdict);
        else if (!sb_check_sorted(&trial->oracle, promise, sb_trial_output(trial), verdict, error))
            return false;
    }
    if (sb_trial_excuses(trial, algo))
        sb_excuse(verdict);
    return true;
}

static bool share_workspace(sb_trial *trial, sb_workspace *workspace, const sb_algo *const *algos,
                            size_t count, sb_problem *problems, sb_error *error) {
    bool needed = false;
    size_t scratch_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (workspace_for(trial, algos[i]) != workspace)
            continue;
        needed = true;
        problems[i] = shape_for(trial, algos[i]);
        problems[i].scratch_bytes = scratch_for(algos[i], &problems[i]);
        if (problems[i].scratch_bytes > scratch_bytes)
            scratch_bytes = problems[i].scratch_bytes;
    }
    if (needed &&
        !(sb_trial_workspace_prepare(workspace, &(sb_conditions){0}, scratch_bytes, error) &&
          sb_stream_wait(&workspace->queue.device, workspace->queue.stream, error)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (workspace_for(trial, algos[i]) == workspace)
            sb_trial_workspace_attach(workspace, &problems[i]);
    return true;
}

bool sb_trial_problems(sb_trial *trial, const sb_algo *const *algos, size_t count,
                       sb_problem *problems, sb_error *error) {
    return share_workspace(trial, &trial->on_device, algos, count, problems, error) &&
           share_workspace(trial, &trial->on_host, algos, count, problems, error);
}

sb_items sb_trial_output(const sb_trial *trial) {
    const sb_buffer *buffers = trial->workspace->buffers;
    const bool has_values = trial->oracle.axes.value != SB_VALUE_NONE;
    return (sb_items){sb_buffer_fetched(&buffers[SB_KEYS_OUT]),
                      has_values ? sb_buffer_fetched(&buffers[SB_VALUES_OUT]) : NULL};
}

sb_oracle *sb_trial_oracle(sb_trial *trial) {
    return &trial->oracle;
}

sb_footprint sb_trial_footprint(const sb_case *axes, const sb_algo *algo) {
    const sb_problem shape = sb_case_shape(axes, algo);
    const uint64_t data = axes->n * (sb_key_bytes(axes->key) + sb_value_bytes(axes->value));
    const uint64_t buffers = 2 * data + scratch_for(algo, &shape);
    const uint64_t oracle = 3 * data; /* the input, an answer and its spare */
    if (sb_target_is_gpu(algo->target))
        return (sb_footprint){.device_bytes = buffers, .host_bytes = oracle + 2 * data};
    return (sb_footprint){.host_bytes = oracle + buffers};
}
