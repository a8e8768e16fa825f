/* Names the kind of a fault. Each function below is an experiment on the sort: it changes one thing
 * about the failing test, and blames that thing only if the sort then passes. They run from the
 * most specific cause to the least, and the first that finds one decides. */
#include "harness/check/failure.h"

#include "base/random.h"
#include "datasets/key_bits.h"

#include <inttypes.h>

const char sb_races_and_hangs[] = "races and hangs";

static const char padding[] = "padding meets data", ties[] = "ties", shortcut[] = "shortcut",
                  thresholds[] = "thresholds and index width", choice_of_k[] = "choice of K",
                  warp_shape[] = "warp and block shape", segment_shape[] = "segment shape",
                  buffers[] = "buffers and errors", streams[] = "streams and graphs",
                  previous_call[] = "depends on the previous call",
                  types[] = "types", *const races = sb_races_and_hangs;

enum {
    CONTROL_RUNS = 4,
    WIDEST_WARP = 64,
    LONGEST_TILE = 1 << 14,
    MANY = 1 << 15,
    FEW = 16,   /* so few keys are in order, or alike, by chance */
    CROWD = 32, /* the fewest keys that make one */
    LONGEST_REPLAYED = 1 << 26,
};

static const sb_diagnosis undecided = {0};

/* ---- Earlier calls ---- */

/* In a new process, after the last `count` tests of the history. */
static bool fails_after(const sb_failure *failure, const sb_history *history, size_t count,
                        sb_test test, unsigned again) {
    sb_executor_restart(failure->tester->executor);
    for (size_t i = history->count - count; i < history->count; i++)
        sb_run_test(failure->tester, &history->tests[i]);
    test.conditions.schedule += (uint64_t)again * test.conditions.runs;
    const sb_result result = sb_run_test(failure->tester, &test);
    return sb_is_flawed(&result) &&
           (test.conditions.runs == 1 || result.passed_runs == failure->result.passed_runs);
}

/* A race could pass for this by chance, so each answer must come several times in a row. */
sb_diagnosis sb_diagnose_history(const sb_failure *failure, const sb_history *history) {
    sb_test once = failure->test;
    once.conditions.runs = 1;
    if (once.conditions.streams > 1 || failure->result.verdict.flaw == SB_FLAW_VARIES ||
        once.axes.n > LONGEST_REPLAYED)
        return undecided;
    for (unsigned again = 0; again < CONTROL_RUNS; again++)
        if (fails_after(failure, history, 0, once, again))
            return undecided;
    for (size_t count = failure->test.conditions.runs == 1;; count = count ? 16 * count : 1) {
        count = sb_least(count, history->count);
        unsigned failures = 0;
        while (failures < CONTROL_RUNS - 1 &&
               fails_after(failure, history, count, failure->test, failures))
            failures++;
        if (failures < CONTROL_RUNS - 1 && count == history->count)
            return undecided;
        if (failures < CONTROL_RUNS - 1)
            continue;
        const char *when = sb_intern_format("after the %zu cases that came before it", count);
        if (count == 0) {
            when = "when it is called again on the same input";
        } else if (count == 1) {
            const sb_case *before = &history->tests[history->count - 1].axes;
            const sb_axes spelled = sb_case_axes(before, failure->tester->sort.algo);
            when = sb_intern_format("after %s n=%" PRIu64, sb_workload_label(&spelled).text,
                                    before->n);
        }
        return (sb_diagnosis){
            previous_call,
            sb_intern_format("it passes as a process's first call, and fails %s", when)};
    }
}

/* ---- Controls ---- */

typedef enum answer { PASSES, FAILS, UNTRIED } answer;

/* Several runs, so that a race is unlikely to pass for a cure. */
static answer control(const sb_failure *failure, sb_test test) {
    if (test.conditions.runs < CONTROL_RUNS && test.axes.n < MANY)
        test.conditions.runs = CONTROL_RUNS;
    const sb_case_status status = sb_run_test(failure->tester, &test).verdict.status;
    return status == SB_CASE_OK ? PASSES : sb_case_failed(status) ? FAILS : UNTRIED;
}

static bool passes_with(const sb_failure *failure, size_t offset, unsigned bytes, uint64_t value) {
    sb_test test = failure->test;
    if (sb_load_bits((char *)&test + offset, bytes, 0) == value)
        return false;
    sb_store_bits((char *)&test + offset, bytes, 0, value);
    return control(failure, test) == PASSES;
}

/* Whether the sort passes once a member of the test is changed to `value`. */
#define PASSES_WITH(failure, member, value)                                                        \
    passes_with(failure, offsetof(sb_test, member), sizeof((failure)->test.member), value)

typedef enum filling {
    ORDINARY,   /* distinct, and shuffled */
    TWO_VALUES, /* likewise shuffled */
    PAIRS,      /* each of two equal keys; likewise */
    /* The rest start from the failure's own keys. */
    THEN_ORDINARY,
    THEN_OUTLIER, /* which differs from the first key in every byte */
    REPEATED,
    SHUFFLED,
    RELABELLED, /* ordinary keys that compare in the same way */
    UNTIED,     /* likewise, but all different */
    MOVED,      /* two high bits of each are flipped, so keys that were alike still are */
    HALVED,
} filling;

static uint64_t key_for(const sb_keys *own, filling how, uint64_t i, const sb_keys *keys) {
    const sb_key_layout bits = sb_layout_of_key(keys->type);
    if (how == TWO_VALUES)
        return sb_spread_key(keys->type, i % 2, 2);
    if (how == PAIRS)
        return sb_spread_key(keys->type, i / 2, keys->count / 2 + 1);
    if (how == ORDINARY || own->count == 0 || (how == THEN_ORDINARY && i >= own->count))
        return sb_spread_key(keys->type, i, keys->count);
    const uint64_t key = sb_load_bits(own->data, bits.width / 8, i % own->count);
    if (how == THEN_OUTLIER && i >= own->count)
        return key ^ UINT64_C(0x1515151515151515);
    return how == MOVED ? key ^ bits.sign / 4 ^ bits.sign / 8 : how == HALVED ? key / 2 : key;
}

/* It passes only if it does so on several shuffles, where the keys are shuffled. */
static answer control_keys(const sb_failure *failure, sb_test test, filling how) {
    sb_tester *tester = failure->tester;
    const unsigned bytes = sb_key_bytes(test.axes.key);
    const uint64_t n = test.axes.n;
    const bool shuffles = how <= PAIRS || how == SHUFFLED;
    sb_keys keys = {0};
    uint64_t tied = 0;
    bool ok = sb_allocate_keys(test.axes.key, n, &keys, tester->error);
    for (uint64_t i = 0; ok && i < n; i++)
        sb_store_bits(keys.data, bytes, i, key_for(&failure->keys, how, i, &keys));
    if (ok && (how == RELABELLED || how == UNTIED))
        ok = sb_relabel(&test.axes, keys.data, sb_spread_key, how == UNTIED, &tied, tester->error);
    test.keys = keys.data;
    answer found = sb_did(tester, ok) && (how != UNTIED || tied) ? PASSES : UNTRIED;
    const uint64_t tries = !shuffles ? 1 : n <= FEW ? 32 : how == SHUFFLED && n < MANY ? 12 : 3;
    for (sb_random random = {0}; found == PASSES && random.seed < tries; random.seed++) {
        if (shuffles)
            sb_shuffle(&random, keys.data, n, bytes);
        found = control(failure, test);
    }
    sb_free_keys(&keys);
    return found;
}

static answer refilled(const sb_failure *failure, filling how) {
    return control_keys(failure, failure->test, how);
}

static answer at_length(const sb_failure *failure, uint64_t length, filling how) {
    return control_keys(failure, sb_one_row(failure->test, length), how);
}

static uint64_t own_key(const sb_failure *failure, uint64_t i) {
    return sb_load_bits(failure->keys.data, sb_key_bytes(failure->keys.type), i);
}

static uint64_t power_of_two_from(uint64_t n) {
    uint64_t power = 1;
    while (power < n)
        power *= 2;
    return power;
}

/* ---- The call ---- */

static sb_diagnosis blame_concurrency(const sb_failure *failure) {
    if (failure->result.verdict.flaw == SB_FLAW_RACE)
        return (sb_diagnosis){races, "the emulator saw the race"};
    if (failure->result.verdict.flaw == SB_FLAW_HANG)
        return (sb_diagnosis){races, failure->test.axes.n < MANY
                                         ? "it does not finish"
                                         : "it does not finish; a sort that is only slow at this "
                                           "size must set .slow_above"};
    if (PASSES_WITH(failure, conditions.streams, 1))
        return (sb_diagnosis){races, "it fails only while other streams sort too"};
    return undecided;
}

static sb_diagnosis blame_conditions(const sb_failure *failure) {
    const sb_conditions *conditions = &failure->test.conditions;
    if (conditions->scratch == SB_SCRATCH_SHORT &&
        PASSES_WITH(failure, conditions.scratch, SB_SCRATCH_POISONED))
        return (sb_diagnosis){buffers, "it was given half the scratch it asked for, and went on"};
    if (PASSES_WITH(failure, conditions.input_shift, 0) ||
        PASSES_WITH(failure, conditions.output_shift, 0) ||
        PASSES_WITH(failure, conditions.value_shift, 0))
        return (sb_diagnosis){buffers, "it fails only on pointers that are aligned to one element"};
    if (PASSES_WITH(failure, conditions.fence, SB_FENCE_NONE))
        return (sb_diagnosis){buffers,
                              conditions->fence == SB_FENCE_END
                                  ? "it fails only when its buffers end at an unmapped page"
                                  : "it fails only when its buffers follow an unmapped page"};
    if (PASSES_WITH(failure, conditions.padding_values, false))
        return (sb_diagnosis){padding, "it passes on values that do not look like padding"};
    if (PASSES_WITH(failure, conditions.late_input, false))
        return (sb_diagnosis){streams, "it passes when its input is ready before the call: does "
                                       "it put work on another stream?"};
    if (PASSES_WITH(failure, conditions.graph, false))
        return sb_target_is_gpu(failure->tester->sort.algo->target)
                   ? (sb_diagnosis){streams, "it passes when it is called, and not when a graph "
                                             "captures the call and replays it on other input"}
                   : (sb_diagnosis){previous_call, "it fails only after a call on other contents "
                                                   "of the same buffers"};
    if (PASSES_WITH(failure, conditions.indices_only, false))
        return (sb_diagnosis){buffers, "it passes when it is asked for the keys too"};
    if (PASSES_WITH(failure, axes.buffers, SB_BUFFERS_KEEP))
        return (sb_diagnosis){"form of buffers", "it passes when its input is to be kept"};
    return undecided;
}

static sb_diagnosis blame_memory(const sb_failure *failure) {
    const sb_flaw flaw = failure->result.verdict.flaw;
    if (flaw == SB_FLAW_TRESPASS)
        return (sb_diagnosis){buffers, "it writes to memory that is not its own"};
    if (flaw == SB_FLAW_CRASH && !failure->result.lost_worker &&
        strstr(failure->result.verdict.detail, "launch"))
        return (sb_diagnosis){buffers, "one of its launches is refused"};
    if (flaw == SB_FLAW_STATUS)
        return (sb_diagnosis){buffers, "its status does not match what happened"};
    if (failure->result.scratch_bytes && failure->test.keys &&
        PASSES_WITH(failure, conditions.scratch, SB_SCRATCH_ZEROED))
        return (sb_diagnosis){buffers, "it passes when the scratch starts as zeros"};
    if (failure->intermittent)
        return (sb_diagnosis){races, "some runs on this input pass"};
    return undecided;
}

/* ---- The shape ---- */

/* It decides every failure whose keys are too many to edit. */
static sb_diagnosis blame_count(const sb_failure *failure) {
    const sb_case *axes = &failure->test.axes;
    const bool many_rows = sb_has_equal_rows(axes) && axes->n / axes->segments.length >= MANY;
    if (failure->test.keys && !many_rows)
        return undecided;
    for (uint64_t n = axes->n / 2; n > axes->n / 16; n /= 2)
        if (PASSES_WITH(failure, axes.n, n))
            return (sb_diagnosis){thresholds,
                                  sb_intern_format("it passes on %s keys%s", sb_size_text(n).text,
                                                   many_rows ? ", in fewer rows or segments" : "")};
    return failure->test.keys ? undecided
                              : (sb_diagnosis){"no special kind", "shorter inputs fail too"};
}

/* A race between two warps also vanishes when they become one, but is back at twice the length. */
static sb_diagnosis blame_warp_size(const sb_failure *failure) {
    sb_test test = failure->test;
    test.on_twin = !test.on_twin;
    if (!sb_has_other_width(failure->tester) || control(failure, test) != PASSES)
        return undecided;
    for (uint64_t length = 2 * test.axes.n; length <= 4 * test.axes.n && length; length *= 2)
        if (control_keys(failure, sb_one_row(test, length), REPEATED) == FAILS)
            return undecided;
    return (sb_diagnosis){warp_shape, "it passes with warps of the other size"};
}

/* A narrow range also makes keys tie, so the control is given ties of its own. */
static sb_diagnosis blame_bits(const sb_failure *failure) {
    sb_test test = failure->test;
    test.axes.bits.used = false;
    if (failure->test.axes.bits.used && control_keys(failure, test, TWO_VALUES) == PASSES)
        return (sb_diagnosis){"bit range", "it passes when the whole key counts"};
    return undecided;
}

/* The shrinker has tried the row at fault alone. */
static sb_diagnosis blame_segments(const sb_failure *failure) {
    const sb_case *axes = &failure->test.axes;
    if (failure->result.verdict.flaw == SB_FLAW_GAP)
        return (sb_diagnosis){segment_shape, "it writes where no row or segment lies"};
    if (PASSES_WITH(failure, axes.segments.pitch, 0))
        return (sb_diagnosis){segment_shape, "it passes on rows without a pitch"};
    if (axes->segments.form == SB_FORM_COUNTED &&
        PASSES_WITH(failure, axes.segments.form, SB_FORM_NONE))
        return (sb_diagnosis){segment_shape, "it passes when the count is not on the device"};
    if (sb_segments_layout(axes->segments) == SB_ARRAY ||
        (sb_has_equal_rows(axes) && axes->segments.length >= axes->n))
        return undecided;
    return (sb_diagnosis){segment_shape, "the row or segment at fault passes when it is alone"};
}

/* ---- The keys ---- */

/* The most keys that have one of their bytes in common. */
static uint64_t largest_crowd(const sb_failure *failure) {
    uint64_t largest = 0;
    for (unsigned shift = 0; shift < 8 * sb_key_bytes(failure->keys.type); shift += 8) {
        uint64_t counts[256] = {0};
        for (uint64_t i = 0; i < failure->keys.count; i++)
            largest = sb_most(largest, ++counts[own_key(failure, i) >> shift & 255]);
    }
    return largest;
}

static bool is_nearly_ordered(const sb_failure *failure) {
    const sb_ranking plain = sb_plain_ranking(failure->keys.type);
    uint64_t rises = 0, falls = 0;
    for (uint64_t i = 1; i < failure->keys.count; i++) {
        const int step = SB_COMPARE(sb_rank(&plain, own_key(failure, i)),
                                    sb_rank(&plain, own_key(failure, i - 1)));
        rises += step > 0;
        falls += step < 0;
    }
    return sb_most(rises, falls) > FEW / 2 && sb_least(rises, falls) <= failure->keys.count / FEW;
}

static bool has_few_values(const sb_failure *failure) {
    enum { MOST = 3 };
    uint64_t seen[MOST + 1], count = 0;
    for (uint64_t i = 0; i < failure->keys.count && count <= MOST; i++) {
        uint64_t known = 0;
        for (seen[count] = own_key(failure, i); seen[known] != seen[count];)
            known++;
        count += known == count;
    }
    return count <= MOST;
}

/* The rows stay as many, since their number may choose the kernel. */
static sb_test twice_as_long(sb_test test) {
    sb_segment_spec *rows = &test.axes.segments;
    if (!sb_has_equal_rows(&test.axes) || rows->length >= test.axes.n)
        return sb_one_row(test, 2 * test.axes.n);
    test.axes.n *= 2;
    rows->length *= 2;
    rows->pitch *= 2;
    return test;
}

/* Faults that come from how the keys lie, whatever their values. A crowd is told from a tie by its
 * size: as many keys in small groups pass, and twice as many of these fail in any order. */
static sb_diagnosis blame_spread(const sb_failure *failure) {
    const uint64_t n = failure->keys.count;
    if (!failure->test.keys || n <= FEW || refilled(failure, ORDINARY) != PASSES)
        return undecided;
    const bool ordered = is_nearly_ordered(failure);
    if ((ordered || has_few_values(failure)) && refilled(failure, RELABELLED) == FAILS &&
        refilled(failure, SHUFFLED) == PASSES &&
        (ordered || control_keys(failure, twice_as_long(failure->test), SHUFFLED) == PASSES))
        return (sb_diagnosis){
            shortcut, sb_intern_format("these keys %s, and it passes when they are shuffled",
                                       ordered ? "are nearly in order, or in reverse order"
                                               : "take three values at most")};
    const uint64_t crowd = largest_crowd(failure);
    /* One more key can move the K-th place out of a crowd, so in a top-k it proves nothing. */
    if ((crowd == n || has_few_values(failure)) && !sb_op_is_topk(failure->test.axes.op) &&
        at_length(failure, n + 1, THEN_OUTLIER) == PASSES &&
        at_length(failure, n + 1, REPEATED) == FAILS &&
        at_length(failure, 2 * n, THEN_ORDINARY) == PASSES)
        return (sb_diagnosis){
            shortcut,
            sb_intern_format("these keys %s, and it passes when one more key differs in every byte",
                             crowd == n ? "have a byte in common" : "take three values at most")};
    if (crowd >= CROWD && crowd >= n / 2 && refilled(failure, MOVED) == FAILS &&
        refilled(failure, PAIRS) == PASSES &&
        control_keys(failure, twice_as_long(failure->test), SHUFFLED) != PASSES)
        return (sb_diagnosis){
            "crowded bucket",
            sb_intern_format("%" PRIu64 " of these keys have a byte in common, and it passes on as "
                             "many keys that are spread out",
                             crowd)};
    return undecided;
}

static bool is_extreme(sb_key type, uint64_t key) {
    const sb_ranking plain = sb_plain_ranking(type);
    const uint64_t magnitude = key & (plain.middle - 1), rank = sb_rank(&plain, key);
    return plain.infinity ? magnitude >= plain.infinity - 1 : rank == 0 || rank == plain.last;
}

static bool passes_on_full_tile(const sb_failure *failure) {
    const uint64_t first = power_of_two_from(failure->keys.count + 1);
    for (uint64_t length = first; length <= LONGEST_TILE || length == first; length *= 2)
        if (at_length(failure, length, THEN_ORDINARY) == PASSES)
            return true;
    return false;
}

static sb_diagnosis blame_keys(const sb_failure *failure) {
    const sb_flaw flaw = failure->result.verdict.flaw;
    const sb_key type = failure->keys.type;
    if (flaw == SB_FLAW_UNSTABLE)
        return (sb_diagnosis){ties, "only the order of equal keys is wrong"};
    if (refilled(failure, RELABELLED) != PASSES)
        return refilled(failure, UNTIED) == PASSES && refilled(failure, ORDINARY) == PASSES
                   ? (sb_diagnosis){ties, "it passes when all the keys differ"}
                   : undecided;
    uint64_t varying = 0;
    bool has_extreme = false;
    for (uint64_t i = 0; i < failure->keys.count; i++) {
        varying |= own_key(failure, i) ^ own_key(failure, 0);
        has_extreme |= is_extreme(type, own_key(failure, i));
    }
    if (flaw == SB_FLAW_ELEMENTS && has_extreme && passes_on_full_tile(failure))
        return (sb_diagnosis){padding, "it passes on ordinary keys, and on these keys when others "
                                       "fill the length up to a power of two"};
    if (!sb_key_is_float(type) && flaw != SB_FLAW_ELEMENTS &&
        varying & sb_layout_of_key(type).sign && refilled(failure, HALVED) == PASSES &&
        refilled(failure, MOVED) == FAILS)
        return (sb_diagnosis){"integer order", "it passes on like keys whose top bit is clear: are "
                                               "signed and unsigned mixed up?"};
    return (sb_diagnosis){sb_key_is_float(type) ? "float order" : "integer order",
                          "it passes on ordinary keys that compare in the same way"};
}

static sb_diagnosis blame_pad(const sb_failure *failure) {
    const sb_result *result = &failure->result;
    if (result->verdict.flaw == SB_FLAW_ELEMENTS && failure->keys.count > 0 &&
        is_extreme(failure->keys.type, result->flawed_key) && passes_on_full_tile(failure))
        return (sb_diagnosis){padding, "an extreme key turns up in the output, unless the length "
                                       "is a power of two"};
    return undecided;
}

/* ---- Faults that ordinary keys show ---- */

static sb_diagnosis blame_k(const sb_failure *failure) {
    const sb_case *axes = &failure->test.axes;
    if (!sb_op_is_topk(axes->op))
        return undecided;
    if (axes->k > axes->n && at_length(failure, axes->k, ORDINARY) == PASSES)
        return (sb_diagnosis){choice_of_k, "it passes when the row has K keys, and not fewer"};
    sb_test longer = sb_one_row(failure->test, 2 * axes->n + 7);
    const bool fails_on_longer = control_keys(failure, longer, ORDINARY) == FAILS;
    longer.axes.k--;
    if (axes->k > 1 && fails_on_longer && control_keys(failure, longer, ORDINARY) == PASSES)
        return (sb_diagnosis){choice_of_k, "it passes with a smaller K, on a longer row too"};
    return undecided;
}

static sb_diagnosis blame_remainder(const sb_failure *failure) {
    const uint64_t n = failure->keys.count, whole = power_of_two_from(sb_most(n, WIDEST_WARP));
    if (failure->tester->sort.algo->target != SB_ON_HOST &&
        at_length(failure, whole, ORDINARY) == PASSES &&
        at_length(failure, 2 * whole, ORDINARY) != FAILS &&
        at_length(failure, whole + n, ORDINARY) == FAILS)
        return (sb_diagnosis){warp_shape, "it passes on whole warps and blocks, and fails again "
                                          "on the same remainder"};
    return undecided;
}

static sb_diagnosis blame_schedule(const sb_failure *failure) {
    sb_test test = failure->test;
    const bool may_vary = test.axes.op == SB_OP_TOPK_UNORDERED || failure->result.lost_worker;
    for (int again = 0; again < 2 * CONTROL_RUNS && !may_vary; again++) {
        test.conditions.schedule++;
        if (sb_run_test(failure->tester, &test).fingerprint != failure->result.fingerprint)
            return (sb_diagnosis){races, "its output on this input differs from run to run"};
    }
    return undecided;
}

/* A short failure is no threshold just because a shorter input passes: most faults need a few keys.
 */
static sb_diagnosis blame_length(const sb_failure *failure) {
    const uint64_t n = failure->keys.count;
    if (refilled(failure, ORDINARY) != FAILS)
        return undecided;
    const uint64_t others[] = {n + 1, n - 1, n / 2};
    for (size_t i = 0; i < (n > FEW ? 3 : 1); i++)
        if (at_length(failure, others[i], ORDINARY) == PASSES)
            return (sb_diagnosis){thresholds,
                                  sb_intern_format("it fails on %" PRIu64
                                                   " ordinary keys, and passes on %" PRIu64,
                                                   n, others[i])};
    return undecided;
}

static sb_diagnosis blame_axes(const sb_failure *failure) {
    if (PASSES_WITH(failure, axes.segments.form, SB_FORM_NONE))
        return (sb_diagnosis){segment_shape, "it passes on the same keys as a plain array"};
    if (PASSES_WITH(failure, axes.op, SB_OP_SORT))
        return (sb_diagnosis){"operation", "it passes as a plain sort of the same keys"};
    if (failure->result.verdict.flaw == SB_FLAW_CRASH && refilled(failure, ORDINARY) == FAILS)
        return (sb_diagnosis){buffers, "it crashes on ordinary input"};
    sb_test other = failure->test;
    other.axes.order = SB_ASCENDING;
    if (failure->test.axes.order == SB_DESCENDING &&
        control_keys(failure, other, ORDINARY) == PASSES && refilled(failure, ORDINARY) == FAILS)
        return (sb_diagnosis){"direction", "it passes in ascending order; a sort that has no other "
                                           "must set .ascending_only"};
    for (sb_value value = SB_VALUE_U64 + 1; value-- > 0;)
        if (PASSES_WITH(failure, axes.value, value))
            return (sb_diagnosis){
                types, sb_intern_format("it passes with --value %s", sb_value_name(value))};
    const bool fails_on_ordinary = refilled(failure, ORDINARY) == FAILS;
    other = failure->test;
    for (other.axes.key = 0; fails_on_ordinary && other.axes.key <= SB_F64; other.axes.key++)
        if (control_keys(failure, other, ORDINARY) == PASSES)
            return (sb_diagnosis){types, sb_intern_format("it passes on ordinary %s keys",
                                                          sb_key_name(other.axes.key))};
    return (sb_diagnosis){"no special kind", fails_on_ordinary
                                                 ? "it fails on ordinary keys too"
                                                 : "no one change to the case explains it"};
}

/* On a GPU a race may go the same way every time. The emulator shuffles its threads, so a sort that
 * fails there too is questioned there. */
static sb_failure best_place(const sb_failure *failure) {
    sb_tester *tester = failure->tester;
    if (!tester->twin.algo || sb_has_other_width(tester) || failure->result.lost_worker ||
        failure->test.axes.n > LONGEST_TILE || failure->intermittent ||
        failure->test.conditions.streams > 1 || failure->test.conditions.graph)
        return *failure;
    sb_failure emulated = *failure;
    emulated.test.on_twin = true;
    emulated.result = sb_run_test(tester, &emulated.test);
    return sb_is_flawed(&emulated.result) ? emulated : *failure;
}

sb_diagnosis sb_diagnose(const sb_failure *failure) {
    static sb_diagnosis (*const experiments[])(const sb_failure *) = {
        blame_concurrency, blame_conditions, blame_spread,   blame_memory, blame_count,
        blame_warp_size,   blame_bits,       blame_segments, blame_keys,   blame_pad,
        blame_k,           blame_remainder,  blame_schedule, blame_length, blame_axes};
    const sb_failure questioned = best_place(failure);
    sb_diagnosis diagnosis = undecided;
    for (size_t i = 0; !diagnosis.kind; i++)
        diagnosis = experiments[i](&questioned);
    return diagnosis;
}
