#include "harness/cli/options.h"

#include "base/paths.h"
#include "harness/cli/file_options.h"

#include <limits.h>
#include <stdlib.h>

/* The key of an axis's option is FIRST_AXIS plus the axis. */
enum {
    ALGO = 0x100,
    EXCLUDE,
    PLUGIN,
    BACKEND,
    DEVICE,
    WARP_SIZE,
    SMS,
    SHARED_KIB,
    ROWS,
    SEED,
    TIMEOUT,
    UNGUARDED,
    FIRST_AXIS,
    INCLUDE_DIR = 'I',
    DEFINE = 'D',
};
enum { SORTS_GROUP = 1, BACKEND_GROUP, AXES_GROUP, INPUT_GROUP };
enum { LONGEST_TIMEOUT = 1000000 };

// clang-format off
#define PLUGIN_OPTION {"plugin", PLUGIN, "FILE", 0, "More sorts, from a .so, .cu or .py file; may be repeated", 0}
#define INCLUDE_OPTION {"include-dir", INCLUDE_DIR, "DIR", 0, "Where a .cu file's headers are", 0}
#define DEFINE_OPTION {"define", DEFINE, "NAME[=VALUE]", 0, "A macro for .cu files", 0}
// clang-format on

/* Each is offered to a command that takes any member of its set. */
static const struct {
    uint32_t takers;
    struct argp_option option;
} fixed_options[] = {
    {SB_TAKES_SEED,
     {"seed", SEED, "N", 0, "The same seed gives the same keys on every machine (default 1)", 0}},
    {SB_TAKES_TIMEOUT, {"timeout", TIMEOUT, "SECONDS", 0, "The limit for one case; 0 for none", 0}},
    {SB_TAKES_UNGUARDED,
     {"unguarded", UNGUARDED, 0, 0, "Exact, unpoisoned buffers, for compute-sanitizer to watch",
      0}},
    {SB_TAKES_PLUGINS, PLUGIN_OPTION},
    {SB_TAKES_PLUGINS, INCLUDE_OPTION},
    {SB_TAKES_PLUGINS, DEFINE_OPTION},
    {SB_TAKES_PLUGINS, {"device", DEVICE, "N", 0, "Which GPU, from 0", 0}},

    {SB_TAKES_SORTS, {0, 0, 0, 0, "Sorts:", SORTS_GROUP}},
    {SB_TAKES_SORTS,
     {"algo", ALGO, "NAMES", 0, "Names from `sortbench list algos`, globs such as 'cub-*', or all",
      0}},
    {SB_TAKES_SORTS, {"exclude", EXCLUDE, "NAMES", 0, "Leave these sorts out", 0}},
    {SB_TAKES_SORTS, PLUGIN_OPTION},
    {SB_TAKES_SORTS, INCLUDE_OPTION},
    {SB_TAKES_SORTS, DEFINE_OPTION},

    {SB_TAKES_BACKEND, {0, 0, 0, 0, "Where they run:", BACKEND_GROUP}},
    {SB_TAKES_BACKEND,
     {"backend", BACKEND, "NAME", 0, "auto (default: the GPU, else the emulator), cuda, hip or emu",
      0}},
    {SB_TAKES_BACKEND, {"device", DEVICE, "N", 0, "Which GPU, from 0", 0}},
    {SB_TAKES_BACKEND,
     {"warp-size", WARP_SIZE, "32|64", 0, "Lanes in the emulator's warps; implies --backend emu",
      0}},
    {SB_TAKES_BACKEND, {"sms", SMS, "N", 0, "The emulator's SMs (default 1); likewise", 0}},
    {SB_TAKES_BACKEND,
     {"shared-kib", SHARED_KIB, "N", 0,
      "The most shared memory of a block: on a GPU a cap on our sorts, and on the emulator the "
      "limit for all (default 99)",
      0}},

    {SB_TAKES_AXES, {0, 0, 0, 0, "The problem:", AXES_GROUP}},
    {SB_TAKES_LISTS,
     {0, 0, 0, 0,
      "Problems (each takes a comma-separated list; those of names also take all; a size, a length "
      "or a K may be a range: A..B:pow2, A..B:+STEP, or A..B for both ends and each 2^k-1, 2^k, "
      "2^k+1 and 3*2^k between):",
      AXES_GROUP}},
    {SB_TAKES_FILTER,
     {0, 0, 0, 0,
      "Keep only the matching records (each takes a comma-separated list of values, globs and "
      "ranges; without the option, every value is kept):",
      AXES_GROUP}},
    {SB_TAKES_FILTER, {"exclude", EXCLUDE, "NAMES", 0, "Leave these sorts out", 0}},
    {SB_TAKES_ROWS, {"rows", ROWS, "R", 0, "In place of --n: this many rows or segments", 0}},
};
enum { FIXED_COUNT = sizeof fixed_options / sizeof *fixed_options };

typedef struct parsing {
    const sb_usage *usage;
    void *own_input;
    sb_options *options;
} parsing;

bool sb_add_names(const char *what, const char *list, const char *const *names, size_t count,
                  uint32_t *set, sb_error *error) {
    char *copy = strdup(list);
    bool ok = copy || SB_OUT_OF_MEMORY(error);
    for (char *rest = copy; ok && rest;) {
        size_t index = 0;
        ok = sb_find_name(what, strsep(&rest, ","), names, count, &index, error);
        *set |= SB_BIT(index);
    }
    free(copy);
    return ok;
}

error_t sb_accept_option(const struct argp_state *state, bool ok, const sb_error *error) {
    if (!ok)
        argp_failure(state, (int)error->code, 0, "%s", error->message);
    return 0;
}

/* An option that is given again adds to its list. */
static bool join(const char **list, const char *text) {
    *list = *list ? sb_intern_format("%s,%s", *list, text) : text;
    return true;
}

static bool add_to_axis(const parsing *p, sb_axis axis, const char *text, sb_error *error) {
    if (p->usage->takes & SB_TAKES_FILTER)
        return join(&p->options->filter.on[axis], text);
    return sb_choose(&p->options->axes, axis, text, error);
}

static bool parse_timeout(const char *text, double *seconds, sb_error *error) {
    char *end = NULL;
    *seconds = strtod(text, &end);
    return (end != text && !*end && *seconds >= 0 && *seconds <= LONGEST_TIMEOUT) ||
           SB_FAIL(error, SB_EXIT_USAGE, "--timeout '%s': expected seconds, from 0 to %d", text,
                   LONGEST_TIMEOUT);
}

static bool parse_device(int key, const char *text, sb_device_choice *choice, sb_error *error) {
    static const char *const backends[] = {"auto", "cuda", "hip", "emu"};
    static const char *const warp_sizes[] = {"32", "64"};
    size_t index = 0;
    uint64_t number = 0;
    bool ok = false;
    if (key == BACKEND) {
        ok = sb_find_name("backend", text, backends, SB_BACKEND_EMU + 1, &index, error);
        choice->backend = (sb_backend)index;
    } else if (key == DEVICE) {
        ok = sb_parse_number("--device", text, 0, INT_MAX, &number, error);
        choice->index = (int)number;
    } else {
        ok = sb_find_name("warp size", text, warp_sizes, 2, &index, error);
        choice->warp_size = index ? 64 : 32;
    }
    return ok;
}

static bool parse_figure(const char *option, const char *text, int least, int most, int *figure,
                         sb_error *error) {
    uint64_t number = 0;
    const bool ok = sb_parse_number(option, text, (uint64_t)least, (uint64_t)most, &number, error);
    *figure = (int)number;
    return ok;
}

static bool add_compiler_flag(sb_options *o, int letter, const char *text, sb_error *error) {
    if (!*text)
        return SB_FAIL(error, SB_EXIT_USAGE, "-%c needs a value", letter);
    if (o->setup.compiler_flag_count == SB_MAX_COMPILER_FLAGS)
        return SB_FAIL(error, SB_EXIT_USAGE, "-I and -D can be given at most %d times",
                       SB_MAX_COMPILER_FLAGS);
    o->compiler_flags[o->setup.compiler_flag_count++] = sb_intern_format("-%c%s", letter, text);
    return true;
}

static bool parse_value(const parsing *p, int key, const char *text, sb_error *error) {
    sb_options *o = p->options;
    const bool filters = p->usage->takes & SB_TAKES_FILTER;
    switch (key) {
    case ALGO:
        return join(&o->setup.algos, text);
    case EXCLUDE:
        return join(filters ? &o->filter.exclude : &o->setup.exclude, text);
    case PLUGIN:
        if (o->setup.plugin_count == SB_MAX_PLUGINS)
            return SB_FAIL(error, SB_EXIT_USAGE, "at most %d plug-ins can be loaded",
                           SB_MAX_PLUGINS);
        o->plugins[o->setup.plugin_count++] = text;
        return true;
    case BACKEND:
    case DEVICE:
    case WARP_SIZE:
        return parse_device(key, text, &o->setup.device, error);
    case SMS:
        return parse_figure("--sms", text, 1, SB_EMU_MAX_SMS, &o->emulated_sms, error);
    case SHARED_KIB:
        return parse_figure("--shared-kib", text, SB_EMU_MIN_SHARED_KIB, SB_EMU_MAX_SHARED_KIB,
                            &o->setup.device.shared_kib, error);
    case INCLUDE_DIR:
    case DEFINE:
        return add_compiler_flag(o, key, text, error);
    case ROWS:
        return filters ? join(&o->filter.rows, text) : sb_parse_sizes(text, &o->axes.rows, error);
    case SEED:
        return sb_parse_number("--seed", text, 0, UINT64_MAX, &o->setup.seed, error);
    case TIMEOUT:
        return parse_timeout(text, &o->setup.timeout, error);
    case UNGUARDED:
        o->setup.unguarded = true;
        return true;
    default:
        return add_to_axis(p, (sb_axis)(key - FIRST_AXIS), text ? text : "true", error);
    }
}

static bool has_one_value_each(const sb_choices *axes) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (sb_choice_count(axes, axis) > 1)
            return false;
    return axes->rows.count <= 1;
}

static bool finish(sb_options *o, sb_error *error) {
    sb_device_choice *device = &o->setup.device;
    const char *for_emulator = device->warp_size ? "--warp-size" : o->emulated_sms ? "--sms" : NULL;
    if (for_emulator && device->backend == SB_BACKEND_AUTO)
        device->backend = SB_BACKEND_EMU;
    if (for_emulator && device->backend != SB_BACKEND_EMU)
        return SB_FAIL(error, SB_EXIT_USAGE, "%s is for --backend emu only", for_emulator);
    sb_emu_set_gpu((sb_emu_gpu){o->emulated_sms, device->shared_kib});
    if (o->axes.rows.count > 0 && o->axes.sizes.count > 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "give either --rows or --n, not both");
    return true;
}

/* The command's own parser is a child of this one, and so is that of the input. */
static error_t parse(int key, char *text, struct argp_state *state) {
    const parsing *p = state->input;
    sb_error error;
    bool ok = true;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = p->own_input;
        if (p->usage->takes & SB_TAKES_INPUT)
            state->child_inputs[1] = &p->options->source;
    } else if (key == ARGP_KEY_END) {
        ok = finish(p->options, &error);
    } else if (key == ARGP_KEY_ARGS && p->usage->takes & SB_TAKES_RECORDS) {
        p->options->paths = state->argv + state->next;
        p->options->path_count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS && p->usage->takes & SB_TAKES_RECORDS) {
        argp_error(state, "name a file of records");
    } else if ((key >= ALGO && key < FIRST_AXIS + SB_AXIS_COUNT) || key == INCLUDE_DIR ||
               key == DEFINE) {
        ok = parse_value(p, key, text, &error);
        if (ok && p->usage->takes & SB_TAKES_AXES && !has_one_value_each(&p->options->axes))
            ok = SB_FAIL(&error, SB_EXIT_USAGE, "'%s': this command takes one value an option",
                         text);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

void sb_parse_command(const sb_usage *usage, int argc, char **argv, void *own_input,
                      sb_options *options) {
    struct argp_option offered[FIXED_COUNT + SB_AXIS_COUNT + 1] = {0}, *next = offered;
    for (size_t i = 0; i < FIXED_COUNT; i++)
        if (usage->takes & fixed_options[i].takers)
            *next++ = fixed_options[i].option;
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++) {
        const sb_axis_row *row = &sb_axis_table[axis];
        const uint32_t takers =
            SB_TAKES_FILTER | (row->rank < SB_BY_SORT ? SB_TAKES_AXES | SB_TAKES_LISTS : 0);
        if (usage->takes & takers && !(usage->without & SB_BIT(axis)))
            *next++ = (struct argp_option){
                row->option, FIRST_AXIS + (int)axis, row->argument, 0, row->help, 0};
    }

    /* argp would print a child's help text after its parent's, so the parent takes it over. */
    const struct argp own = {.options = usage->own->options, .parser = usage->own->parser};
    struct argp_child children[3] = {{.argp = &own}};
    if (usage->takes & SB_TAKES_INPUT)
        children[1] = (struct argp_child){&sb_file_argp, 0, "Keys from a file:", INPUT_GROUP};
    const struct argp all = {
        .options = offered,
        .parser = parse,
        .args_doc = usage->takes & SB_TAKES_RECORDS ? "FILE..." : usage->own->args_doc,
        .doc = usage->own->doc,
        .children = children,
    };
    options->setup.plugins = options->plugins;
    options->setup.compiler_flags = options->compiler_flags;
    options->setup.seed = SB_DEFAULT_SEED;
    const error_t cause =
        argp_parse(&all, argc, argv, 0, NULL, &(parsing){usage, own_input, options});
    if (cause)
        argp_failure(NULL, SB_EXIT_MACHINE, cause, "cannot read the options");
}

bool sb_check_named_outputs(const sb_options *options, const char *first, const char *second,
                            sb_error *error) {
    const sb_choice_list *segments = &options->axes.on[SB_AXIS_SEGMENTS];
    for (size_t i = 0; i < segments->count; i++)
        if (!sb_check_outputs(first, second, &segments->items[i].axes.segments.path, 1, error))
            return false;
    return sb_check_outputs(first, second, &options->source.path, 1, error) &&
           sb_check_outputs(first, second, options->plugins, options->setup.plugin_count, error) &&
           sb_check_outputs(first, second, (const char *const *)options->paths, options->path_count,
                            error);
}

void sb_name_file(const sb_key_source *source, sb_case *axes) {
    axes->file_name =
        sb_intern_format("file:%s%s%s%s", source->path, source->column ? ":" : "",
                         source->column ? source->column : "", source->shuffle ? ":shuffled" : "");
    sb_builder options;
    sb_print_file_options(sb_begin_text(&options), source);
    axes->file_options = sb_end_text(&options);
}
