#include "harness/analysis/name_set.h"

#include <stdlib.h>

size_t sb_name_index(const sb_name_set *set, const char *name) {
    size_t first = 0, end = set->count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (sb_compare_names(set->names[middle], name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

bool sb_has_name(const sb_name_set *set, const char *name) {
    const size_t index = sb_name_index(set, name);
    return index < set->count && sb_compare_names(set->names[index], name) == 0;
}

bool sb_add_name(sb_name_set *set, const char *name, sb_error *error) {
    if (sb_has_name(set, name))
        return true;
    const size_t index = sb_name_index(set, name);
    const char **names = reallocarray(set->names, set->count + 1, sizeof *names);
    if (!names)
        return SB_OUT_OF_MEMORY(error);
    memmove(names + index + 1, names + index, (set->count - index) * sizeof *names);
    names[index] = name;
    *set = (sb_name_set){names, set->count + 1};
    return true;
}

bool sb_add_axis_names(sb_name_set *set, const sb_records *records, sb_axis axis, sb_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < records->case_count; i++)
        ok = sb_add_name(set, sb_axis_value(&records->cases[i].axes, axis), error);
    return ok;
}

const char *sb_other_device(const sb_records *records) {
    for (size_t i = 1; i < records->run_count; i++)
        if (strcmp(records->runs[i]->device, records->runs[0]->device) != 0)
            return records->runs[i]->device;
    return NULL;
}
