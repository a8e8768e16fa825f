/* Proposes ever simpler probes, and adopts each one that still fails: first plainer conditions and
 * axes, then a shorter prefix, then the input less a chunk (Zeller's delta debugging), and last
 * small numbers in place of the keys. */
#include "harness/check/ordinary.h"
#include "harness/check/suspect.h"

#include <string.h>

enum {
    COST_OF_A_RUN = 64, /* in keys */
    MOST_CRASHES = 24,  /* each costs a new process, and on a GPU a new context */
    MOST_HANGS = 4,
    MOST_CUTS = 48, /* of one size of chunk */
};

typedef struct shrinker {
    sb_suspect *suspect;
    uint64_t allowance; /* keys left to sort */
    sb_keys draft;      /* as long as the suspect's keys were at first */
} shrinker;

static void spend(shrinker *s, uint64_t keys) {
    s->allowance -= keys < s->allowance ? keys : s->allowance;
}

/* A failure may change its flaw on the way. Outside the contract, the flaw is the whole news. */
static bool fails_alike(const sb_verdict *found, const sb_verdict *original) {
    if (original->status == SB_CASE_UNDEFINED)
        return found->status == SB_CASE_UNDEFINED && found->flaw == original->flaw;
    return sb_case_failed(found->status);
}

/* The candidate's keys are the suspect's or the draft. */
static bool adopt_if_failing(shrinker *s, sb_probe candidate) {
    sb_suspect *suspect = s->suspect;
    const sb_probe_outcome outcome = sb_attempt(suspect->examiner, &candidate);
    const uint64_t runs = sb_is_flawed(&outcome) ? outcome.passed_runs + 1 : candidate.runs;
    spend(s, (candidate.axes.n + COST_OF_A_RUN) * runs * candidate.streams);
    if (outcome.lost)
        spend(s, suspect->examiner->effort->inquiry /
                     (outcome.verdict.flaw == SB_FLAW_HANG ? MOST_HANGS : MOST_CRASHES));
    if (!fails_alike(&outcome.verdict, &suspect->outcome.verdict))
        return false;
    if (candidate.keys) {
        memmove(suspect->keys.data, candidate.keys,
                candidate.axes.n * sb_key_bytes(candidate.axes.key));
        candidate.keys = suspect->keys.data;
    }
    suspect->keys.count = candidate.axes.n;
    suspect->probe = candidate;
    suspect->outcome = outcome;
    return true;
}

static bool propose(shrinker *s, sb_probe candidate) {
    return s->allowance > 0 && adopt_if_failing(s, candidate);
}

/* These are few, and the diagnosis rests on them, so they ignore the allowance. */
#define TRY_SETTING(s, field, plain)                                                               \
    do {                                                                                           \
        sb_probe candidate = (s)->suspect->probe;                                                  \
        if (candidate.field != (plain)) {                                                          \
            candidate.field = (plain);                                                             \
            adopt_if_failing(s, candidate);                                                        \
        }                                                                                          \
    } while (false)

static void simplify_conditions(shrinker *s) {
    TRY_SETTING(s, on_twin, false);
    TRY_SETTING(s, streams, 1);
    TRY_SETTING(s, conditions.scratch, SB_SCRATCH_POISONED);
    TRY_SETTING(s, conditions.input_shift, 0);
    TRY_SETTING(s, conditions.output_shift, 0);
    if (!s->suspect->intermittent)
        TRY_SETTING(s, runs, 1);
}

static void simplify_axes(shrinker *s) {
    TRY_SETTING(s, axes.bits.used, false);
    TRY_SETTING(s, axes.segments.form, SB_FORM_NONE);
    TRY_SETTING(s, axes.order, SB_ASCENDING);
    TRY_SETTING(s, axes.value, SB_VALUE_NONE);
}

static bool try_prefix(shrinker *s, uint64_t length) {
    sb_probe candidate = s->suspect->probe;
    candidate.axes.n = length;
    return propose(s, candidate);
}

/* Up from nothing, as a short failure is the best find and the cheapest; then by halves. */
static void shorten(shrinker *s) {
    const uint64_t *n = &s->suspect->probe.axes.n;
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
    const sb_probe probe = s->suspect->probe;
    const uint64_t position = s->suspect->outcome.verdict.position;
    sb_segments segments = {0};
    sb_examiner *examiner = s->suspect->examiner;
    if (probe.axes.segments.form == SB_FORM_NONE ||
        !sb_examiner_did(examiner,
                         sb_generate_segments(probe.axes.segments, probe.axes.n, probe.axes.seed,
                                              &segments, examiner->error)))
        return;
    sb_range chosen = {0, 0};
    for (uint64_t i = 0; i < sb_range_count(&segments, probe.axes.n); i++) {
        const sb_range range = sb_range_at(&segments, probe.axes.n, i);
        if (position == SB_NOWHERE ? range.end - range.begin > chosen.end - chosen.begin
                                   : sb_range_holds(range, position))
            chosen = range;
    }
    sb_free_segments(&segments);
    sb_probe candidate = sb_one_range(probe, chosen.end - chosen.begin);
    candidate.keys = (const char *)probe.keys + chosen.begin * sb_key_bytes(probe.axes.key);
    adopt_if_failing(s, candidate);
}

static void shorten_segments(shrinker *s) {
    for (bool shorter = true; shorter;) {
        sb_probe candidate = s->suspect->probe;
        candidate.axes.segments.length /= 2;
        shorter = candidate.axes.segments.form != SB_FORM_NONE &&
                  candidate.axes.segments.length > 0 && propose(s, candidate);
    }
}

static sb_probe start_draft(shrinker *s) {
    sb_probe candidate = s->suspect->probe;
    memcpy(s->draft.data, candidate.keys, candidate.axes.n * sb_key_bytes(candidate.axes.key));
    candidate.keys = s->draft.data;
    return candidate;
}

static bool try_cut(shrinker *s, uint64_t begin, uint64_t length) {
    sb_probe candidate = start_draft(s);
    const size_t bytes = sb_key_bytes(candidate.axes.key);
    char *cut = (char *)s->draft.data + begin * bytes;
    candidate.axes.n -= length;
    memmove(cut, cut + length * bytes, (candidate.axes.n - begin) * bytes);
    return propose(s, candidate);
}

static void cut_chunks(shrinker *s) {
    const uint64_t *n = &s->suspect->probe.axes.n;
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
    sb_examiner *examiner = s->suspect->examiner;
    sb_probe candidate = start_draft(s);
    const sb_case axes = candidate.axes;
    uint64_t ties = 0;
    if (!sb_examiner_did(examiner,
                         sb_relabel(&axes, s->draft.data, sb_small_key, &ties, examiner->error)) ||
        (axes.n - ties <= SB_SMALL_KEYS && propose(s, candidate)))
        return;
    for (uint64_t i = 0; i < axes.n && axes.n <= SB_SMALL_KEYS; i++) {
        candidate = start_draft(s);
        sb_store_bits(s->draft.data, sb_key_bytes(axes.key), i, sb_small_key(axes.key, i, axes.n));
        propose(s, candidate);
    }
}

static bool take_keys(shrinker *s) {
    sb_suspect *suspect = s->suspect;
    sb_error *error = suspect->examiner->error;
    const bool ok = sb_probe_keys(&suspect->probe, &suspect->keys, error) &&
                    sb_allocate_keys(suspect->keys.type, suspect->keys.count, &s->draft, error);
    suspect->probe.keys = suspect->keys.data;
    return sb_examiner_did(suspect->examiner, ok);
}

static void edit_keys(shrinker *s) {
    const uint64_t *n = &s->suspect->probe.axes.n;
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

void sb_shrink(sb_suspect *suspect) {
    const sb_probe *probe = &suspect->probe;
    shrinker s = {suspect, suspect->examiner->effort->inquiry, {0}};
    if (!probe->keys && probe->axes.n > SB_LONGEST_EDITED)
        shorten(&s);
    const bool editable = probe->keys || probe->axes.n <= SB_LONGEST_EDITED;
    if (editable && !take_keys(&s))
        return;
    simplify_conditions(&s);
    if (editable)
        edit_keys(&s);
    sb_free_keys(&s.draft);
}
