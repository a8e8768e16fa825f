/* sortbench gen: writes the very keys and segments that a sweep would generate. */
#include "datasets/npy.h"
#include "datasets/offsets_file.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"

typedef struct request {
    sb_options options;
    const char *output;
    const char *offsets;
} request;

enum { OUTPUT = 0x100, OFFSETS };

static const struct argp_option options[] = {
    {0, 0, 0, 0, "Output:", SB_OWN_GROUP},
    {"output", OUTPUT, "FILE.npy", 0, "Where the keys go; - is standard output", 0},
    {"offsets", OFFSETS, "FILE.npy", 0, "Where the int64 offsets of --segments go", 0},
    {0},
};

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    switch (key) {
    case OUTPUT:
        r->output = text;
        return 0;
    case OFFSETS:
        r->offsets = text;
        return 0;
    case ARGP_KEY_ARG:
        argp_error(state, "unexpected '%s': a value follows its option, as in --output FILE", text);
        return 0;
    case ARGP_KEY_END:
        if (!r->output)
            argp_error(state, "--output is required");
        if (r->options.axes.sizes.count + r->options.axes.rows.count == 0)
            argp_error(state, "--n is required, or else --rows");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Write generated keys to a .npy file. The default is uniform u32 keys.\v"
           "Examples:\n"
           "  sortbench gen --dist specials --n 2^20 --key f32 --output keys.npy\n"
           "  sortbench gen --rows 4096 --segments rows:128 --output matrix.npy\n"
           "  sortbench gen --n 1e6 --segments pareto:8 --output k.npy --offsets o.npy",
};

static bool choose_case(const sb_options *o, sb_case *axes, sb_error *error) {
    *axes = sb_first_case(&o->axes);
    axes->seed = o->setup.seed;
    sb_sizes sizes = {0};
    const bool sized = sb_sizes_for(&o->axes, axes, &sizes, error);
    axes->n = sized ? sizes.items[0].count : 0;
    sb_free_sizes(&sizes);
    return sized;
}

static bool generate(const request *r, const sb_case *axes, sb_error *error) {
    const sb_segment_spec spec = axes->segments;
    sb_key_file keys = {0}, offsets = {0};
    if (spec.form != SB_FORM_NONE && !r->offsets) {
        if (spec.form != SB_FORM_ROWS || spec.pitch || axes->n % spec.length != 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "--segments needs --offsets, unless it is rows:L and L divides --n");
        keys = (sb_key_file){
            .has_rows = true, .rows = axes->n / spec.length, .row_length = spec.length};
    }
    sb_segments segments = {0};
    const bool written =
        sb_check_named_outputs(&r->options, r->output, r->offsets, error) &&
        sb_check_npy_name(r->output, error) && sb_check_npy_name(r->offsets, error) &&
        sb_generate_keys(axes->distribution, axes->key, axes->n, axes->seed, &keys.keys, error) &&
        (!r->offsets || (sb_generate_segments(spec, axes->n, axes->seed, &segments, error) &&
                         sb_offsets_array(&segments, axes->n, &offsets, error))) &&
        sb_write_arrays(r->output, &keys, r->offsets, &offsets, error);
    sb_free_segments(&segments);
    sb_free_keys(&offsets.keys);
    sb_free_keys(&keys.keys);
    return written;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    const sb_usage usage = {.own = &parser,
                            .takes = SB_TAKES_AXES | SB_TAKES_ROWS | SB_TAKES_SEED,
                            .without = ~(SB_BIT(SB_AXIS_KEY) | SB_BIT(SB_AXIS_DIST) |
                                         SB_BIT(SB_AXIS_N) | SB_BIT(SB_AXIS_SEGMENTS))};
    request r = {0};
    sb_parse_command(&usage, argc, argv, &r, &r.options);
    sb_case axes;
    const bool written = choose_case(&r.options, &axes, error) && generate(&r, &axes, error);
    sb_free_choices(&r.options.axes);
    return written ? SB_EXIT_OK : error->code;
}

const sb_command sb_gen_command = {
    .name = "gen", .summary = "Write generated keys to a .npy file", .run = run};
