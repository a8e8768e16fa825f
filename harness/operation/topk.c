/* The top-k, ordered or not. Its answer takes linear time: a count of each byte of the rank,
 * highest first, finds the K-th key, and only the keys up to that are sorted. An output that
 * differs from the answer is held to the definition: K different keys of the row, among them every
 * one that comes before the K-th, and none that comes after it. */
#include "harness/operation/operation.h"

#include "datasets/key_bits.h"
#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- The answer ---- */

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* One thread's share of a row. */
typedef struct tally {
    uint64_t digits[DIGITS]; /* of its candidates */
    uint64_t before;         /* its keys that come before every candidate */
    uint64_t candidates;
    uint64_t place; /* where its first chosen key goes */
} tally;

/* The candidates for the K-th place are the keys whose rank, under `mask`, is `prefix`. */
typedef struct selection {
    const sb_sorting *sorting;
    sb_range range;
    unsigned parts;
    tally *tallies;
    uint64_t mask, prefix;
    unsigned shift; /* of the digit that is counted next */
} selection;

static void count_part(const selection *shared, unsigned part) {
    const selection s = *shared;
    const sb_ranking ranking = s.sorting->ranking;
    const void *keys = s.sorting->from.keys;
    const sb_range range = sb_part_of(s.range, part, s.parts);
    uint64_t *digits = memset(s.tallies[part].digits, 0, sizeof s.tallies[part].digits);
    for (uint64_t i = range.begin; i < range.end; i++) {
        const uint64_t rank = sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i));
        if ((rank & s.mask) == s.prefix)
            digits[(rank >> s.shift) % DIGITS]++;
    }
}

/* Copies, in input order, the keys before the candidates and as many of those as the tally says. */
static void collect_part(const selection *shared, unsigned part) {
    const selection s = *shared;
    const sb_sorting to = *s.sorting;
    const sb_range range = sb_part_of(s.range, part, s.parts);
    uint64_t place = s.tallies[part].place, candidates = s.tallies[part].candidates;
    for (uint64_t i = range.begin; i < range.end; i++) {
        const uint64_t key = sb_load_bits(to.from.keys, to.ranking.bytes, i);
        const uint64_t rank = sb_rank(&to.ranking, key) & s.mask;
        if (rank > s.prefix || (rank == s.prefix && candidates == 0))
            continue;
        candidates -= rank == s.prefix;
        sb_store_bits(to.spare.keys, to.ranking.bytes, place, key);
        sb_store_bits(to.spare.values, to.value_bytes, place++, i - s.range.begin);
    }
}

static void for_each_part(const selection *s, void (*step)(const selection *, unsigned)) {
    if (s->parts == 1) {
        step(s, 0);
        return;
    }
#pragma omp parallel for
    for (unsigned part = 0; part < s->parts; part++)
        step(s, part);
}

/* Keeps the candidates with the digit of the `wanted`-th, which then counts among those. Returns
 * how many they are. */
static uint64_t narrow(selection *s, uint64_t *wanted) {
    for_each_part(s, count_part);
    for (uint64_t digit = 0;; digit++) {
        uint64_t count = 0;
        for (tally *t = s->tallies; t < s->tallies + s->parts; t++)
            count += t->candidates = t->digits[digit];
        if (count >= *wanted) {
            s->prefix |= digit << s->shift;
            s->mask |= (uint64_t)(DIGITS - 1) << s->shift;
            return count;
        }
        *wanted -= count;
        for (tally *t = s->tallies; t < s->tallies + s->parts; t++)
            t->before += t->candidates;
    }
}

typedef struct request {
    const sb_sorting *sorting;
    uint64_t k;
} request;

static uint64_t select_row(const void *context, uint64_t row, sb_range range, unsigned parts) {
    const request *r = context;
    const unsigned digits = (r->sorting->ranking.width + DIGIT_BITS - 1) / DIGIT_BITS;
    const sb_range chosen = {row * r->k, row * r->k + sb_least(r->k, sb_length(range))};
    tally tallies[parts];
    for (unsigned part = 0; part < parts; part++) {
        tallies[part].before = 0;
        tallies[part].candidates = sb_length(sb_part_of(range, part, parts));
    }
    selection s = {r->sorting, range, parts, tallies, .shift = digits * DIGIT_BITS};
    uint64_t wanted = sb_length(chosen);
    for (uint64_t candidates = sb_length(range); candidates > wanted && s.shift > 0;) {
        s.shift -= DIGIT_BITS;
        candidates = narrow(&s, &wanted);
    }
    uint64_t place = chosen.begin;
    for (tally *t = tallies; t < tallies + parts; t++) {
        t->candidates = sb_least(t->candidates, wanted);
        t->place = place;
        wanted -= t->candidates;
        place += t->before + t->candidates;
    }
    for_each_part(&s, collect_part);

    sb_sorting sorting = *r->sorting;
    sorting.from = sorting.spare;
    sb_sort_range(&sorting, chosen, sb_part_count(sb_length(chosen)));
    const uint64_t empty = r->k - sb_length(chosen);
    const unsigned key_bytes = sorting.ranking.bytes, index_bytes = sorting.value_bytes;
    memset((char *)sorting.to.keys + chosen.end * key_bytes, SB_POISON, empty * key_bytes);
    memset((char *)sorting.to.values + chosen.end * index_bytes, 0xff, empty * index_bytes);
    return SB_NOWHERE;
}

static void answer(const sb_oracle *oracle, const sb_sorting *sorting) {
    sb_visit_rows(oracle->segments, oracle->axes.n, select_row,
                  &(request){sorting, oracle->axes.k});
}

/* ---- The judge ---- */

/* Each test of a row below returns false once it has convicted. */
typedef struct judged_row {
    const sb_judging *j;
    sb_range input;
    sb_range chosen; /* the outputs that hold keys */
    uint64_t end;    /* of all its outputs */
    bool *seen;      /* for each input key */
    sb_verdict *verdict;
} judged_row;

static uint64_t source_of(const judged_row *r, sb_items items, uint64_t position) {
    return sb_source_of(r->j->oracle, r->input, items, position);
}

static uint64_t input_key(const judged_row *r, uint64_t source) {
    return sb_load_bits(r->j->oracle->input.keys, r->j->ranking.bytes, source);
}

static uint64_t rank_of(const judged_row *r, uint64_t source) {
    return sb_rank(&r->j->ranking, input_key(r, source));
}

/* "index 7, whose key is 1.5". */
typedef struct description {
    char text[128];
} description;

static description describe(const judged_row *r, uint64_t source) {
    description d;
    snprintf(d.text, sizeof d.text, "index %" PRIu64 ", whose key is %s", source - r->input.begin,
             sb_key_text(r->j->oracle->axes.key, input_key(r, source)).text);
    return d;
}

static bool ends_with_minus_ones(const judged_row *r) {
    const sb_judging *j = r->j;
    const uint64_t at = sb_first_other_element(j->expected.values, j->output.values,
                                               sb_value_bytes(j->oracle->axes.value),
                                               (sb_range){r->chosen.end, r->end});
    if (at != SB_NOWHERE)
        sb_convict(r->verdict, SB_FLAW_ELEMENTS, at,
                   "the index at output %" PRIu64 " must be -1, as its row has only %" PRIu64
                   " keys, but it is %" PRId64,
                   at, sb_length(r->input), sb_index_at(j->oracle, j->output, at));
    return at == SB_NOWHERE;
}

static bool keys_match_indices(const judged_row *r) {
    const sb_judging *j = r->j;
    for (uint64_t at = r->chosen.begin; at < r->chosen.end; at++) {
        const uint64_t source = source_of(r, j->output, at);
        if (!sb_range_holds(r->input, source)) {
            sb_convict_index(j->oracle, j->output, at, r->verdict);
            return false;
        }
        const uint64_t own = input_key(r, source);
        const uint64_t key =
            j->output.keys ? sb_load_bits(j->output.keys, j->ranking.bytes, at) : own;
        if (key != own &&
            !(j->nans_vary && sb_is_nan(&j->ranking, key) && sb_is_nan(&j->ranking, own))) {
            sb_convict(r->verdict, SB_FLAW_ELEMENTS, at,
                       "output %" PRIu64 " has the key %s, but %s", at,
                       sb_key_text(j->oracle->axes.key, key).text, describe(r, source).text);
            return false;
        }
    }
    return true;
}

/* Leaves `seen` true for the keys of the output, and false for the others of the answer. */
static bool has_no_key_twice(const judged_row *r) {
    for (uint64_t at = r->chosen.begin; at < r->chosen.end; at++)
        r->seen[source_of(r, r->j->expected, at)] = r->seen[source_of(r, r->j->output, at)] = false;
    for (uint64_t at = r->chosen.begin; at < r->chosen.end; at++) {
        const uint64_t source = source_of(r, r->j->output, at);
        if (r->seen[source]) {
            sb_convict(r->verdict, SB_FLAW_ELEMENTS, at, "output %" PRIu64 " repeats %s", at,
                       describe(r, source).text);
            return false;
        }
        r->seen[source] = true;
    }
    return true;
}

/* Of the keys left out, the one that comes first must not come before the output's last. */
static bool has_the_first_keys(const judged_row *r) {
    const sb_judging *j = r->j;
    uint64_t missing = r->chosen.begin, at = r->chosen.begin;
    while (missing < r->chosen.end && r->seen[source_of(r, j->expected, missing)])
        missing++;
    if (missing == r->chosen.end)
        return true;
    uint64_t last = source_of(r, j->output, at), last_rank = rank_of(r, last);
    for (uint64_t i = at + 1; i < r->chosen.end; i++) {
        const uint64_t source = source_of(r, j->output, i), rank = rank_of(r, source);
        if (rank > last_rank || (rank == last_rank && source > last))
            at = i, last = source, last_rank = rank;
    }
    const uint64_t left_out = source_of(r, j->expected, missing);
    const bool ties = rank_of(r, left_out) == last_rank;
    if (ties && !j->stable)
        return true;
    sb_convict(r->verdict, ties ? SB_FLAW_UNSTABLE : SB_FLAW_ELEMENTS, at,
               "%sit left out %s, and output %" PRIu64 " has %s",
               ties ? "of keys that tie it must take the first: " : "", describe(r, left_out).text,
               at, describe(r, last).text);
    return false;
}

static bool is_in_order(const judged_row *r) {
    const sb_judging *j = r->j;
    uint64_t unstable = SB_NOWHERE;
    for (uint64_t at = r->chosen.begin + 1; at < r->chosen.end; at++) {
        const uint64_t before = source_of(r, j->output, at - 1),
                       source = source_of(r, j->output, at);
        if (rank_of(r, before) > rank_of(r, source)) {
            sb_convict_inversion(j->oracle, at, input_key(r, before), input_key(r, source),
                                 r->verdict);
            return false;
        }
        if (j->stable && before != source_of(r, j->expected, at - 1))
            unstable = sb_least(unstable, at - 1);
    }
    if (unstable != SB_NOWHERE)
        sb_convict(r->verdict, SB_FLAW_UNSTABLE, unstable,
                   "ties are out of input order: output %" PRIu64 " has %s, and should have %s",
                   unstable, describe(r, source_of(r, j->output, unstable)).text,
                   describe(r, source_of(r, j->expected, unstable)).text);
    return unstable == SB_NOWHERE;
}

static bool judge_row(const sb_judging *j, uint64_t row, sb_range range, sb_verdict *verdict) {
    const uint64_t k = j->oracle->axes.k, first = row * k;
    const judged_row r = {j,
                          range,
                          {first, first + sb_least(k, sb_length(range))},
                          first + k,
                          sb_oracle_spare(j->oracle),
                          verdict};
    return ends_with_minus_ones(&r) && keys_match_indices(&r) && has_no_key_twice(&r) &&
           has_the_first_keys(&r) &&
           (j->oracle->axes.op == SB_OP_TOPK_UNORDERED || is_in_order(&r));
}

static uint64_t find_flawed_row(const void *judging, uint64_t row, sb_range range, unsigned parts) {
    (void)parts;
    sb_verdict unread;
    return judge_row(judging, row, range, &unread) ? SB_NOWHERE : row;
}

static bool judge(const sb_judging *j, sb_verdict *verdict, sb_error *error) {
    (void)error;
    const sb_oracle *oracle = j->oracle;
    if (sb_first_other_item(oracle, j->expected, j->output) == SB_NOWHERE)
        return true;
    const uint64_t row = sb_visit_rows(oracle->segments, oracle->axes.n, find_flawed_row, j);
    if (row != SB_NOWHERE)
        judge_row(j, row, sb_range_at(oracle->segments, oracle->axes.n, row), verdict);
    return true;
}

const sb_operation sb_topk_operation = {.selects = true, .answer = answer, .judge = judge};

/* ---- Keys that came without their indices ---- */

typedef struct claim {
    uint64_t key;
    uint64_t position; /* in the output */
    uint64_t met;      /* in the first claim to a key: how many claims to it have an index */
} claim;

static int compare_claims(const void *left, const void *right) {
    const claim *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->position > b->position) - (a->position < b->position);
}

static uint64_t claimed_key(const sb_judging *j, const void *keys, uint64_t position) {
    const uint64_t key = sb_load_bits(keys, j->ranking.bytes, position);
    return j->nans_vary && sb_is_nan(&j->ranking, key) ? UINT64_MAX : key;
}

static void meet_claims(const sb_judging *j, sb_range range, claim *claims, uint64_t count) {
    for (uint64_t i = range.begin; i < range.end; i++) {
        const uint64_t key = claimed_key(j, j->oracle->input.keys, i);
        uint64_t first = 0;
        for (uint64_t end = count; first < end;) {
            const uint64_t middle = first + (end - first) / 2;
            if (claims[middle].key < key)
                first = middle + 1;
            else
                end = middle;
        }
        const uint64_t next = first < count ? first + claims[first].met : count;
        if (next < count && claims[first].key == key && claims[next].key == key) {
            sb_store_bits(j->output.values, sb_value_bytes(j->oracle->axes.value),
                          claims[next].position, i - range.begin);
            claims[first].met++;
        }
    }
}

bool sb_find_topk_indices(const sb_oracle *oracle, sb_promise promise, sb_items output,
                          sb_verdict *verdict, sb_error *error) {
    const sb_case *axes = &oracle->axes;
    const sb_judging j = {oracle, sb_plain_ranking(axes->key), .nans_vary = promise.any_nan,
                          .output = output};
    claim *claims = malloc((sb_least(axes->k, axes->n) + 1) * sizeof *claims);
    if (!claims)
        return SB_OUT_OF_MEMORY(error);
    memset(output.values, 0xff, oracle->output_count * sb_value_bytes(axes->value));
    for (uint64_t first = 0; first < oracle->output_count && !verdict->flaw; first += axes->k) {
        const sb_range range = sb_range_at(oracle->segments, axes->n, first / axes->k);
        const uint64_t count = sb_least(axes->k, sb_length(range));
        for (uint64_t i = 0; i < count; i++)
            claims[i] = (claim){claimed_key(&j, output.keys, first + i), first + i, 0};
        qsort(claims, count, sizeof *claims, compare_claims);
        meet_claims(&j, range, claims, count);
        for (uint64_t at = first; at < first + count && !verdict->flaw; at++)
            if (sb_index_at(oracle, output, at) == -1)
                sb_convict(
                    verdict, SB_FLAW_ELEMENTS, at, "output %" PRIu64 " holds an extra %s", at,
                    sb_key_text(axes->key, sb_load_bits(output.keys, j.ranking.bytes, at)).text);
    }
    free(claims);
    return true;
}
