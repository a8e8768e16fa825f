/* sortbench report: figures and a page from records. */
#include "harness/analysis/report/report.h"

#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/cli/record_options.h"

typedef struct arguments {
    sb_selection selection;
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
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &given->selection;
        return 0;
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
    .children = (const struct argp_child[]){{.argp = &sb_selection_argp}, {0}},
    .doc = "Draw records with gnuplot, as SVG, PNG and an index.html that works offline.\v"
           "Examples:\n"
           "  sortbench report run.jsonl --out report\n"
           "  sortbench report run.jsonl --algo 'auto,cub-*,copy' --out report",
};

static sb_exit run(int argc, char **argv, sb_error *error) {
    arguments given = {.workloads = DEFAULT_WORKLOADS};
    sb_records records = {0};
    sb_parse_arguments(&parser, argc, argv, &given);
    const bool ok = sb_load_selection(&records, &given.selection, error) &&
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
