/* Works out what a sort is to be tried on, runs the parts, and keeps count of what passed. */
#include "harness/check/suite.h"

#include "algos/refusal.h"
#include "harness/check/command.h"

#include <inttypes.h>
#include <stdlib.h>

/* A part's position also seeds its cases. */
const sb_part sb_parts[SB_PART_COUNT] = {
    {"lengths", sb_part_lengths},
    {"types", sb_part_types},
    {"operations", sb_part_operations},
    {"padding", sb_part_padding},
    {"floats", sb_part_floats},
    {"ties", sb_part_ties},
    {"zero-one", sb_part_zero_one},
    {"thresholds", sb_part_thresholds},
    {"bits", sb_part_bits},
    {"segments", sb_part_segments},
    {"warps", sb_part_warps},
    {"buffers", sb_part_buffers},
    {"distributions", sb_part_distributions},
    {"shortcuts", sb_part_shortcuts},
    {"tiles", sb_part_tiles},
    {"sequences", sb_part_sequences},
    {"graphs", sb_part_graphs},
    {"repeats", sb_part_repeats},
    {"streams", sb_part_streams},
    {"many", sb_part_many},
    {"races", sb_part_races},
    {"large", sb_part_large},
    {"huge", sb_part_huge},
    {"contract", sb_part_contract},
    {"random", sb_part_random},
};

/* ---- The axes and the sample lengths ---- */

/* Narrows `set` to the values that the user gave on an axis, if any. */
#define NARROW(set, axis, member)                                                                  \
    do {                                                                                           \
        uint32_t members = 0;                                                                      \
        for (size_t i = 0; i < given->on[axis].count; i++)                                         \
            members |= SB_BIT(given->on[axis].items[i].axes.member);                               \
        (set) &= members ? members : UINT32_MAX;                                                   \
    } while (false)

static sb_axis_sets choose_sets(const sb_algo *algo, const sb_choices *given,
                                const sb_keys *input) {
    sb_axis_sets sets = {
        .ops = sb_ops_of(algo),
        .buffers = sb_buffers_of(algo),
        .keys = algo->keys & (input ? SB_BIT(input->type) : SB_ALL_KEYS),
        .values = algo->values,
        .orders = sb_orders_of(algo),
        .float_orders = algo->float_orders,
        .layouts = algo->layouts,
    };
    NARROW(sets.ops, SB_AXIS_OP, op);
    NARROW(sets.buffers, SB_AXIS_BUFFERS, buffers);
    NARROW(sets.keys, SB_AXIS_KEY, key);
    NARROW(sets.values, SB_AXIS_VALUE, value);
    NARROW(sets.orders, SB_AXIS_ORDER, order);
    NARROW(sets.float_orders, SB_AXIS_FLOAT_ORDER, float_order);
    if (!sets.float_orders || given->on[SB_AXIS_BITS].count)
        sets.keys &= ~SB_FLOAT_KEYS;
    if (!(sets.buffers & SB_BIT(SB_BUFFERS_KEEP)))
        sets.ops &= ~SB_TOPK_OPS;
    if (sets.values == SB_BIT(SB_VALUE_NONE))
        sets.ops &= SB_BIT(SB_OP_SORT);
    if (!(sets.ops & SB_BIT(SB_OP_SORT)))
        sets.values &= ~SB_BIT(SB_VALUE_NONE);
    if (!(sets.ops & ~SB_TOPK_OPS))
        sets.buffers &= SB_BIT(SB_BUFFERS_KEEP);
    return sets;
}

uint64_t sb_limit(const sb_suite *suite, uint64_t most) {
    const uint64_t limits[] = {suite->algo->max_length, suite->algo->max_count,
                               suite->algo->slow_above};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        most = limits[i] ? sb_least(limits[i], most) : most;
    return most;
}

uint64_t sb_count_limit(const sb_suite *suite, uint64_t most) {
    const sb_algo *algo = suite->algo;
    most = algo->max_count ? sb_least(most, algo->max_count) : most;
    return algo->slow_above ? sb_least(most, algo->slow_above) : most;
}

static void add_sample(sb_suite *suite, uint64_t length) {
    suite->samples[suite->sample_count++] = length;
}

static bool has_sample_in(const sb_suite *suite, uint64_t above, uint64_t most) {
    for (size_t i = 0; i < suite->sample_count; i++)
        if (above < suite->samples[i] && suite->samples[i] <= most)
            return true;
    return false;
}

/* No power of two, nor a multiple of any tile. */
static const uint64_t usual_samples[] = {9,    33,    129,    777,     3001,
                                         9001, 40001, 140009, 1100009, 4500007};
enum { USUAL_SAMPLES = sizeof usual_samples / sizeof *usual_samples };

static void choose_samples(sb_suite *suite) {
    const sb_effort *effort = suite->effort;
    const uint64_t reach = sb_limit(suite, 2 * effort->longest_path);
    for (const uint64_t *limit = suite->algo->path_limits; limit && *limit; limit++)
        if (*limit < reach && *limit <= effort->longest_path)
            add_sample(suite, *limit + 1);
    for (size_t i = 0; i < USUAL_SAMPLES; i++) {
        const uint64_t length = usual_samples[i];
        if (length <= sb_limit(suite, effort->longest) &&
            !has_sample_in(suite, length - length / 4, length + length / 2))
            add_sample(suite, length);
    }
    if (reach <= effort->longest && !has_sample_in(suite, reach / 2, reach))
        add_sample(suite, reach - (reach > 2));
    for (size_t i = 0; i < suite->sample_count; i++)
        if (suite->samples[i] <= effort->crossed)
            suite->crossed = sb_most(suite->crossed, suite->samples[i]);
}

static void take_size(sb_suite *suite, sb_size size) {
    const uint64_t slow_above = suite->algo->slow_above;
    if (size.named || !slow_above || size.count <= slow_above)
        add_sample(suite, size.count);
    if (size.named)
        suite->sure = sb_most(suite->sure, size.count);
    if (size.named && size.count <= suite->effort->crossed)
        suite->crossed = size.count;
}

bool sb_open_suite(sb_suite *suite, sb_tester *tester) {
    const sb_check_request *request = tester->request;
    const sb_choices *given = request->axes;
    const sb_sizes *sizes = given->rows.count ? &given->rows : &given->sizes;
    size_t most_samples = sizes->count + USUAL_SAMPLES + 1;
    for (const uint64_t *limit = tester->sort.algo->path_limits; limit && *limit; limit++)
        most_samples++;
    *suite = (sb_suite){
        .tester = tester,
        .algo = tester->sort.algo,
        .effort = tester->effort,
        .given = given,
        .sets = choose_sets(tester->sort.algo, given, request->input),
        .sizes_given = request->input || sizes->count,
        .shapes_given = request->input || given->on[SB_AXIS_SEGMENTS].count,
        .samples = calloc(most_samples, sizeof *suite->samples),
        .sure = tester->effort->sure,
    };
    if (!suite->samples)
        return sb_did(tester, SB_OUT_OF_MEMORY(tester->error));
    if (request->input)
        take_size(suite, (sb_size){request->input->count, true});
    for (size_t i = 0; i < sizes->count; i++)
        take_size(suite, sizes->items[i]);
    if (!suite->sizes_given)
        choose_samples(suite);
    suite->sample_count = sb_sort_distinct(suite->samples, suite->sample_count);
    const sb_axis_sets *sets = &suite->sets;
    return sets->ops && sets->buffers && sets->keys && sets->values && sets->orders;
}

void sb_close_suite(sb_suite *suite) {
    free(suite->samples);
    free(suite->history.tests);
}

/* ---- Running ---- */

void sb_start_afresh(sb_suite *suite) {
    sb_executor_restart(suite->tester->executor);
    suite->history.count = 0;
    suite->history_parts = SB_BIT(suite->tally.part);
}

/* Each part has its own random stream, so it tries the same cases alone as among the others. */
void sb_run_part(sb_suite *suite, size_t part) {
    suite->random = (sb_random){.seed = suite->tester->request->setup.seed, .stream = part};
    suite->tally = (sb_part_tally){.part = part};
    suite->allows_nans = suite->stopped = false;
    suite->failure = (sb_failure){.tester = suite->tester};
    suite->finding = (sb_finding){0};
    suite->history_parts |= SB_BIT(part);
    sb_parts[part].run(suite);
    if (sb_is_flawed(&suite->failure.result)) {
        suite->finding = sb_investigate(&suite->failure, &suite->history, suite->history_parts);
        sb_start_afresh(suite);
        suite->history_parts = 0;
    }
}

static void remember(sb_suite *suite, const sb_test *test) {
    sb_history *history = &suite->history;
    if (history->count == history->capacity) {
        sb_test *grown = reallocarray(history->tests, 2 * history->capacity + 1, sizeof *grown);
        if (!sb_did(suite->tester, grown || SB_OUT_OF_MEMORY(suite->tester->error)))
            return;
        *history = (sb_history){grown, history->count, 2 * history->capacity + 1};
    }
    history->tests[history->count++] = *test;
}

/* The keys of a file stay the same whatever is drawn, so many of its tests are alike. */
static bool is_new(const sb_suite *suite, const sb_test *test) {
    enum { LONGEST_SEARCH = 1000 };
    if (!suite->tester->request->input || sb_parts[suite->tally.part].run == sb_part_random)
        return true;
    const sb_axes axes = sb_case_axes(&test->axes, suite->algo);
    const char *conditions = sb_conditions_text(&test->conditions);
    const sb_history *history = &suite->history;
    for (size_t i = 0; i < sb_least(history->count, LONGEST_SEARCH); i++) {
        const sb_test *old = &history->tests[i];
        if (old->axes.k != test->axes.k || old->on_twin != test->on_twin ||
            strcmp(sb_conditions_text(&old->conditions), conditions) != 0)
            continue;
        const sb_axes old_axes = sb_case_axes(&old->axes, suite->algo);
        if (sb_compare_axes(&old_axes, &axes) == 0)
            return false;
    }
    return true;
}

static void cover(sb_coverage *coverage, const sb_case *axes) {
    sb_axis_sets *sets = &coverage->sets;
    const sb_layout layout = sb_segments_layout(axes->segments);
    sets->ops |= SB_BIT(axes->op);
    sets->buffers |= SB_BIT(axes->buffers);
    sets->keys |= SB_BIT(axes->key);
    sets->values |= SB_BIT(axes->value);
    sets->orders |= SB_BIT(axes->order);
    sets->float_orders |= axes->names_float_order ? SB_BIT(axes->float_order) : 0;
    sets->layouts |= SB_BIT(layout);
    coverage->most_keys = sb_most(coverage->most_keys, axes->n);
    coverage->largest_k = sb_most(coverage->largest_k, axes->k);
    if (layout == SB_ARRAY || sb_has_equal_rows(axes))
        coverage->longest_row = sb_most(coverage->longest_row, sb_row_length(axes));
    if (sb_has_equal_rows(axes))
        coverage->most_rows = sb_most(
            coverage->most_rows, axes->n / sb_most(axes->segments.length, axes->segments.pitch));
}

static void count(sb_suite *suite, const sb_test *test, const sb_result *result) {
    sb_part_tally *tally = &suite->tally;
    if (result->declined || result->verdict.status != SB_CASE_SKIPPED)
        suite->coverage.taken_by_size[63 - __builtin_clzll(test->axes.n | 1)] +=
            result->declined ? -1 : 1;
    if (result->declined) {
        const sb_axes axes = sb_case_axes(&test->axes, suite->algo);
        if (suite->coverage.declined++ == 0)
            suite->coverage.first_declined =
                sb_intern_format("%s n=%" PRIu64, sb_workload_label(&axes).text, axes.n);
    } else if (result->verdict.status == SB_CASE_SKIPPED) {
        if (tally->skipped++ == 0)
            tally->first_skip = sb_intern(result->verdict.detail);
    } else {
        const sb_conditions *conditions = &test->conditions;
        tally->cases++;
        tally->runs += sb_is_flawed(result) ? 1 : (uint64_t)conditions->runs * conditions->streams;
        if (result->verdict.status == SB_CASE_OK && conditions->scratch != SB_SCRATCH_SHORT)
            cover(&suite->coverage, &test->axes);
    }
}

/* Outside the contract, a sort is not worth pressing once it has done worse than misorder. */
static void weigh(sb_suite *suite, const sb_test *test, const sb_result *result) {
    const sb_flaw flaw = result->verdict.flaw;
    const bool mild =
        result->verdict.status == SB_CASE_UNDEFINED &&
        (flaw == SB_FLAW_UNSORTED || flaw == SB_FLAW_UNSTABLE || flaw == SB_FLAW_VARIES);
    if (!mild || !sb_is_flawed(&suite->failure.result)) {
        suite->failure.test = *test;
        suite->failure.result = *result;
    }
    suite->stopped = !mild;
}

/* A sort with many paths has many samples, which share the tests that are left to chance. */
static bool is_drawn(sb_suite *suite, sb_chance chance, uint64_t n) {
    enum { FEW_SAMPLES = 12 };
    const sb_effort *effort = suite->effort;
    if (chance == SB_SOMETIMES && suite->sample_count > FEW_SAMPLES && !suite->sizes_given)
        n += effort->cheap * suite->sample_count / FEW_SAMPLES;
    return chance == SB_ALWAYS ||
           (sb_roll(suite, n) < (chance == SB_MOSTLY ? suite->sure : effort->cheap) &&
            sb_roll(suite, effort->thinning) == 0);
}

bool sb_try(sb_suite *suite, sb_chance chance, sb_test test) {
    if (suite->stopped || !is_drawn(suite, chance, test.axes.n) || !sb_settle(suite, &test) ||
        !is_new(suite, &test))
        return false;
    const sb_result result = sb_run_test(suite->tester, &test);
    count(suite, &test, &result);
    if (sb_is_flawed(&result))
        weigh(suite, &test, &result);
    if (!suite->stopped)
        remember(suite, &test);
    suite->stopped |= suite->tester->failed;
    return result.verdict.status == SB_CASE_OK;
}
