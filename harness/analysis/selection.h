/* The names that occur in records, and the narrowing of records to some of them. */
#ifndef SB_HARNESS_ANALYSIS_SELECTION_H
#define SB_HARNESS_ANALYSIS_SELECTION_H

#include "harness/records/reader.h"

/* A set of borrowed names, in the order of sb_compare_names. Starts as {0}; free `names`. */
typedef struct sb_name_set {
    const char **names;
    size_t count;
} sb_name_set;

bool sb_add_name(sb_name_set *set, const char *name, sb_error *error);
bool sb_has_name(const sb_name_set *set, const char *name);

/* Where `name` is, or would go. */
size_t sb_name_index(const sb_name_set *set, const char *name);

/* `axis` is an offset in sb_axes. */
static inline const char *sb_axis_text(const sb_axes *axes, size_t axis) {
    return *(const char *const *)((const char *)axes + axis);
}

/* Adds the values that one axis takes. */
bool sb_add_axis_names(sb_name_set *set, const sb_records *records, size_t axis, sb_error *error);

/* A device other than the first run's, or null. */
const char *sb_other_device(const sb_records *records);

typedef struct sb_selection {
    char *const *paths;
    size_t path_count;
    const char *algos; /* names and globs between commas, each of which must match; null for all */
} sb_selection;

/* Adds the files' cases to `records`, and fails if there are none. */
bool sb_load_selection(sb_records *records, const sb_selection *selection, sb_error *error);

#endif
