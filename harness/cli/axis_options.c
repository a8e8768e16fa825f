/* The options that describe a problem. */
#include "harness/cli/options.h"

/* An option's key is its axis, moved past the keys of one-letter options. */
enum { FIRST_KEY = 0x100 };

static const struct argp_option generator_options[] = {
    {"n", FIRST_KEY + SB_LIST_SIZE, "SIZE", 0, "Total keys, such as 1000, 2^20+1 or 1e6", 0},
    {"dist", FIRST_KEY + SB_LIST_DISTRIBUTION, "NAME", 0,
     "A distribution from `sortbench list dists`", 0},
    {0},
};

static const struct argp_option key_options[] = {
    {"key", FIRST_KEY + SB_LIST_KEY, "TYPE", 0, "u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 or f64",
     0},
    {0},
};

static const struct argp_option value_options[] = {
    {"value", FIRST_KEY + SB_LIST_VALUE, "TYPE", 0, "What moves with each key: none, u32 or u64",
     0},
    {0},
};

static const struct argp_option order_options[] = {
    {"order", FIRST_KEY + SB_LIST_ORDER, "ORDER", 0, "asc (default) or desc", 0},
    {"bits", FIRST_KEY + SB_LIST_BITS, "B:E", 0,
     "Compare integer keys on bits B up to but excluding E", 0},
    {"float-order", FIRST_KEY + SB_LIST_FLOAT_ORDER, "ORDER", 0,
     "total, zeros-equal, nan-largest or less (default: the sort's own)", 0},
    {0},
};

static const struct argp_option segments_options[] = {
    {"segments", FIRST_KEY + SB_LIST_SEGMENTS, "FORM", 0,
     "none (default), rows:L, fixed:L, lognormal:MEAN, pareto:MIN, gaps:MAX or file:F.npy", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    if (key < FIRST_KEY || key > FIRST_KEY + SB_LIST_SEGMENTS)
        return ARGP_ERR_UNKNOWN;
    sb_axis_options *axes = state->input;
    const sb_list axis = (sb_list)(key - FIRST_KEY);
    sb_error error;
    bool ok = sb_add_to_axis(&axes->lists, axis, text, &error);
    if (ok && axes->single && sb_axis_length(&axes->lists, axis) > 1)
        ok = SB_FAIL(&error, SB_EXIT_USAGE, "'%s': this command takes one value an option", text);
    return sb_accept_option(state, ok, &error);
}

const struct argp sb_generator_argp = {.options = generator_options, .parser = parse};
const struct argp sb_key_argp = {.options = key_options, .parser = parse};
const struct argp sb_value_argp = {.options = value_options, .parser = parse};
const struct argp sb_order_argp = {.options = order_options, .parser = parse};
const struct argp sb_segments_argp = {.options = segments_options, .parser = parse};

static const struct argp_child all_axes[] = {
    {.argp = &sb_generator_argp}, {.argp = &sb_key_argp},      {.argp = &sb_value_argp},
    {.argp = &sb_order_argp},     {.argp = &sb_segments_argp}, {0},
};

static error_t share_input(int key, char *text, struct argp_state *state) {
    (void)text;
    for (size_t i = 0; key == ARGP_KEY_INIT && all_axes[i].argp; i++)
        state->child_inputs[i] = state->input;
    return ARGP_ERR_UNKNOWN;
}

const struct argp sb_axes_argp = {.parser = share_input, .children = all_axes};
