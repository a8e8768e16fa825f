/* Records as JSON objects. Each function returns null, or false, when memory runs out. */
#ifndef SB_HARNESS_RECORDS_ENCODE_H
#define SB_HARNESS_RECORDS_ENCODE_H

#include "harness/records/fields.h"

#include <jansson.h>

/* A JSON string. If `text` is not UTF-8, as a file's name need not be, its high bytes become ?. */
json_t *sb_json_text(const char *text);

/* Adds to `object` the fields of `record` that are present. */
bool sb_encode_fields(json_t *object, const sb_field *fields, const void *record);

/* Returns `object`, or frees it and returns null. */
json_t *sb_json_keep_if(bool ok, json_t *object);

json_t *sb_encode_run(const sb_run_record *run);
json_t *sb_encode_case(const sb_case_record *record);

#endif
