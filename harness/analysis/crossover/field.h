/* The records that one dispatch table can be made from. */
#ifndef SB_HARNESS_ANALYSIS_CROSSOVER_FIELD_H
#define SB_HARNESS_ANALYSIS_CROSSOVER_FIELD_H

#include "harness/records/reader.h"

/* Narrows `records` to GPU sorts, if any has a time; to cold timing, if there is any; and to sorts
 * that never failed. Fails unless one device and one timing remain. */
bool sb_narrow_field(sb_records *records, sb_error *error);

#endif
