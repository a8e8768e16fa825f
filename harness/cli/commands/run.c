/* sortbench run: turns the command line into a request for a sweep. */
#include "base/paths.h"
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"
#include "harness/execute/executor.h"
#include "harness/run/sweep.h"

enum { SAMPLES = 0x100, SHARD, STRICT, OUT, RESUME, FORCE, QUIET };

typedef struct arguments {
    sb_request request;
    sb_options options;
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
    "  sortbench --op topk:1..1024:pow2 --key bf16 --segments rows:2^17 --rows 64\n"
    "  sortbench --key f32 --input places.csv --column longitude\n"
    "  sortbench --shard 0/4 --out part0.jsonl --resume\n\n"
    "Exit status: 0 all well; 1 a sort was wrong, crashed or hung; 2 bad usage, or no case could "
    "run; 5 the machine cannot do it.";

static const struct argp_option options[] = {
    {0, 0, 0, 0, "The sweep:", SB_OWN_GROUP},
    {"samples", SAMPLES, "N", 0, "Samples a case (default: 15 to 50, fewer for slow cases)", 0},
    {"shard", SHARD, "I/N", 0, "Run part I, from 0, of N parts of about equal cost", 0},
    {"strict", STRICT, 0, 0, "Fail on input outside a sort's contract too", 0},
    {0, 0, 0, 0, "Output:", SB_OWN_GROUP + 1},
    {"out", OUT, "FILE", 0, "Where records go (default: a new file under results/; - is stdout)",
     0},
    {"resume", RESUME, 0, 0, "Add to the --out file the cases that it lacks", 0},
    {"force", FORCE, 0, 0, "Replace the --out file", 0},
    {"quiet", QUIET, 0, 0, "Print only failures", 0},
    {0},
};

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

static bool check_arguments(const arguments *a, sb_error *error) {
    const char *out = a->request.out;
    if (a->request.out_mode == SB_WRITE_APPEND && (!out || sb_is_standard_stream(out)))
        return SB_FAIL(error, SB_EXIT_USAGE, "--resume needs a file: name it with --out");
    if (a->options.source.path && sb_choice_count(&a->options.axes, SB_AXIS_DIST) > 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "give either --input or --dist, not both");
    return sb_check_named_outputs(&a->options, out, NULL, error);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    sb_request *request = &a->request;
    sb_error error;
    bool ok = true;
    switch (key) {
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
        ok = check_arguments(a, &error);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

/* Reads --input as each type that was chosen, or else as its own. */
static bool load_files(arguments *a, sb_error *error) {
    const sb_key_source *source = &a->options.source;
    const sb_choice_list *keys = &a->options.axes.on[SB_AXIS_KEY];
    sb_key_file file;
    for (size_t i = 0; i == 0 || i < keys->count; i++) {
        const sb_key *type = keys->count ? &keys->items[i].axes.key : NULL;
        if (!sb_load_input(source, type, a->options.setup.seed, &file, error))
            return false;
        a->request.files[file.keys.type] = file;
    }
    sb_name_file(source, &a->request.base);
    return sb_choose(&a->options.axes, SB_AXIS_KEY, sb_key_name(file.keys.type), error);
}

static const char *join_command(int argc, char **argv) {
    sb_builder command;
    fputs("sortbench run", sb_begin_text(&command));
    for (int i = 1; i < argc; i++) {
        fputc(' ', command.stream);
        sb_print_shell_word(command.stream, argv[i]);
    }
    return sb_end_text(&command);
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {.options = options, .parser = parse, .doc = help};
    arguments a = {
        .request = {.choices = &a.options.axes,
                    .shard_count = 1,
                    .command = join_command(argc, argv)},
        .options.setup.timeout = -1,
    };
    sb_parse_command(&(sb_usage){.own = &argp, .takes = SB_TAKES_SWEEP}, argc, argv, &a,
                     &a.options);
    a.request.setup = a.options.setup;
    const bool ready = !a.options.source.path || load_files(&a, error);
    const sb_exit code = ready ? sb_sweep(&a.request, error) : error->code;
    for (sb_key key = 0; key <= SB_F64; key++)
        sb_free_keys(&a.request.files[key].keys);
    sb_free_choices(&a.options.axes);
    return code;
}

const sb_command sb_run_command = {
    .name = "run",
    .summary = "Check, then time, every case of a sweep",
    .run = run,
};
