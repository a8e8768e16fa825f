/* Each test below is an experiment on the sort: it changes one thing about the failing probe, and
 * blames that thing if the sort then passes. The tests run from the most specific cause to the
 * least, and the first that finds one decides. */
#include "base/random.h"
#include "harness/check/ordinary.h"
#include "harness/check/suspect.h"

static const char padding[] = "padding meets data", float_order[] = "float order", ties[] = "ties",
                  bit_range[] = "bit range", thresholds[] = "thresholds and index width",
                  warp_shape[] = "warp and block shape", segment_shape[] = "segment shape",
                  buffers[] = "buffers and errors", races[] = "races and hangs";

enum { CONTROL_RUNS = 4, WIDEST_WARP = 64, LONGEST_TILE = 1 << 14, MANY = 1 << 15 };

static const sb_diagnosis undecided = {0};

typedef enum result { PASSES, FAILS, UNTRIED } result;

/* Several runs, so that a race is unlikely to pass for a cure. */
static result control(const sb_suspect *suspect, sb_probe probe) {
    if (probe.runs < CONTROL_RUNS && probe.axes.n < MANY)
        probe.runs = CONTROL_RUNS;
    const sb_case_status status = sb_attempt(suspect->examiner, &probe).verdict.status;
    return status == SB_CASE_OK ? PASSES : sb_case_failed(status) ? FAILS : UNTRIED;
}

typedef enum filling {
    ORDINARY, /* distinct, and shuffled */
    OWN_THEN_ORDINARY,
    OWN_AGAIN_AND_AGAIN,
    OWN_RELABELLED,
    TWO_VALUES,
} filling;

static void fill(const sb_suspect *suspect, filling how, sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    const uint64_t own = how == ORDINARY || how == TWO_VALUES ? 0 : suspect->keys.count;
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t key = i < own || (own && how == OWN_AGAIN_AND_AGAIN)
                                 ? sb_load_bits(suspect->keys.data, bytes, i % own)
                             : how == TWO_VALUES ? sb_spread_key(keys->type, i % 2, 2)
                                                 : sb_spread_key(keys->type, i, keys->count);
        sb_store_bits(keys->data, bytes, i, key);
    }
    if (own == 0)
        sb_shuffle(&(sb_random){.seed = suspect->examiner->step}, keys->data, keys->count, bytes);
}

static result control_keys(const sb_suspect *suspect, sb_probe probe, filling how, uint64_t *tied) {
    sb_examiner *examiner = suspect->examiner;
    sb_keys keys = {0};
    bool ok = sb_allocate_keys(probe.axes.key, probe.axes.n, &keys, examiner->error);
    if (ok)
        fill(suspect, how, &keys);
    if (ok && how == OWN_RELABELLED)
        ok = sb_relabel(&probe.axes, keys.data, sb_spread_key, tied, examiner->error);
    probe.keys = keys.data;
    const result found = sb_examiner_did(examiner, ok) ? control(suspect, probe) : UNTRIED;
    sb_free_keys(&keys);
    return found;
}

static result control_length(const sb_suspect *suspect, uint64_t length, filling how) {
    return control_keys(suspect, sb_one_range(suspect->probe, length), how, NULL);
}

static uint64_t power_of_two_from(uint64_t n) {
    uint64_t power = 1;
    while (power < n)
        power *= 2;
    return power;
}

static sb_diagnosis blame_concurrency(const sb_suspect *suspect) {
    if (suspect->outcome.verdict.flaw == SB_FLAW_HANG)
        return (sb_diagnosis){races, "it does not finish"};
    if (suspect->probe.streams > 1)
        return (sb_diagnosis){races, "it fails only while other streams sort too"};
    if (suspect->intermittent && suspect->probe.conditions.scratch != SB_SCRATCH_USED)
        return (sb_diagnosis){races, "some runs on this input pass"};
    return undecided;
}

static sb_diagnosis blame_buffers(const sb_suspect *suspect) {
    sb_probe probe = suspect->probe;
    const sb_flaw flaw = suspect->outcome.verdict.flaw;
    if (probe.conditions.scratch == SB_SCRATCH_SHORT)
        return (sb_diagnosis){buffers, "it was given half the scratch it asked for, and went on"};
    if (probe.conditions.input_shift || probe.conditions.output_shift)
        return (sb_diagnosis){buffers, "it fails only on pointers that are aligned to one element"};
    if (flaw == SB_FLAW_TRESPASS)
        return (sb_diagnosis){buffers, "it writes to memory that is not its own"};
    if (flaw == SB_FLAW_STATUS)
        return (sb_diagnosis){buffers, "its status does not match what happened"};
    probe.conditions.scratch = SB_SCRATCH_ZEROED;
    if (suspect->examiner->sort.algo->scratch_bytes && probe.keys &&
        control(suspect, probe) == PASSES)
        return (sb_diagnosis){buffers, "it passes when the scratch starts as zeros"};
    return undecided;
}

static sb_diagnosis blame_count(const sb_suspect *suspect) {
    const sb_case *axes = &suspect->probe.axes;
    if (!suspect->probe.keys)
        return (sb_diagnosis){thresholds, "shorter inputs pass"};
    const sb_segment_spec spec = axes->segments;
    if ((spec.form == SB_FORM_ROWS || spec.form == SB_FORM_FIXED) && axes->n / spec.length >= MANY)
        return (sb_diagnosis){thresholds, "it passes on fewer rows or segments"};
    return undecided;
}

/* A race between two warps also vanishes when they become one, but is back at twice the length. */
static sb_diagnosis blame_warp_size(const sb_suspect *suspect) {
    sb_probe probe = suspect->probe;
    probe.on_twin = !probe.on_twin;
    if (!sb_has_other_width(suspect->examiner) || control(suspect, probe) != PASSES)
        return undecided;
    for (uint64_t length = 2 * probe.axes.n; length <= 4 * probe.axes.n && length; length *= 2)
        if (control_keys(suspect, sb_one_range(probe, length), OWN_AGAIN_AND_AGAIN, NULL) == FAILS)
            return undecided;
    return (sb_diagnosis){warp_shape, "it passes with warps of the other size"};
}

/* A narrow range also makes keys tie, so the control is given ties of its own. */
static sb_diagnosis blame_bits(const sb_suspect *suspect) {
    sb_probe probe = suspect->probe;
    probe.axes.bits.used = false;
    if (suspect->probe.axes.bits.used && control_keys(suspect, probe, TWO_VALUES, NULL) == PASSES)
        return (sb_diagnosis){bit_range, "it passes when the whole key counts"};
    return undecided;
}

static sb_diagnosis blame_segments(const sb_suspect *suspect) {
    const sb_case *axes = &suspect->probe.axes;
    const bool regular =
        axes->segments.form == SB_FORM_ROWS || axes->segments.form == SB_FORM_FIXED;
    if (suspect->outcome.verdict.flaw == SB_FLAW_GAP)
        return (sb_diagnosis){segment_shape, "it writes between the segments"};
    if (axes->segments.form == SB_FORM_NONE || (regular && axes->segments.length >= axes->n))
        return undecided;
    return (sb_diagnosis){segment_shape, "the range at fault passes when it is the only one"};
}

static bool passes_on_full_tile(const sb_suspect *suspect) {
    const uint64_t first = power_of_two_from(suspect->keys.count + 1);
    for (uint64_t length = first; length <= LONGEST_TILE || length == first; length *= 2)
        if (control_length(suspect, length, OWN_THEN_ORDINARY) == PASSES)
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

static sb_diagnosis blame_keys(const sb_suspect *suspect) {
    const sb_flaw flaw = suspect->outcome.verdict.flaw;
    if (flaw == SB_FLAW_UNSTABLE)
        return (sb_diagnosis){ties, "only the order of equal keys is wrong"};
    uint64_t tied = 0;
    if (control_keys(suspect, suspect->probe, OWN_RELABELLED, &tied) != PASSES) {
        for (int shuffle = 0; tied && shuffle < 3; shuffle++)
            if (control_keys(suspect, suspect->probe, ORDINARY, NULL) != PASSES)
                return undecided;
        return tied ? (sb_diagnosis){ties, "it passes when all the keys differ"} : undecided;
    }
    if (flaw == SB_FLAW_ELEMENTS && passes_on_full_tile(suspect))
        return (sb_diagnosis){padding, "it passes on ordinary keys, and on these keys when others "
                                       "fill the length up to a power of two"};
    const bool floats = sb_key_is_float(suspect->keys.type);
    if (!floats && flaw != SB_FLAW_ELEMENTS && top_bits_differ(&suspect->keys))
        return (sb_diagnosis){bit_range,
                              "it passes on like keys whose top bit is clear: are signed "
                              "and unsigned mixed up?"};
    return (sb_diagnosis){floats ? float_order : bit_range,
                          "it passes on ordinary keys that compare in the same way"};
}

static sb_diagnosis blame_pad(const sb_suspect *suspect) {
    const sb_probe_outcome *outcome = &suspect->outcome;
    const sb_ranking plain = sb_plain_ranking(suspect->keys.type);
    const uint64_t rank = sb_rank(&plain, outcome->flawed_key);
    const uint64_t magnitude = outcome->flawed_key & (plain.middle - 1);
    const bool extreme =
        plain.infinity ? magnitude >= plain.infinity - 1 : rank == 0 || rank == plain.last;
    if (outcome->verdict.flaw == SB_FLAW_ELEMENTS && extreme && passes_on_full_tile(suspect))
        return (sb_diagnosis){padding, "an extreme key turns up in the output, unless the length "
                                       "is a power of two"};
    return undecided;
}

static sb_diagnosis blame_remainder(const sb_suspect *suspect) {
    if (suspect->examiner->sort.algo->target == SB_ON_HOST)
        return undecided;
    const uint64_t n = suspect->keys.count;
    const uint64_t whole = power_of_two_from(n < WIDEST_WARP ? WIDEST_WARP : n);
    if (control_length(suspect, whole, ORDINARY) == PASSES &&
        control_length(suspect, 2 * whole, ORDINARY) != FAILS &&
        control_length(suspect, whole + n, ORDINARY) == FAILS)
        return (sb_diagnosis){warp_shape, "it passes on whole warps and blocks, and fails again "
                                          "on the same remainder"};
    return undecided;
}

static sb_diagnosis blame_schedule(const sb_suspect *suspect) {
    sb_probe probe = suspect->probe;
    for (int again = 0; again < 2 * CONTROL_RUNS && !suspect->outcome.lost; again++) {
        probe.conditions.schedule++;
        if (sb_attempt(suspect->examiner, &probe).fingerprint != suspect->outcome.fingerprint)
            return (sb_diagnosis){races, "its output on this input differs from run to run"};
    }
    return undecided;
}

static sb_diagnosis blame_length(const sb_suspect *suspect) {
    const uint64_t n = suspect->keys.count;
    if (suspect->probe.axes.segments.form != SB_FORM_NONE &&
        suspect->examiner->sort.algo->layouts & SB_BIT(SB_ARRAY))
        return (sb_diagnosis){segment_shape, "it passes on the same keys as a plain array"};
    if (n > 3 || control_length(suspect, 2 * n + 7, ORDINARY) == PASSES)
        return (sb_diagnosis){thresholds, "it passes at other lengths"};
    if (suspect->outcome.verdict.flaw == SB_FLAW_CRASH)
        return (sb_diagnosis){buffers, "it crashes on ordinary input"};
    sb_probe ascending = suspect->probe;
    ascending.axes.order = SB_ASCENDING;
    if (suspect->probe.axes.order == SB_DESCENDING && control(suspect, ascending) == PASSES)
        return (sb_diagnosis){"direction", "it passes in ascending order; a sort that has no other "
                                           "must set .ascending_only"};
    return (sb_diagnosis){"no special kind", "it fails on ordinary keys, at several lengths"};
}

/* On a GPU a race may go the same way every time. The emulator shuffles its threads, so a sort that
 * fails there too is questioned there. */
static sb_suspect best_witness(const sb_suspect *suspect) {
    sb_examiner *examiner = suspect->examiner;
    if (!examiner->twin.algo || sb_has_other_width(examiner) || suspect->outcome.lost ||
        suspect->probe.axes.n > LONGEST_TILE || blame_concurrency(suspect).kind)
        return *suspect;
    sb_suspect emulated = *suspect;
    emulated.probe.on_twin = true;
    emulated.outcome = sb_attempt(examiner, &emulated.probe);
    return sb_is_flawed(&emulated.outcome) ? emulated : *suspect;
}

sb_diagnosis sb_diagnose(const sb_suspect *suspect) {
    static sb_diagnosis (*const tests[])(const sb_suspect *) = {
        blame_concurrency, blame_buffers,  blame_count, blame_warp_size,
        blame_bits,        blame_segments, blame_keys,  blame_pad,
        blame_remainder,   blame_schedule, blame_length};
    const sb_suspect witness = best_witness(suspect);
    sb_diagnosis diagnosis = undecided;
    for (size_t i = 0; !diagnosis.kind; i++)
        diagnosis = tests[i](&witness);
    return diagnosis;
}
