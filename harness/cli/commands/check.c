/* sortbench check: turns the command line into a request for the conformance suite. */
#include "harness/check/command.h"
#include "harness/check/suite.h"
#include "harness/cli/commands.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"

enum {
    BUDGET = 0x100,
    QUICK,
    HUGE_COUNTS,
    CONDITIONS,
    NO_SHRINK,
    PART,
    SKIP,
    REPEATS,
    STREAMS,
    KEEP_GOING,
    STRICT,
    SAVE,
    JUNIT,
    OUT,
    FORCE
};
enum { SUITE_GROUP = SB_OWN_GROUP, OUTPUT_GROUP };
enum {
    DEFAULT_TIMEOUT = 20,
    DEFAULT_STREAMS = 4,
    LONGEST_BUDGET = 10000000,
    MOST_REPEATS = 100000000
};

typedef struct arguments {
    sb_check_request request;
    uint32_t skipped_parts;
    sb_options options;
    sb_conditions conditions;
    sb_key_file file;
} arguments;

static const char help[] =
    "Try hard to make sorts fail; shrink each failure to a small input, and name its kind.\n"
    "Without --algo it checks the plug-ins' sorts, or else all. A case may take 20 s.\n"
    "An axis narrows the suite; unset, it takes all that a sort declares.\v"
    "Parts, in order: lengths types operations padding floats ties zero-one thresholds bits "
    "segments warps buffers distributions shortcuts tiles sequences graphs repeats streams many "
    "races large huge contract random.\n\n"
    "Conditions: plain, input-shift=N, output-shift=N, value-shift=N, fence=end|start, "
    "scratch=ones|zeroed|used|short, graph, late-input, padding-values, indices-only, runs=N, "
    "streams=N, schedule=N.\n\n"
    "Examples:\n"
    "  sortbench check --plugin ./libmine.so\n"
    "  sortbench check --algo 'cub-*' --key f32 --keep-going\n"
    "  sortbench check --algo auto --op argsort,topk:50 --buffers keep\n"
    "  sortbench check --budget 180 --junit check.xml\n"
    "  sortbench check --algo radix --part streams --repeats 10000 --n 2^16\n\n"
    "Exit status: 0 all passed; 1 a sort was wrong, crashed, hung or declined most cases; 2 bad "
    "usage, or no case could "
    "run; 5 the machine cannot do it.";

static const struct argp_option options[] = {
    {0, 0, 0, 0, "The suite:", SUITE_GROUP},
    {"budget", BUDGET, "SECONDS", 0, "Go on with random cases for this long, over all the sorts",
     0},
    {"quick", QUICK, 0, 0, "A small sample of each part, for slow tools such as sanitizers", 0},
    {"huge", HUGE_COUNTS, 0, 0,
     "Also try counts around 2^31, 2^32 and the declared maximum, as memory allows", 0},
    {"conditions", CONDITIONS, "LIST", 0, "Call the sort under these conditions only", 0},
    {"part", PART, "NAMES", 0, "Run these parts only", 0},
    {"skip", SKIP, "NAMES", 0, "Leave out these parts", 0},
    {"repeats", REPEATS, "N", 0, "Runs of each case in the parts repeats and streams", 0},
    {"streams", STREAMS, "N", 0, "Streams at once, each with a host thread (default 4)", 0},
    {"keep-going", KEEP_GOING, 0, 0, "After a failure, go on to the sort's next part", 0},
    {"no-shrink", NO_SHRINK, 0, 0, "Report a failure as it was found, with no kind", 0},
    {"strict", STRICT, 0, 0, "Fail on input outside a sort's contract too", 0},
    {0, 0, 0, 0, "Output:", OUTPUT_GROUP},
    {"save", SAVE, "DIR", 0, "Where shrunk inputs go (default results/failures)", 0},
    {"junit", JUNIT, "FILE", 0, "Write a JUnit report, with a test for each part of each sort", 0},
    {"out", OUT, "FILE", 0, "Write a record for each finding", 0},
    {"force", FORCE, 0, 0, "Replace the --out file", 0},
    {0},
};

static bool add_parts(const char *list, uint32_t *parts, sb_error *error) {
    const char *names[SB_PART_COUNT];
    for (size_t part = 0; part < SB_PART_COUNT; part++)
        names[part] = sb_parts[part].name;
    return sb_add_names("part", list, names, SB_PART_COUNT, parts, error);
}

static bool parse_count(const char *option, const char *text, unsigned least, unsigned most,
                        unsigned *count, sb_error *error) {
    uint64_t number = 0;
    const bool ok = sb_parse_number(option, text, least, most, &number, error);
    *count = (unsigned)number;
    return ok;
}

/* Every form of segments must have a number of keys for every number of rows. */
static bool check_rows(const sb_choices *axes, sb_error *error) {
    const sb_choice_list *forms = &axes->on[SB_AXIS_SEGMENTS];
    bool ok = true;
    for (size_t i = 0; ok && axes->rows.count && i < sb_most(forms->count, 1); i++) {
        sb_sizes sizes = {0};
        ok =
            sb_sizes_for(axes, forms->count ? &forms->items[i].axes : &(sb_case){0}, &sizes, error);
        sb_free_sizes(&sizes);
    }
    return ok;
}

static bool finish(arguments *a, sb_error *error) {
    const sb_choices *axes = &a->options.axes;
    if (a->options.source.path && (axes->on[SB_AXIS_DIST].count || axes->sizes.count ||
                                   axes->rows.count || axes->on[SB_AXIS_KEY].count > 1))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "--input takes no --dist, --n or --rows, and one --key at most");
    if (!check_rows(axes, error))
        return false;
    sb_check_request *request = &a->request;
    for (size_t part = 0; part < SB_PART_COUNT; part++)
        request->huge |= request->parts & SB_BIT(part) && sb_parts[part].run == sb_part_huge;
    request->parts = (request->parts ? request->parts : UINT32_MAX) & ~a->skipped_parts;
    request->axes = axes;
    request->setup = a->options.setup;
    return sb_check_named_outputs(&a->options, request->records_path, request->junit_path, error);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    sb_check_request *request = &a->request;
    sb_error error;
    bool ok = true;
    switch (key) {

    case BUDGET:
        ok = parse_count("--budget", text, 0, LONGEST_BUDGET, &request->budget, &error);
        break;
    case QUICK:
        request->quick = true;
        break;
    case HUGE_COUNTS:
        request->huge = true;
        break;
    case NO_SHRINK:
        request->no_shrink = true;
        break;
    case CONDITIONS:
        request->conditions = &a->conditions;
        ok = sb_parse_conditions(text, &a->conditions, &error);
        break;
    case PART:
    case SKIP:
        ok = add_parts(text, key == PART ? &request->parts : &a->skipped_parts, &error);
        break;
    case REPEATS:
        ok = parse_count("--repeats", text, 1, MOST_REPEATS, &request->repeats, &error);
        break;
    case STREAMS:
        ok = parse_count("--streams", text, 2, SB_MAX_STREAMS, &request->streams, &error);
        break;
    case KEEP_GOING:
        request->keep_going = true;
        break;
    case STRICT:
        request->strict = true;
        break;
    case SAVE:
        request->save_folder = text;
        break;
    case JUNIT:
        request->junit_path = text;
        break;
    case OUT:
        request->records_path = text;
        break;
    case FORCE:
        request->force = true;
        break;

    default:
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

static bool load_file(arguments *a, sb_error *error) {
    sb_choices *axes = &a->options.axes;
    sb_case first = sb_first_case(axes);
    if (!sb_load_input(&a->options.source, axes->on[SB_AXIS_KEY].count ? &first.key : NULL,
                       a->options.setup.seed, &a->file, error) ||
        !sb_adopt_rows(&a->file, &first.segments, error))
        return false;
    sb_name_file(&a->options.source, &first);
    a->request.input_name = first.file_name;
    a->request.input_options = first.file_options;
    a->request.input = &a->file.keys;
    return !a->file.has_rows ||
           sb_choose(axes, SB_AXIS_SEGMENTS, sb_axis_table[SB_AXIS_SEGMENTS].print(&first), error);
}

/* A range must suit at least one of the key types that are tried. */
static bool check_bits(const arguments *a, sb_error *error) {
    const sb_choice_list *ranges = &a->options.axes.on[SB_AXIS_BITS];
    const sb_choice_list *keys = &a->options.axes.on[SB_AXIS_KEY];
    for (size_t i = 0; i < ranges->count; i++) {
        const sb_bits bits = ranges->items[i].axes.bits;
        const sb_key widest = a->request.input ? a->file.keys.type : SB_U64;
        bool suits = !keys->count && sb_check_bits(bits, widest, error);
        for (size_t k = 0; k < keys->count && !suits; k++)
            suits = sb_check_bits(bits, keys->items[k].axes.key, error);
        if (!suits)
            return false;
    }
    *error = (sb_error){0};
    return true;
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    static const struct argp argp = {.options = options, .parser = parse, .doc = help};
    static const sb_usage usage = {
        .own = &argp, .takes = SB_TAKES_SWEEP, .without = SB_BIT(SB_AXIS_TIMING)};
    arguments a = {.request = {.streams = DEFAULT_STREAMS, .save_folder = "results/failures"},
                   .options.setup.timeout = DEFAULT_TIMEOUT,
                   .conditions = {.runs = 1, .streams = 1}};
    sb_parse_command(&usage, argc, argv, &a, &a.options);
    const bool ready = finish(&a, error) && (!a.options.source.path || load_file(&a, error)) &&
                       check_bits(&a, error);
    const sb_exit code = ready ? sb_check(&a.request, error) : error->code;
    sb_free_keys(&a.file.keys);
    sb_free_choices(&a.options.axes);
    return code;
}

const sb_command sb_check_command = {
    .name = "check",
    .summary = "The conformance suite: try hard to make sorts fail",
    .run = run,
};
