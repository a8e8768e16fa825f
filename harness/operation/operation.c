/* What the operations share: the way to a judge, the gaps, and the floor. */
#include "harness/operation/operation.h"

#include "datasets/key_bits.h"
#include "harness/operation/parallel.h"

#include <inttypes.h>

const sb_operation *sb_operation_of(sb_op op) {
    static const sb_operation *const operations[] = {
        [SB_OP_SORT] = &sb_sort_operation,
        [SB_OP_ARGSORT] = &sb_argsort_operation,
        [SB_OP_TOPK] = &sb_topk_operation,
        [SB_OP_TOPK_UNORDERED] = &sb_topk_operation,
    };
    return operations[op];
}

static bool judge(sb_oracle *oracle, sb_promise promise, bool rough, sb_items output,
                  sb_verdict *verdict, sb_error *error) {
    const sb_operation *operation = sb_operation_of(oracle->axes.op);
    sb_judging j = {oracle, sb_oracle_ranking(oracle, promise.float_order), promise.stable,
                    promise.any_nan && oracle->has_nan, .output = output};
    if (oracle->axes.value == SB_VALUE_NONE)
        j.output.values = NULL;
    return ((rough && !operation->selects) ||
            sb_oracle_answer(oracle, promise.float_order, &j.expected, error)) &&
           operation->judge(&j, verdict, error);
}

/* Outside the contract there is no right answer, so a long output is not worth working one out. */
bool sb_judge(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
              sb_error *error) {
    const bool rough =
        sb_outside_contract(oracle, promise.float_order) && oracle->axes.n >= SB_LONG_RANGE;
    return judge(oracle, promise, rough, output, verdict, error);
}

bool sb_judge_roughly(sb_oracle *oracle, sb_promise promise, sb_items output, sb_verdict *verdict,
                      sb_error *error) {
    return judge(oracle, promise, true, output, verdict, error);
}

typedef struct item_pair {
    unsigned key_bytes, value_bytes;
    sb_items a, b;
} item_pair;

static item_pair pair_of(const sb_oracle *oracle, sb_items a, sb_items b) {
    return (item_pair){sb_key_bytes(oracle->axes.key), sb_value_bytes(oracle->axes.value), a, b};
}

static uint64_t find_difference(const void *context, sb_range range, sb_range part) {
    (void)range;
    const item_pair *p = context;
    return sb_least(sb_first_other_element(p->a.keys, p->b.keys, p->key_bytes, part),
                    sb_first_other_element(p->a.values, p->b.values, p->value_bytes, part));
}

uint64_t sb_first_other_item(const sb_oracle *oracle, sb_items a, sb_items b) {
    const item_pair pair = pair_of(oracle, a, b);
    const sb_range all = {0, oracle->output_count};
    if (oracle->gaps.count == 0 || sb_operation_of(oracle->axes.op)->selects)
        return find_difference(&pair, all, all);
    return sb_visit_ranges(oracle->segments, oracle->axes.n, find_difference, &pair);
}

static uint64_t first_changed(const void *now, const void *before, unsigned bytes, sb_range part) {
    if (!now || before || bytes == 0)
        return sb_first_other_element(now, before, bytes, part);
    const uint64_t offset = sb_first_other_byte((const char *)now + part.begin * bytes,
                                                sb_length(part) * bytes, SB_POISON);
    return offset == SB_NOWHERE ? SB_NOWHERE : part.begin + offset / bytes;
}

static uint64_t find_change(const void *context, sb_range range, sb_range part) {
    (void)range;
    const item_pair *p = context;
    return sb_least(first_changed(p->a.keys, p->b.keys, p->key_bytes, part),
                    first_changed(p->a.values, p->b.values, p->value_bytes, part));
}

void sb_judge_gaps(const sb_oracle *oracle, sb_items now, sb_items before, const char *name,
                   sb_verdict *verdict) {
    if (oracle->gaps.count == 0 || sb_operation_of(oracle->axes.op)->selects)
        return;
    const item_pair pair = pair_of(oracle, now, before);
    const uint64_t at = sb_visit_ranges(&oracle->gaps, oracle->axes.n, find_change, &pair);
    const sb_layout layout = oracle->segments->layout;
    if (at != SB_NOWHERE)
        sb_convict(verdict, SB_FLAW_GAP, at, "it wrote to %s %" PRIu64 ", which %s", name, at,
                   layout == SB_ARRAY  ? "is past the count on the device"
                   : layout == SB_ROWS ? "lies between rows"
                                       : "no segment covers");
}

static uint64_t find_miscount(const void *context, sb_range range, sb_range part) {
    (void)range;
    const item_pair p = *(const item_pair *)context;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * p.value_bytes);
    for (uint64_t i = part.begin; i < part.end; i++)
        if (sb_load_bits(p.a.values, p.value_bytes, i) != (i & mask))
            return i;
    return SB_NOWHERE;
}

void sb_judge_copy(const sb_oracle *oracle, sb_items output, sb_verdict *verdict) {
    const bool counts = !sb_operation_of(oracle->axes.op)->reads_values;
    const item_pair pair = pair_of(
        oracle, output, (sb_items){oracle->input.keys, counts ? NULL : oracle->input.values});
    const sb_range copied = {0, sb_least(oracle->axes.n, oracle->output_count)};
    const uint64_t at =
        sb_least(counts ? find_difference(&pair, copied, copied)
                        : sb_first_other_item(oracle, pair.a, pair.b),
                 counts ? sb_visit_range((sb_range){0, oracle->output_count}, find_miscount, &pair)
                        : SB_NOWHERE);
    if (at != SB_NOWHERE)
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " is not a copy of input %" PRIu64, at, at);
}

int64_t sb_index_at(const sb_oracle *oracle, sb_items output, uint64_t position) {
    const unsigned bytes = sb_value_bytes(oracle->axes.value);
    const uint64_t index = sb_load_bits(output.values, bytes, position);
    return index == UINT64_MAX >> (64 - 8 * bytes) ? -1 : (int64_t)index;
}

void sb_convict_index(const sb_oracle *oracle, sb_items output, uint64_t at, sb_verdict *verdict) {
    if (sb_is_poison(output.values, sb_value_bytes(oracle->axes.value), at))
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the index at output %" PRIu64 " was never written, or came from dirty scratch",
                   at);
    else
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the index at output %" PRIu64 " is %" PRId64 ", which is outside %s", at,
                   sb_index_at(oracle, output, at),
                   oracle->segments->layout == SB_ARRAY ? "the input" : "its segment");
}

void sb_convict_inversion(const sb_oracle *oracle, uint64_t at, uint64_t before, uint64_t key,
                          sb_verdict *verdict) {
    sb_convict(verdict, SB_FLAW_UNSORTED, at,
               "outputs %" PRIu64 " and %" PRIu64 " are out of order: %s comes before %s", at - 1,
               at, sb_key_text(oracle->axes.key, before).text,
               sb_key_text(oracle->axes.key, key).text);
}
