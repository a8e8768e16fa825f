/* The argsort is the sort of keys that carry their own indices, which the oracle supplies as their
 * values. Indices that come alone are judged by the keys that they pick. */
#include "harness/operation/operation.h"

#include "harness/operation/parallel.h"

#include <stdlib.h>

static uint64_t pick_keys(const void *context, sb_range range, sb_range part) {
    const sb_judging j = *(const sb_judging *)context;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t source = sb_source_of(j.oracle, range, j.output, i);
        if (!sb_range_holds(range, source))
            return i;
        sb_store_bits(j.output.keys, j.ranking.bytes, i,
                      sb_load_bits(j.oracle->input.keys, j.ranking.bytes, source));
    }
    return SB_NOWHERE;
}

static bool judge(const sb_judging *j, sb_verdict *verdict, sb_error *error) {
    const sb_oracle *oracle = j->oracle;
    if (j->output.keys)
        return sb_sort_operation.judge(j, verdict, error);
    if (j->expected.keys && sb_first_other_item(oracle, j->expected, j->output) == SB_NOWHERE)
        return true;
    sb_judging picked = *j;
    picked.output.keys = malloc(oracle->axes.n * j->ranking.bytes + 1);
    if (!picked.output.keys)
        return SB_OUT_OF_MEMORY(error);
    const uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, pick_keys, &picked);
    if (at != SB_NOWHERE)
        sb_convict_index(oracle, j->output, at, verdict);
    const bool ok = at != SB_NOWHERE || sb_sort_operation.judge(&picked, verdict, error);
    free(picked.output.keys);
    return ok;
}

static void answer(const sb_oracle *oracle, const sb_sorting *sorting) {
    sb_sort_operation.answer(oracle, sorting);
}

const sb_operation sb_argsort_operation = {.answer = answer, .judge = judge};
