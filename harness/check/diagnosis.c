/* Each test below is an experiment on the sort: it changes one thing about the failing test, and
 * blames that thing if the sort then passes. The tests run from the most specific cause to the
 * least, and the first that finds one decides. */
#include "harness/check/failure.h"

#include "base/random.h"

static const char padding[] = "padding meets data", float_order[] = "float order", ties[] = "ties",
                  bit_range[] = "bit range", thresholds[] = "thresholds and index width",
                  warp_shape[] = "warp and block shape", segment_shape[] = "segment shape",
                  buffers[] = "buffers and errors", races[] = "races and hangs";

enum { CONTROL_RUNS = 4, WIDEST_WARP = 64, LONGEST_TILE = 1 << 14, MANY = 1 << 15 };

static const sb_diagnosis undecided = {0};

typedef enum answer { PASSES, FAILS, UNTRIED } answer;

/* Several runs, so that a race is unlikely to pass for a cure. */
static answer control(const sb_failure *failure, sb_test test) {
    if (test.conditions.runs < CONTROL_RUNS && test.axes.n < MANY)
        test.conditions.runs = CONTROL_RUNS;
    const sb_case_status status = sb_run_test(failure->tester, &test).verdict.status;
    return status == SB_CASE_OK ? PASSES : sb_case_failed(status) ? FAILS : UNTRIED;
}

typedef enum filling {
    ORDINARY, /* distinct, and shuffled */
    OWN_THEN_ORDINARY,
    OWN_AGAIN_AND_AGAIN,
    OWN_RELABELLED,
    TWO_VALUES,
} filling;

static void fill(const sb_failure *failure, filling how, uint64_t seed, sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    const uint64_t own = how == ORDINARY || how == TWO_VALUES ? 0 : failure->keys.count;
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t key = i < own || (own && how == OWN_AGAIN_AND_AGAIN)
                                 ? sb_load_bits(failure->keys.data, bytes, i % own)
                             : how == TWO_VALUES ? sb_spread_key(keys->type, i % 2, 2)
                                                 : sb_spread_key(keys->type, i, keys->count);
        sb_store_bits(keys->data, bytes, i, key);
    }
    if (own == 0)
        sb_shuffle(&(sb_random){.seed = seed}, keys->data, keys->count, bytes);
}

static answer control_keys(const sb_failure *failure, sb_test test, filling how, uint64_t *tied) {
    sb_tester *tester = failure->tester;
    sb_keys keys = {0};
    bool ok = sb_allocate_keys(test.axes.key, test.axes.n, &keys, tester->error);
    if (ok)
        fill(failure, how, test.conditions.schedule, &keys);
    if (ok && how == OWN_RELABELLED)
        ok = sb_relabel(&test.axes, keys.data, sb_spread_key, tied, tester->error);
    test.keys = keys.data;
    const answer found = sb_did(tester, ok) ? control(failure, test) : UNTRIED;
    sb_free_keys(&keys);
    return found;
}

static answer control_length(const sb_failure *failure, uint64_t length, filling how) {
    return control_keys(failure, sb_one_range(failure->test, length), how, NULL);
}

static sb_test reseeded(sb_test test, unsigned again) {
    test.conditions.schedule += again;
    return test;
}

static uint64_t power_of_two_from(uint64_t n) {
    uint64_t power = 1;
    while (power < n)
        power *= 2;
    return power;
}

static sb_diagnosis suspect_concurrency(const sb_failure *failure) {
    if (failure->result.verdict.flaw == SB_FLAW_HANG)
        return (sb_diagnosis){races, "it does not finish"};
    if (failure->test.conditions.streams > 1)
        return (sb_diagnosis){races, "it fails only while other streams sort too"};

    return undecided;
}

static sb_diagnosis suspect_buffers(const sb_failure *failure) {
    sb_test test = failure->test;
    const sb_flaw flaw = failure->result.verdict.flaw;
    if (test.conditions.scratch == SB_SCRATCH_SHORT)
        return (sb_diagnosis){buffers, "it was given half the scratch it asked for, and went on"};
    if (test.conditions.input_shift || test.conditions.output_shift)
        return (sb_diagnosis){buffers, "it fails only on pointers that are aligned to one element"};
    if (flaw == SB_FLAW_TRESPASS)
        return (sb_diagnosis){buffers, "it writes to memory that is not its own"};
    if (flaw == SB_FLAW_STATUS)
        return (sb_diagnosis){buffers, "its status does not match what happened"};
    test.conditions.scratch = SB_SCRATCH_ZEROED;
    if (failure->tester->sort.algo->scratch_bytes && test.keys && control(failure, test) == PASSES)
        return (sb_diagnosis){buffers, "it passes when the scratch starts as zeros"};
    if (failure->intermittent && failure->test.conditions.scratch != SB_SCRATCH_USED)
        return (sb_diagnosis){races, "some runs on this input pass"};
    return undecided;
}

static sb_diagnosis suspect_count(const sb_failure *failure) {
    const sb_case *axes = &failure->test.axes;
    if (!failure->test.keys)
        return (sb_diagnosis){thresholds, "shorter inputs pass"};
    const sb_segment_spec spec = axes->segments;
    if ((spec.form == SB_FORM_ROWS || spec.form == SB_FORM_FIXED) && axes->n / spec.length >= MANY)
        return (sb_diagnosis){thresholds, "it passes on fewer rows or segments"};
    return undecided;
}

/* A race between two warps also vanishes when they become one, but is back at twice the length. */
static sb_diagnosis suspect_warp_size(const sb_failure *failure) {
    sb_test test = failure->test;
    test.on_twin = !test.on_twin;
    if (!sb_has_other_width(failure->tester) || control(failure, test) != PASSES)
        return undecided;
    for (uint64_t length = 2 * test.axes.n; length <= 4 * test.axes.n && length; length *= 2)
        if (control_keys(failure, sb_one_range(test, length), OWN_AGAIN_AND_AGAIN, NULL) == FAILS)
            return undecided;
    return (sb_diagnosis){warp_shape, "it passes with warps of the other size"};
}

/* A narrow range also makes keys tie, so the control is given ties of its own. */
static sb_diagnosis suspect_bits(const sb_failure *failure) {
    sb_test test = failure->test;
    test.axes.bits.used = false;
    if (failure->test.axes.bits.used && control_keys(failure, test, TWO_VALUES, NULL) == PASSES)
        return (sb_diagnosis){bit_range, "it passes when the whole key counts"};
    return undecided;
}

static sb_diagnosis suspect_segments(const sb_failure *failure) {
    const sb_case *axes = &failure->test.axes;
    const bool regular =
        axes->segments.form == SB_FORM_ROWS || axes->segments.form == SB_FORM_FIXED;
    if (failure->result.verdict.flaw == SB_FLAW_GAP)
        return (sb_diagnosis){segment_shape, "it writes between the segments"};
    if (axes->segments.form == SB_FORM_NONE || (regular && axes->segments.length >= axes->n))
        return undecided;
    return (sb_diagnosis){segment_shape, "the range at fault passes when it is the only one"};
}

static bool passes_on_full_tile(const sb_failure *failure) {
    const uint64_t first = power_of_two_from(failure->keys.count + 1);
    for (uint64_t length = first; length <= LONGEST_TILE || length == first; length *= 2)
        if (control_length(failure, length, OWN_THEN_ORDINARY) == PASSES)
            return true;
    return false;
}

static bool top_bits_differ(const sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    uint64_t varying = 0;
    for (uint64_t i = 1; i < keys->count; i++)
        varying |= sb_load_bits(keys->data, bytes, i) ^ sb_load_bits(keys->data, bytes, 0);
    return varying >> (8 * bytes - 1);
}

static sb_diagnosis suspect_keys(const sb_failure *failure) {
    const sb_flaw flaw = failure->result.verdict.flaw;
    if (flaw == SB_FLAW_UNSTABLE)
        return (sb_diagnosis){ties, "only the order of equal keys is wrong"};
    uint64_t tied = 0;
    if (control_keys(failure, failure->test, OWN_RELABELLED, &tied) != PASSES) {
        for (unsigned shuffle = 0; tied && shuffle < 3; shuffle++)
            if (control_keys(failure, reseeded(failure->test, shuffle), ORDINARY, NULL) != PASSES)
                return undecided;
        return tied ? (sb_diagnosis){ties, "it passes when all the keys differ"} : undecided;
    }
    if (flaw == SB_FLAW_ELEMENTS && passes_on_full_tile(failure))
        return (sb_diagnosis){padding, "it passes on ordinary keys, and on these keys when others "
                                       "fill the length up to a power of two"};
    const bool floats = sb_key_is_float(failure->keys.type);
    if (!floats && flaw != SB_FLAW_ELEMENTS && top_bits_differ(&failure->keys))
        return (sb_diagnosis){bit_range,
                              "it passes on like keys whose top bit is clear: are signed "
                              "and unsigned mixed up?"};
    return (sb_diagnosis){floats ? float_order : bit_range,
                          "it passes on ordinary keys that compare in the same way"};
}

static sb_diagnosis suspect_pad(const sb_failure *failure) {
    const sb_result *result = &failure->result;
    const sb_ranking plain = sb_plain_ranking(failure->keys.type);
    const uint64_t rank = sb_rank(&plain, result->flawed_key);
    const uint64_t magnitude = result->flawed_key & (plain.middle - 1);
    const bool extreme =
        plain.infinity ? magnitude >= plain.infinity - 1 : rank == 0 || rank == plain.last;
    if (result->verdict.flaw == SB_FLAW_ELEMENTS && extreme && passes_on_full_tile(failure))
        return (sb_diagnosis){padding, "an extreme key turns up in the output, unless the length "
                                       "is a power of two"};
    return undecided;
}

static sb_diagnosis suspect_remainder(const sb_failure *failure) {
    if (failure->tester->sort.algo->target == SB_ON_HOST)
        return undecided;
    const uint64_t n = failure->keys.count;
    const uint64_t whole = power_of_two_from(n < WIDEST_WARP ? WIDEST_WARP : n);
    if (control_length(failure, whole, ORDINARY) == PASSES &&
        control_length(failure, 2 * whole, ORDINARY) != FAILS &&
        control_length(failure, whole + n, ORDINARY) == FAILS)
        return (sb_diagnosis){warp_shape, "it passes on whole warps and blocks, and fails again "
                                          "on the same remainder"};
    return undecided;
}

static sb_diagnosis suspect_schedule(const sb_failure *failure) {
    sb_test test = failure->test;
    for (int again = 0; again < 2 * CONTROL_RUNS && !failure->result.lost_worker; again++) {
        test.conditions.schedule++;
        if (sb_run_test(failure->tester, &test).fingerprint != failure->result.fingerprint)
            return (sb_diagnosis){races, "its output on this input differs from run to run"};
    }
    return undecided;
}

static sb_diagnosis suspect_length(const sb_failure *failure) {
    const uint64_t n = failure->keys.count;
    if (failure->test.axes.segments.form != SB_FORM_NONE &&
        failure->tester->sort.algo->layouts & SB_BIT(SB_ARRAY))
        return (sb_diagnosis){segment_shape, "it passes on the same keys as a plain array"};
    if (n > 3 || control_length(failure, 2 * n + 7, ORDINARY) == PASSES)
        return (sb_diagnosis){thresholds, "it passes at other lengths"};
    if (failure->result.verdict.flaw == SB_FLAW_CRASH)
        return (sb_diagnosis){buffers, "it crashes on ordinary input"};
    sb_test ascending = failure->test;
    ascending.axes.order = SB_ASCENDING;
    if (failure->test.axes.order == SB_DESCENDING && control(failure, ascending) == PASSES)
        return (sb_diagnosis){"direction", "it passes in ascending order; a sort that has no other "
                                           "must set .ascending_only"};
    return (sb_diagnosis){"no special kind", "it fails on ordinary keys, at several lengths"};
}

/* On a GPU a race may go the same way every time. The emulator shuffles its threads, so a sort that
 * fails there too is questioned there. */
static sb_failure best_place(const sb_failure *failure) {
    sb_tester *tester = failure->tester;
    if (!tester->twin.algo || sb_has_other_width(tester) || failure->result.lost_worker ||
        failure->test.axes.n > LONGEST_TILE || failure->intermittent ||
        suspect_concurrency(failure).kind)
        return *failure;
    sb_failure emulated = *failure;
    emulated.test.on_twin = true;
    emulated.result = sb_run_test(tester, &emulated.test);
    return sb_is_flawed(&emulated.result) ? emulated : *failure;
}

sb_diagnosis sb_diagnose(const sb_failure *failure) {
    static sb_diagnosis (*const tests[])(const sb_failure *) = {
        suspect_concurrency, suspect_buffers,  suspect_count, suspect_warp_size,
        suspect_bits,        suspect_segments, suspect_keys,  suspect_pad,
        suspect_remainder,   suspect_schedule, suspect_length};
    const sb_failure questioned = best_place(failure);
    sb_diagnosis diagnosis = undecided;
    for (size_t i = 0; !diagnosis.kind; i++)
        diagnosis = tests[i](&questioned);
    return diagnosis;
}
