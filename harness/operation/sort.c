/* The full sort. Most outputs equal the oracle's stable answer, and cost one comparison of memory.
 * The others may still be right, with their ties in another order, so they are held to the
 * definition: gaps untouched, the same keys bit for bit, each value still with its key, the order,
 * and stability where it is promised. */
#include "harness/operation/operation.h"

#include "datasets/key_text.h"
#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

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

static bool is_poison(const void *array, unsigned bytes, uint64_t position) {
    return sb_load_bits(array, bytes, position) ==
           UINT64_MAX / 0xff * SB_POISON >> (64 - 8 * bytes);
}

static uint64_t source_of(const census *c, uint64_t position) {
    const sb_value type = c->oracle->axes.value;
    return sb_index_of_value(type, sb_load_bits(c->output.values, sb_value_bytes(type), position));
}

static uint64_t trace_pairs(const void *context, sb_range range, sb_range part) {
    const census c = *(const census *)context;
    for (uint64_t i = part.begin; i < part.end; i++) {
        const uint64_t source = source_of(&c, i);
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
    const uint64_t source = source_of(c, at);
    if (is_poison(c->output.values, sb_value_bytes(c->oracle->axes.value), at))
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the value at output %" PRIu64 " was never written, or came from dirty scratch",
                   at);
    else if (source >= c->oracle->axes.n)
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "the value at output %" PRIu64 " belongs to no input key", at);
    else if (!sb_range_holds(range_around(c, at), source))
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " holds input %" PRIu64 ", from outside its segment", at,
                   source);
    else
        sb_convict(verdict, SB_FLAW_ELEMENTS, at,
                   "output %" PRIu64 " has the key %s, but the value of input %" PRIu64
                   ", whose key is %s",
                   at, key_text(c, c->output.keys, at).text, source,
                   key_text(c, c->oracle->input.keys, source).text);
}

/* Every output has a source in its segment, so where one input is lost, another comes twice. */
static void convict_loss(const census *c, uint64_t lost, sb_verdict *verdict) {
    const sb_range range = range_around(c, lost);
    uint64_t at = range.begin;
    for (; c->seen[source_of(c, at)]; at++)
        c->seen[source_of(c, at)] = false;
    sb_convict(verdict, SB_FLAW_ELEMENTS, at,
               "input %" PRIu64 ", with the key %s, is lost, and input %" PRIu64 " appears twice",
               lost, key_text(c, c->oracle->input.keys, lost).text, source_of(c, at));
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
               is_poison(c->output.keys, c->key_bytes, at) ? "the poison" : "an extra",
               key_text(c, c->output.keys, at).text);
}

static void sort_by_bits(const census *c, void *from, void *to) {
    sb_stable_sort(&(sb_sorting){.ranking = sb_plain_ranking(c->oracle->axes.key),
                                 .count = c->oracle->axes.n,
                                 .segments = c->oracle->segments,
                                 .from = {from},
                                 .to = {to},
                                 .spare = {sb_oracle_spare(c->oracle)}});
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

typedef struct balance {
    const sb_oracle *oracle;
    sb_items output;
    uint64_t *total;
} balance;

static uint64_t hash_element(const sb_case *axes, sb_items items, sb_range range, uint64_t i) {
    const unsigned value_bytes = sb_value_bytes(axes->value);
    const uint64_t words[] = {sb_load_bits(items.keys, sb_key_bytes(axes->key), i),
                              value_bytes ? sb_load_bits(items.values, value_bytes, i) : 0};
    return XXH3_64bits_withSeed(words, sizeof words, range.begin);
}

static uint64_t add_to_balance(const void *context, sb_range range, sb_range part) {
    const balance b = *(const balance *)context;
    uint64_t sum = 0;
    for (uint64_t i = part.begin; i < part.end; i++)
        sum += hash_element(&b.oracle->axes, b.oracle->input, range, i) -
               hash_element(&b.oracle->axes, b.output, range, i);
    if (sum)
        __atomic_fetch_add(b.total, sum, __ATOMIC_RELAXED);
    return SB_NOWHERE;
}

/* Compares sums of hashes: one pass, and no memory. It is never grounds for an `ok`. */
static bool elements_seem_kept(const sb_oracle *oracle, sb_items output) {
    uint64_t total = 0;
    sb_visit_ranges(oracle->segments, oracle->axes.n, add_to_balance,
                    &(balance){oracle, output, &total});
    return total == 0;
}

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
    if (elements_seem_kept(c->oracle, c->output))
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
    if (verdict->flaw == SB_FLAW_NONE && !check_elements(oracle, output, verdict, error))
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
