/* sortbench crossover: the sizes at which the fastest algorithm changes. */
#include "base/paths.h"
#include "harness/analysis/dispatch.h"
#include "harness/analysis/refine.h"
#include "harness/analysis/winners.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/run/sweep.h"

#include <stdlib.h>

typedef enum listing_format { TEXT, JSON } listing_format;

typedef struct arguments {
    size_t format, along;
    const char *header;
    bool refine;
    const char *out;
    sb_options shared;
} arguments;

enum { FORMAT = 0x100, ALONG, HEADER, REFINE, OUT };

static const struct argp_option options[] = {
    {"format", FORMAT, "NAME", 0, "text (default), or json: an object a boundary", 0},
    {"along", ALONG, "AXIS", 0, "n (default), length (of the rows or segments) or k (of a top-k)",
     0},
    {"header", HEADER, "FILE.h", 0, "Also write a C dispatch table", 0},
    {"refine", REFINE, NULL, 0, "First run more sizes around each crossover", 0},
    {"out", OUT, "FILE", 0, "Add the new records here (default: the first FILE, plus .refined)", 0},
    {0},
};

static void check_refinement(const struct argp_state *state, const arguments *given) {
    const sb_options *shared = &given->shared;
    if (!given->refine && (given->out || shared->setup.device.index || shared->setup.plugin_count))
        argp_error(state, "--out, --device and --plugin are for --refine");
    bool piped = sb_is_standard_stream(given->out);
    for (size_t i = 0; i < shared->path_count; i++)
        piped |= sb_is_standard_stream(shared->paths[i]);
    if (given->refine && piped)
        argp_error(state, "--refine reads its files more than once, so none can be '-'");
}

static error_t parse(int key, char *text, struct argp_state *state) {
    static const char *const formats[] = {[TEXT] = "text", [JSON] = "json"};
    arguments *given = state->input;
    sb_error error;
    bool ok = true;
    switch (key) {
    case FORMAT:
        ok = sb_find_name("format", text, formats, JSON + 1, &given->format, &error);
        break;
    case ALONG:
        ok = sb_find_name("axis", text, sb_along_names, SB_ALONG_COUNT, &given->along, &error);
        break;
    case HEADER:
        given->header = text;
        break;
    case REFINE:
        given->refine = true;
        break;
    case OUT:
        given->out = text;
        break;
    case ARGP_KEY_END:
        check_refinement(state, given);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return sb_accept_option(state, ok, &error);
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .doc = "Find the sizes at which the fastest algorithm changes.\v"
           "Examples:\n"
           "  sortbench crossover run.jsonl\n"
           "  sortbench crossover run.jsonl --along length --rows 4096\n"
           "  sortbench crossover run.jsonl --algo 'block-*' --refine\n"
           "  sortbench crossover run.jsonl --algo 'block-*,radix' --header dispatch.h",
};

static bool list_comparison(const arguments *given, const sb_comparison *comparison,
                            sb_error *error) {
    sb_winners winners;
    bool ok = sb_find_winners(comparison, &winners, error);
    if (ok && given->format == JSON)
        ok = sb_print_boundaries(stdout, &winners, error);
    else if (ok)
        sb_list_winners(stdout, &winners);
    free(winners.ranges);
    return ok;
}

/* A single size has no crossover, so it is listed only if there is nothing longer. */
static bool list_comparisons(const arguments *given, const sb_comparisons *comparisons,
                             sb_error *error) {
    static const char *const where[] = {"", " on rows or segments", " for a top-k"};
    if (comparisons->count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "no sort that passed its checks has a time%s",
                       where[given->along]);
    const bool has_curves = sb_has_curves(comparisons);
    size_t singles = 0;
    for (size_t i = 0; i < comparisons->count; i++) {
        const bool single = comparisons->items[i].size_count == 1;
        singles += single;
        if (!(single && has_curves) && !list_comparison(given, &comparisons->items[i], error))
            return false;
    }
    if (singles > 0)
        fprintf(stderr, "Workloads with one size only, and so no crossover: %zu.%s\n", singles,
                given->along == SB_ALONG_N ? " Try --along length, or --along k." : "");
    return true;
}

static bool write_header(const arguments *given, sb_records *records, sb_error *error) {
    sb_dispatch table;
    const bool ok = sb_plan_dispatch(records, &table, error) &&
                    sb_write_dispatch_header(given->header, &table, error);
    if (ok)
        sb_print_dispatch_losses(given->format == JSON ? stderr : stdout, &table, "");
    sb_free_dispatch(&table);
    return ok;
}

/* --out only adds records, so it may be one of the inputs. */
static bool check_outputs(const arguments *given, sb_error *error) {
    const sb_options *shared = &given->shared;
    return sb_check_outputs(given->header, given->out, shared->plugins, shared->setup.plugin_count,
                            error) &&
           sb_check_named_outputs(shared, given->header, NULL, error);
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    arguments given = {.shared.setup.timeout = -1};
    const sb_options *shared = &given.shared;
    const uint32_t takes = SB_TAKES_FILTER | SB_TAKES_ROWS | SB_TAKES_RECORDS | SB_TAKES_PLUGINS;
    sb_parse_command(&(sb_usage){&parser, takes, 0}, argc, argv, &given, &given.shared);
    if (given.refine && !given.out)
        given.out = sb_intern_format("%s.refined", shared->paths[0]);
    sb_refinement refinement = {sb_measure_cases,   shared->setup,   shared->paths,
                                shared->path_count, &shared->filter, (sb_along)given.along,
                                .out = given.out};
    sb_records records = {0};
    sb_comparisons comparisons = {0};
    const bool ok = check_outputs(&given, error) &&
                    (given.refine ? sb_refine(&refinement, &records, error)
                                  : sb_load_records(&records, shared->paths, shared->path_count,
                                                    &shared->filter, error)) &&
                    sb_compare_sorts(&records, refinement.along, &comparisons, error) &&
                    list_comparisons(&given, &comparisons, error) &&
                    (!given.header || write_header(&given, &records, error));
    sb_free_comparisons(&comparisons);
    sb_records_free(&records);
    if (!ok)
        return error->code;
    return refinement.sort_failed ? SB_EXIT_WRONG : SB_EXIT_OK;
}

const sb_command sb_crossover_command = {
    .name = "crossover",
    .summary = "Find the sizes at which the fastest algorithm changes",
    .run = run,
};
