/* The parts of the suite. */
#include "harness/check/suite.h"

#include "harness/device/clock.h"

/* The parts that vary lengths, and how keys divide into ranges. */

enum { TWO_WARPS = 66 };

static void try_length(sb_suite *suite, uint64_t length) {
    SB_FOR_EACH(sb_layout, layout, suite->layouts)
    sb_try(suite, sb_draw_in(suite, layout, length));
}

/* The first of every list, with the user's own seed: the case that a repeat command means. */
static void try_plain_case(sb_suite *suite, uint64_t n) {
    sb_test test = sb_draw_in(suite, (sb_layout)__builtin_ctz(suite->layouts), n);
    test.axes.seed = suite->tester->request->setup.seed;
    test.axes.order = (sb_order)__builtin_ctz(suite->orders);
    sb_use_distribution(suite, &test, "uniform");
    sb_try(suite, test);
}

static void part_lengths(sb_suite *suite) {
    if (suite->sizes_given) {
        SB_FOR_EACH_SAMPLE(n, suite)
        try_plain_case(suite, n);
        return;
    }
    for (uint64_t length = 0; length <= sb_limit(suite, suite->effort->every_length); length++) {
        try_length(suite, length);
        for (int again = 0; again < 4 && length <= TWO_WARPS; again++)
            sb_maybe_try(suite, sb_draw(suite, length));
    }
}

/* Random bits, since many a wrong path gets sorted or equal keys right. */
static void straddle(sb_suite *suite, uint64_t limit) {
    for (uint64_t length = limit - 1; length <= sb_limit(suite, limit + 1); length++) {
        sb_test test = sb_draw_in(suite, (sb_layout)__builtin_ctz(suite->layouts), length);
        sb_use_distribution(suite, &test, "random-bits");
        sb_try(suite, test);
        SB_FOR_EACH(sb_layout, layout, suite->layouts) {
            if (length <= suite->effort->every_width)
                sb_try(suite, sb_draw_in(suite, layout, length));
            for (int again = 0; again < 4; again++)
                sb_maybe_try(suite, sb_draw_in(suite, layout, length));
        }
    }
}

/* A table with a row for each type lists a limit many times. */
static bool is_listed_before(const uint64_t *list, const uint64_t *limit) {
    while (*list != *limit)
        list++;
    return list != limit;
}

static void part_thresholds(sb_suite *suite) {
    if (suite->sizes_given)
        return;
    const sb_effort *effort = suite->effort;
    for (uint64_t power = 64; power <= sb_limit(suite, effort->longest); power *= 2) {
        straddle(suite, power);
        if (power + power / 2 <= sb_limit(suite, effort->longest))
            sb_try(suite, sb_draw(suite, power + power / 2));
    }
    for (const uint64_t *limit = suite->algo->path_limits; limit && *limit; limit++) {
        if (is_listed_before(suite->algo->path_limits, limit))
            continue;
        if (*limit <= effort->longest_path)
            straddle(suite, *limit);
        else if (!suite->tally.remark)
            suite->tally.remark =
                sb_intern_format("its paths from %s keys were not tried; --n reaches them",
                                 sb_size_text(*limit + 1).text);
    }
    if (suite->algo->max_length && suite->algo->max_length <= effort->longest_path)
        straddle(suite, suite->algo->max_length);
}

static sb_test draw_segments(sb_suite *suite, sb_segment_form form, uint64_t length, uint64_t n) {
    sb_test test = sb_draw_in(suite, SB_ARRAY, n);
    test.axes.segments = (sb_segment_spec){.form = form, .length = length};
    return test;
}

/* Counts around a block's threads, where a kernel that fills in offsets forgets the last. */
static void try_counts(sb_suite *suite, sb_segment_form form) {
    for (uint64_t count = 32; count <= 4 * suite->effort->cheap; count *= 2)
        for (uint64_t near = count - 1; near <= count + 1; near++)
            sb_try(suite, draw_segments(suite, form, 2, 2 * near));
}

/* Gaps bring empty segments and a first offset that is not 0; Pareto a giant among dwarfs. */
static void try_ragged(sb_suite *suite, uint64_t n) {
    static const sb_segment_form forms[] = {SB_FORM_GAPS, SB_FORM_LOGNORMAL, SB_FORM_PARETO};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        const uint64_t longest = sb_limit(suite, n + 1);
        sb_try(suite, draw_segments(suite, forms[i], 1 + sb_roll(suite, longest / 2), n));
        for (uint64_t length = 1; length <= longest; length *= 3)
            for (int again = 0; again < 4; again++)
                sb_maybe_try(suite, draw_segments(suite, forms[i], length, n));
    }
}

static void part_segments(sb_suite *suite) {
    SB_FOR_EACH_SAMPLE(n, suite) {
        for (size_t i = 0; i < sb_choice_count(suite->given, SB_AXIS_SEGMENTS); i++) {
            sb_test test = sb_draw(suite, n);
            sb_apply_choice(suite->given, SB_AXIS_SEGMENTS, i, &test.axes);
            sb_try(suite, test);
        }
        if (!suite->shapes_given && suite->layouts & SB_BIT(SB_SEGMENTS))
            try_ragged(suite, n);
    }
    if (!suite->shapes_given && !suite->sizes_given) {
        try_counts(suite, SB_FORM_ROWS);
        try_counts(suite, SB_FORM_FIXED);
    }
}

/* More ranges than 16 bits can count, or than a grid has rows. A few go first as a pilot, since a
 * sort that gives each a whole block would take the emulator minutes. */
static void part_many_segments(sb_suite *suite) {
    if (!suite->effort->many_segments || suite->shapes_given || suite->sizes_given)
        return;
    enum { COUNT = (1 << 16) + 33, PILOT_COUNT = 256, MOST_WAITS_A_RANGE = 32 };
    for (sb_segment_form form = SB_FORM_ROWS; form <= SB_FORM_FIXED; form++) {
        sb_test test = draw_segments(suite, form, 2, 2 * (uint64_t)COUNT);
        sb_use_distribution(suite, &test, "random-bits");
        sb_test pilot = test;
        pilot.axes.n = 2 * (uint64_t)PILOT_COUNT;
        pilot.most_waits = (uint64_t)MOST_WAITS_A_RANGE * PILOT_COUNT;
        sb_try(suite, pilot);
        if (suite->tally.skipped == 0)
            sb_try(suite, test);
    }
}

/* Past what 32 bits count with one-byte keys, else past what an int does. */
static void part_huge(sb_suite *suite) {
    const uint32_t integers = suite->keys & ~SB_FLOAT_KEYS;
    if (!suite->effort->huge || suite->shapes_given || suite->sizes_given)
        return;
    sb_test test = sb_draw_in(suite, SB_ARRAY, 0);
    sb_case *axes = &test.axes;
    axes->key = (sb_key)__builtin_ctz(integers ? integers : suite->keys);
    axes->value = (sb_value)__builtin_ctz(suite->values);
    axes->order = (sb_order)__builtin_ctz(suite->orders);
    axes->seed = suite->tester->request->setup.seed;
    sb_use_distribution(suite, &test, "uniform");
    const bool lean = sb_key_bytes(axes->key) == 1 && axes->value == SB_VALUE_NONE;
    axes->n = (UINT64_C(1) << 32) + 1;
    if (!lean || sb_limit(suite, axes->n) < axes->n)
        axes->n = (UINT64_C(1) << 31) + 1;
    if (sb_limit(suite, axes->n) == axes->n)
        sb_try(suite, test);
}

/* The parts that vary the keys: their types, their values and the bits that count. */

static uint32_t keys_of_width(const sb_suite *suite, unsigned bytes) {
    uint32_t keys = 0;
    SB_FOR_EACH(sb_key, key, suite->keys)
    keys |= sb_key_bytes(key) == bytes ? SB_BIT(key) : 0;
    return keys;
}

/* Each width of key and value is compiled separately, for each path. */
static void try_widths(sb_suite *suite, uint64_t length) {
    for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2) {
        const uint32_t keys = keys_of_width(suite, bytes);
        SB_FOR_EACH(sb_value, value, keys ? suite->values : 0) {
            sb_test test = sb_draw(suite, length);
            test.axes.key = (sb_key)sb_pick(suite, keys);
            test.axes.value = value;
            sb_try(suite, test);
        }
    }
}

/* Offers each of `keys` in each direction and float order. */
static void sample_orders(sb_suite *suite, uint32_t keys, uint32_t values, uint64_t length,
                          const char *distribution) {
    SB_FOR_EACH(sb_key, key, keys)
    SB_FOR_EACH(sb_value, value, values)
    SB_FOR_EACH(sb_order, order, suite->orders)
    SB_FOR_EACH(sb_float_order, float_order, sb_key_is_float(key) ? suite->float_orders : 1) {
        sb_test test = sb_draw(suite, length);
        test.axes.key = key;
        test.axes.value = value;
        test.axes.order = order;
        test.axes.float_order = float_order;
        sb_use_distribution(suite, &test, distribution);
        sb_maybe_try(suite, test);
    }
}

/* Values show faults that leave the keys right. */
static uint32_t one_value(sb_suite *suite) {
    sb_test test = {0};
    sb_prefer_values(suite, &test);
    return SB_BIT(test.axes.value);
}

static void part_types(sb_suite *suite) {
    SB_FOR_EACH_SAMPLE(length, suite) {
        if (length <= suite->every_width)
            try_widths(suite, length);
        sample_orders(suite, suite->keys, suite->values, length, "random-bits");
    }
}

/* One test for sure in each direction, where offers would be too thin to count on. */
static void try_orders(sb_suite *suite, uint32_t keys, uint64_t length, const char *distribution) {
    SB_FOR_EACH(sb_order, order, keys ? suite->orders : 0) {
        sb_test test = sb_draw(suite, length);
        test.axes.key = (sb_key)sb_pick(suite, keys);
        test.axes.order = order;
        sb_prefer_values(suite, &test);
        sb_use_distribution(suite, &test, distribution);
        if (length <= suite->every_width || suite->effort->thinning == 1)
            sb_try(suite, test);
    }
}

static void try_distribution(sb_suite *suite, uint32_t keys, const char *distribution) {
    SB_FOR_EACH_SAMPLE(length, suite) {
        sample_orders(suite, keys, one_value(suite), length, distribution);
        try_orders(suite, keys, length, distribution);
    }
}

static void part_padding(sb_suite *suite) {
    try_distribution(suite, suite->keys, "extremes");
}

static void part_floats(sb_suite *suite) {
    try_distribution(suite, suite->keys & SB_FLOAT_KEYS, "specials");
    try_distribution(suite, suite->keys & SB_FLOAT_KEYS, "nans");
    try_distribution(suite, suite->keys & SB_FLOAT_KEYS, "zeros");
}

static void part_ties(sb_suite *suite) {
    try_distribution(suite, suite->keys, "duplicates:2");
}

static void part_distributions(sb_suite *suite) {
    const sb_choices *given = suite->given;
    const size_t count = sb_choice_count(given, SB_AXIS_DIST) ? sb_choice_count(given, SB_AXIS_DIST)
                                                              : sb_distribution_count();
    SB_FOR_EACH_SAMPLE(length, suite)
    for (size_t i = 0; i < count; i++) {
        sb_test test = sb_draw(suite, length);
        test.axes.distribution = sb_choice_count(given, SB_AXIS_DIST)
                                     ? given->on[SB_AXIS_DIST].items[i].axes.distribution
                                     : sb_distribution_at(i);
        /* Shortcuts that depend on the data mostly start at large sizes. */
        const bool affordable = length <= suite->every_width && suite->effort->thinning == 1;
        (affordable || sb_choice_count(given, SB_AXIS_DIST) ? sb_try : sb_maybe_try)(suite, test);
    }
}

static sb_test draw_bits(sb_suite *suite, uint64_t length, sb_key key, unsigned shape) {
    const uint32_t width = 8 * sb_key_bytes(key);
    const uint32_t inner = 1 + (uint32_t)sb_roll(suite, width - 1);
    const uint32_t later = inner + 1 + (uint32_t)sb_roll(suite, width - inner);
    const sb_bits ranges[] = {
        {true, inner, width}, {true, inner, inner},     {true, inner, later}, {true, 0, inner},
        {true, 0, width},     {true, width - 1, width}, {true, 0, 0},         {true, width, width},
    };
    sb_test test = sb_draw(suite, length);
    test.axes.key = key;
    test.axes.bits = ranges[shape];
    sb_use_distribution(suite, &test, "random-bits");
    return test;
}

static void part_bits(sb_suite *suite) {
    enum { SURE_SHAPES = 2, SHAPES = 8 };
    const uint32_t integers = suite->keys & ~SB_FLOAT_KEYS;
    if (!suite->algo->bit_ranges || !integers || suite->tester->request->input)
        return;
    SB_FOR_EACH_SAMPLE(length, suite)
    for (unsigned shape = 0; shape < SHAPES; shape++) {
        SB_FOR_EACH(sb_key, key, integers)
        sb_maybe_try(suite, draw_bits(suite, length, key, shape));
        if (shape < SURE_SHAPES)
            sb_try(suite, draw_bits(suite, length, (sb_key)sb_pick(suite, integers), shape));
    }
}

static sb_test draw_zero_one(sb_suite *suite, uint64_t n, uint64_t word) {
    sb_test test = sb_draw_in(suite, SB_ARRAY, n);
    test.zero_one = true;
    test.word = word;
    return test;
}

/* A network that sorts every input of zeros and ones sorts everything (Knuth, TAOCP 5.3.4). */
static void part_zero_one(sb_suite *suite) {
    if (suite->sizes_given || suite->shapes_given || sb_choice_count(suite->given, SB_AXIS_DIST))
        return;
    for (unsigned length = 2; length <= suite->effort->zero_one_array; length++)
        for (uint64_t word = 0; word < UINT64_C(1) << length; word++)
            sb_try(suite, draw_zero_one(suite, length, word));
    for (unsigned length = 2; length <= suite->effort->zero_one_row; length++) {
        sb_test test = draw_zero_one(suite, (uint64_t)length << length, 0);
        const bool has_rows = suite->layouts & SB_BIT(SB_ROWS);
        test.axes.segments =
            (sb_segment_spec){.form = has_rows ? SB_FORM_ROWS : SB_FORM_FIXED, .length = length};
        sb_try(suite, test);
    }
}

/* The other parts keep NaN from a sort that is held to <. This shows what happens otherwise, for a
 * sort that offers no better order. */
static void part_outside_contract(sb_suite *suite) {
    if (suite->float_orders != SB_BIT(SB_LESS))
        return;
    suite->allows_nans = true;
    try_distribution(suite, suite->keys & SB_FLOAT_KEYS, "specials");
    try_distribution(suite, suite->keys & SB_FLOAT_KEYS, "nans");
}

/* The parts that leave the problem alone and vary what surrounds the call. */

/* Keys that make every path do its work, with values so that no slip is hidden by a tie. */
static sb_test draw_telling(sb_suite *suite, uint64_t length) {
    sb_test test = sb_draw(suite, length);
    sb_prefer_values(suite, &test);
    sb_use_distribution(suite, &test, sb_roll(suite, 4) ? "random-bits" : "duplicates");
    return test;
}

static void part_buffers(sb_suite *suite) {
    enum { SURE_CONDITIONS = 3 };
    static const sb_conditions conditions[] = {
        {.input_shift = 1, .output_shift = 1, .scratch = SB_SCRATCH_ONES},
        {.scratch = SB_SCRATCH_USED},
        {.scratch = SB_SCRATCH_SHORT},
        {.input_shift = 1},
        {.output_shift = 1},
        {.input_shift = 2, .output_shift = 3},
        {.scratch = SB_SCRATCH_ONES},
        {.scratch = SB_SCRATCH_ZEROED},
    };
    SB_FOR_EACH_SAMPLE(length, suite)
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++) {
        if (conditions[i].scratch == SB_SCRATCH_SHORT && !suite->algo->scratch_bytes)
            continue;
        for (int draw = 0; draw < 6; draw++) {
            sb_test test = draw ? sb_draw(suite, length) : draw_telling(suite, length);
            test.conditions = conditions[i];
            test.conditions.streams = 1;
            test.conditions.runs = conditions[i].scratch == SB_SCRATCH_USED ? 2 : 1;
            (draw == 0 && i < SURE_CONDITIONS ? sb_try : sb_maybe_try)(suite, test);
        }
    }
}

static void sample_at_other_width(sb_suite *suite, uint64_t length, bool for_sure) {
    sb_test test = draw_telling(suite, length);
    test.on_twin = true;
    (for_sure ? sb_try : sb_maybe_try)(suite, test);
}

/* A sample of the suite for the size of warp that the user did not ask for. */
static void part_other_width(sb_suite *suite) {
    const sb_tester *tester = suite->tester;
    if (!sb_has_other_width(tester) || tester->request->setup.device.warp_size)
        return;
    for (uint64_t length = 1; length <= 130 && !suite->sizes_given; length++)
        sample_at_other_width(suite, length, false);
    SB_FOR_EACH_SAMPLE(length, suite)
    for (int draw = 0; draw < 8; draw++)
        sample_at_other_width(suite, length, draw == 0);
}

/* The runs that the user asked for, or else those that the length can afford. */
static unsigned runs_for(const sb_suite *suite, uint64_t n, unsigned streams) {
    const sb_effort *effort = suite->effort;
    uint64_t runs = suite->tester->request->repeats;
    if (runs == 0)
        runs = n <= 4 * effort->cheap ? effort->repeats : effort->repeats * effort->cheap * 4 / n;
    runs = (runs + streams - 1) / streams;
    return runs < 2 && streams == 1 ? 2 : runs < 1 ? 1 : (unsigned)runs;
}

static void repeat_on(sb_suite *suite, unsigned streams) {
    const bool asked = suite->tester->request->repeats || suite->sizes_given;
    SB_FOR_EACH_SAMPLE(length, suite) {
        sb_test test = draw_telling(suite, length);
        test.conditions.streams = streams;
        test.conditions.runs = runs_for(suite, test.axes.n, streams);
        if (asked || length <= suite->effort->longest)
            sb_try(suite, test);
    }
}

static void part_repeats(sb_suite *suite) {
    repeat_on(suite, 1);
}

static void part_streams(sb_suite *suite) {
    repeat_on(suite, suite->tester->request->streams);
}

/* The part that spends --budget: every axis and condition at random, until the time is up. */

/* Each doubling is as likely as the next. */
static uint64_t any_number(sb_suite *suite, uint64_t most) {
    const unsigned doublings = 64 - (unsigned)__builtin_clzll(most | 1);
    const uint64_t bound = UINT64_C(2) << sb_roll(suite, doublings);
    return 1 + sb_roll(suite, bound < most ? bound : most);
}

static uint64_t any_length(sb_suite *suite) {
    const uint64_t sample = suite->samples[sb_roll(suite, suite->sample_count)];
    if (suite->sizes_given)
        return sample;
    const uint64_t longest = sb_limit(suite, suite->effort->longest);
    return any_number(suite, sb_roll(suite, 4) ? sb_limit(suite, 2 * sample) : longest);
}

static void vary_shape(sb_suite *suite, sb_case *axes) {
    if (!suite->shapes_given && suite->layouts & SB_BIT(SB_SEGMENTS) && sb_roll(suite, 2)) {
        axes->segments.form = (sb_segment_form)(SB_FORM_LOGNORMAL + sb_roll(suite, 3));
        axes->segments.length = any_number(suite, sb_limit(suite, axes->n + 1));
    }
    if (suite->algo->bit_ranges && !sb_key_is_float(axes->key) && sb_roll(suite, 4) == 0) {
        const uint32_t end = (uint32_t)sb_roll(suite, 8 * sb_key_bytes(axes->key) + 1);
        axes->bits = (sb_bits){true, (uint32_t)sb_roll(suite, end + 1), end};
    }
}

static void vary_conditions(sb_suite *suite, sb_test *test) {
    if (sb_roll(suite, 4) == 0) {
        test->conditions.input_shift = (unsigned)sb_roll(suite, 4);
        test->conditions.output_shift = (unsigned)sb_roll(suite, 4);
        test->conditions.scratch = (sb_scratch_state)sb_roll(suite, SB_SCRATCH_USED + 1);
    }
    if (test->conditions.scratch == SB_SCRATCH_USED || sb_roll(suite, 16) == 0)
        test->conditions.runs = 2 + (unsigned)sb_roll(suite, 7);
    if (sb_roll(suite, 64) == 0 && test->axes.n <= suite->effort->longest)
        test->conditions.streams = suite->tester->request->streams;
}

static void part_random(sb_suite *suite) {
    sb_tester *tester = suite->tester;
    if (tester->budget <= 0 || suite->sample_count == 0)
        return;
    const uint64_t deadline = sb_now_ns() + (uint64_t)(1e9 * tester->budget);
    while (!suite->stopped && sb_now_ns() < deadline) {
        sb_test test = sb_draw(suite, any_length(suite));
        if (!tester->request->input) {
            test.axes.seed = sb_roll(suite, UINT32_MAX);
            vary_shape(suite, &test.axes);
        }
        suite->tried_count = 0; /* a file is tried again and again */
        vary_conditions(suite, &test);
        sb_try(suite, test);
    }
}

/* The order of the parts. A part's position also seeds its cases. */

const sb_part sb_parts[SB_PART_COUNT] = {
    {"lengths", part_lengths},
    {"types", part_types},
    {"padding", part_padding},
    {"floats", part_floats},
    {"ties", part_ties},
    {"zero-one", part_zero_one},
    {"thresholds", part_thresholds},
    {"distributions", part_distributions},
    {"bits", part_bits},
    {"segments", part_segments},
    {"warps", part_other_width},
    {"buffers", part_buffers},
    {"repeats", part_repeats},
    {"streams", part_streams},
    {"many", part_many_segments},
    {"huge", part_huge},
    {"contract", part_outside_contract},
    {"random", part_random},
};
