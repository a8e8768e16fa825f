/* The full sort. Most outputs equal the oracle's stable answer, and cost one comparison of memory.
 * The others may still be right, with their ties in another order, so they are held to the
 * definition: the same keys bit for bit, each value still with its key, the order, and stability
 * where it is promised. */
#include "harness/operation/operation.h"

#include "datasets/key_bits.h"
#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Whether the output holds the input's elements ---- */

typedef struct census {
    const sb_oracle *oracle;
    unsigned key_bytes;
    sb_items output;
    bool *seen;         /* pairs: for each input element */
    void *sorted_input; /* keys alone */
    void *sorted_output;
} census;

static sb_range range_around(const census *c, uint64_t position) {
    return sb_range_around(c->oracle->segments, c->oracle->axes.n, position);
}

static sb_text key_text(const census *c, const void *keys, uint64_t position) {
    return sb_key_text(c->oracle->axes.key, sb_load_bits(keys, c->key_bytes, position));
}

static uint64_t source_of(const census *c, sb_range range, uint64_t position) {
    return sb_source_of(c->oracle, range, c->output, position);
}

static uint64_t trace_pairs(const void *context, sb_range range, sb_range part) {
    const census c = *(const census *)context;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t source = source_of(&c, range, i);
        if (!sb_range_holds(range, source) ||
            sb_load_bits(c.oracle->input.keys, c.key_bytes, source) !=
                sb_load_bits(c.output.keys, c.key_bytes, i))
            return i;
        __atomic_store_n(&c.seen[source], true, __ATOMIC_RELAXED);
    }
    return SB_NOWHERE;
}

static uint64_t find_unseen(const void *context, sb_range range, sb_range part) {
    (void)range;
    const bool *seen = ((const census *)context)->seen;
    const bool *unseen = memchr(seen + part.begin, false, part.end - part.begin);
    return unseen ? (uint64_t)(unseen - seen) : SB_NOWHERE;
}

static void convict_stranger(const census *c, uint64_t at, sb_verdict *verdict) {
    const sb_range range = range_around(c, at);
    const uint64_t source = source_of(c, range, at);
    const unsigned bytes = sb_value_bytes(c->oracle->axes.value);
    if (sb_range_holds(range, source))
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " has the key %s, but the %s of input %" PRIu64
                   ", whose key is %s",
                   at, key_text(c, c->output.keys, at).text,
                   c->oracle->numbering == SB_INDEX_IN_ROW ? "index" : "value", source,
                   key_text(c, c->oracle->input.keys, source).text);
    else if (sb_has_indices(c->oracle))
        sb_convict_index(c->oracle, c->output, at, verdict);
    else if (sb_is_poison(c->output.values, bytes, at))
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the value at output %" PRIu64 " was never written, or came from dirty scratch",
                   at);
    else if (source >= c->oracle->axes.n)
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the value at output %" PRIu64 " belongs to no input key: it is 0x%0*" PRIx64,
                   at, 2 * (int)bytes, sb_load_bits(c->output.values, bytes, at));
    else
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " holds input %" PRIu64 ", from outside its segment", at,
                   source);
}

/* Every output has a source in its segment, so where one input is lost, another comes twice. */
static void convict_loss(const census *c, uint64_t lost, sb_verdict *verdict) {
    const sb_range range = range_around(c, lost);
    uint64_t at = range.begin;
    for (; c->seen[source_of(c, range, at)]; at++)
        c->seen[source_of(c, range, at)] = false;
    sb_convict(verdict, SB_FLAW_ELEMENTS, at,
               "input %" PRIu64 ", with the key %s, is lost, and input %" PRIu64 " appears twice",
               lost, key_text(c, c->oracle->input.keys, lost).text, source_of(c, range, at));
}

static uint64_t forget(const void *context, sb_range range, sb_range part) {
    (void)range;
    memset(((const census *)context)->seen + part.begin, false, part.end - part.begin);
    return SB_NOWHERE;
}

static void check_pairs(census *c, sb_verdict *verdict) {
    const sb_oracle *oracle = c->oracle;
    c->seen = sb_oracle_spare(oracle);
    sb_visit_range((sb_range){0, oracle->axes.n}, forget, c);
    uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, trace_pairs, c);
    if (at != SB_NOWHERE) {
        convict_stranger(c, at, verdict);
    } else {
        at = sb_visit_ranges(oracle->segments, oracle->axes.n, find_unseen, c);
        if (at != SB_NOWHERE)
            convict_loss(c, at, verdict);
    }
}

static uint64_t find_other_key(const void *context, sb_range range, sb_range part) {
    (void)range;
    const census c = *(const census *)context;
    for (uint64_t i = part.begin; i < part.end; i++)
        if (sb_load_bits(c.sorted_input, c.key_bytes, i) !=
            sb_load_bits(c.sorted_output, c.key_bytes, i))
            return i;
    return SB_NOWHERE;
}

/* Of two lists sorted by their bits, the position in `list` of the first key that `other` lacks. */
static uint64_t first_surplus(const census *c, const void *list, const void *other,
                              sb_range range) {
    const sb_ranking plain = sb_plain_ranking(c->oracle->axes.key);
    uint64_t i = range.begin;
    for (uint64_t j = range.begin; j < range.end; j++) {
        const uint64_t rank = sb_rank(&plain, sb_load_bits(list, c->key_bytes, i));
        const uint64_t other_rank = sb_rank(&plain, sb_load_bits(other, c->key_bytes, j));
        if (rank < other_rank)
            break;
        i += rank == other_rank;
    }
    return i;
}

static void convict_exchange(const census *c, uint64_t first_difference, sb_verdict *verdict) {
    const sb_range range = {first_difference, range_around(c, first_difference).end};
    const uint64_t lost = first_surplus(c, c->sorted_input, c->sorted_output, range);
    const uint64_t extra = first_surplus(c, c->sorted_output, c->sorted_input, range);
    uint64_t at = range.end - 1;
    while (sb_load_bits(c->output.keys, c->key_bytes, at) !=
           sb_load_bits(c->sorted_output, c->key_bytes, extra))
        at--;
    sb_convict(verdict, SB_FLAW_ELEMENTS, at,
               "the key %s is lost, and output %" PRIu64 " holds %s %s",
               key_text(c, c->sorted_input, lost).text, at,
               sb_is_poison(c->output.keys, c->key_bytes, at) ? "the poison" : "an extra",
               key_text(c, c->output.keys, at).text);
}

static void sort_by_bits(const census *c, void *from, void *to) {
    const sb_sorting sorting = {sb_plain_ranking(c->oracle->axes.key), .from = {from}, .to = {to},
                                .spare = {sb_oracle_spare(c->oracle)}};
    sb_sort_ranges(&sorting, c->oracle->segments, c->oracle->axes.n);
}

static bool check_keys(census *c, sb_verdict *verdict, sb_error *error) {
    const sb_oracle *oracle = c->oracle;
    const size_t size = oracle->axes.n * c->key_bytes;
    char *memory = malloc(2 * size + 1);
    if (!memory)
        return SB_OUT_OF_MEMORY(error);
    c->sorted_input = memory;
    c->sorted_output = memory + size;
    sort_by_bits(c, oracle->input.keys, c->sorted_input);
    sort_by_bits(c, c->output.keys, c->sorted_output);
    const uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, find_other_key, c);
    if (at != SB_NOWHERE)
        convict_exchange(c, at, verdict);
    free(memory);
    return true;
}

static bool check_elements(const sb_oracle *oracle, sb_items output, sb_verdict *verdict,
                           sb_error *error) {
    census c = {.oracle = oracle, .key_bytes = sb_key_bytes(oracle->axes.key), .output = output};
    if (oracle->axes.value == SB_VALUE_NONE)
        return check_keys(&c, verdict, error);
    check_pairs(&c, verdict);
    return true;
}

/* ---- The same, roughly: by sums of hashes, in one pass and with no memory ---- */

typedef struct balance {
    const sb_judging *judging;
    uint64_t *total;
} balance;

static uint64_t mix(uint64_t word) {
    word = (word ^ word >> 32) * SB_VALUE_FACTOR;
    word = (word ^ word >> 29) * SB_VALUE_OFFSET;
    return word ^ word >> 32;
}

static uint64_t sum_hashes(const sb_judging *j, sb_items items, sb_range range, sb_range part) {
    const sb_ranking ranking = j->ranking;
    const unsigned value_bytes = sb_value_bytes(j->oracle->axes.value);
    const uint64_t salt = mix(range.begin);
    uint64_t sum = 0;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t key = sb_load_bits(items.keys, ranking.bytes, i);
        const uint64_t hash =
            mix(salt ^ (j->nans_vary && sb_is_nan(&ranking, key) ? UINT64_MAX : key));
        sum += value_bytes ? mix(hash + sb_load_bits(items.values, value_bytes, i)) : hash;
    }
    return sum;
}

static uint64_t add_to_balance(const void *context, sb_range range, sb_range part) {
    const balance *b = context;
    const sb_judging *j = b->judging;
    const uint64_t sum =
        sum_hashes(j, j->oracle->input, range, part) - sum_hashes(j, j->output, range, part);
    if (sum)
        __atomic_fetch_add(b->total, sum, __ATOMIC_RELAXED);
    return SB_NOWHERE;
}

/* ---- The order ---- */

static uint64_t key_at(const sb_judging *j, sb_items items, uint64_t position) {
    return sb_load_bits(items.keys, j->ranking.bytes, position);
}

static uint64_t find_inversion(const void *context, sb_range range, sb_range part) {
    const sb_judging j = *(const sb_judging *)context;
    for (uint64_t i = part.begin + (part.begin == range.begin); i < part.end; i++)
        if (sb_rank(&j.ranking, key_at(&j, j.output, i - 1)) >
            sb_rank(&j.ranking, key_at(&j, j.output, i)))
            return i;
    return SB_NOWHERE;
}

static void check_order(const sb_judging *j, sb_verdict *verdict) {
    const sb_oracle *oracle = j->oracle;
    const uint64_t at = sb_visit_ranges(oracle->segments, oracle->axes.n, find_inversion, j);
    if (at != SB_NOWHERE)
        sb_convict_inversion(oracle, at, key_at(j, j->output, at - 1), key_at(j, j->output, at),
                             verdict);
}

/* "input 7" if a value tells which it is, else its key. */
static sb_text element_text(const sb_judging *j, sb_items items, uint64_t position) {
    const sb_oracle *oracle = j->oracle;
    if (!items.values)
        return sb_key_text(oracle->axes.key, key_at(j, items, position));
    const sb_range range = sb_range_around(oracle->segments, oracle->axes.n, position);
    return sb_format("input %" PRIu64, sb_source_of(oracle, range, items, position));
}

/* ---- The operation ---- */

/* Gives each NaN the bits that it should have had, so that the rest can be judged bit for bit. */
static uint64_t restore_nans(const void *context, sb_range range, sb_range part) {
    const sb_judging j = *(const sb_judging *)context;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t source = j.output.values ? sb_source_of(j.oracle, range, j.output, i) : i;
        if (!sb_is_nan(&j.ranking, key_at(&j, j.output, i)) || !sb_range_holds(range, source))
            continue;
        const uint64_t key = key_at(&j, j.output.values ? j.oracle->input : j.expected, source);
        if (sb_is_nan(&j.ranking, key))
            sb_store_bits(j.output.keys, j.ranking.bytes, i, key);
    }
    return SB_NOWHERE;
}

static void judge_roughly(const sb_judging *j, uint64_t position, sb_verdict *verdict) {
    uint64_t total = 0;
    sb_visit_ranges(j->oracle->segments, j->oracle->axes.n, add_to_balance, &(balance){j, &total});
    if (total != 0)
        sb_convict(verdict, SB_FLAW_ELEMENTS, position, "some elements are lost");
    else if (!j->nans_vary || j->ranking.nans_tie)
        check_order(j, verdict);
}

/* To name a lost key takes two more sorts, and memory for both. */
static const uint64_t most_keys_to_name = UINT64_C(1) << 28;

static bool judge(const sb_judging *j, sb_verdict *verdict, sb_error *error) {
    const sb_oracle *oracle = j->oracle;
    if (!j->expected.keys) {
        judge_roughly(j, SB_NOWHERE, verdict);
        return true;
    }
    if (j->nans_vary)
        sb_visit_ranges(oracle->segments, oracle->axes.n, restore_nans, j);
    const uint64_t at = sb_first_other_item(oracle, j->expected, j->output);
    if (at == SB_NOWHERE)
        return true;
    if (!j->output.values && oracle->axes.n > most_keys_to_name)
        judge_roughly(j, at, verdict);
    if (verdict->flaw == SB_FLAW_NONE && !check_elements(oracle, j->output, verdict, error))
        return false;
    if (verdict->flaw == SB_FLAW_NONE)
        check_order(j, verdict);
    if (verdict->flaw == SB_FLAW_NONE && j->stable)
        sb_convict(verdict, SB_FLAW_UNSTABLE, at,
                   "ties are out of input order: output %" PRIu64 " is %s, and should be %s", at,
                   element_text(j, j->output, at).text, element_text(j, j->expected, at).text);
    return true;
}

static void answer(const sb_oracle *oracle, const sb_sorting *sorting) {
    sb_sort_ranges(sorting, oracle->segments, oracle->axes.n);
}

const sb_operation sb_sort_operation = {.reads_values = true, .answer = answer, .judge = judge};
