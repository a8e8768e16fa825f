/* JSON objects as records. Each function fills a zeroed record, whose strings and samples then
 * live in `store`, or fails with the field that is wrong. */
#ifndef SB_HARNESS_RECORDS_DECODE_H
#define SB_HARNESS_RECORDS_DECODE_H

#include "base/error.h"
#include "harness/records/record.h"
#include "harness/records/store.h"

#include <jansson.h>

bool sb_decode_run(const json_t *object, sb_record_store *store, sb_run_record *run,
                   sb_error *error);
bool sb_decode_case(const json_t *object, sb_record_store *store, sb_case_record *record,
                    sb_error *error);

#endif
