/* A gate's findings for a terminal, a pull request and a CI system. */
#ifndef SB_HARNESS_ANALYSIS_GATE_OUTPUT_H
#define SB_HARNESS_ANALYSIS_GATE_OUTPUT_H

#include "harness/analysis/gate/gate.h"

#include <stdio.h>

/* Both show the worst `rows` cases of each verdict that calls for attention. */
void sb_print_gate_text(FILE *stream, const sb_gate *gate, size_t rows);
void sb_print_gate_markdown(FILE *stream, const sb_gate *gate, size_t rows);

/* Every case is a test. */
bool sb_write_gate_junit(const char *path, const sb_gate *gate, sb_error *error);

#endif
