/* Runs sorts on an input, in guarded and poisoned buffers, and judges what they leave:
 *
 *     sb_trial_load    once an input
 *     sb_trial_run     once a sort; the only call that may hang
 *     sb_trial_judge   after each run
 *
 * Buffers only grow, so a trial serves a whole sweep. It belongs to one host thread. A call
 * returns false only when the harness itself cannot go on: for want of memory, say. */
#ifndef SB_HARNESS_EXECUTE_TRIAL_H
#define SB_HARNESS_EXECUTE_TRIAL_H

#include "harness/case/case.h"
#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

typedef struct sb_trial sb_trial;

typedef enum sb_scratch_state {
    SB_SCRATCH_POISONED,
    SB_SCRATCH_ONES,
    SB_SCRATCH_ZEROED,
    SB_SCRATCH_USED,  /* as the last run left it */
    SB_SCRATCH_SHORT, /* less than the sort asked for, which it must refuse */
} sb_scratch_state;

/* What a caller may do to a sort without changing the answer. Zeroed, it is the ordinary call. */
typedef struct sb_conditions {
    unsigned input_shift; /* elements by which keys and values miss an aligned address */
    unsigned output_shift;
    sb_scratch_state scratch;
    uint64_t schedule; /* added to the seed of the emulator's order of threads */
} sb_conditions;

/* Sorts on the host get buffers of their own. `unguarded` is for compute-sanitizer: each run gets
 * fresh allocations of the exact size, unpoisoned, so that the tool sees every stray access. */
sb_trial *sb_trial_create(const sb_device *device, bool unguarded, sb_error *error);
void sb_trial_destroy(sb_trial *trial);

/* Copies `axes`, and borrows the keys and segments until the next load. */
bool sb_trial_load(sb_trial *trial, const sb_case *axes, const sb_keys *keys,
                   const sb_segments *segments, sb_error *error);

/* Whether the input is outside the sort's contract. */
bool sb_trial_excuses(const sb_trial *trial, const sb_algo *algo);

/* Sorts the input and waits; null `conditions` are the ordinary ones. The verdict is `skipped`
 * if the sort does not take the input, `crashed` after a fault on the device (which may be lost),
 * and `ok` if there is an output to judge. On the emulator, sb_emu_counted() covers this run. */
bool sb_trial_run(sb_trial *trial, const sb_algo *algo, const sb_conditions *conditions,
                  sb_verdict *verdict, sb_error *error);

/* Completes the verdict of the last run. It leaves alone one that is not `ok`. */
bool sb_trial_judge(sb_trial *trial, sb_verdict *verdict, sb_error *error);

/* For timing: the input's problem for each sort, on the trial's buffers and stream. They share one
 * scratch, and hold until the next load or run. */
bool sb_trial_problems(sb_trial *trial, const sb_algo *const *algos, size_t count,
                       sb_problem *problems, sb_error *error);

/* The last judged output, in host memory, and the oracle that judged it. */
sb_items sb_trial_output(const sb_trial *trial);
sb_oracle *sb_trial_oracle(sb_trial *trial);

typedef struct sb_footprint {
    uint64_t device_bytes; /* on a GPU; other targets count under the host */
    uint64_t host_bytes;   /* the input's keys included */
} sb_footprint;

/* About what a trial needs to run and judge one sort on a case. Segment offsets are left out. */
sb_footprint sb_trial_footprint(const sb_case *axes, const sb_algo *algo);

#endif
