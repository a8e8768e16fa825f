/* sortbench run: turns the command line into a request for a sweep. */
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"
#include "harness/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

enum { TIMING = 0x100, SAMPLES, SHARD, STRICT, OUT, RESUME, FORCE, QUIET };
enum { SORTS_GROUP = 1, BACKEND_GROUP, PROBLEM_GROUP, FILE_GROUP, OUTPUT_GROUP };

typedef struct arguments {
    sb_request request;
    sb_algo_options algos;
    sb_axis_options axes;
    sb_key_source source;
} arguments;

static const char help[] =
    "Check, then time, every case of a sweep. Print a summary and write records.\n"
    "An axis takes a comma-separated list, and the sweep is their product. Unset:\n"
    "  --algo all --n 1..2^24 --key u32,f32 --value none,u32\n"
    "  --dist uniform,duplicates,specials\v"
    "Examples:\n"
    "  sortbench --algo all --n 1..2^24\n"
    "  sortbench --algo 'segmented,cub-seg*' --n 2^24 --segments fixed:128,pareto:8\n"
    "  sortbench --algo radix,cpu-radix --n 2^10..2^24:pow2 --timing wall\n"
    "  sortbench --key f32 --input places.csv --column longitude\n"
    "  sortbench --shard 0/4 --out part0.jsonl --resume\n\n"
    "Exit status: 0 all well; 1 a sort was wrong, crashed or hung; 2 bad usage, or no case could "
    "run; 5 the machine cannot do it.";

static const struct argp_option options[] = {
    {"timing", TIMING, "MODES", 0, "cold (default), warm, graph, wall (with transfers) or none", 0},
    {"samples", SAMPLES, "N", 0, "Samples a case (default: 15 to 50, fewer for slow cases)", 0},
    {"shard", SHARD, "I/N", 0, "Run part I, from 0, of N parts of about equal cost", 0},
    {"strict", STRICT, 0, 0, "Fail on input outside a sort's contract too", 0},
    {0, 0, 0, 0, "Output:", OUTPUT_GROUP},
    {"out", OUT, "FILE", 0, "Where records go (default: a new file under results/; - is stdout)",
     0},
    {"resume", RESUME, 0, 0, "Add to that file the cases that it lacks", 0},
    {"force", FORCE, 0, 0, "Replace that file", 0},
    {"quiet", QUIET, 0, 0, "Print only failures", 0},
    {0},
};

static const struct argp_child children[] = {
    {&sb_algo_argp, 0, "Sorts:", SORTS_GROUP},
    {&sb_backend_argp, 0, "Where they run:", BACKEND_GROUP},
    {&sb_axes_argp, 0, "Problems:", PROBLEM_GROUP},
    {&sb_file_argp, 0, "Keys from a file, in place of --dist:", FILE_GROUP},
    {.argp = &sb_seed_argp},
    {.argp = &sb_timeout_argp},
    {.argp = &sb_unguarded_argp},
    {0},
};

static void attach_children(arguments *a, struct argp_state *state) {
    sb_request *request = &a->request;
    void *const inputs[] = {&a->algos,      &request->device,  &a->axes,           &a->source,
                            &request->seed, &request->timeout, &request->unguarded};
    memcpy(state->child_inputs, inputs, sizeof inputs);
}

static bool parse_shard(const char *text, sb_request *request, sb_error *error) {
    const char *slash = strchr(text, '/');
    if (slash && sb_parse_number("", slash + 1, 1, SB_MAX_SHARDS, &request->shard_count, error) &&
        sb_parse_number("", sb_format("%.*s", (int)(slash - text), text).text, 0,
                        request->shard_count - 1, &request->shard, error))
        return true;
    return SB_FAIL(error, SB_EXIT_USAGE,
                   "--shard '%s': expected I/N, with I from 0 to N - 1 and N at most %d", text,
                   SB_MAX_SHARDS);
}

static bool set_out_mode(sb_request *request, sb_write_mode mode, sb_error *error) {
    if (request->out_mode != SB_WRITE_NEW && request->out_mode != mode)
        return SB_FAIL(error, SB_EXIT_USAGE, "give either --resume or --force, not both");
    request->out_mode = mode;
    return true;
}

static bool finish(arguments *a, sb_error *error) {
    sb_request *request = &a->request;
    if (request->out_mode == SB_WRITE_APPEND && (!request->out || strcmp(request->out, "-") == 0))
        return SB_FAIL(error, SB_EXIT_USAGE, "--resume needs a file: name it with --out");
    if (a->source.path && a->axes.lists.distribution_count > 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "give either --input or --dist, not both");
    request->algos = a->algos.list ? a->algos.list : "all";
    request->plugins = a->algos.plugins;
    request->plugin_count = a->algos.plugin_count;
    request->lists = &a->axes.lists;
    if (!request->timings)
        request->timings = SB_BIT(SB_TIMING_COLD);
    return true;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    sb_request *request = &a->request;
    sb_error error;
    bool ok = true;
    switch (key) {
    case ARGP_KEY_INIT:
        attach_children(a, state);
        break;
    case TIMING:
        ok = sb_add_names("timing mode", text, sb_timing_names, SB_TIMING_COUNT, &request->timings,
                          &error);
        break;
    case SAMPLES:
        ok = sb_parse_number("--samples", text, 1, SB_MAX_SAMPLES, &request->samples, &error);
        break;
    case SHARD:
        ok = parse_shard(text, request, &error);
        break;
    case STRICT:
        request->strict = true;
        break;
    case OUT:
        request->out = text;
        break;
    case RESUME:
    case FORCE:
        ok = set_out_mode(request, key == RESUME ? SB_WRITE_APPEND : SB_WRITE_REPLACE, &error);
        break;
    case QUIET:
        request->quiet = true;
        break;
    case ARGP_KEY_ARG:
        ok = SB_FAIL(&error, SB_EXIT_USAGE,
                     "unexpected '%s': join a list with commas, and quote a glob", text);
        break;
    case ARGP_KEY_END:
        ok = finish(a, &error);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

static bool name_given_keys(const sb_key_source *source, sb_given_keys *given, sb_error *error) {
    if (asprintf(&given->name, "file:%s%s%s%s", source->path, source->column ? ":" : "",
                 source->column ? source->column : "", source->shuffle ? ":shuffled" : "") < 0)
        given->name = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&given->options, &length);
    if (stream) {
        sb_print_file_options(stream, source);
        fclose(stream);
    }
    return (given->name && given->options) || SB_OUT_OF_MEMORY(error);
}

static bool load_given_keys(arguments *a, sb_error *error) {
    sb_given_keys *given = &a->request.given;
    const sb_axis_lists *lists = &a->axes.lists;
    do {
        const sb_key *type = lists->key_count ? &lists->keys[given->count] : NULL;
        if (!sb_load_input(&a->source, type, a->request.seed, &given->files[given->count], error))
            return false;
    } while (++given->count < lists->key_count);
    return name_given_keys(&a->source, given, error);
}

/* The caller frees it. Null without memory. */
static char *join_command(int argc, char **argv) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    fputs("sortbench run", stream);
    for (int i = 1; i < argc; i++) {
        fputc(' ', stream);
        sb_print_shell_word(stream, argv[i]);
    }
    fclose(stream);
    return text;
}

static void free_arguments(arguments *a) {
    sb_given_keys *given = &a->request.given;
    while (given->count > 0)
        sb_free_keys(&given->files[--given->count].keys);
    free(given->name);
    free(given->options);
    free(a->algos.list);
    sb_free_axis_lists(&a->axes.lists);
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {
        .options = options, .parser = parse, .doc = help, .children = children};
    char *command = join_command(argc, argv);
    arguments a = {.request = {.shard_count = 1, .timeout = -1, .command = command}};
    const bool ready =
        ((command && argp_parse(&argp, argc, argv, 0, NULL, &a) == 0) || SB_OUT_OF_MEMORY(error)) &&
        (!a.source.path || load_given_keys(&a, error));
    const sb_exit code = ready ? sb_sweep(&a.request, error) : error->code;
    free_arguments(&a);
    free(command);
    return code;
}

const sb_command sb_run_command = {
    .name = "run",
    .summary = "Check, then time, every case of a sweep",
    .run = run,
};
