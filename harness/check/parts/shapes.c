/* The parts that vary lengths, and how keys divide into rows and segments. */
#include "harness/check/suite.h"

enum { WARP = 32, TWO_WARPS = 66, EVERY_LAYOUT = 1030 };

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

/* Counts around a block's threads, where a kernel that fills in offsets forgets the last; and every
 * small count, as blocks take several rows each. */
static void try_row_counts(sb_suite *suite, sb_segment_form form) {
    for (uint64_t count = WARP; count <= 4 * suite->effort->cheap; count *= 2)
        for (uint64_t near = count - 1; near <= count + 1; near++)
            sb_try(suite, SB_ALWAYS, sb_draw_segments(suite, form, 2, 2 * near));
    for (uint64_t count = 1; count <= suite->effort->every_length / 8; count++) {
        const uint64_t length = sb_any_number(suite, sb_limit(suite, suite->effort->cheap / 4));
        sb_try(suite, SB_SOMETIMES, sb_draw_segments(suite, form, length, count * length));
    }
}

/* Gaps bring a first offset that is not 0, and any order; sparse segments long runs of empty ones;
 * Pareto a giant among dwarfs. */
static void try_ragged(sb_suite *suite, uint64_t n) {
    const uint64_t longest = sb_limit(suite, sb_least(n + 1, 1 << 20));
    SB_FOR_EACH(sb_segment_form, form, SB_RAGGED_FORMS) {
        sb_try(suite, form == SB_FORM_GAPS ? SB_ALWAYS : SB_MOSTLY,
               sb_draw_segments(suite, form, 1 + sb_roll(suite, longest / 2), n));
        /* Most sparse segments are empty, and cost as much as those that are not. */
        const uint64_t shortest =
            form == SB_FORM_SPARSE ? 1 + 32 * n / (n + suite->effort->cheap) : 1;
        for (uint64_t length = shortest; length <= longest; length *= 3)
            for (int again = 0; again < 4; again++)
                sb_try(suite, again ? SB_SOMETIMES : sb_if_crossed(suite, n),
                       sb_draw_segments(suite, form, length, n));
    }
}

/* Whether an empty segment lies between two long ones, and so does one of at most `few` keys. */
static bool has_odd_neighbours(sb_suite *suite, const sb_case *axes, uint64_t few) {
    sb_segments segments = {0};
    bool empty = false, tiny = false;
    sb_did(suite->tester, sb_generate_segments(axes->segments, axes->n, axes->seed, &segments,
                                               suite->tester->error));
    for (uint64_t i = 0, first = 0, middle = 0; i < segments.count; i++) {
        const uint64_t last = (uint64_t)(segments.end[i] - segments.begin[i]);
        if (sb_least(first, last) > axes->segments.length / 2) {
            empty |= middle == 0;
            tiny |= middle > 0 && middle <= few;
        }
        first = middle;
        middle = last;
    }
    sb_free_segments(&segments);
    return empty && tiny;
}

/* A block that takes one segment after another may return early from a short one, and leave state
 * behind for the next. Chance seldom puts them in that order, so this looks for a seed that does.
 */
static void try_neighbours(sb_suite *suite, sb_op op, uint64_t longest) {
    enum { MOST_SEEDS = 1 << 14 };
    const uint64_t few = longest / 64 + 1, most_k = suite->algo->max_k;
    sb_test test =
        sb_draw_segments(suite, SB_FORM_GAPS, longest, sb_count_limit(suite, 4 * longest));
    sb_use_op(suite, &test, op);
    sb_use_distribution(suite, &test, "random-bits");
    if (!suite->given->on[SB_AXIS_OP].count)
        test.axes.k = most_k ? sb_least(few, most_k) : few;
    for (int i = 0; i < MOST_SEEDS && !has_odd_neighbours(suite, &test.axes, few); i++)
        test.axes.seed++;
    sb_try(suite, sb_unless_quick(suite), test);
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
    if (sb_is_narrowed(suite))
        return;
    for (uint64_t n = 0; ragged && n < 9; n++)
        try_ragged(suite, n);
    try_row_counts(suite, SB_FORM_ROWS);
    try_row_counts(suite, SB_FORM_FIXED);
    for (uint64_t length = sb_limit(suite, suite->effort->longest / 8); ragged && length >= 16;
         length /= 8) {
        SB_FOR_EACH(sb_op, op, suite->sets.ops) {
            try_neighbours(suite, op, length);
        }
    }
}
