/* The options that commands share. A command says which of them it takes, and gets their values in
 * one struct. Those of the axes come from the table of axes. Bad usage exits with 2. */
#ifndef SB_HARNESS_CLI_OPTIONS_H
#define SB_HARNESS_CLI_OPTIONS_H

#include "algos/simt/emulator.h"
#include "harness/case/choices.h"
#include "harness/records/filter.h"

#include <argp.h>

enum {
    SB_TAKES_AXES = 1 << 0,    /* one value each, into `axes` */
    SB_TAKES_LISTS = 1 << 1,   /* the axes with lists, likewise */
    SB_TAKES_FILTER = 1 << 2,  /* every axis and --exclude, into `filter` */
    SB_TAKES_ROWS = 1 << 3,    /* --rows, beside one of those three */
    SB_TAKES_RECORDS = 1 << 4, /* FILE..., into `paths` */
    SB_TAKES_SORTS = 1 << 5,   /* --algo, --exclude and --plugin */
    SB_TAKES_BACKEND = 1 << 6, /* --backend, --warp-size and --device */
    SB_TAKES_PLUGINS = 1 << 7, /* only --plugin and --device */
    SB_TAKES_INPUT = 1 << 8,   /* --input and the options that say how to read it, into `source` */
    SB_TAKES_SEED = 1 << 9,
    SB_TAKES_TIMEOUT = 1 << 10,
    SB_TAKES_UNGUARDED = 1 << 11,

    SB_TAKES_SWEEP = SB_TAKES_LISTS | SB_TAKES_ROWS | SB_TAKES_SORTS | SB_TAKES_BACKEND |
                     SB_TAKES_INPUT | SB_TAKES_SEED | SB_TAKES_TIMEOUT | SB_TAKES_UNGUARDED,
};

/* The shared headings in a command's help are numbered below this. */
enum { SB_OWN_GROUP = 5 };

typedef struct sb_usage {
    const struct argp *own; /* the command's own options and help; its parser may be null */
    uint32_t takes;
    uint32_t without; /* the axes that it does not take, as a set of SB_BIT(axis) */
} sb_usage;

enum { SB_MAX_PLUGINS = 256, SB_MAX_COMPILER_FLAGS = 2048 };

/* Starts zeroed, but for the command's default timeout. Free it with sb_free_choices(&axes). */
typedef struct sb_options {
    sb_setup setup;
    sb_choices axes;
    sb_key_source source;
    sb_filter filter;
    char *const *paths;
    size_t path_count;
    const char *plugins[SB_MAX_PLUGINS]; /* behind setup.plugins */
    const char *compiler_flags[SB_MAX_COMPILER_FLAGS + 1];
    int emulated_sms; /* 0 unless it was given */
} sb_options;

/* Returns only if the arguments are sound. The command's parser gets `own_input`, and may read
 * `options` at ARGP_KEY_END. */
void sb_parse_command(const sb_usage *usage, int argc, char **argv, void *own_input,
                      sb_options *options);

/* sb_check_outputs(), against every input file that the options name. */
bool sb_check_named_outputs(const sb_options *options, const char *first, const char *second,
                            sb_error *error);

/* Sets the `file_name` and `file_options` of a case whose keys come from `source`. */
void sb_name_file(const sb_key_source *source, sb_case *axes);

/* Adds to a set of `names` those in a comma-separated list. `what` is as for sb_find_name(). */
bool sb_add_names(const char *what, const char *list, const char *const *names, size_t count,
                  uint32_t *set, sb_error *error);

/* For a parser: prints `error` as bad usage and exits, unless `ok`. Returns 0. */
error_t sb_accept_option(const struct argp_state *state, bool ok, const sb_error *error);

#endif
