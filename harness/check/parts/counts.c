/* The parts that go to many rows and to many keys. */
#include "harness/check/suite.h"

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
        sb_test test = sb_draw_segments(suite, form, length, count * length);
        sb_use_op(suite, &test, op = next_op(suite, op));
        if (form == SB_FORM_FIXED && sb_roll(suite, 2))
            test.axes.segments.form = SB_FORM_GAPS;
        if (sb_roll(suite, 2))
            sb_use_distribution(suite, &test, "specials");
        sb_try(suite, SB_ALWAYS, test);
    }
}

/* A top-k of rows whose length is odd, and longer than K. */
static sb_test draw_batch(sb_suite *suite, sb_segment_form form, uint64_t rows, uint64_t longest,
                          uint64_t k) {
    const uint64_t length = (sb_limit(suite, longest) - 1) | 1, max_k = suite->algo->max_k;
    const uint32_t common = sb_keys_of_width(suite, 4);
    sb_test test = sb_draw_segments(suite, form, length, rows * length);
    sb_use_op(suite, &test, (sb_op)sb_pick(suite, suite->sets.ops & SB_TOPK_OPS));
    test.axes.key = common ? (sb_key)sb_pick(suite, common) : test.axes.key;
    if (!suite->given->on[SB_AXIS_OP].count)
        test.axes.k = sb_least(sb_least(k, max_k ? max_k : k), (length + 1) / 2);
    return test;
}

/* A top-k takes another kernel once the rows outnumber a warp, the SMs or some multiple of them,
 * and another for a large K. Each has its own room for the keys at the K-th place, and its own
 * padding. So that place lies in one crowd, or among masked keys, which need no long rows. */
static void try_batches(sb_suite *suite, sb_segment_form form, uint64_t keys) {
    enum { SMALL_K = 32, LARGE_K = 2048, LONGEST_MASKED = 5003 };
    for (uint64_t rows = 10; suite->sets.ops & SB_TOPK_OPS && rows < keys / 256; rows *= 4) {
        for (int large = 0; large < 2; large++) {
            const uint64_t k = large ? LARGE_K : sb_any_number(suite, SMALL_K);
            sb_test test = draw_batch(suite, form, rows, keys / rows, k);
            sb_use_distribution(suite, &test, "one-outlier");
            sb_try(suite, SB_ALWAYS, test);

            test = draw_batch(suite, form, rows, sb_least(keys / rows / 4, LONGEST_MASKED), k);
            test.axes.key = suite->sets.keys & SB_BIT(SB_F32) ? SB_F32 : test.axes.key;
            sb_use_pattern(suite, &test, "uniform", SB_FEW_LIVE, 0);
            sb_try(suite, SB_ALWAYS, test);
        }
    }
}

/* The layout for cases too dear to try in both. */
static sb_segment_form usual_rows(const sb_suite *suite) {
    return suite->sets.layouts & SB_BIT(SB_ROWS) ? SB_FORM_ROWS : SB_FORM_FIXED;
}

/* More rows than 16 bits can count, or than a grid has in its second dimension. A few go first as
 * a pilot, since a sort that gives each a whole block would take the emulator minutes. */
void sb_part_many(sb_suite *suite) {
    enum { COUNT = (1 << 16) + 33, PILOT_COUNT = 256, MOST_WAITS_A_ROW = 32 };
    const sb_effort *effort = suite->effort;
    if (suite->tester->request->quick || sb_is_narrowed(suite))
        return;
    for (sb_segment_form form = SB_FORM_ROWS; form <= SB_FORM_FIXED; form++) {
        SB_FOR_EACH(sb_op, op, suite->sets.ops) {
            sb_test test = sb_draw_segments(suite, form, 2, 2 * (uint64_t)COUNT);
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
               sb_draw_segments(suite, form, 33, sb_count_limit(suite, 33 * (uint64_t)COUNT)));
        for (uint64_t keys = effort->longest; keys > effort->crossed / 4; keys /= 4)
            try_divisions(suite, form, sb_count_limit(suite, keys));
    }
    if (effort->large_rounds)
        try_batches(suite, usual_rows(suite), sb_count_limit(suite, effort->longest));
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
static void try_large(sb_suite *suite, const struct large_shape *shape, sb_op op, unsigned round,
                      sb_order order) {
    const uint32_t common = sb_keys_of_width(suite, 4), wide = sb_keys_of_width(suite, 8);
    const uint32_t keys = round > 0 ? 0 : shape->n == LARGE / 4 ? wide : common;
    const uint64_t length = round == 1 && shape->length > 2 ? LARGE - 1001 : shape->length;
    const uint64_t n = (shape->form == SB_FORM_NONE ? sb_limit : sb_count_limit)(suite, shape->n);
    if (n <= suite->effort->longest)
        return;
    sb_test test = sb_draw_segments(suite, shape->form, sb_limit(suite, length), n);
    sb_prefer_values(suite, &test);
    sb_use_op(suite, &test, op);
    test.axes.key = keys ? (sb_key)sb_pick(suite, keys) : test.axes.key;
    test.axes.order = order;
    const bool last_win = shape == large_shapes && sb_op_is_topk(op);
    sb_use_distribution(suite, &test, "%s",
                        !last_win                ? shape->distribution
                        : order == SB_DESCENDING ? "sorted"
                                                 : "reversed");
    sb_try(suite, SB_ALWAYS, test);
}

/* The first operation gets every shape, and each other one an array and millions of rows. In later
 * rounds they take turns. A top-k also gets more long, crowded rows than a GPU has SMs. */
void sb_part_large(sb_suite *suite) {
    enum { SHAPES = sizeof large_shapes / sizeof *large_shapes };
    const sb_axis_sets *sets = &suite->sets;
    const unsigned rounds = suite->effort->large_rounds;
    const uint64_t slow_above = suite->algo->slow_above;
    if (sb_is_narrowed(suite))
        return;
    if (slow_above && slow_above < ROUND)
        suite->tally.not_tried =
            sb_intern_format("more than %s keys, where it is slow", sb_size_text(slow_above).text);
    else if (!rounds &&
             (sets->layouts > SB_BIT(SB_ARRAY) ? sb_count_limit : sb_limit)(suite, ROUND) == ROUND)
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
            try_large(suite, &large_shapes[i], op, round,
                      sets->orders & SB_BIT(order) ? order : !order);
        }
    }
    SB_FOR_EACH(sb_op, other, sets->ops & ~SB_BIT(first)) {
        for (size_t i = 0; i < 2; i++)
            try_large(suite, &large_shapes[i], other, 0, (sb_order)sb_pick(suite, sets->orders));
    }
    const struct large_shape batch = {usual_rows(suite), 40001, 160 * 40001, "one-outlier"};
    if (sets->ops & SB_TOPK_OPS)
        try_large(suite, &batch, (sb_op)sb_pick(suite, sets->ops & SB_TOPK_OPS), 0,
                  (sb_order)sb_pick(suite, sets->orders));
}

/* With keys of at least `bytes`, and otherwise the narrowest types, which need the least memory.
 * Most keys are equal, so that a digit's count is huge too. */
static void try_huge(sb_suite *suite, sb_layout layout, uint64_t n, unsigned bytes) {
    static const sb_segment_form forms[] = {SB_FORM_NONE, SB_FORM_ROWS, SB_FORM_FIXED};
    const sb_axis_sets *sets = &suite->sets;
    sb_test test = sb_draw_segments(suite, forms[layout], layout ? sb_limit(suite, 100003) : 0, n);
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
    if (sb_is_narrowed(suite))
        return;
    SB_FOR_EACH(sb_layout, layout, suite->sets.layouts) {
        const uint64_t most = (layout == SB_ARRAY ? sb_limit : sb_count_limit)(suite, SB_MAX_KEYS);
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
