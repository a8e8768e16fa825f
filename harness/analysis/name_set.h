/* A sorted set of borrowed names. */
#ifndef SB_HARNESS_ANALYSIS_NAME_SET_H
#define SB_HARNESS_ANALYSIS_NAME_SET_H

#include "harness/records/reader.h"

/* In the order of sb_compare_names. Starts as {0}; free `names`. */
typedef struct sb_name_set {
    const char **names;
    size_t count;
} sb_name_set;

bool sb_add_name(sb_name_set *set, const char *name, sb_error *error);
bool sb_has_name(const sb_name_set *set, const char *name);

/* Where `name` is, or would go. */
size_t sb_name_index(const sb_name_set *set, const char *name);

/* Adds the values that one axis takes. */
bool sb_add_axis_names(sb_name_set *set, const sb_records *records, sb_axis axis, sb_error *error);

/* A device other than the first run's, or null. */
const char *sb_other_device(const sb_records *records);

#endif
