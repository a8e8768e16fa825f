/* Proposes ever simpler tests, and adopts each one that still fails: first plainer conditions and
 * axes, then a shorter prefix and a smaller K, then the input less a chunk (Zeller's delta
 * debugging), and last small numbers in place of the keys. */
#include "harness/check/failure.h"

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

sb_test sb_one_row(sb_test test, uint64_t length) {
    sb_segment_spec *segments = &test.axes.segments;
    const sb_layout layout = sb_segments_layout(*segments);
    test.axes.n = length;
    *segments = (sb_segment_spec){0};
    if (layout != SB_ARRAY)
        *segments = (sb_segment_spec){.form = layout == SB_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                                      .length = sb_most(length, 1)};
    return test;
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

/* A fence misaligns the buffers too, and a shift shows that more plainly. */
static void simplify_conditions(shrinker *s) {
    TRY_SETTING(s, on_twin, false);
    TRY_SETTING(s, conditions.streams, 1);
    TRY_SETTING(s, conditions.graph, false);
    TRY_SETTING(s, conditions.late_input, false);
    TRY_SETTING(s, conditions.padding_values, false);
    TRY_SETTING(s, conditions.indices_only, false);
    TRY_SETTING(s, conditions.scratch, SB_SCRATCH_POISONED);
    if (s->failure->test.conditions.fence) {
        sb_test shifted = s->failure->test;
        shifted.conditions.fence = SB_FENCE_NONE;
        shifted.conditions.input_shift = shifted.conditions.output_shift = 1;
        adopt_if_failing(s, shifted);
    }
    TRY_SETTING(s, conditions.fence, SB_FENCE_NONE);
    TRY_SETTING(s, conditions.input_shift, 0);
    TRY_SETTING(s, conditions.output_shift, 0);
    TRY_SETTING(s, conditions.value_shift, 0);
    if (!s->failure->intermittent)
        TRY_SETTING(s, conditions.runs, 1);
}

static void simplify_axes(shrinker *s) {
    TRY_SETTING(s, axes.buffers, SB_BUFFERS_KEEP);
    TRY_SETTING(s, axes.op, SB_OP_SORT);
    TRY_SETTING(s, axes.bits.used, false);
    TRY_SETTING(s, axes.segments.pitch, 0);
    if (s->failure->test.axes.segments.form != SB_FORM_NONE) {
        sb_test array = s->failure->test;
        array.axes.segments = (sb_segment_spec){0};
        adopt_if_failing(s, array);
    }
    TRY_SETTING(s, axes.order, SB_ASCENDING);
    TRY_SETTING(s, axes.value, SB_VALUE_NONE);
    if (s->failure->test.axes.value == SB_VALUE_U64)
        TRY_SETTING(s, axes.value, SB_VALUE_U32);
}

/* It tries 1, and then halves the difference. */
static void lower_k(shrinker *s) {
    const sb_case *axes = &s->failure->test.axes;
    for (uint64_t untried = 1; sb_op_is_topk(axes->op) && untried < axes->k;) {
        sb_test candidate = s->failure->test;
        candidate.axes.k = untried == 1 ? 1 : untried + (axes->k - untried) / 2;
        if (!propose(s, candidate))
            untried = candidate.axes.k + 1;
    }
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

/* Finds the row that holds the flaw, and tries it alone. */
static void isolate_row(shrinker *s) {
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
        if (position == SB_NOWHERE        ? range.end - range.begin > chosen.end - chosen.begin
            : sb_op_is_topk(test.axes.op) ? position / test.axes.k == i
                                          : sb_range_holds(range, position))
            chosen = range;
    }
    sb_free_segments(&segments);
    sb_test candidate = sb_one_row(test, chosen.end - chosen.begin);
    candidate.keys = (const char *)test.keys + chosen.begin * sb_key_bytes(test.axes.key);
    adopt_if_failing(s, candidate);
}

static void shorten_segments(shrinker *s) {
    for (bool shorter = true; shorter;) {
        sb_test candidate = s->failure->test;
        sb_segment_spec *segments = &candidate.axes.segments;
        segments->pitch = segments->pitch ? segments->length / 2 + 1 : 0;
        segments->length /= 2;
        shorter = segments->length > 0 && propose(s, candidate);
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
    if (!sb_did(tester,
                sb_relabel(&axes, s->draft.data, sb_small_key, false, &ties, tester->error)) ||
        (axes.n - ties <= SB_SMALL_KEYS && propose(s, candidate)))
        return;
    for (uint64_t i = 0; i < axes.n && axes.n <= SB_SMALL_KEYS; i++) {
        candidate = start_draft(s);
        sb_store_bits(s->draft.data, sb_key_bytes(axes.key), i, sb_small_key(axes.key, i, axes.n));
        propose(s, candidate);
    }
}

static void edit_keys(shrinker *s) {
    const uint64_t *n = &s->failure->test.axes.n;
    for (uint64_t before = UINT64_MAX; *n < before;) {
        before = *n;
        isolate_row(s);
        simplify_axes(s);
        lower_k(s);
        shorten(s);
        shorten_segments(s);
        cut_chunks(s);
    }
    simplify_keys(s);
}

void sb_take_keys(sb_failure *failure) {
    sb_test *test = &failure->test;
    if (!failure->keys.data && (test->keys || test->pattern || test->axes.n <= SB_LONGEST_EDITED) &&
        sb_did(failure->tester, sb_make_keys(test, &failure->keys, failure->tester->error)))
        test->keys = failure->keys.data;
}

void sb_shrink(sb_failure *failure) {
    sb_tester *tester = failure->tester;
    shrinker s = {failure, tester->effort->shrinking, {0}};
    if (!failure->test.keys) {
        shorten(&s);
        sb_take_keys(failure);
    }
    simplify_conditions(&s);
    if (failure->test.keys &&
        sb_did(tester, sb_allocate_keys(failure->keys.type, failure->keys.count, &s.draft,
                                        tester->error))) {
        edit_keys(&s);
        simplify_conditions(&s);
    }
    sb_free_keys(&s.draft);
}
