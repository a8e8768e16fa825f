/* sortbench export: records as CSV, or as Google Benchmark's JSON. */
#include "harness/analysis/export.h"

#include "harness/cli/commands.h"
#include "harness/cli/options.h"

typedef enum export_format { CSV, GBENCH } export_format;

typedef struct arguments {
    size_t format;
    bool medians;
} arguments;

enum { FORMAT = 0x100, MEDIANS };

static const struct argp_option options[] = {
    {"format", FORMAT, "NAME", 0, "csv (default), or gbench for Google Benchmark's JSON", 0},
    {"medians", MEDIANS, NULL, 0, "gbench: a row a case, for dashboards, not a row a sample", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    static const char *const formats[] = {[CSV] = "csv", [GBENCH] = "gbench"};
    arguments *given = state->input;
    sb_error error;
    switch (key) {
    case FORMAT:
        return sb_accept_option(
            state, sb_find_name("format", text, formats, GBENCH + 1, &given->format, &error),
            &error);
    case MEDIANS:
        given->medians = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .doc = "Convert records, to standard output.\v"
           "Examples:\n"
           "  sortbench export run.jsonl --format csv >run.csv\n"
           "  sortbench export run.jsonl --format gbench --medians >dashboard.json",
};

static sb_exit run(int argc, char **argv, sb_error *error) {
    arguments given = {0};
    sb_records records = {0};
    sb_options shared = {0};
    sb_parse_command(&(sb_usage){&parser, SB_TAKES_FILTER | SB_TAKES_ROWS | SB_TAKES_RECORDS, 0},
                     argc, argv, &given, &shared);
    bool ok = sb_load_records(&records, shared.paths, shared.path_count, &shared.filter, error);
    if (ok && given.format == CSV)
        sb_export_csv(stdout, &records);
    else if (ok)
        ok = sb_export_gbench(stdout, &records, given.medians, error);
    sb_records_free(&records);
    return ok ? SB_EXIT_OK : error->code;
}

const sb_command sb_export_command = {
    .name = "export",
    .summary = "Convert records to CSV or Google Benchmark's JSON",
    .run = run,
};
