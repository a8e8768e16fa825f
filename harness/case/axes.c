/* The rows of the table, and the parser and printer of each. spelling.c has the loops over them. */
#include "harness/case/axes.h"

#include <stdlib.h>

/* The parser, the printer and the members of an axis that is an enum with names. */
#define NAMED_AXIS(member, count)                                                                  \
    static bool parse_##member(const char *text, sb_case *axes, sb_error *error) {                 \
        return sb_parse_##member(text, &axes->member, error);                                      \
    }                                                                                              \
    static const char *print_##member(const sb_case *axes) {                                       \
        return sb_##member##_name(axes->member);                                                   \
    }                                                                                              \
    static const char *nth_##member(size_t index) {                                                \
        return index < (count) ? sb_##member##_name((sb_##member)index) : NULL;                    \
    }

static bool sb_parse_timing(const char *text, sb_timing *timing, sb_error *error) {
    size_t index = 0;
    const bool ok =
        sb_find_name("timing mode", text, sb_timing_names, SB_TIMING_COUNT, &index, error);
    *timing = (sb_timing)index;
    return ok;
}

static const char *sb_timing_name(sb_timing timing) {
    return sb_timing_names[timing];
}

NAMED_AXIS(key, SB_KEY_COUNT)
NAMED_AXIS(value, SB_VALUE_COUNT)
NAMED_AXIS(order, SB_ORDER_COUNT)
NAMED_AXIS(timing, SB_TIMING_COUNT)
NAMED_AXIS(buffers, SB_BUFFERS_COUNT)

static bool parse_dist(const char *text, sb_case *axes, sb_error *error) {
    return sb_parse_distribution(text, &axes->distribution, error);
}

static const char *print_dist(const sb_case *axes) {
    return axes->file_name ? axes->file_name
                           : sb_intern(sb_distribution_text(axes->distribution).text);
}

static const char *nth_dist(size_t index) {
    if (index >= sb_distribution_count())
        return NULL;
    return print_dist(&(sb_case){.distribution = sb_distribution_at(index)});
}

static bool parse_segments(const char *text, sb_case *axes, sb_error *error) {
    return sb_parse_segments(text, &axes->segments, error);
}

static const char *print_segments(const sb_case *axes) {
    char *text = sb_segments_text(axes->segments);
    const char *kept = sb_intern(text);
    free(text);
    return kept;
}

static bool parse_bits(const char *text, sb_case *axes, sb_error *error) {
    return sb_parse_bits(text, &axes->bits, error);
}

static const char *print_bits(const sb_case *axes) {
    return axes->bits.used ? sb_intern_format("%u:%u", axes->bits.begin, axes->bits.end) : NULL;
}

static bool parse_float_order(const char *text, sb_case *axes, sb_error *error) {
    axes->names_float_order = true;
    return sb_parse_float_order(text, &axes->float_order, error);
}

static const char *print_float_order(const sb_case *axes) {
    return axes->names_float_order ? sb_float_order_name(axes->float_order) : NULL;
}

static const char *nth_float_order(size_t index) {
    return index < SB_FLOAT_ORDER_COUNT ? sb_float_order_name((sb_float_order)index) : NULL;
}

static bool parse_op(const char *text, sb_case *axes, sb_error *error) {
    return sb_parse_op(text, &axes->op, &axes->k, error);
}

static const char *print_op(const sb_case *axes) {
    return sb_intern(sb_op_text(axes->op, axes->k).text);
}

static bool parse_any_nan(const char *text, sb_case *axes, sb_error *error) {
    (void)text;
    (void)error;
    axes->any_nan = true;
    return true;
}

static const char *print_any_nan(const sb_case *axes) {
    return axes->any_nan ? "true" : NULL;
}

#define REQUIRED(member, type) .field = SB_FIELD(sb_axes, member, type, true)
#define OPTIONAL(member, type) .field = SB_FIELD(sb_axes, member, type, false)

/* The axis's functions, and the first and last members of an sb_case that its parser sets. */
#define SETS(name, first, last)                                                                    \
    .parse = parse_##name, .print = print_##name, .begin = offsetof(sb_case, first),               \
    .end = offsetof(sb_case, last) + sizeof((sb_case){0}.last)

/* clang-format off */
const sb_axis_row sb_axis_table[SB_AXIS_COUNT] = {
    [SB_AXIS_ALGO] = {
        REQUIRED(algo, TEXT), .rank = SB_BY_SORT,
        .option = "algo", .argument = "NAMES", .help = "Names of sorts, or globs such as 'cub-*'",
    },
    [SB_AXIS_BACKEND] = {
        REQUIRED(backend, TEXT), .rank = SB_BY_SORT,
        .option = "backend", .argument = "NAME", .help = "cuda, hip, emu or cpu",
    },
    [SB_AXIS_KEY] = {
        REQUIRED(key, TEXT), .rank = SB_BY_SHAPE, SETS(key, key, key), .member = nth_key,
        .option = "key", .argument = "TYPE",
        .help = "u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 or f64",
        .sweep = "u32,f32", .label = "",
    },
    [SB_AXIS_VALUE] = {
        REQUIRED(value, TEXT), .rank = SB_BY_SHAPE, SETS(value, value, value), .member = nth_value,
        .option = "value", .argument = "TYPE",
        .help = "What moves with each key: none, u32 or u64. For an argsort or a top-k, the width "
                "of the indices: u32 (default) or u64",
        .defaults = {"none", "u32", "u32", "u32"}, .sweep = "none,u32", .label = "/",
    },
    [SB_AXIS_DIST] = {
        REQUIRED(dist, TEXT), .rank = SB_BY_KEYS, SETS(dist, distribution, distribution),
        .member = nth_dist,
        .option = "dist", .argument = "NAME", .help = "A distribution from `sortbench list dists`",
        .sweep = "uniform,duplicates,specials",
    },
    [SB_AXIS_ORDER] = {
        REQUIRED(order, TEXT), .rank = SB_BY_SHAPE, SETS(order, order, order), .member = nth_order,
        .option = "order", .argument = "ORDER",
        .help = "asc or desc (default: asc, but desc for a top-k)",
        .defaults = {"asc", "asc", "desc", "desc"},
    },
    [SB_AXIS_N] = {
        REQUIRED(n, COUNT), .rank = SB_BY_SIZE,
        .option = "n", .argument = "SIZE", .help = "Total keys, such as 1000, 2^20+1 or 1e6",
        .sweep = "1..2^24",
    },
    [SB_AXIS_SEGMENTS] = {
        REQUIRED(segments, TEXT), .rank = SB_BY_SHAPE, SETS(segments, segments, segments),
        .option = "segments", .argument = "FORM",
        .help = "none (default), rows:L, rows:L:PITCH, fixed:L, lognormal:MEAN, pareto:MIN, "
                "gaps:MAX, sparse:MAX, counted:PERCENT or file:F.npy",
        .defaults = {"none"}, .ranged = true,
    },
    [SB_AXIS_TIMING] = {
        REQUIRED(timing, TEXT), .rank = SB_BY_JOB, SETS(timing, timing, timing),
        .member = nth_timing,
        .option = "timing", .argument = "MODE",
        .help = "cold (default), warm, graph, wall (with transfers) or none",
        .defaults = {"cold"},
    },
    [SB_AXIS_BITS] = {
        OPTIONAL(bits, TEXT), .rank = SB_BY_SHAPE, SETS(bits, bits, bits),
        .option = "bits", .argument = "B:E",
        .help = "Compare integer keys on bits B up to but excluding E",
        .label = " bits=",
    },
    [SB_AXIS_FLOAT_ORDER] = {
        OPTIONAL(float_order, TEXT), .rank = SB_BY_SHAPE,
        SETS(float_order, names_float_order, float_order), .member = nth_float_order,
        .option = "float-order", .argument = "ORDER",
        .help = "total, zeros-equal, nan-largest or less (default: the sort's own)",
        .floats_only = true,
    },
    [SB_AXIS_WARP_SIZE] = {
        OPTIONAL(warp_size, COUNT), .rank = SB_BY_SORT,
        .option = "warp-size", .argument = "32|64", .help = "Lanes in the emulator's warps",
    },
    [SB_AXIS_OP] = {
        OPTIONAL(op, TEXT), .rank = SB_BY_JOB, SETS(op, op, k),
        .option = "op", .argument = "OP",
        .help = "sort (default), argsort, topk:K or topk-unordered:K",
        .defaults = {"sort"}, .ranged = true,
    },
    [SB_AXIS_BUFFERS] = {
        OPTIONAL(buffers, TEXT), .rank = SB_BY_JOB, SETS(buffers, buffers, buffers),
        .member = nth_buffers,
        .option = "buffers", .argument = "FORM",
        .help = "keep (default: the input is not written), double (both buffers may be) or in-place",
        .defaults = {"keep"}, .label = " buffers=",
    },
    [SB_AXIS_ANY_NAN] = {
        OPTIONAL(any_nan, FLAG), .rank = SB_BY_SHAPE, SETS(any_nan, any_nan, any_nan),
        .option = "any-nan", .help = "A NaN may come back as another NaN",
        .floats_only = true,
    },
};
/* clang-format on */
