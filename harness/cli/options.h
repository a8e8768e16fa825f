/* The option groups that commands share. Each is an argp child: at ARGP_KEY_INIT, a command points
 * state->child_inputs[i] at a zeroed struct of the type named here. Bad usage exits with 2. */
#ifndef SB_HARNESS_CLI_OPTIONS_H
#define SB_HARNESS_CLI_OPTIONS_H

#include "datasets/axis_lists.h"
#include "harness/device/device.h"

#include <argp.h>

/* Free the lists with sb_free_axis_lists. */
typedef struct sb_axis_options {
    bool single; /* set by a command that takes one value an axis, to refuse lists */
    sb_axis_lists lists;
} sb_axis_options;

/* These may all share one sb_axis_options. */
extern const struct argp sb_generator_argp; /* --dist, --n */
extern const struct argp sb_key_argp;       /* --key */
extern const struct argp sb_value_argp;     /* --value */
extern const struct argp sb_order_argp;     /* --order, --bits, --float-order */
extern const struct argp sb_segments_argp;  /* --segments */
extern const struct argp sb_axes_argp;      /* all five, under one heading */

/* --seed, into a uint64_t, which it first sets to SB_DEFAULT_SEED. */
extern const struct argp sb_seed_argp;

/* --timeout, into a double of seconds that the command has set to its default; 0 is no limit. */
extern const struct argp sb_timeout_argp;

/* --backend, --device and --warp-size, into an sb_device_choice. */
extern const struct argp sb_backend_argp;

enum { SB_MAX_PLUGINS = 256 };

typedef struct sb_algo_options {
    char *list; /* owned; every --algo, joined by commas; null without one */
    const char *plugins[SB_MAX_PLUGINS];
    size_t plugin_count;
} sb_algo_options;

/* --algo and --plugin. */
extern const struct argp sb_algo_argp;

/* Adds to a set of `names` those in a comma-separated list. `what` is as for sb_find_name(). */
bool sb_add_names(const char *what, const char *list, const char *const *names, size_t count,
                  uint32_t *set, sb_error *error);

/* Returns only if the arguments are sound. */
void sb_parse_arguments(const struct argp *argp, int argc, char **argv, void *input);

/* For a parser: prints `error` as bad usage and exits, unless `ok`. Returns 0. */
error_t sb_accept_option(const struct argp_state *state, bool ok, const sb_error *error);

#endif
