#include "datasets/axis_lists.h"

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

typedef struct sb_algo_options {
    char *list; /* owned; every --algo, joined by commas; null without one */
    const char *plugins[SB_MAX_PLUGINS];
    size_t plugin_count;
} sb_algo_options;

/* --algo and --plugin. */
extern const struct argp sb_algo_argp;
