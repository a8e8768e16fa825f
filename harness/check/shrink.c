/* Proposes ever simpler tests, and adopts each one that still fails: first plainer conditions and
 * axes, then a shorter prefix, then the input less a chunk (Zeller's delta debugging), and last
 * small numbers in place of the keys. */
#include "harness/check/failure.h"

#include "datasets/key_bits.h"

#include <stdlib.h>

enum {
    COST_OF_A_RUN = 64, /* in keys */
    MOST_CRASHES = 24,  /* each costs a new process, and on a GPU a new context */
    MOST_HANGS = 4,
    MOST_CUTS = 48, /* of one size of chunk */
};

typedef struct shrinker {
    sb_failure *failure;
    uint64_t allowance; /* keys left to sort */
    sb_keys draft;      /* as long as the failure's keys were at first */
} shrinker;

uint64_t sb_small_key(sb_key type, uint64_t index, uint64_t count) {
    (void)count;
    const uint64_t number = index < SB_SMALL_KEYS ? index + 1 : SB_SMALL_KEYS;
    return sb_key_is_float(type) ? sb_float_from_double(type, (double)number) : number;
}

uint64_t sb_spread_key(sb_key type, uint64_t index, uint64_t count) {
    const uint64_t lowest = UINT64_C(1) << (8 * sb_key_bytes(type) - 4), span = 6 * lowest;
    const uint64_t step = span / count;
    if (step == 0)
        return lowest + index * span / count;
    return lowest + index * step + sb_value_of_index(index) % step;
}

bool sb_relabel(const sb_case *axes, void *keys, sb_key_scale *scale, uint64_t *ties,
                sb_error *error) {
    const sb_ranking ranking =
        sb_make_ranking(axes->key, SB_ASCENDING, axes->float_order, (sb_bits){0});
    uint64_t *ranks = calloc(axes->n + 1, sizeof *ranks);
    if (!ranks)
        return SB_OUT_OF_MEMORY(error);
    for (uint64_t i = 0; i < axes->n; i++)
        ranks[i] = sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i));
    const size_t distinct = sb_sort_distinct(ranks, axes->n);
    for (uint64_t i = 0; i < axes->n; i++) {
        const uint64_t rank = sb_rank(&ranking, sb_load_bits(keys, ranking.bytes, i));
        const uint64_t *found = bsearch(&rank, ranks, distinct, sizeof *ranks, sb_compare_numbers);
        sb_store_bits(keys, ranking.bytes, i,
                      scale(axes->key, (uint64_t)(found - ranks), distinct));
    }
    *ties = axes->n - distinct;
    free(ranks);
    return true;
}

static void spend(shrinker *s, uint64_t keys) {
    s->allowance -= keys < s->allowance ? keys : s->allowance;
}

/* A failure may change its flaw on the way. Outside the contract, the flaw is the whole news. */
static bool fails_alike(const sb_verdict *found, const sb_verdict *original) {
    if (original->status == SB_CASE_UNDEFINED)
        return found->status == SB_CASE_UNDEFINED && found->flaw == original->flaw;
    return sb_case_failed(found->status);
}

/* The candidate's keys are the failure's or the draft. */
static bool adopt_if_failing(shrinker *s, sb_test candidate) {
    sb_failure *failure = s->failure;
    const sb_result result = sb_run_test(failure->tester, &candidate);
    const uint64_t runs =
        sb_is_flawed(&result) ? result.passed_runs + 1 : candidate.conditions.runs;
    spend(s, (candidate.axes.n + COST_OF_A_RUN) * runs * candidate.conditions.streams);
    if (result.lost_worker)
        spend(s, failure->tester->effort->shrinking /
                     (result.verdict.flaw == SB_FLAW_HANG ? MOST_HANGS : MOST_CRASHES));
    if (!fails_alike(&result.verdict, &failure->result.verdict))
        return false;
    if (candidate.keys) {
        memmove(failure->keys.data, candidate.keys,
                candidate.axes.n * sb_key_bytes(candidate.axes.key));
        candidate.keys = failure->keys.data;
    }
    failure->keys.count = candidate.axes.n;
    failure->test = candidate;
    failure->result = result;
    return true;
}

static bool propose(shrinker *s, sb_test candidate) {
    return s->allowance > 0 && adopt_if_failing(s, candidate);
}

/* These are few, and the diagnosis rests on them, so they ignore the allowance. */
#define TRY_SETTING(s, field, plain)                                                               \
    do {                                                                                           \
        sb_test candidate = (s)->failure->test;                                                    \
        if (candidate.field != (plain)) {                                                          \
            candidate.field = (plain);                                                             \
            adopt_if_failing(s, candidate);                                                        \
        }                                                                                          \
    } while (false)

static void simplify_conditions(shrinker *s) {
    TRY_SETTING(s, on_twin, false);
    TRY_SETTING(s, conditions.streams, 1);
    TRY_SETTING(s, conditions.scratch, SB_SCRATCH_POISONED);
    TRY_SETTING(s, conditions.input_shift, 0);
    TRY_SETTING(s, conditions.output_shift, 0);
    if (!s->failure->intermittent)
        TRY_SETTING(s, conditions.runs, 1);
}

static void simplify_axes(shrinker *s) {
    TRY_SETTING(s, axes.bits.used, false);
    TRY_SETTING(s, axes.segments.form, SB_FORM_NONE);
    TRY_SETTING(s, axes.order, SB_ASCENDING);
    TRY_SETTING(s, axes.value, SB_VALUE_NONE);
}

static bool try_prefix(shrinker *s, uint64_t length) {
    sb_test candidate = s->failure->test;
    candidate.axes.n = length;
    return propose(s, candidate);
}

/* Up from nothing, as a short failure is the best find and the cheapest; then by halves. */
static void shorten(shrinker *s) {
    const uint64_t *n = &s->failure->test.axes.n;
    uint64_t untried = 0;
    for (uint64_t length = 0; length < *n && !try_prefix(s, length);) {
        untried = length + 1;
        length = length < 3 ? length + 1 : 2 * length - 1;
        if (length > SB_LONGEST_EDITED && s->allowance == 0)
            return;
    }
    while (untried < *n && s->allowance > 0) {
        const uint64_t length = untried + (*n - untried) / 2;
        if (!try_prefix(s, length))
            untried = length + 1;
    }
}

/* Finds the range that holds the flaw, and tries it alone. */
static void isolate_range(shrinker *s) {
    const sb_test test = s->failure->test;
    const uint64_t position = s->failure->result.verdict.position;
    sb_segments segments = {0};
    sb_tester *tester = s->failure->tester;
    if (test.axes.segments.form == SB_FORM_NONE ||
        !sb_did(tester, sb_generate_segments(test.axes.segments, test.axes.n, test.axes.seed,
                                             &segments, tester->error)))
        return;
    sb_range chosen = {0, 0};
    for (uint64_t i = 0; i < sb_range_count(&segments, test.axes.n); i++) {
        const sb_range range = sb_range_at(&segments, test.axes.n, i);
        if (position == SB_NOWHERE ? range.end - range.begin > chosen.end - chosen.begin
                                   : sb_range_holds(range, position))
            chosen = range;
    }
    sb_free_segments(&segments);
    sb_test candidate = sb_one_range(test, chosen.end - chosen.begin);
    candidate.keys = (const char *)test.keys + chosen.begin * sb_key_bytes(test.axes.key);
    adopt_if_failing(s, candidate);
}

static void shorten_segments(shrinker *s) {
    for (bool shorter = true; shorter;) {
        sb_test candidate = s->failure->test;
        candidate.axes.segments.length /= 2;
        shorter = candidate.axes.segments.form != SB_FORM_NONE &&
                  candidate.axes.segments.length > 0 && propose(s, candidate);
    }
}

static sb_test start_draft(shrinker *s) {
    sb_test candidate = s->failure->test;
    memcpy(s->draft.data, candidate.keys, candidate.axes.n * sb_key_bytes(candidate.axes.key));
    candidate.keys = s->draft.data;
    return candidate;
}

static bool try_cut(shrinker *s, uint64_t begin, uint64_t length) {
    sb_test candidate = start_draft(s);
    const size_t bytes = sb_key_bytes(candidate.axes.key);
    char *cut = (char *)s->draft.data + begin * bytes;
    candidate.axes.n -= length;
    memmove(cut, cut + length * bytes, (candidate.axes.n - begin) * bytes);
    return propose(s, candidate);
}

static void cut_chunks(shrinker *s) {
    const uint64_t *n = &s->failure->test.axes.n;
    for (uint64_t chunk = *n / 2; chunk > 0; chunk /= 2) {
        uint64_t begin = 0;
        for (int misses = 0; begin + chunk <= *n && misses < MOST_CUTS && s->allowance > 0;) {
            if (!try_cut(s, begin, chunk)) {
                begin += chunk;
                misses++;
            }
        }
    }
}

static void simplify_keys(shrinker *s) {
    sb_tester *tester = s->failure->tester;
    sb_test candidate = start_draft(s);
    const sb_case axes = candidate.axes;
    uint64_t ties = 0;
    if (!sb_did(tester, sb_relabel(&axes, s->draft.data, sb_small_key, &ties, tester->error)) ||
        (axes.n - ties <= SB_SMALL_KEYS && propose(s, candidate)))
        return;
    for (uint64_t i = 0; i < axes.n && axes.n <= SB_SMALL_KEYS; i++) {
        candidate = start_draft(s);
        sb_store_bits(s->draft.data, sb_key_bytes(axes.key), i, sb_small_key(axes.key, i, axes.n));
        propose(s, candidate);
    }
}

static bool take_keys(shrinker *s) {
    sb_failure *failure = s->failure;
    sb_error *error = failure->tester->error;
    const bool ok = sb_make_keys(&failure->test, &failure->keys, error) &&
                    sb_allocate_keys(failure->keys.type, failure->keys.count, &s->draft, error);
    failure->test.keys = failure->keys.data;
    return sb_did(failure->tester, ok);
}

static void edit_keys(shrinker *s) {
    const uint64_t *n = &s->failure->test.axes.n;
    for (uint64_t before = UINT64_MAX; *n < before;) {
        before = *n;
        isolate_range(s);
        simplify_axes(s);
        shorten(s);
        shorten_segments(s);
        cut_chunks(s);
    }
    simplify_keys(s);
}

void sb_shrink(sb_failure *failure) {
    const sb_test *test = &failure->test;
    shrinker s = {failure, failure->tester->effort->shrinking, {0}};
    if (!test->keys && test->axes.n > SB_LONGEST_EDITED)
        shorten(&s);
    const bool editable = test->keys || test->axes.n <= SB_LONGEST_EDITED;
    if (editable && !take_keys(&s))
        return;
    simplify_conditions(&s);
    if (editable)
        edit_keys(&s);
    sb_free_keys(&s.draft);
}
