#include "harness/cli/record_options.h"

enum { ALGO = 0x100 };

static const struct argp_option options[] = {
    {"algo", ALGO, "NAMES", 0, "Only these sorts: a list of names and globs (cub-*)", 0},
    {0},
};

static error_t parse(int key, char *text, struct argp_state *state) {
    sb_selection *selection = state->input;
    switch (key) {
    case ALGO:
        if (selection->algos)
            argp_error(state, "give --algo once, with commas between the names");
        selection->algos = text;
        return 0;
    case ARGP_KEY_ARGS:
        selection->paths = state->argv + state->next;
        selection->path_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a file of records");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp sb_selection_argp = {.options = options, .parser = parse, .args_doc = "FILE..."};
