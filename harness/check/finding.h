/* A finding in words, and as a record. */
#ifndef SB_HARNESS_CHECK_FINDING_H
#define SB_HARNESS_CHECK_FINDING_H

#include "harness/check/messages.h"
#include "harness/records/writer.h"

/* Lines for people. The caller frees them; null without memory. */
char *sb_finding_text(const sb_finding *finding);

bool sb_write_finding(sb_writer *writer, const sb_finding *finding, sb_error *error);

#endif
