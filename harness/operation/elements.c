/* A value names its input element, so pairs are traced back one by one. Keys alone are sorted by
 * their bits, as the input is, and the two are compared. */
#include "harness/operation/elements.h"

#include "datasets/key_text.h"
#include "harness/operation/parallel.h"
#include "harness/operation/values.h"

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
    sb_stable_sort(&(sb_sort_job){.ranking = sb_plain_ranking(c->oracle->axes.key),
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

bool sb_check_elements(const sb_oracle *oracle, sb_items output, sb_verdict *verdict,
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

bool sb_elements_seem_kept(const sb_oracle *oracle, sb_items output) {
    uint64_t total = 0;
    sb_visit_ranges(oracle->segments, oracle->axes.n, add_to_balance,
                    &(balance){oracle, output, &total});
    return total == 0;
}
