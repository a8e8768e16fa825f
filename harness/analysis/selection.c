#include "harness/analysis/selection.h"

#include "base/names.h"

#include <fnmatch.h>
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

bool sb_add_axis_names(sb_name_set *set, const sb_records *records, size_t axis, sb_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < records->case_count; i++)
        ok = sb_add_name(set, sb_axis_text(&records->cases[i].axes, axis), error);
    return ok;
}

const char *sb_other_device(const sb_records *records) {
    for (size_t i = 1; i < records->run_count; i++)
        if (strcmp(records->runs[i]->device, records->runs[0]->device) != 0)
            return records->runs[i]->device;
    return NULL;
}

static bool pick(const sb_name_set *known, const char *pattern, sb_name_set *picked,
                 sb_error *error) {
    bool found = false;
    for (size_t i = 0; i < known->count; i++) {
        const char *name = known->names[i];
        if (strcmp(pattern, "all") != 0 && strcmp(pattern, name) != 0 &&
            fnmatch(pattern, name, 0) != 0)
            continue;
        if (!sb_add_name(picked, name, error))
            return false;
        found = true;
    }
    size_t index;
    return found ||
           sb_find_name("recorded algorithm", pattern, known->names, known->count, &index, error);
}

static bool is_picked(const sb_case_record *record, const void *picked) {
    return sb_has_name(picked, record->axes.algo);
}

static bool keep_algos(sb_records *records, const char *list, sb_error *error) {
    sb_name_set known = {0}, picked = {0};
    char *patterns = strdup(list), *rest = patterns;
    bool ok = patterns ? sb_add_axis_names(&known, records, offsetof(sb_axes, algo), error)
                       : SB_OUT_OF_MEMORY(error);
    while (ok && rest)
        ok = pick(&known, strsep(&rest, ","), &picked, error);
    ok = ok && sb_records_filter(records, is_picked, &picked, error);
    free(patterns);
    free(known.names);
    free(picked.names);
    return ok;
}

bool sb_load_selection(sb_records *records, const sb_selection *selection, sb_error *error) {
    if (!sb_records_read_all(records, selection->paths, selection->path_count, error))
        return false;
    if (records->case_count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "no cases in %s%s", selection->paths[0],
                       selection->path_count > 1 ? " or the other files" : "");
    return !selection->algos || keep_algos(records, selection->algos, error);
}
