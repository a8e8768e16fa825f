/* sortbench gen: writes the very keys and segments that a sweep would generate. */
#include "base/paths.h"
#include "datasets/npy.h"
#include "datasets/offsets_file.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"

typedef struct request {
    sb_axis_options axes;
    uint64_t seed;
    const char *output;
    const char *offsets;
} request;

enum { OUTPUT = 0x100, OFFSETS };

static const struct argp_option options[] = {
    {"output", OUTPUT, "FILE.npy", 0, "Where the keys go; - is standard output", 0},
    {"offsets", OFFSETS, "FILE.npy", 0, "Where the int64 offsets of --segments go", 0},
    {0},
};

static bool fills_whole_rows(const sb_axis_lists *lists) {
    const sb_segment_spec spec = lists->segments[0].spec;
    return spec.form == SB_FORM_ROWS && !spec.pitch &&
           lists->sizes.items[0].count % spec.length == 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &r->axes;
        state->child_inputs[3] = &r->seed;
        return 0;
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
        if (!r->output || r->axes.lists.sizes.count == 0)
            argp_error(state, "%s is required", r->output ? "--n" : "--output");
        else if (r->axes.lists.segments[0].spec.form != SB_FORM_NONE && !r->offsets &&
                 !fills_whole_rows(&r->axes.lists))
            argp_error(state, "--segments needs --offsets, unless it is rows:L and L divides --n");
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
           "  sortbench gen --n 2^20 --segments rows:128 --output matrix.npy\n"
           "  sortbench gen --n 1e6 --segments pareto:8 --output k.npy --offsets o.npy",
    .children = (const struct argp_child[]){{.argp = &sb_generator_argp},
                                            {.argp = &sb_key_argp},
                                            {.argp = &sb_segments_argp},
                                            {.argp = &sb_seed_argp},
                                            {0}},
};

static bool generate(const request *r, sb_error *error) {
    const sb_axis_lists *lists = &r->axes.lists;
    const uint64_t count = lists->sizes.items[0].count;
    const sb_segment_spec spec = lists->segments[0].spec;
    sb_key_file keys = {0}, offsets = {0};
    if (fills_whole_rows(lists) && !r->offsets)
        keys =
            (sb_key_file){.has_rows = true, .rows = count / spec.length, .row_length = spec.length};
    sb_segments segments = {0};
    const bool written =
        sb_check_outputs(r->output, r->offsets, &spec.path, 1, error) &&
        sb_check_npy_name(r->output, error) && sb_check_npy_name(r->offsets, error) &&
        sb_generate_keys(lists->distributions[0], lists->key_count ? lists->keys[0] : SB_U32, count,
                         r->seed, &keys.keys, error) &&
        (!r->offsets || (sb_generate_segments(spec, count, r->seed, &segments, error) &&
                         sb_offsets_array(&segments, count, &offsets, error))) &&
        sb_write_arrays(r->output, &keys, r->offsets, &offsets, error);
    sb_free_segments(&segments);
    sb_free_keys(&offsets.keys);
    sb_free_keys(&keys.keys);
    return written;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    request r = {.axes.single = true};
    sb_parse_arguments(&parser, argc, argv, &r);
    const bool written = generate(&r, error);
    sb_free_axis_lists(&r.axes.lists);
    return written ? SB_EXIT_OK : error->code;
}

const sb_command sb_gen_command = {
    .name = "gen", .summary = "Write generated keys to a .npy file", .run = run};
