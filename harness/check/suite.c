#include "harness/check/suite.h"

#include "algos/refusal.h"

#include <stdlib.h>
#include <xxhash.h>

/* Narrows `set` to the values that the user gave on an axis, if any. */
#define NARROW(set, axis, member)                                                                  \
    do {                                                                                           \
        uint32_t members = 0;                                                                      \
        for (size_t i = 0; i < given->on[axis].count; i++)                                         \
            members |= SB_BIT(given->on[axis].items[i].axes.member);                               \
        (set) &= members ? members : UINT32_MAX;                                                   \
    } while (false)

static void choose_axes(sb_suite *suite, const sb_keys *input) {
    const sb_algo *algo = suite->algo;
    const sb_choices *given = suite->given;
    suite->keys = algo->keys & (input ? SB_BIT(input->type) : SB_ALL_KEYS);
    suite->values = algo->values;
    suite->float_orders = algo->float_orders;
    suite->layouts = algo->layouts;
    suite->orders = SB_BIT(SB_ASCENDING);
    if (!algo->ascending_only && (!input || sb_choice_count(given, SB_AXIS_ORDER)))
        suite->orders |= SB_BIT(SB_DESCENDING);
    NARROW(suite->keys, SB_AXIS_KEY, key);
    NARROW(suite->values, SB_AXIS_VALUE, value);
    NARROW(suite->orders, SB_AXIS_ORDER, order);
    NARROW(suite->float_orders, SB_AXIS_FLOAT_ORDER, float_order);
    if (!suite->float_orders || sb_choice_count(given, SB_AXIS_BITS))
        suite->keys &= ~SB_FLOAT_KEYS;
}

uint64_t sb_limit(const sb_suite *suite, uint64_t most) {
    const uint64_t limits[] = {suite->algo->max_length, suite->algo->max_count,
                               suite->algo->slow_above};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (limits[i] && limits[i] < most)
            most = limits[i];
    return most;
}

static void add_sample(sb_suite *suite, uint64_t length) {
    size_t place = suite->sample_count++;
    for (; place > 0 && suite->samples[place - 1] > length; place--)
        suite->samples[place] = suite->samples[place - 1];
    suite->samples[place] = length;
}

static bool has_sample_in(const sb_suite *suite, uint64_t above, uint64_t most) {
    for (size_t i = 0; i < suite->sample_count; i++)
        if (above < suite->samples[i] && suite->samples[i] <= most)
            return true;
    return false;
}

/* No power of two, nor a multiple of any tile. */
static const uint64_t usual_samples[] = {9, 33, 129, 777, 4999, 40001, 300007, 2500009};
enum { USUAL_SAMPLES = sizeof usual_samples / sizeof *usual_samples };

static size_t most_samples(const sb_algo *algo, const sb_sizes *sizes) {
    size_t count = sizes->count + USUAL_SAMPLES + 1;
    for (const uint64_t *limit = algo->path_limits; limit && *limit; limit++)
        count++;
    return count;
}

static void choose_samples(sb_suite *suite) {
    const uint64_t reach = sb_limit(suite, 2 * suite->effort->longest_path);
    for (const uint64_t *limit = suite->algo->path_limits; limit && *limit; limit++)
        if (*limit < reach && *limit <= suite->effort->longest_path &&
            !has_sample_in(suite, *limit, *limit + 1))
            add_sample(suite, *limit + 1);
    for (size_t i = 0; i < USUAL_SAMPLES; i++) {
        const uint64_t length = usual_samples[i];
        if (length <= sb_limit(suite, suite->effort->longest) &&
            !has_sample_in(suite, length - length / 4, length + length / 2))
            add_sample(suite, length);
    }
    if (reach <= suite->effort->longest && !has_sample_in(suite, reach / 2, reach))
        add_sample(suite, reach - (reach > 2));
}

static void take_sizes(sb_suite *suite, const sb_sizes *sizes) {
    const uint64_t slow_above = suite->algo->slow_above;
    for (size_t i = 0; i < sizes->count; i++) {
        const sb_size size = sizes->items[i];
        if (size.named || !slow_above || size.count <= slow_above)
            add_sample(suite, size.count);
        if (size.named && size.count > suite->every_width)
            suite->every_width = size.count;
    }
}

bool sb_open_suite(sb_suite *suite, sb_tester *tester) {
    const sb_check_request *request = tester->request;
    const sb_sizes *sizes = &request->axes->sizes;
    *suite = (sb_suite){
        .tester = tester,
        .algo = tester->sort.algo,
        .effort = tester->effort,
        .given = request->axes,
        .every_width = tester->effort->every_width,
        .sizes_given = request->input || sizes->count,
        .shapes_given = request->input || sb_choice_count(request->axes, SB_AXIS_SEGMENTS),
        .samples = calloc(most_samples(tester->sort.algo, sizes), sizeof *suite->samples),
    };
    if (!suite->samples)
        return SB_OUT_OF_MEMORY(tester->error);
    choose_axes(suite, request->input);
    if (request->input)
        add_sample(suite, request->input->count);
    take_sizes(suite, sizes);
    if (!suite->sizes_given)
        choose_samples(suite);
    return true;
}

/* Each part has its own random stream, so it tries the same cases alone as among the others. */
void sb_run_part(sb_suite *suite, size_t part) {
    suite->random = (sb_random){.seed = suite->tester->request->setup.seed, .stream = part};
    suite->tally = (sb_part_tally){.part = part};
    suite->allows_nans = false;
    suite->stopped = false;
    suite->failure = (sb_failure){.tester = suite->tester};
    sb_parts[part].run(suite);
}

void sb_close_suite(sb_suite *suite) {
    free(suite->samples);
    free(suite->tried);
}

uint64_t sb_roll(sb_suite *suite, uint64_t bound) {
    return sb_random_below(&suite->random, bound);
}

unsigned sb_pick(sb_suite *suite, uint32_t set) {
    for (uint64_t skip = sb_roll(suite, (uint64_t)__builtin_popcount(set)); skip > 0; skip--)
        set &= set - 1;
    return set ? (unsigned)__builtin_ctz(set) : 0;
}

/* Sets an axis to one of the values that the user gave, if any. */
static void use_given(sb_suite *suite, sb_axis axis, sb_case *axes) {
    const size_t count = sb_choice_count(suite->given, axis);
    if (count)
        sb_apply_choice(suite->given, axis, sb_roll(suite, count), axes);
}

void sb_use_distribution(sb_suite *suite, sb_test *test, const char *name) {
    if (!sb_choice_count(suite->given, SB_AXIS_DIST))
        sb_did(suite->tester,
               sb_parse_distribution(name, &test->axes.distribution, suite->tester->error));
}

void sb_prefer_values(sb_suite *suite, sb_test *test) {
    const uint32_t real = suite->values & ~SB_BIT(SB_VALUE_NONE);
    if (real)
        test->axes.value = (sb_value)sb_pick(suite, real);
}

/* Short ranges come by the blockful and long ones in twos, the last one often cut short. */
static void divide(sb_suite *suite, sb_case *axes, sb_layout layout) {
    const uint64_t length = axes->n;
    axes->segments = (sb_segment_spec){.form = layout == SB_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                                       .length = length ? length : 1};
    if (suite->sizes_given) {
        axes->segments.length = 1 + sb_roll(suite, sb_limit(suite, length));
    } else if (length > 0) {
        axes->n *= 1 + sb_roll(suite, 1 + 2 * suite->effort->cheap / (length + 16));
        axes->n += sb_roll(suite, 2) ? length : sb_roll(suite, length);
    }
}

sb_test sb_draw_in(sb_suite *suite, sb_layout layout, uint64_t length) {
    const sb_check_request *request = suite->tester->request;
    sb_test test = {.axes.n = length, .conditions = {.runs = 1, .streams = 1}};
    sb_case *axes = &test.axes;
    axes->key = (sb_key)sb_pick(suite, suite->keys);
    axes->value = (sb_value)sb_pick(suite, suite->values);
    axes->order = (sb_order)sb_pick(suite, suite->orders);
    axes->float_order = (sb_float_order)sb_pick(suite, suite->float_orders);
    axes->distribution = sb_distribution_at(sb_roll(suite, sb_distribution_count()));
    use_given(suite, SB_AXIS_DIST, axes);
    axes->seed = request->setup.seed + (request->input ? 0 : sb_roll(suite, 1000));
    if (suite->shapes_given)
        use_given(suite, SB_AXIS_SEGMENTS, axes);
    else if (layout != SB_ARRAY)
        divide(suite, axes, layout);
    return test;
}

sb_test sb_draw(sb_suite *suite, uint64_t length) {
    const bool simplest = sb_roll(suite, 2);
    const unsigned layout =
        simplest ? (unsigned)__builtin_ctz(suite->layouts) : sb_pick(suite, suite->layouts);
    return sb_draw_in(suite, (sb_layout)layout, length);
}

/* The keys of a file stay the same whatever is drawn, so most of its tests are alike. */
static bool is_new(sb_suite *suite, const sb_test *test) {
    const sb_case *axes = &test->axes;
    const sb_conditions *conditions = &test->conditions;
    const uint64_t traits[] = {axes->value,
                               axes->order,
                               axes->float_order,
                               axes->bits.begin,
                               axes->bits.end,
                               axes->segments.form,
                               axes->segments.length,
                               (uintptr_t)axes->segments.path,
                               conditions->input_shift,
                               conditions->output_shift,
                               conditions->scratch,
                               test->on_twin,
                               test->conditions.runs,
                               test->conditions.streams};
    const uint64_t hash = XXH3_64bits(traits, sizeof traits);
    for (size_t i = 0; i < suite->tried_count; i++)
        if (suite->tried[i] == hash)
            return false;
    uint64_t *grown = reallocarray(suite->tried, suite->tried_count + 1, sizeof *grown);
    if (!grown)
        return sb_did(suite->tester, SB_OUT_OF_MEMORY(suite->tester->error));
    suite->tried = grown;
    suite->tried[suite->tried_count++] = hash;
    return true;
}

/* Parts set axes one by one; this makes them agree with each other and with the user. */
static bool settle(sb_suite *suite, sb_test *test) {
    sb_case *axes = &test->axes;
    const sb_keys *input = suite->tester->request->input;
    if (input)
        test->keys = input->data;
    use_given(suite, SB_AXIS_BITS, axes);
    axes->names_float_order = sb_key_is_float(axes->key);
    if (!axes->names_float_order)
        axes->float_order = SB_TOTAL;
    test->without_nans = axes->float_order == SB_LESS && !suite->allows_nans;

    const sb_problem shape = sb_case_shape(axes, suite->algo);
    const uint64_t known_length = axes->segments.form == SB_FORM_FIXED ? axes->segments.length : 0;
    sb_reason reason;
    sb_error misfit;
    return sb_check_bits(axes->bits, axes->key, &misfit) &&
           !sb_refusal(suite->algo, &shape, known_length < axes->n ? known_length : 0, &reason) &&
           (!input || is_new(suite, test));
}

/* Outside the contract, a sort is not worth pressing once it has done worse than misorder. */
static void weigh(sb_suite *suite, const sb_test *test, const sb_result *result) {
    const bool mild =
        result->verdict.status == SB_CASE_UNDEFINED && result->verdict.flaw >= SB_FLAW_UNSORTED;
    if (!mild || !sb_is_flawed(&suite->failure.result)) {
        suite->failure.test = *test;
        suite->failure.result = *result;
    }
    suite->stopped = !mild;
}

void sb_try(sb_suite *suite, sb_test test) {
    if (suite->stopped || !settle(suite, &test))
        return;
    const sb_result result = sb_run_test(suite->tester, &test);
    sb_part_tally *tally = &suite->tally;

    if (result.verdict.status == SB_CASE_SKIPPED) {
        if (tally->skipped++ == 0)
            tally->remark = sb_intern(result.verdict.detail);
    } else {
        tally->cases++;
        tally->runs +=
            sb_is_flawed(&result) ? 1 : (uint64_t)test.conditions.runs * test.conditions.streams;
    }
    if (sb_is_flawed(&result))
        weigh(suite, &test, &result);
    suite->stopped |= suite->tester->failed;
}

void sb_maybe_try(sb_suite *suite, sb_test test) {
    const sb_effort *effort = suite->effort;
    if (suite->tester->request->input ||
        (sb_roll(suite, test.axes.n) < effort->cheap && sb_roll(suite, effort->thinning) == 0))
        sb_try(suite, test);
}
