/* The parts that vary the keys: their types, their values, their order and the bits that count. */
#include "harness/check/suite.h"

#include <inttypes.h>

/* Each of `keys` with each value type, direction and float order. */
static void try_product(sb_suite *suite, uint32_t keys, uint32_t values, uint64_t length,
                        const char *distribution) {
    const sb_axis_sets *sets = &suite->sets;
    SB_FOR_EACH(sb_key, key, keys)
    SB_FOR_EACH(sb_value, value, values)
    SB_FOR_EACH(sb_order, order, sets->orders)
    SB_FOR_EACH(sb_float_order, float_order, sb_key_is_float(key) ? sets->float_orders : 1) {
        const sb_chance chance = sb_if_crossed(suite, length);
        sb_test test =
            chance == SB_ALWAYS ? sb_draw_telling(suite, length) : sb_draw(suite, length);
        test.axes.op = chance == SB_ALWAYS ? (sb_op)sb_first(sets->ops) : test.axes.op;
        test.axes.key = key;
        test.axes.value = value;
        test.axes.order = order;
        test.axes.float_order = float_order;
        sb_use_distribution(suite, &test, "%s", distribution);
        sb_try(suite, chance, test);
    }
}

/* Each width of key and value is compiled separately, for each path. */
void sb_part_types(sb_suite *suite) {
    SB_FOR_EACH_SAMPLE(length, suite) {
        for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2) {
            const uint32_t keys = sb_keys_of_width(suite, bytes);
            SB_FOR_EACH(sb_value, value, keys ? suite->sets.values : 0) {
                sb_test test = sb_draw_telling(suite, length);
                test.axes.key = (sb_key)sb_pick(suite, keys);
                test.axes.value = value;
                sb_try(suite, length <= suite->effort->longest ? sb_unless_quick(suite) : SB_MOSTLY,
                       test);
            }
        }
        try_product(suite, suite->sets.keys, suite->sets.values, length, "random-bits");
    }
}

/* Values show faults that leave the keys right. Every path gets a test in one direction at least.
 */
static void try_distribution(sb_suite *suite, uint32_t keys, const char *distribution) {
    SB_FOR_EACH_SAMPLE(length, suite) {
        sb_test test = {0};
        sb_prefer_values(suite, &test);
        try_product(suite, keys, SB_BIT(test.axes.value), length, distribution);
        const unsigned sure = sb_pick(suite, suite->sets.orders);
        SB_FOR_EACH(sb_order, order, keys ? suite->sets.orders : 0) {
            test = sb_draw(suite, length);
            test.axes.key = (sb_key)sb_pick(suite, keys);
            test.axes.order = order;
            sb_prefer_values(suite, &test);
            sb_use_distribution(suite, &test, "%s", distribution);
            const bool always = order == sure || length <= suite->effort->longest;
            sb_try(suite, always ? sb_unless_quick(suite) : SB_MOSTLY, test);
        }
    }
}

/* A sort that sets its sentinels aside may find nothing else, or nothing but zeros. */
static void try_special_pairs(sb_suite *suite, uint64_t length, uint32_t keys, unsigned specials) {
    for (unsigned first = 0; keys && first < specials; first++) {
        for (unsigned second = 0; second < first; second++) {
            sb_test test = sb_draw(suite, length);
            test.axes.key = (sb_key)sb_pick(suite, keys);
            sb_prefer_values(suite, &test);
            sb_use_pattern(suite, &test, "random-bits", SB_TWO_SPECIALS,
                           first * SB_SPECIALS + second);
            sb_try(suite, first < SB_INTEGER_SPECIALS ? sb_if_crossed(suite, length) : SB_SOMETIMES,
                   test);
        }
    }
}

/* Padding reaches a top-k's output only if the K-th place is among the keys that resemble it. */
static void try_masked_rows(sb_suite *suite, uint64_t length) {
    enum { TURNS = 8 };
    const uint32_t ops = suite->sets.ops & SB_TOPK_OPS;
    for (uint64_t turn = 0; ops && turn < TURNS; turn++) {
        sb_test test = sb_draw(suite, length);
        sb_use_op(suite, &test, (sb_op)sb_pick(suite, ops));
        sb_use_pattern(suite, &test, "uniform", SB_FEW_LIVE, turn);
        sb_try(suite, sb_if_crossed(suite, length), test);
    }
}

void sb_part_padding(sb_suite *suite) {
    try_distribution(suite, suite->sets.keys, "extremes");
    SB_FOR_EACH_SAMPLE(length, suite)
    SB_FOR_EACH(sb_value, value, suite->sets.values & ~SB_BIT(SB_VALUE_NONE))
    for (int extremes = 0; extremes < 2 && suite->sets.ops & SB_BIT(SB_OP_SORT); extremes++) {
        sb_test test = sb_draw(suite, length);
        test.axes.op = SB_OP_SORT;
        test.axes.value = value;
        test.conditions.padding_values = true;
        sb_use_distribution(suite, &test, extremes ? "extremes" : "random-bits");
        sb_try(suite, SB_MOSTLY, test);
    }
    SB_FOR_EACH_SAMPLE(length, suite) {
        try_special_pairs(suite, length, suite->sets.keys & ~SB_FLOAT_KEYS, SB_INTEGER_SPECIALS);
        try_special_pairs(suite, length, suite->sets.keys & SB_FLOAT_KEYS, SB_SPECIALS);
    }
    SB_FOR_EACH_SAMPLE(length, suite) {
        try_masked_rows(suite, length);
    }
}

void sb_part_floats(sb_suite *suite) {
    const uint32_t floats = suite->sets.keys & SB_FLOAT_KEYS;
    try_distribution(suite, floats, "specials");
    SB_FOR_EACH_SAMPLE(length, suite) {
        try_product(suite, floats, suite->sets.values, length, "specials");
        for (int zeros = 0; zeros < 2 && length != suite->crossed; zeros++)
            try_product(suite, floats, SB_BIT(sb_pick(suite, suite->sets.values)), length,
                        zeros ? "zeros" : "nans");
    }
}

void sb_part_ties(sb_suite *suite) {
    try_distribution(suite, suite->sets.keys, "duplicates:2");
}

/* The other parts keep NaN from a sort that is held to <. This shows what happens otherwise, for a
 * sort that offers no better order. */
void sb_part_contract(sb_suite *suite) {
    if (suite->sets.float_orders != SB_BIT(SB_LESS))
        return;
    suite->allows_nans = true;
    try_distribution(suite, suite->sets.keys & SB_FLOAT_KEYS, "specials");
}

/* A network that sorts every input of zeros and ones sorts everything (Knuth, TAOCP 5.3.4). */
void sb_part_zero_one(sb_suite *suite) {
    if (suite->sizes_given || suite->shapes_given || suite->given->on[SB_AXIS_DIST].count)
        return;
    for (unsigned length = 2; length <= suite->effort->zero_one_array; length++) {
        for (uint64_t word = 0; word < UINT64_C(1) << length; word++) {
            sb_test test = sb_draw_in(suite, SB_ARRAY, length);
            test.axes.op = (sb_op)sb_first(suite->sets.ops);
            sb_use_pattern(suite, &test, "zeros", SB_ZERO_ONE, word);
            sb_try(suite, SB_ALWAYS, test);
        }
    }
    const bool has_rows = suite->sets.layouts & SB_BIT(SB_ROWS);
    for (unsigned length = 2; length <= suite->effort->zero_one_row; length++) {
        sb_test test = sb_draw_in(suite, SB_ARRAY, (uint64_t)length << length);
        test.axes.op = (sb_op)sb_first(suite->sets.ops);
        test.axes.segments =
            (sb_segment_spec){.form = has_rows ? SB_FORM_ROWS : SB_FORM_FIXED, .length = length};
        sb_use_pattern(suite, &test, "zeros", SB_ZERO_ONE, 0);
        sb_try(suite, SB_ALWAYS, test);
    }
}

/* Crowds of every size, since a bucket's capacity is not declared; and each digit alone varying, or
 * any number of them, since an odd number of passes ends in the other buffer. */
static void try_parameters(sb_suite *suite, uint64_t length) {
    static const char *const crowds[] = {"clusters", "repeats", "duplicates", "narrow-clusters"};
    static const char *const digits[] = {"one-byte", "low-bits", "high-bits"};
    const sb_chance chance = sb_if_crossed(suite, length);
    for (uint64_t size = 2; size < length; size *= 2) {
        for (size_t i = 0; i < sizeof crowds / sizeof *crowds; i++) {
            sb_test test = sb_draw(suite, length);
            sb_use_distribution(suite, &test, "%s:%" PRIu64, crowds[i],
                                size + sb_roll(suite, size));
            sb_try(suite, i < 2 ? chance : SB_SOMETIMES, test);
        }
    }
    for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2) {
        const uint32_t keys = sb_keys_of_width(suite, bytes);
        for (unsigned byte = 0; keys && byte < bytes; byte++) {
            for (size_t i = 0; i < sizeof digits / sizeof *digits; i++) {
                sb_test test = sb_draw(suite, length);
                test.axes.key = (sb_key)sb_pick(suite, keys);
                sb_use_distribution(suite, &test, "%s:%" PRIu64, digits[i],
                                    i ? 8 * byte + 1 + sb_roll(suite, 8) : byte);
                sb_try(suite, chance, test);
            }
        }
    }
}

void sb_part_distributions(sb_suite *suite) {
    const size_t given = suite->given->on[SB_AXIS_DIST].count;
    SB_FOR_EACH_SAMPLE(length, suite) {
        for (size_t i = 0; i < (given ? given : sb_distribution_count()); i++) {
            sb_test test = sb_draw(suite, length);
            test.axes.distribution = sb_distribution_at(given ? 0 : i);
            if (given)
                sb_apply_choice(suite->given, SB_AXIS_DIST, i, &test.axes);
            sb_try(suite, given ? SB_ALWAYS : SB_MOSTLY, test);
        }
        if (!given)
            try_parameters(suite, length);
    }
}

#define ONE_KEY (SB_BIT(SB_ONE_RANDOM) | SB_BIT(SB_ONE_SPECIAL))
#define NEARLY_CONSTANT (ONE_KEY | SB_BIT(SB_ONE_BIT_FLIPPED) | SB_BIT(SB_RANDOM_TAIL))
#define NEARLY_ORDERED                                                                             \
    ((SB_BIT(SB_NARROW_RANGE) - SB_BIT(SB_TIES)) &                                                 \
     ~(SB_BIT(SB_ONE_BIT_FLIPPED) | SB_BIT(SB_SPECIAL_TAIL)))

/* Input that is sorted, reversed, constant or two-valued but for one thing, which a quick look may
 * miss; and input that lacks something that most has, such as a key above zero. */
static const struct near_miss {
    const char *distribution;
    uint32_t patterns;
} near_misses[] = {
    {"sorted", NEARLY_ORDERED},
    {"reversed", NEARLY_ORDERED},
    {"all-equal", NEARLY_CONSTANT},
    {"duplicates:2", ONE_KEY},
    {"low-bits", NEARLY_CONSTANT},
    {"uniform", SB_BIT(SB_ONE_SPECIAL) | SB_BIT(SB_SPECIAL_TAIL) | SB_BIT(SB_ALL_NEGATIVE)},
    {"high-bits:6", SB_BIT(SB_ALL_NEGATIVE)},
    {"zipf", SB_BIT(SB_RANDOM_SIGNS)},
    {"masked:100", SB_BIT(SB_ONE_RANDOM)},
};

enum { AT_THE_END, AT_THE_START, AT_A_ROUND_NUMBER, ANYWHERE, PLACES };

static uint64_t parameter_for(sb_suite *suite, sb_pattern pattern, unsigned place,
                              uint64_t length) {
    const uint64_t last = sb_most(length, 2) - 1;
    const uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(last));
    const uint64_t start = pattern == SB_ROTATED || pattern == SB_ONE_SWAP;
    const uint64_t positions[PLACES] = {last, start, power, sb_roll(suite, length)};
    const uint64_t stretches[PLACES] = {2, 32, power, 1 + sb_any_number(suite, last)};
    return (pattern <= SB_RUNS || pattern == SB_MIXED_RUNS ? stretches : positions)[place];
}

static void try_near_miss(sb_suite *suite, const struct near_miss *miss, uint64_t length,
                          unsigned place, sb_order order) {
    const uint32_t floats = suite->sets.keys & SB_FLOAT_KEYS;
    const unsigned likelier = sb_pick(suite, miss->patterns);
    SB_FOR_EACH(sb_pattern, pattern, miss->patterns) {
        const bool any_layout = length <= suite->effort->cheap && sb_roll(suite, 4) == 0;
        sb_test test = (any_layout ? sb_draw : sb_draw_telling)(suite, length);
        test.axes.order = order;
        if (floats && (pattern == SB_ONE_SPECIAL || pattern == SB_SPECIAL_TAIL) &&
            sb_roll(suite, 2))
            test.axes.key = (sb_key)sb_pick(suite, floats);
        sb_prefer_values(suite, &test);
        sb_use_pattern(suite, &test, miss->distribution, pattern,
                       parameter_for(suite, pattern, place, sb_row_length(&test.axes)));
        sb_chance chance =
            pattern < SB_MEDIAN_KILLER || place == 0 ? sb_if_crossed(suite, length) : SB_SOMETIMES;
        if (chance != SB_ALWAYS && pattern == likelier && miss->patterns == NEARLY_ORDERED)
            chance = SB_MOSTLY;
        sb_try(suite, chance, test);
    }
}

/* A sort may count its keys, or sort fewer bits, when their range is small enough. */
static void try_narrow_ranges(sb_suite *suite, uint64_t length) {
    for (unsigned bit = 0; bit < 64; bit++) {
        uint32_t keys = 0;
        for (unsigned bytes = sizeof(uint64_t); 8 * bytes > bit; bytes /= 2)
            keys |= sb_keys_of_width(suite, bytes);
        keys = keys & ~SB_FLOAT_KEYS && sb_roll(suite, 4) ? keys & ~SB_FLOAT_KEYS : keys;
        for (uint64_t less = 0; keys && less < 2; less++) {
            sb_test test = sb_draw_telling(suite, length);
            test.axes.key = (sb_key)sb_pick(suite, keys);
            sb_use_pattern(suite, &test, "random-bits", SB_NARROW_RANGE,
                           (UINT64_C(1) << bit) - less);
            const bool round = bit % 8 == 0 && bit > 0 && bit <= 32;
            sb_try(suite, round ? sb_if_crossed(suite, length) : SB_SOMETIMES, test);
        }
    }
}

/* At a power of two, TimSort's shortest run is 16 in Java's form and 32 in Python's. */
static void try_stacked_runs(sb_suite *suite) {
    for (uint64_t length = 256; length <= sb_limit(suite, suite->effort->crossed); length *= 2) {
        for (uint64_t shortest = 16; shortest <= 32; shortest *= 2) {
            sb_test test = sb_draw_telling(suite, length);
            sb_use_pattern(suite, &test, test.axes.order == SB_ASCENDING ? "sorted" : "reversed",
                           SB_STACKED_RUNS, shortest);
            sb_try(suite, SB_ALWAYS, test);
        }
    }
}

/* Sorted and reversed keys are tried in the same direction, so that one of them is in order. */
void sb_part_shortcuts(sb_suite *suite) {
    if (suite->given->on[SB_AXIS_DIST].count || suite->tester->request->input)
        return;
    SB_FOR_EACH_SAMPLE(length, suite) {
        for (unsigned place = 0; place < PLACES; place++) {
            const sb_order order = (sb_order)sb_pick(suite, suite->sets.orders);
            for (size_t i = 0; i < sizeof near_misses / sizeof *near_misses; i++)
                try_near_miss(suite, &near_misses[i], length, place, order);
        }
        try_narrow_ranges(suite, length);
    }
    if (!suite->sizes_given)
        try_stacked_runs(suite);
}

static void try_bits(sb_suite *suite, sb_chance chance, uint64_t length, sb_key key, uint32_t begin,
                     uint32_t end) {
    sb_test test = sb_draw(suite, length);
    test.axes.key = key;
    test.axes.bits = (sb_bits){true, begin, end};
    sb_use_distribution(suite, &test, sb_roll(suite, 4) ? "random-bits" : "extremes");
    sb_try(suite, chance, test);
}

static void try_ranges(sb_suite *suite, uint64_t length, sb_key key, bool likely) {
    const uint32_t width = 8 * sb_key_bytes(key);
    const uint32_t inner = 1 + (uint32_t)sb_roll(suite, width - 1);
    const uint32_t later = inner + 1 + (uint32_t)sb_roll(suite, width - inner);
    const uint32_t ranges[][2] = {{inner, width}, {inner, inner}, {inner, later},
                                  {0, inner},     {0, width},     {width - 1, width},
                                  {0, 0},         {width, width}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        try_bits(suite,
                 !likely ? sb_if_crossed(suite, length)
                 : i     ? SB_MOSTLY
                         : SB_ALWAYS,
                 length, key, ranges[i][0], ranges[i][1]);
}

void sb_part_bits(sb_suite *suite) {
    const uint32_t integers = suite->sets.keys & ~SB_FLOAT_KEYS;
    if (!suite->algo->bit_ranges || !integers || suite->tester->request->input)
        return;
    SB_FOR_EACH_SAMPLE(length, suite) {
        const unsigned likelier = sb_pick(suite, integers);
        SB_FOR_EACH(sb_key, key, integers) {
            try_ranges(suite, length, key, key == likelier);
        }
    }
    /* Every first bit, last bit and width, at whatever lengths are cheap. */
    SB_FOR_EACH(sb_key, key, suite->sample_count ? integers : 0)
    for (uint32_t bit = 1, width = 8 * sb_key_bytes(key); bit < width; bit++) {
        const uint64_t length = suite->samples[sb_roll(suite, suite->sample_count)];
        const uint32_t begin = (uint32_t)sb_roll(suite, width - bit + 1);
        try_bits(suite, SB_SOMETIMES, length, key, bit, width);
        try_bits(suite, SB_SOMETIMES, length, key, 0, bit);
        try_bits(suite, SB_SOMETIMES, length, key, begin, begin + bit);
    }
}
