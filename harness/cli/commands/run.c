/* sortbench run: turns the command line into a request for a sweep. */
#include "base/paths.h"
#include "harness/cli/commands.h"
#include "harness/cli/trial_options.h"
#include "harness/run/sweep.h"

#include <stdlib.h>
#include <string.h>

enum { TIMING = 0x100, SAMPLES, SHARD, STRICT, OUT, RESUME, FORCE, QUIET };

typedef struct arguments {
    sb_request request;
    sb_trial_options trial;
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
    {0, 0, 0, 0, "Output:", SB_OWN_GROUP},
    {"out", OUT, "FILE", 0, "Where records go (default: a new file under results/; - is stdout)",
     0},
    {"resume", RESUME, 0, 0, "Add to the --out file the cases that it lacks", 0},
    {"force", FORCE, 0, 0, "Replace the --out file", 0},
    {"quiet", QUIET, 0, 0, "Print only failures", 0},
    {0},
};

static const struct argp_child children[] = {{.argp = &sb_trial_argp}, {0}};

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

static bool finish(sb_trial_options *trial, sb_request *request, sb_error *error) {
    if (request->out_mode == SB_WRITE_APPEND &&
        (!request->out || sb_is_standard_stream(request->out)))
        return SB_FAIL(error, SB_EXIT_USAGE, "--resume needs a file: name it with --out");
    if (trial->source.path && trial->axes.lists.distribution_count > 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "give either --input or --dist, not both");
    request->setup = sb_trial_setup(trial);
    if (!request->setup.algos)
        request->setup.algos = "all";
    request->lists = &trial->axes.lists;
    if (!request->timings)
        request->timings = SB_BIT(SB_TIMING_COLD);
    return sb_check_trial_outputs(trial, request->out, NULL, error);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    sb_request *request = &a->request;
    sb_error error;
    bool ok = true;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &a->trial;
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
                     "unexpected '%s': give a file with --input, join a list with commas, "
                     "and quote a glob",
                     text);
        break;
    case ARGP_KEY_END:
        ok = finish(&a->trial, request, &error);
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
    const sb_axis_lists *lists = &a->trial.axes.lists;
    do {
        const sb_key *type = lists->key_count ? &lists->keys[given->count] : NULL;
        if (!sb_load_input(&a->trial.source, type, a->trial.seed, &given->files[given->count],
                           error))
            return false;
    } while (++given->count < lists->key_count);
    return name_given_keys(&a->trial.source, given, error);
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
    sb_free_trial_options(&a->trial);
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {
        .options = options, .parser = parse, .doc = help, .children = children};
    char *command = join_command(argc, argv);
    arguments a = {.request = {.shard_count = 1, .command = command}, .trial.timeout = -1};
    sb_parse_arguments(&argp, argc, argv, &a);
    const bool ready = (command || SB_OUT_OF_MEMORY(error)) &&
                       (!a.trial.source.path || load_given_keys(&a, error));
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
