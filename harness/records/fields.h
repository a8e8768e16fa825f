/* The plain fields of each record, named once for the reader, the writer and the exporters. */
#ifndef SB_HARNESS_RECORDS_FIELDS_H
#define SB_HARNESS_RECORDS_FIELDS_H

#include "harness/records/record.h"

typedef enum sb_field_type { SB_FIELD_TEXT, SB_FIELD_COUNT, SB_FIELD_FLAG } sb_field_type;

typedef struct sb_field {
    const char *name;
    size_t offset;
    sb_field_type type; /* const char *, uint64_t or bool */
    bool required;      /* an optional field is left out when null, 0 or false */
} sb_field;

/* Each list ends with a null name. */
extern const sb_field sb_run_fields[];     /* of an sb_run_record */
extern const sb_field sb_axis_fields[];    /* of an sb_axes */
extern const sb_field sb_outcome_fields[]; /* of an sb_case_record */
extern const sb_field sb_count_fields[];   /* of an sb_emu_counts */

static inline const char *sb_field_text(const sb_field *field, const void *record) {
    return *(const char *const *)((const char *)record + field->offset);
}

static inline uint64_t sb_field_number(const sb_field *field, const void *record) {
    const void *place = (const char *)record + field->offset;
    return field->type == SB_FIELD_FLAG ? *(const bool *)place : *(const uint64_t *)place;
}

/* Integers above this lose digits in most JSON readers, so they are written as strings. */
#define SB_LARGEST_JSON_INTEGER (UINT64_C(1) << 53)

#endif
