/* sortbench gate: is NEW wrong, or slower than BASE? */
#include "harness/analysis/gate/gate.h"

#include "base/output_file.h"
#include "base/paths.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"

#include <math.h>
#include <stdlib.h>

typedef struct arguments {
    const char *paths[2];
    sb_gate_rules rules;
    const char *markdown, *junit;
    uint64_t rows;
} arguments;

enum { THRESHOLD = 0x100, FLOOR, RELATIVE_TO, MARKDOWN, JUNIT, ROWS };

static const struct argp_option options[] = {
    {"threshold", THRESHOLD, "PERCENT", 0, "The least slowdown that fails (default 3)", 0},
    {"floor", FLOOR, "NS", 0,
     "The fewest nanoseconds of slowdown that fail, beside --threshold (default 800)", 0},
    {"relative-to", RELATIVE_TO, "ALGO", 0,
     "Divide each time by ALGO's in the same file, for shared or differing machines", 0},
    {"markdown", MARKDOWN, "FILE", 0, "Also write Markdown, for a pull request", 0},
    {"junit", JUNIT, "FILE", 0, "Also write JUnit XML, with a test for each case", 0},
    {"rows", ROWS, "N", 0, "Show the worst N cases of each verdict (default 20)", 0},
    {0},
};

/* Reads a number, 0 or more, that may be followed by its unit. */
static double parse_amount(const struct argp_state *state, const char *option, const char *text,
                           const char *unit) {
    char *end = NULL;
    const double amount = strtod(text, &end);
    if (end == text || (*end && strcmp(end, unit) != 0) || !isfinite(amount) || amount < 0)
        argp_error(state, "%s '%s': expected a number of %s, 0 or more", option, text, unit);
    return amount;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *given = state->input;
    sb_error error;
    switch (key) {
    case THRESHOLD:
        given->rules.threshold = parse_amount(state, "--threshold", text, "%") / 100;
        return 0;
    case FLOOR:
        given->rules.floor_ns = parse_amount(state, "--floor", text, "ns");
        return 0;
    case RELATIVE_TO:
        given->rules.relative_to = text;
        return 0;
    case MARKDOWN:
        given->markdown = text;
        return 0;
    case JUNIT:
        given->junit = text;
        return 0;
    case ROWS:
        return sb_accept_option(
            state, sb_parse_number("--rows", text, 0, SIZE_MAX, &given->rows, &error), &error);
    case ARGP_KEY_ARG:
        given->paths[state->arg_num > 0] = text;
        return 0;
    case ARGP_KEY_END:
        if (state->arg_num != 2)
            argp_error(state, "name two files of records, BASE and NEW");
        else if (sb_is_standard_stream(given->paths[0]) && sb_is_standard_stream(given->paths[1]))
            argp_error(state, "only one of BASE and NEW can be standard input");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "BASE NEW",
    .doc = "Decide whether NEW is wrong, or slower than BASE.\v"
           "Exit status: 0 all well, 1 wrong, 2 bad input, 3 slower, 4 cannot tell.\n\n"
           "Examples:\n"
           "  sortbench gate base.jsonl new.jsonl\n"
           "  sortbench gate base.jsonl new.jsonl --relative-to cub-radix --markdown gate.md",
};

static bool write_markdown(const arguments *given, const sb_gate *gate, sb_error *error) {
    sb_output_file file;
    if (!sb_open_output(given->markdown, &file, error))
        return false;
    sb_print_gate_markdown(file.stream, gate, given->rows);
    return sb_commit_output(&file, error);
}

static bool publish(const arguments *given, const sb_gate *gate, sb_error *error) {
    const bool taken =
        sb_is_standard_stream(given->markdown) || sb_is_standard_stream(given->junit);
    sb_print_gate_text(taken ? stderr : stdout, gate, given->rows);
    return (!given->markdown || write_markdown(given, gate, error)) &&
           (!given->junit || sb_write_gate_junit(given->junit, gate, error));
}

static sb_exit run(int argc, char **argv, sb_error *error) {
    arguments given = {.rules = SB_DEFAULT_GATE_RULES, .rows = 20};
    sb_options shared = {0};
    sb_parse_command(&(sb_usage){&parser, SB_TAKES_FILTER, 0}, argc, argv, &given, &shared);
    sb_records records[2] = {0};
    sb_gate gate = {.rules = given.rules, .base = &records[0], .next = &records[1]};
    const bool ok = sb_check_outputs(given.markdown, given.junit, given.paths, 2, error) &&
                    sb_records_read(&records[0], given.paths[0], error) &&
                    sb_records_read(&records[1], given.paths[1], error) &&
                    sb_filter_records(records, 2, &shared.filter, error) &&
                    sb_run_gate(&gate, error) && publish(&given, &gate, error);
    const sb_exit code = ok ? sb_gate_exit(&gate) : error->code;
    free(gate.findings);
    sb_records_free(&records[0]);
    sb_records_free(&records[1]);
    return code;
}

const sb_command sb_gate_command = {
    .name = "gate",
    .summary = "Decide whether new records are wrong, or slower than old ones",
    .run = run,
};
