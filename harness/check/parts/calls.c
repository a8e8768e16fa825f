/* The parts that vary the call: the operation, the buffers, and what goes on before and beside it.
 */
#include "harness/check/suite.h"

#include "harness/device/clock.h"

/* Each operation in each form of buffers, for each key type; and in each layout, plain and with a
 * pitch or a count on the device. */
static void try_jobs(sb_suite *suite, sb_op op, sb_buffers buffers, uint64_t length) {
    SB_FOR_EACH(sb_key, key, suite->sets.keys) {
        sb_test test = sb_draw(suite, length);
        sb_use_op(suite, &test, op);
        test.axes.buffers = buffers;
        test.axes.key = key;
        sb_use_distribution(suite, &test, "specials");
        sb_try(suite, length == suite->samples[0] ? sb_unless_quick(suite) : SB_SOMETIMES, test);
    }
    SB_FOR_EACH(sb_layout, layout, suite->sets.layouts)
    for (int varied = 0; varied < 2; varied++) {
        sb_test test = sb_draw_in(suite, layout, length);
        sb_use_op(suite, &test, op);
        test.axes.buffers = buffers;
        sb_use_distribution(suite, &test, varied ? "specials" : "random-bits");
        if (varied) {
            sb_add_pitch(suite, &test);
            sb_add_device_count(suite, &test);
        }
        const bool first = !varied && layout == sb_first(suite->sets.layouts);
        sb_try(suite, first ? SB_MOSTLY : sb_if_crossed(suite, length), test);
    }
}

/* Keys that crowd the K-th place, tie there, or bring all the winners to one thread. */
static const char *const hard_for_topk[] = {"crowded",      "masked",   "duplicates:2", "all-equal",
                                            "sorted",       "reversed", "strided",      "specials",
                                            "mostly-equal", "low-bits", "extremes",     "uniform"};
enum { HARD_FOR_TOPK = sizeof hard_for_topk / sizeof *hard_for_topk };

/* A K of 0 is drawn, or is one of the user's. */
static void try_topk(sb_suite *suite, sb_chance chance, uint64_t length, uint64_t k,
                     size_t distribution) {
    sb_test test = sb_draw(suite, length);
    sb_use_op(suite, &test, (sb_op)sb_pick(suite, suite->sets.ops & SB_TOPK_OPS));
    test.axes.k = k;
    sb_use_distribution(suite, &test, "%s", hard_for_topk[distribution % HARD_FOR_TOPK]);
    if (k > 2 * length && !suite->sizes_given && sb_has_equal_rows(&test.axes))
        test.axes.n = sb_least(test.axes.n, 3 * length);
    sb_try(suite, chance, test);
}

static void try_ks(sb_suite *suite, uint64_t length) {
    const uint64_t most =
        sb_least(suite->algo->max_k ? suite->algo->max_k : UINT64_MAX, length + 1);
    for (size_t i = 0; i < 3 * (size_t)HARD_FOR_TOPK; i++)
        try_topk(suite, i < HARD_FOR_TOPK ? SB_MOSTLY : sb_if_crossed(suite, length), length, 0, i);
    if (suite->given->on[SB_AXIS_OP].count)
        return;
    for (uint64_t power = 2; power / 2 <= most; power *= 2)
        for (uint64_t k = power - 1; k <= sb_least(power + 1, most); k++)
            try_topk(suite, sb_if_crossed(suite, length), length, k, sb_roll(suite, HARD_FOR_TOPK));
    for (uint64_t k = sb_most(most, 3) - 2; k <= most; k++)
        try_topk(suite, SB_MOSTLY, length, k, sb_roll(suite, HARD_FOR_TOPK));
}

/* Every small K and the largest, on rows that are longer, as long and shorter. */
static void try_every_k(sb_suite *suite) {
    const uint64_t most = suite->effort->every_length / 4, largest = suite->algo->max_k;
    for (uint64_t i = 1; i <= most + 1; i++) {
        const uint64_t k = i <= most ? i : sb_least(largest, suite->effort->longest);
        const uint64_t lengths[] = {k + sb_any_number(suite, 4 * most), k, sb_roll(suite, k)};
        for (size_t j = 0; k && j < 3; j++)
            try_topk(suite, j == 0 || i <= 64 || i > most ? SB_MOSTLY : SB_SOMETIMES,
                     sb_limit(suite, lengths[j]), k,
                     j ? sb_roll(suite, HARD_FOR_TOPK) : HARD_FOR_TOPK - 1);
    }
}

void sb_part_operations(sb_suite *suite) {
    const sb_axis_sets *sets = &suite->sets;
    const sb_choice_list *given = &suite->given->on[SB_AXIS_OP];
    SB_FOR_EACH_SAMPLE(length, suite) {
        SB_FOR_EACH(sb_op, op, sets->ops)
        SB_FOR_EACH(sb_buffers, buffers, sb_op_is_topk(op) ? 1 : sets->buffers) {
            try_jobs(suite, op, buffers, length);
        }
        for (const sb_choice *c = given->items; c && c < given->items + given->count; c++) {
            sb_test test = sb_draw(suite, length);
            sb_use_op(suite, &test, c->axes.op);
            test.axes.k = c->axes.k;
            if (sets->ops & SB_BIT(c->axes.op))
                sb_try(suite, SB_ALWAYS, test);
        }
        if (sets->ops & SB_TOPK_OPS)
            try_ks(suite, length);
    }
    if (sets->ops & SB_TOPK_OPS && !given->count && !suite->sizes_given)
        try_every_k(suite);
}

/* A sample of the suite for the size of warp that the user did not ask for. */
void sb_part_warps(sb_suite *suite) {
    enum { TWO_WARPS = 130, DRAWS = 8 };
    if (!sb_has_other_width(suite->tester) || suite->tester->request->setup.device.warp_size)
        return;
    const uint64_t short_ones = suite->sizes_given ? 0 : TWO_WARPS;
    for (uint64_t i = 0; i < short_ones + DRAWS * suite->sample_count; i++) {
        const bool is_short = i < short_ones, first = !is_short && (i - short_ones) % DRAWS == 0;
        const uint64_t length = is_short ? i + 1 : suite->samples[(i - short_ones) / DRAWS];
        sb_test test = (first ? sb_draw_telling : sb_draw)(suite, length);
        test.on_twin = true;
        sb_try(suite, first ? SB_ALWAYS : SB_SOMETIMES, test);
    }
}

static void try_under(sb_suite *suite, sb_chance chance, sb_test test, sb_conditions conditions) {
    if (conditions.scratch == SB_SCRATCH_SHORT && !suite->algo->scratch_bytes)
        return;
    conditions.indices_only = test.conditions.indices_only;
    conditions.runs = conditions.scratch == SB_SCRATCH_USED || conditions.graph ? 2 : 1;
    conditions.streams = 1;
    test.conditions = conditions;
    sb_try(suite, chance, test);
}

/* The first few go to every path. A read past the end depends on the length's remainder and on the
 * kernel, so fences also get lengths of their own. */
void sb_part_buffers(sb_suite *suite) {
    enum { SURE = 2, DRAWS = 6 };
    static const sb_conditions all[] = {
        {.input_shift = 1, .output_shift = 1, .scratch = SB_SCRATCH_ONES},
        {.fence = SB_FENCE_END},
        {.fence = SB_FENCE_START},
        {.scratch = SB_SCRATCH_USED},
        {.scratch = SB_SCRATCH_SHORT},
        {.input_shift = 1},
        {.output_shift = 1},
        {.value_shift = 1},
        {.input_shift = 2, .output_shift = 2},
        {.input_shift = 4, .output_shift = 3},
        {.scratch = SB_SCRATCH_ONES},
        {.scratch = SB_SCRATCH_ZEROED},
    };
    enum { COUNT = sizeof all / sizeof *all };
    SB_FOR_EACH_SAMPLE(length, suite)
    for (size_t i = 0; i < COUNT; i++) {
        sb_test test = sb_draw_telling(suite, length);
        sb_prefer_values(suite, &test);
        try_under(suite, i < SURE ? SB_ALWAYS : SB_MOSTLY, test, all[i]);
        for (int draw = 0; draw < DRAWS; draw++)
            try_under(suite, all[i].fence ? sb_if_crossed(suite, length) : SB_SOMETIMES,
                      sb_draw(suite, length), all[i]);
    }
    const uint64_t longest = suite->sizes_given ? 0 : sb_limit(suite, suite->effort->sure / 4);
    for (uint64_t length = 0; length < longest; length += 1 + sb_roll(suite, length / 8)) {
        SB_FOR_EACH(sb_layout, layout, suite->sets.layouts) {
            sb_test test = sb_draw_in(suite, layout, length);
            if (layout == SB_SEGMENTS && !suite->shapes_given && sb_roll(suite, 2))
                test.axes.segments.form = sb_roll(suite, 2) ? SB_FORM_GAPS : SB_FORM_SPARSE;
            try_under(suite, SB_MOSTLY, test, all[sb_roll(suite, 4) ? 1 : 2]);
        }
        try_under(suite, SB_MOSTLY, sb_draw(suite, length), all[sb_roll(suite, COUNT)]);
    }
}

/* A sort may keep something from call to call: a plan, a flag that says that it has set a limit, a
 * counter in its scratch. So a new process starts with a long input and goes down, and calls of one
 * size follow each other with one axis changed. */
void sb_part_sequences(sb_suite *suite) {
    static const sb_axis changed[] = {SB_AXIS_DIST,       SB_AXIS_ORDER, SB_AXIS_VALUE,
                                      SB_AXIS_KEY,        SB_AXIS_OP,    SB_AXIS_BUFFERS,
                                      SB_AXIS_FLOAT_ORDER};
    if (!suite->tester->request->quick)
        sb_start_afresh(suite);
    for (size_t sample = suite->sample_count; sample-- > 0;) {
        const uint64_t length = suite->samples[sample];
        sb_test test = sb_draw(suite, length);
        sb_use_distribution(suite, &test, "specials");
        if (length > suite->effort->longest ||
            !sb_try(suite, length <= suite->sure ? SB_ALWAYS : SB_MOSTLY, test) ||
            length > suite->sure)
            continue;
        test.conditions.scratch = SB_SCRATCH_USED;
        for (size_t i = 0; i < 2 * sizeof changed / sizeof *changed; i++) {
            const sb_axis_row *row = &sb_axis_table[changed[i / 2]];
            const sb_test other = sb_draw(suite, length);
            if (row == &sb_axis_table[SB_AXIS_DIST])
                test.axes.seed = other.axes.seed;
            else
                memcpy((char *)&test.axes + row->begin, (const char *)&other.axes + row->begin,
                       row->end - row->begin);
            sb_try(suite, SB_MOSTLY, test);
        }
        if (!suite->shapes_given && sb_has_equal_rows(&test.axes)) {
            test.axes.segments.length = (test.axes.segments.length + 1) / 2;
            sb_try(suite, SB_MOSTLY, test);
        }
    }
}

/* A graph must follow the keys, the offsets and the count that lie on the device when it runs. */
void sb_part_graphs(sb_suite *suite) {
    const sb_algo *algo = suite->algo;
    if (sb_target_is_gpu(algo->target) && (algo->synchronises || algo->allocates)) {
        suite->tally.not_tried = "graphs, since it declares that it waits or allocates";
        return;
    }
    SB_FOR_EACH_SAMPLE(length, suite)
    SB_FOR_EACH(sb_op, op, suite->sets.ops)
    SB_FOR_EACH(sb_layout, layout, suite->sets.layouts) {
        sb_test test = sb_draw_in(suite, layout, length);
        sb_use_op(suite, &test, op);
        if (sb_roll(suite, 4))
            sb_add_device_count(suite, &test);
        if (layout == SB_SEGMENTS && !suite->shapes_given)
            test.axes.segments.form = SB_FORM_GAPS;
        try_under(suite, op == sb_first(suite->sets.ops) ? SB_MOSTLY : SB_SOMETIMES, test,
                  (sb_conditions){.graph = true});
    }
}

/* The runs that the user asked for, or else those that the length can afford. */
static unsigned runs_for(const sb_suite *suite, uint64_t n, unsigned streams) {
    const sb_effort *effort = suite->effort;
    uint64_t runs = suite->tester->request->repeats;
    if (runs == 0)
        runs = effort->repeats * effort->cheap * 4 / sb_most(n, 4 * effort->cheap);
    return (unsigned)sb_most((runs + streams - 1) / streams, streams == 1 ? 2 : 1);
}

/* Without ties, a sort that is not stable has but one right output. */
static void repeat_on(sb_suite *suite, unsigned streams) {
    const bool asked = suite->tester->request->repeats || suite->sizes_given;
    SB_FOR_EACH_SAMPLE(length, suite) {
        sb_test test = sb_draw(suite, length);
        sb_prefer_values(suite, &test);
        sb_use_distribution(suite, &test, "specials");
        test.conditions.streams = streams;
        test.conditions.runs = runs_for(suite, test.axes.n, streams);
        if (asked || length <= suite->effort->longest)
            sb_try(suite, asked || streams == 1 || length <= suite->sure ? SB_ALWAYS : SB_MOSTLY,
                   test);
    }
}

void sb_part_repeats(sb_suite *suite) {
    repeat_on(suite, 1);
}

/* State that callers share is likeliest on the long paths, where the samples can afford one run.
 * A K deep in the row makes a top-k depend on all of a histogram. */
static void overlap_long_calls(sb_suite *suite) {
    enum { RUNS = 6 };
    const sb_check_request *request = suite->tester->request;
    if (!suite->crossed || request->repeats || suite->sizes_given)
        return;
    SB_FOR_EACH(sb_op, op, suite->sets.ops) {
        sb_test test = sb_draw_telling(suite, suite->crossed);
        sb_use_op(suite, &test, op);
        if (!suite->given->on[SB_AXIS_OP].count)
            test.axes.k = sb_least(suite->crossed / 3 + 1,
                                   suite->algo->max_k ? suite->algo->max_k : UINT64_MAX);
        test.conditions.streams = request->streams;
        test.conditions.runs = RUNS;
        sb_try(suite, SB_ALWAYS, test);
    }
}

void sb_part_streams(sb_suite *suite) {
    repeat_on(suite, suite->tester->request->streams);
    overlap_long_calls(suite);
    SB_FOR_EACH_SAMPLE(length, suite)
    SB_FOR_EACH(sb_layout, layout,
                sb_target_is_gpu(suite->algo->target) ? suite->sets.layouts : 0) {
        const bool first = layout == sb_first(suite->sets.layouts);
        try_under(suite, first && length <= suite->effort->longest ? SB_ALWAYS : SB_MOSTLY,
                  sb_draw_in(suite, layout, length), (sb_conditions){.late_input = true});
    }
}

static void vary_case(sb_suite *suite, sb_test *test) {
    sb_case *axes = &test->axes;
    const uint64_t longest = sb_limit(suite, sb_least(axes->n + 1, 1 << 20));
    axes->seed = sb_roll(suite, UINT32_MAX);
    if (!suite->shapes_given && suite->sets.layouts & SB_BIT(SB_SEGMENTS) &&
        sb_roll(suite, 3) == 0) {
        axes->segments = (sb_segment_spec){.length = sb_any_number(suite, longest)};
        axes->segments.form = (sb_segment_form)sb_pick(suite, SB_RAGGED_FORMS);
    }
    if (suite->algo->bit_ranges && !sb_key_is_float(axes->key) && sb_roll(suite, 4) == 0) {
        const uint32_t end = (uint32_t)sb_roll(suite, 8 * sb_key_bytes(axes->key) + 1);
        axes->bits = (sb_bits){true, (uint32_t)sb_roll(suite, end + 1), end};
    }
    if (!suite->given->on[SB_AXIS_DIST].count && sb_roll(suite, 4) == 0) {
        test->pattern = (sb_pattern)sb_roll(suite, SB_PATTERN_COUNT);
        test->parameter = sb_any_number(suite, axes->n + 1);
    }
}

static void vary_conditions(sb_suite *suite, sb_test *test) {
    sb_conditions *conditions = &test->conditions;
    if (sb_roll(suite, 4) == 0) {
        conditions->input_shift = (unsigned)sb_roll(suite, 4);
        conditions->output_shift = (unsigned)sb_roll(suite, 4);
        conditions->value_shift = (unsigned)sb_roll(suite, 2);
        conditions->scratch = (sb_scratch_state)sb_roll(suite, SB_SCRATCH_USED + 1);
    } else if (sb_roll(suite, 4) == 0) {
        conditions->fence = (sb_fence)sb_roll(suite, SB_FENCE_START + 1);
    }
    if (conditions->scratch == SB_SCRATCH_USED || sb_roll(suite, 16) == 0)
        conditions->runs = 2 + (unsigned)sb_roll(suite, 7);
    if (sb_roll(suite, 64) == 0 && test->axes.n <= suite->effort->longest)
        conditions->streams = suite->tester->request->streams;
    else if (sb_roll(suite, 16) == 0)
        conditions->graph = !suite->algo->synchronises && !suite->algo->allocates;
}

/* It spends --budget: every axis and condition at random, until the time is up. */
void sb_part_random(sb_suite *suite) {
    const uint64_t deadline = sb_now_ns() + (uint64_t)(1e9 * suite->tester->budget);
    while (!suite->stopped && suite->sample_count && sb_now_ns() < deadline) {
        uint64_t length = suite->samples[sb_roll(suite, suite->sample_count)];
        if (!suite->sizes_given)
            length = sb_any_number(
                suite, sb_limit(suite, sb_roll(suite, 4) ? 2 * length : suite->effort->longest));
        sb_test test = sb_draw(suite, length);
        if (!suite->tester->request->input)
            vary_case(suite, &test);
        vary_conditions(suite, &test);
        sb_try(suite, SB_ALWAYS, test);
    }
}
