/* The options that name a file of keys and say how to read it: --input and its companions. */
#ifndef SB_HARNESS_CLI_FILE_OPTIONS_H
#define SB_HARNESS_CLI_FILE_OPTIONS_H

#include "datasets/key_file.h"

#include <argp.h>
#include <stdio.h>

/* An argp child whose input is a zeroed sb_key_source; `path` stays null without --input. Its
 * option keys are private to it, and it reports bad usage with argp_error(). */
extern const struct argp sb_file_argp;

/* sb_read_key_file(), and a note on standard error of all that it did not read as a number. */
bool sb_load_input(const sb_key_source *source, const sb_key *type, uint64_t seed,
                   sb_key_file *file, sb_error *error);

/* Writes the options that read the same keys again, each after a space. */
void sb_print_file_options(FILE *stream, const sb_key_source *source);

#endif
