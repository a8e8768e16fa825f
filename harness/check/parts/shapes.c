/* The parts that vary lengths, and how keys divide into rows and segments. */
#include "harness/check/suite.h"

enum { WARP = 32, TWO_WARPS = 66, EVERY_LAYOUT = 1030 };

static bool is_narrowed(const sb_suite *suite) {
    return suite->sizes_given || suite->shapes_given;
}

/* The case that a repeat command means: the first of every list, the default of every other axis,
 * and the user's own seed. Then the nearest to it that the sort takes. */
static void try_plain_case(sb_suite *suite, uint64_t size) {
    const sb_check_request *request = suite->tester->request;
    const bool has_shape = suite->given->on[SB_AXIS_SEGMENTS].count;
    sb_test test = {.axes = sb_first_case(suite->given), .conditions = {.runs = 1, .streams = 1}};
    test.axes.key = request->input ? request->input->type : test.axes.key;
    test.axes.float_order = sb_held_float_order(&test.axes, suite->algo);
    test.axes.seed = request->setup.seed;
    test.axes.n = size;
    if (has_shape)
        sb_use_given_shape(suite, &test, 0, size);
    if (suite->sets.ops & SB_BIT(test.axes.op) && sb_try(suite, SB_ALWAYS, test))
        return;
    test = sb_draw_telling(suite, size);
    sb_try(suite, SB_ALWAYS, test);
}

/* Every length in the sort's first layout; in the others too while that is cheap, then in one. */
static void try_every_length(sb_suite *suite) {
    const uint32_t others = suite->sets.layouts & (suite->sets.layouts - 1);
    for (uint64_t length = 0; length <= sb_limit(suite, suite->effort->every_length); length++) {
        if (sb_try(suite, SB_ALWAYS, sb_draw_telling(suite, length)) && !suite->shapes_given)
            suite->coverage.every_length += suite->coverage.every_length == length;
        const uint32_t layouts =
            length <= EVERY_LAYOUT || !others ? others : SB_BIT(sb_pick(suite, others));
        SB_FOR_EACH(sb_layout, layout, layouts) {
            sb_try(suite, SB_ALWAYS, sb_draw_in(suite, layout, length));
        }
        for (int again = 0; again < (length <= TWO_WARPS ? 4 : !others); again++)
            sb_try(suite, SB_SOMETIMES, sb_draw(suite, length));
    }
}

/* A path that nobody declared may be wrong in a window of lengths, so the steps stay small. */
void sb_part_lengths(sb_suite *suite) {
    const sb_effort *effort = suite->effort;
    if (suite->sizes_given) {
        SB_FOR_EACH_SAMPLE(size, suite) {
            try_plain_case(suite, size);
        }
        return;
    }
    try_every_length(suite);
    for (uint64_t length = effort->every_length; effort->steps;) {
        const uint64_t step = length / (length < effort->sure / 2 ? effort->steps : 8);
        length += step / 2 + sb_roll(suite, step);
        if (length > sb_limit(suite, effort->longest))
            break;
        sb_try(suite, SB_ALWAYS, sb_draw_telling(suite, length));
        sb_try(suite, SB_SOMETIMES, sb_draw(suite, length));
    }
}

static void straddle(sb_suite *suite, uint64_t limit) {
    for (uint64_t length = limit - 1; length <= sb_limit(suite, limit + 1); length++) {
        sb_try(suite, SB_ALWAYS, sb_draw_telling(suite, length));
        SB_FOR_EACH(sb_layout, layout, suite->sets.layouts) {
            sb_try(suite, SB_MOSTLY, sb_draw_in(suite, layout, length));
            for (int again = 0; again < 4; again++)
                sb_try(suite, SB_SOMETIMES, sb_draw_in(suite, layout, length));
        }
    }
}

void sb_part_thresholds(sb_suite *suite) {
    if (suite->sizes_given)
        return;
    const sb_effort *effort = suite->effort;
    const uint64_t longest = sb_limit(suite, effort->longest);
    for (uint64_t power = 64; power <= longest; power *= 2) {
        straddle(suite, power);
        if (power + power / 2 <= longest)
            sb_try(suite, SB_ALWAYS, sb_draw(suite, power + power / 2));
    }
    for (uint64_t power = 10000; power <= longest; power *= 10)
        straddle(suite, power);
    const uint64_t *limits = suite->algo->path_limits;
    for (size_t i = 0; limits && limits[i]; i++) {
        size_t first = 0; /* a table with a row for each type lists a limit many times */
        while (limits[first] != limits[i])
            first++;
        if (first == i && limits[i] <= effort->longest_path)
            straddle(suite, limits[i]);
        else if (first == i && !suite->tally.not_tried)
            suite->tally.not_tried = sb_intern_format("its paths from %s keys (--n reaches them)",
                                                      sb_size_text(limits[i] + 1).text);
    }
    const uint64_t declared = sb_limit(suite, UINT64_MAX);
    if (declared <= effort->longest_path)
        straddle(suite, declared);
}

/* Blocks have any number of warps up to 16, and then 20, 24, 28 or 32. A thread has up to 32 keys,
 * or up to 48 in a block of 256, 384 or 512. */
static bool is_likely_tile(uint64_t keys) {
    for (uint64_t warps = 1; warps <= 32; warps += warps < 16 ? 1 : 4) {
        const uint64_t most_items = warps == 8 || warps == 12 || warps == 16 ? 48 : 32;
        if (keys % (WARP * warps) == 0 && keys / (WARP * warps) <= most_items)
            return true;
    }
    return false;
}

/* A tile's size follows from the width of the keys. Its last test has each tile in order, which
 * fools a look for sorted input that stops at the ends of tiles. */
static void try_tile(sb_suite *suite, uint64_t tile) {
    for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2) {
        const uint32_t keys = sb_keys_of_width(suite, bytes);
        for (uint64_t length = tile; keys && length <= sb_limit(suite, tile + 1); length++) {
            sb_test test = sb_draw_telling(suite, length);
            test.axes.key = (sb_key)sb_pick(suite, keys);
            sb_try(suite, SB_MOSTLY, test);
        }
    }
    sb_try(suite, SB_MOSTLY, sb_draw(suite, tile - 1 + sb_roll(suite, 3)));
    const uint64_t length = (2 + sb_roll(suite, 2)) * tile - 1 + sb_roll(suite, 3);
    sb_test test = sb_draw_telling(suite, sb_limit(suite, length));
    sb_use_pattern(suite, &test, test.axes.order == SB_ASCENDING ? "sorted" : "reversed", SB_RUNS,
                   tile);
    sb_try(suite, SB_MOSTLY, test);
}

/* The paths for long inputs have tiles too. A multiple of 3 * 2^10 * m is one of every tile whose
 * threads are a power of two or three times one, and whose keys a thread divide m. */
void sb_part_tiles(sb_suite *suite) {
    const sb_effort *effort = suite->effort;
    if (suite->sizes_given)
        return;
    for (uint64_t tile = WARP; tile <= sb_limit(suite, effort->longest_tile); tile += WARP)
        if (is_likely_tile(tile))
            try_tile(suite, tile);
    for (uint64_t odd = 1; odd < 48 && effort->crossed; odd += 2) {
        uint64_t multiple = 3 * 1024 * odd;
        while (multiple < sb_limit(suite, effort->longest) / 12)
            multiple *= 2;
        for (uint64_t length = multiple; length <= sb_limit(suite, multiple + 1); length++)
            sb_try(suite, SB_ALWAYS, sb_draw_telling(suite, length));
    }
}

static sb_test draw_segments(sb_suite *suite, sb_segment_form form, uint64_t length, uint64_t n) {
    sb_test test = sb_draw_in(suite, SB_ARRAY, n);
    test.axes.segments = (sb_segment_spec){.form = form, .length = length};
    return test;
}

/* Counts around a block's threads, where a kernel that fills in offsets forgets the last; and every
 * small count, as blocks take several rows each. */
static void try_row_counts(sb_suite *suite, sb_segment_form form) {
    for (uint64_t count = WARP; count <= 4 * suite->effort->cheap; count *= 2)
        for (uint64_t near = count - 1; near <= count + 1; near++)
            sb_try(suite, SB_ALWAYS, draw_segments(suite, form, 2, 2 * near));
    for (uint64_t count = 1; count <= suite->effort->every_length / 8; count++) {
        const uint64_t length = sb_any_number(suite, sb_limit(suite, suite->effort->cheap / 4));
        sb_try(suite, SB_SOMETIMES, draw_segments(suite, form, length, count * length));
    }
}

/* Gaps bring a first offset that is not 0, and any order; sparse segments long runs of empty ones;
 * Pareto a giant among dwarfs. */
static void try_ragged(sb_suite *suite, uint64_t n) {
    const uint64_t longest = sb_limit(suite, sb_least(n + 1, 1 << 20));
    SB_FOR_EACH(sb_segment_form, form, SB_RAGGED_FORMS) {
        sb_try(suite, form == SB_FORM_GAPS ? SB_ALWAYS : SB_MOSTLY,
               draw_segments(suite, form, 1 + sb_roll(suite, longest / 2), n));
        /* Most sparse segments are empty, and cost as much as those that are not. */
        const uint64_t shortest =
            form == SB_FORM_SPARSE ? 1 + 32 * n / (n + suite->effort->cheap) : 1;
        for (uint64_t length = shortest; length <= longest; length *= 3)
            for (int again = 0; again < 4; again++)
                sb_try(suite, again ? SB_SOMETIMES : sb_if_crossed(suite, n),
                       draw_segments(suite, form, length, n));
    }
}

void sb_part_segments(sb_suite *suite) {
    const bool ragged = !suite->shapes_given && suite->sets.layouts & SB_BIT(SB_SEGMENTS);
    SB_FOR_EACH_SAMPLE(size, suite) {
        for (size_t i = 0; i < suite->given->on[SB_AXIS_SEGMENTS].count; i++) {
            sb_test test = sb_draw(suite, size);
            sb_use_given_shape(suite, &test, i, size);
            sb_try(suite, SB_ALWAYS, test);
        }
        if (ragged)
            try_ragged(suite, size);
    }
    if (is_narrowed(suite))
        return;
    for (uint64_t n = 0; ragged && n < 9; n++)
        try_ragged(suite, n);
    try_row_counts(suite, SB_FORM_ROWS);
    try_row_counts(suite, SB_FORM_FIXED);
}

/* In all its rows together, which a sort that is slow above some count is spared. */
static uint64_t count_limit(const sb_suite *suite, uint64_t most) {
    const sb_algo *algo = suite->algo;
    most = algo->max_count ? sb_least(most, algo->max_count) : most;
    return algo->slow_above ? sb_least(most, algo->slow_above) : most;
}

static sb_op next_op(const sb_suite *suite, sb_op op) {
    const uint32_t later = suite->sets.ops & ~(SB_BIT(op + 1) - 1);
    return (sb_op)sb_first(later ? later : suite->sets.ops);
}

/* Kernels are chosen by the number of rows and their length together, so this divides some `keys`
 * in ever more rows. Operations take turns. */
static void try_divisions(sb_suite *suite, sb_segment_form form, uint64_t keys) {
    sb_op op = (sb_op)sb_pick(suite, suite->sets.ops);
    for (uint64_t rows = 5; rows < keys / 4; rows *= 4) {
        const uint64_t count = rows + sb_roll(suite, rows);
        const uint64_t length = sb_limit(suite, keys / count - sb_roll(suite, keys / count / 4));
        sb_test test = draw_segments(suite, form, length, count * length);
        sb_use_op(suite, &test, op = next_op(suite, op));
        if (form == SB_FORM_FIXED && sb_roll(suite, 2))
            test.axes.segments.form = SB_FORM_GAPS;
        if (sb_roll(suite, 2))
            sb_use_distribution(suite, &test, "specials");
        sb_try(suite, SB_ALWAYS, test);
    }
}

/* More rows than 16 bits can count, or than a grid has in its second dimension. A few go first as
 * a pilot, since a sort that gives each a whole block would take the emulator minutes. */
void sb_part_many(sb_suite *suite) {
    enum { COUNT = (1 << 16) + 33, PILOT_COUNT = 256, MOST_WAITS_A_ROW = 32 };
    const sb_effort *effort = suite->effort;
    if (suite->tester->request->quick || is_narrowed(suite))
        return;
    for (sb_segment_form form = SB_FORM_ROWS; form <= SB_FORM_FIXED; form++) {
        SB_FOR_EACH(sb_op, op, suite->sets.ops) {
            sb_test test = draw_segments(suite, form, 2, 2 * (uint64_t)COUNT);
            sb_use_op(suite, &test, op);
            sb_use_distribution(suite, &test, "random-bits");
            sb_test pilot = test;
            pilot.axes.n = 2 * (uint64_t)PILOT_COUNT;
            pilot.most_waits = (uint64_t)MOST_WAITS_A_ROW * PILOT_COUNT;
            if (sb_try(suite, SB_ALWAYS, pilot))
                sb_try(suite, SB_ALWAYS, test);
        }
        if (!effort->large_rounds)
            continue;
        sb_try(suite, SB_ALWAYS,
               draw_segments(suite, form, 33, count_limit(suite, 33 * (uint64_t)COUNT)));
        for (uint64_t keys = effort->longest; keys > effort->crossed / 4; keys /= 4)
            try_divisions(suite, form, count_limit(suite, keys));
    }
}

/* A float holds every index up to 2^24, and no more. The counts are so far past that, that most
 * keys being equal fills one digit's counter past it too. */
enum { LARGE = (1 << 24) + (5 << 18) + 4099, ROUND = 9 << 21, TWO_TO_A_ROW = (1 << 23) + 2 * 4099 };

static const struct large_shape {
    sb_segment_form form;
    uint64_t length, n;
    const char *distribution;
} large_shapes[] = {
    {SB_FORM_NONE, 0, LARGE, "specials"},        {SB_FORM_ROWS, 2, TWO_TO_A_ROW, "random-bits"},
    {SB_FORM_NONE, 0, ROUND, "mostly-equal"},    {SB_FORM_ROWS, 1001, LARGE, "random-bits"},
    {SB_FORM_GAPS, 3001, LARGE, "random-bits"},  {SB_FORM_FIXED, 2, TWO_TO_A_ROW, "random-bits"},
    {SB_FORM_NONE, 0, LARGE / 4, "random-bits"},
};

/* The first round keeps to keys of 4 bytes where it is dear, and the second has one long row. The
 * winners of a top-k are put at the far end. */
static void try_large(sb_suite *suite, size_t index, sb_op op, unsigned round, sb_order order) {
    const struct large_shape *shape = &large_shapes[index];
    const uint32_t common = sb_keys_of_width(suite, 4), wide = sb_keys_of_width(suite, 8);
    const uint32_t keys = round > 0 ? 0 : shape->n < TWO_TO_A_ROW ? wide : common;
    const uint64_t length = round == 1 && shape->length > 2 ? LARGE - 1001 : shape->length;
    const uint64_t n = (shape->form == SB_FORM_NONE ? sb_limit : count_limit)(suite, shape->n);
    if (n <= suite->effort->longest)
        return;
    sb_test test = draw_segments(suite, shape->form, sb_limit(suite, length), n);
    sb_prefer_values(suite, &test);
    sb_use_op(suite, &test, op);
    test.axes.key = keys ? (sb_key)sb_pick(suite, keys) : test.axes.key;
    test.axes.order = order;
    const bool last_win = index == 0 && sb_op_is_topk(op);
    sb_use_distribution(suite, &test, "%s",
                        !last_win                ? shape->distribution
                        : order == SB_DESCENDING ? "sorted"
                                                 : "reversed");
    sb_try(suite, SB_ALWAYS, test);
}

/* The first operation gets every shape, and each other one an array and millions of rows. In later
 * rounds they take turns. */
void sb_part_large(sb_suite *suite) {
    enum { SHAPES = sizeof large_shapes / sizeof *large_shapes };
    const sb_axis_sets *sets = &suite->sets;
    const unsigned rounds = suite->effort->large_rounds;
    const uint64_t slow_above = suite->algo->slow_above;
    if (is_narrowed(suite))
        return;
    if (slow_above && slow_above < ROUND)
        suite->tally.not_tried =
            sb_intern_format("more than %s keys, where it is slow", sb_size_text(slow_above).text);
    else if (!rounds &&
             (sets->layouts > SB_BIT(SB_ARRAY) ? count_limit : sb_limit)(suite, ROUND) == ROUND)
        suite->tally.not_tried = "2^24 keys and more (--n reaches them)";
    if (!rounds)
        return;
    const sb_op first = (sb_op)sb_first(sets->ops);
    sb_op op = first;
    for (unsigned round = 0; round < rounds; round++) {
        const uint64_t turn = sb_roll(suite, 2);
        for (size_t i = 0; i < SHAPES; i++) {
            const sb_order order = (sb_order)((turn + i / 2) % 2);
            op = round ? next_op(suite, op) : first;
            try_large(suite, i, op, round, sets->orders & SB_BIT(order) ? order : !order);
        }
    }
    SB_FOR_EACH(sb_op, other, sets->ops & ~SB_BIT(first)) {
        for (size_t i = 0; i < 2; i++)
            try_large(suite, i, other, 0, (sb_order)sb_pick(suite, sets->orders));
    }
}

/* With keys of at least `bytes`, and otherwise the narrowest types, which need the least memory.
 * Most keys are equal, so that a digit's count is huge too. */
static void try_huge(sb_suite *suite, sb_layout layout, uint64_t n, unsigned bytes) {
    static const sb_segment_form forms[] = {SB_FORM_NONE, SB_FORM_ROWS, SB_FORM_FIXED};
    const sb_axis_sets *sets = &suite->sets;
    sb_test test = draw_segments(suite, forms[layout], layout ? sb_limit(suite, 100003) : 0, n);
    while (!sb_keys_of_width(suite, bytes))
        bytes = bytes == sizeof(uint64_t) ? 1 : 2 * bytes;
    test.axes.key = (sb_key)sb_first(sb_keys_of_width(suite, bytes));
    test.axes.op = (sb_op)sb_first(sets->ops);
    test.axes.value = (sb_value)sb_first(sets->values);
    if (test.axes.value == SB_VALUE_U32 && n > UINT32_MAX && sets->values & SB_BIT(SB_VALUE_U64))
        test.axes.value = SB_VALUE_U64;
    test.axes.k = suite->given->on[SB_AXIS_OP].count ? 0 : 1;
    sb_use_distribution(suite, &test, "mostly-equal");
    sb_try(suite, SB_ALWAYS, test);
}

/* Just under a limit, a count plus a tile overflows; just over it, the count does. The sort's first
 * layout gets all of them, and the others the largest. */
void sb_part_huge(sb_suite *suite) {
    const uint64_t int_end = UINT64_C(1) << 31, word_end = UINT64_C(1) << 32;
    if (is_narrowed(suite))
        return;
    SB_FOR_EACH(sb_layout, layout, suite->sets.layouts) {
        const uint64_t most = (layout == SB_ARRAY ? sb_limit : count_limit)(suite, SB_MAX_KEYS);
        const uint64_t counts[] = {int_end - 1, int_end + 1, word_end - 1, word_end + 1};
        if (most <= suite->effort->longest_path)
            continue;
        if (!suite->tester->request->huge) {
            suite->tally.not_tried = "counts around 2^31, 2^32 and its maximum (--huge adds them)";
            return;
        }
        const bool is_first = layout == sb_first(suite->sets.layouts);
        if (is_first && word_end / 4 < most) /* so that the bytes overflow, if the count does not */
            try_huge(suite, layout, word_end / 4 + 1, 4);
        for (size_t i = is_first ? 0 : 3; i < 4; i++)
            if (counts[i] < most)
                try_huge(suite, layout, counts[i], 1);
        if (most < SB_MAX_KEYS)
            try_huge(suite, layout, most, 1);
    }
}
