/* Text within XML or HTML. */
#ifndef SB_HARNESS_RECORDS_MARKUP_H
#define SB_HARNESS_RECORDS_MARKUP_H

#include <stdio.h>

/* Writes `text` so that it stays text, between tags or as a quoted attribute. What XML cannot
 * hold becomes a question mark. */
void sb_print_markup_text(FILE *stream, const char *text);

#endif
