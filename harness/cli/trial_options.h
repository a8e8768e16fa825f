/* The options of the commands that run sorts: which sorts, where, and on what. */
#ifndef SB_HARNESS_CLI_TRIAL_OPTIONS_H
#define SB_HARNESS_CLI_TRIAL_OPTIONS_H

#include "harness/catalog/setup.h"
#include "harness/cli/file_options.h"
#include "harness/cli/options.h"

/* Starts zeroed, but for the command's default timeout. */
typedef struct sb_trial_options {
    sb_algo_options algos;
    sb_device_choice device;
    sb_axis_options axes;
    sb_key_source source;
    uint64_t seed;
    double timeout;
    bool unguarded;
} sb_trial_options;

/* An argp child that fills every field. Its headings are numbered below SB_OWN_GROUP. */
extern const struct argp sb_trial_argp;

/* It borrows from the options. */
sb_setup sb_trial_setup(const sb_trial_options *options);

/* sb_check_outputs(), against every file that the options name. */
bool sb_check_trial_outputs(const sb_trial_options *options, const char *first, const char *second,
                            sb_error *error);

void sb_free_trial_options(sb_trial_options *options);

#endif
