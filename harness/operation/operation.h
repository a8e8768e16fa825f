/* The operations: what each reads and writes, its right answer, and its judge. A judge convicts the
 * first flaw that it finds, and otherwise leaves the verdict alone. */
#ifndef SB_HARNESS_OPERATION_OPERATION_H
#define SB_HARNESS_OPERATION_OPERATION_H

#include "harness/operation/oracle.h"
#include "harness/operation/verdict.h"

#include <stdio.h>

typedef struct sb_promise {
    sb_float_order float_order;
    bool stable;
    bool any_nan;
} sb_promise;

/* Judges the rows or segments exactly. `output.keys` is null for indices alone. With `any_nan`, the
 * output's NaNs may get back the input's bits. */
bool sb_judge(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
              sb_error *error);

/* The same, but a full sort is held only to its order and to a hash of its elements, which takes
 * two passes and no answer. This alone is never grounds for an `ok`. */
bool sb_judge_roughly(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
                      sb_error *error);

/* For the floor, which copies its keys, and copies its values or counts from 0. */
void sb_judge_copy(const sb_oracle *oracle, sb_items output, sb_verdict *verdict);

/* The gaps of `now` must hold what those of `before` do, or SB_POISON where that is null. */
void sb_judge_gaps(const sb_oracle *oracle, sb_items now, sb_items before, const char *name,
                   sb_verdict *verdict);

/* For a top-k that came as keys alone: fills in the index of the first input that each can be, or
 * convicts of one that can be none. */
bool sb_find_topk_indices(const sb_oracle *oracle, sb_promise promise, sb_items output,
                          sb_verdict *verdict, sb_error *error);

/* Prints the input, a right answer and the output side by side, around `position`. An output of two
 * null arrays, as after a crash, is left out. */
bool sb_print_table(FILE *stream, sb_oracle *oracle, sb_promise promise, sb_items output,
                    uint64_t position, sb_error *error);

/* ---- For the file of each operation ---- */

typedef struct sb_judging {
    const sb_oracle *oracle;
    sb_ranking ranking;
    bool stable;
    bool nans_vary;    /* the input has a NaN, which may come back as another */
    sb_items expected; /* null for a rough judgement */
    sb_items output;
} sb_judging;

typedef struct sb_operation {
    bool reads_values; /* otherwise it writes indices */
    bool selects;      /* its output is dense, `k` to a row, and is always judged exactly */
    void (*answer)(const sb_oracle *oracle, const sb_sorting *sorting);
    bool (*judge)(const sb_judging *judging, sb_verdict *verdict, sb_error *error);
} sb_operation;

extern const sb_operation sb_sort_operation, sb_argsort_operation, sb_topk_operation;

const sb_operation *sb_operation_of(sb_op op);

/* The first position in a row or segment at which two outputs differ, or SB_NOWHERE. */
uint64_t sb_first_other_item(const sb_oracle *oracle, sb_items a, sb_items b);

/* An index of all ones is -1. */
int64_t sb_index_at(const sb_oracle *oracle, sb_items output, uint64_t position);

/* Flaws that several operations share: an index out of range, and two keys out of order. */
void sb_convict_index(const sb_oracle *oracle, sb_items output, uint64_t at, sb_verdict *verdict);
void sb_convict_inversion(const sb_oracle *oracle, uint64_t at, uint64_t before, uint64_t key,
                          sb_verdict *verdict);

#endif
