/* Most outputs equal the oracle's stable answer, and cost one comparison of memory. The others may
 * still be right, with their ties in another order, so they are held to the definition. */
#include "harness/operation/checker.h"

#include "datasets/key_text.h"
#include "harness/operation/elements.h"
#include "harness/operation/parallel.h"
#include "harness/operation/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparison {
    const sb_oracle *oracle;
    sb_ranking ranking;
    sb_items expected;
    sb_items output;
} comparison;

static uint64_t first_in_array(const void *a, const void *b, unsigned bytes, sb_range range) {
    if (bytes == 0)
        return SB_NOWHERE;
    const size_t start = range.begin * bytes;
    const uint64_t offset = sb_first_difference((const char *)a + start, (const char *)b + start,
                                                range.end * bytes - start);
    return offset == SB_NOWHERE ? SB_NOWHERE : range.begin + offset / bytes;
}

static uint64_t find_difference(const void *context, sb_range range, sb_range part) {
    (void)range;
    const comparison *c = context;
    const uint64_t key = first_in_array(c->expected.keys, c->output.keys, c->ranking.bytes, part);
    const uint64_t value = first_in_array(c->expected.values, c->output.values,
                                          sb_value_bytes(c->oracle->axes.value), part);
    return key < value ? key : value;
}

static uint64_t key_at(const comparison *c, sb_items items, uint64_t position) {
    return sb_load_bits(items.keys, c->ranking.bytes, position);
}

static uint64_t find_inversion(const void *context, sb_range range, sb_range part) {
    const comparison c = *(const comparison *)context;
    for (uint64_t i = part.begin + (part.begin == range.begin); i < part.end; i++)
        if (sb_rank(&c.ranking, key_at(&c, c.output, i - 1)) >
            sb_rank(&c.ranking, key_at(&c, c.output, i)))
            return i;
    return SB_NOWHERE;
}

/* Segments come in any order, so the gaps are found by marking what is not one. */
static bool check_gaps(const comparison *c, sb_verdict *verdict, sb_error *error) {
    const uint64_t n = c->oracle->axes.n;
    if (c->oracle->segments->layout != SB_SEGMENTS)
        return true;
    bool *covered = calloc(n + 1, sizeof *covered);
    if (!covered)
        return SB_OUT_OF_MEMORY(error);
    for (uint64_t i = 0; i < c->oracle->segments->count; i++) {
        const sb_range range = sb_range_at(c->oracle->segments, n, i);
        memset(covered + range.begin, true, range.end - range.begin);
    }
    for (uint64_t i = 0; i < n && verdict->flaw == SB_FLAW_NONE; i++)
        if (!covered[i] && find_difference(c, (sb_range){0}, (sb_range){i, i + 1}) == i)
            sb_convict(verdict, SB_FLAW_GAP, i,
                       "it wrote to output %" PRIu64 ", which no segment covers", i);
    free(covered);
    return true;
}

static void check_order(const comparison *c, sb_verdict *verdict) {
    const sb_oracle *oracle = c->oracle;
    const uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, find_inversion, c);
    if (at != SB_NOWHERE)
        sb_convict(verdict, SB_FLAW_UNSORTED, at,
                   "outputs %" PRIu64 " and %" PRIu64 " are out of order: %s comes before %s",
                   at - 1, at, sb_key_text(oracle->axes.key, key_at(c, c->output, at - 1)).text,
                   sb_key_text(oracle->axes.key, key_at(c, c->output, at)).text);
}

/* "input 7" if a value tells which it is, else its key. */
static sb_text element_text(const comparison *c, sb_items items, uint64_t position) {
    const sb_case *axes = &c->oracle->axes;
    if (axes->value == SB_VALUE_NONE)
        return sb_key_text(axes->key, key_at(c, items, position));
    const uint64_t value = sb_load_bits(items.values, sb_value_bytes(axes->value), position);
    return sb_format("input %" PRIu64, sb_index_of_value(axes->value, value));
}

/* Outside the contract there is no right answer, so a long output gets only two cheap passes. */
static void describe_roughly(const comparison *c, sb_verdict *verdict) {
    if (sb_elements_seem_kept(c->oracle, c->output))
        check_order(c, verdict);
    else
        sb_convict(verdict, SB_FLAW_ELEMENTS, SB_NOWHERE, "some elements are lost");
}

bool sb_check_sorted(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
                     sb_error *error) {
    comparison c = {oracle, sb_oracle_ranking(oracle, promise.float_order), {0}, output};
    if (sb_outside_contract(oracle, promise.float_order) && oracle->axes.n >= SB_LONG_RANGE) {
        describe_roughly(&c, verdict);
        return true;
    }
    if (!sb_oracle_answer(oracle, promise.float_order, &c.expected, error))
        return false;
    const sb_range all = {0, oracle->axes.n};
    const uint64_t at = find_difference(&c, all, all);
    if (at == SB_NOWHERE)
        return true;
    if (!check_gaps(&c, verdict, error))
        return false;
    if (verdict->flaw == SB_FLAW_NONE && !sb_check_elements(oracle, output, verdict, error))
        return false;
    if (verdict->flaw == SB_FLAW_NONE)
        check_order(&c, verdict);
    if (verdict->flaw == SB_FLAW_NONE && promise.stable)
        sb_convict(verdict, SB_FLAW_UNSTABLE, at,
                   "ties are out of input order: output %" PRIu64 " is %s, and should be %s", at,
                   element_text(&c, output, at).text, element_text(&c, c.expected, at).text);
    return true;
}

void sb_check_copied(const sb_oracle *oracle, sb_items output, sb_verdict *verdict) {
    const comparison c = {oracle, sb_plain_ranking(oracle->axes.key), oracle->input, output};
    const uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, find_difference, &c);
    if (at != SB_NOWHERE)
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " is not a copy of input %" PRIu64, at, at);
}
