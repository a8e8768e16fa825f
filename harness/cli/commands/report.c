/* sortbench report: figures and a page from records. */
#include "harness/analysis/report/report.h"

#include "harness/cli/commands.h"
#include "harness/cli/options.h"

typedef struct arguments {
    const char *folder;
    uint64_t workloads;
} arguments;

enum { OUT = 0x100, WORKLOADS };
enum { DEFAULT_WORKLOADS = 24, MOST_WORKLOADS = 2000 };

static const struct argp_option options[] = {
    {"out", OUT, "DIR", 0, "The folder for index.html and the figures", 0},
    {"workloads", WORKLOADS, "N", 0, "Draw at most N workloads in each section (default 24)", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    sb_error error;
    switch (key) {
    case OUT:
        given->folder = text;
        return 0;
    case WORKLOADS:
        return sb_accept_option(
            state,
            sb_parse_number("--workloads", text, 0, MOST_WORKLOADS, &given->workloads, &error),
            &error);
    case ARGP_KEY_END:
        if (!given->folder || !given->folder[0])
            argp_error(state, "name a folder with --out");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .doc = "Draw records with gnuplot, as SVG, PNG and an index.html that works offline.\v"
           "Examples:\n"
           "  sortbench report run.jsonl --out report\n"
           "  sortbench report run.jsonl --algo 'auto,cub-*,copy' --out report",
};

static sb_exit run(int argc, char **argv, sb_error *error) {
    arguments given = {.workloads = DEFAULT_WORKLOADS};
    sb_records records = {0};
    sb_options shared = {0};
    sb_parse_command(&(sb_usage){&parser, SB_TAKES_FILTER | SB_TAKES_ROWS | SB_TAKES_RECORDS, 0},
                     argc, argv, &given, &shared);
    const bool ok =
        sb_load_records(&records, shared.paths, shared.path_count, &shared.filter, error) &&
        sb_write_report(&records, given.folder, given.workloads, error);
    if (ok)
        printf("%s/index.html\n", given.folder);
    sb_records_free(&records);
    return ok ? SB_EXIT_OK : error->code;
}

const sb_command sb_report_command = {
    .name = "report",
    .summary = "Draw records as figures and a page",
    .run = run,
};
