#include "harness/analysis/crossover/field.h"

#include "harness/analysis/selection.h"

#include <stdlib.h>

typedef bool case_test(const sb_case_record *, const void *);

static bool is_sound_sort(const sb_case_record *record, const void *failed) {
    return record->role != SB_FLOOR && strcmp(record->axes.backend, "emu") != 0 &&
           strcmp(record->axes.timing, "none") != 0 && !sb_has_name(failed, record->axes.algo);
}

static bool is_on_gpu(const sb_case_record *record, const void *unused) {
    (void)unused;
    return !sb_ran_on_host(&record->axes);
}

static bool has_timing(const sb_case_record *record, const void *timing) {
    return strcmp(record->axes.timing, timing) == 0;
}

static bool keep_sound_sorts(sb_records *records, sb_error *error) {
    sb_name_set failed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < records->case_count; i++)
        if (sb_case_failed(records->cases[i].status))
            ok = sb_add_name(&failed, records->cases[i].axes.algo, error);
    ok = ok && sb_records_filter(records, is_sound_sort, &failed, error);
    free(failed.names);
    return ok;
}

/* Keeps the cases that pass, provided that one of them has a time. */
static bool prefer(sb_records *records, case_test *passes, const void *context, sb_error *error) {
    for (size_t i = 0; i < records->case_count; i++)
        if (sb_case_is_timed(&records->cases[i]) && passes(&records->cases[i], context))
            return sb_records_filter(records, passes, context, error);
    return true;
}

static bool check_same(const char *what, const char *a, const char *b, sb_error *error) {
    return strcmp(a, b) == 0 ||
           SB_FAIL(error, SB_EXIT_USAGE, "a dispatch table is for one %s, not both '%s' and '%s'",
                   what, a, b);
}

bool sb_narrow_field(sb_records *records, sb_error *error) {
    bool ok = keep_sound_sorts(records, error) && prefer(records, is_on_gpu, NULL, error) &&
              prefer(records, has_timing, "cold", error);
    for (size_t i = 1; ok && i < records->case_count; i++) {
        const sb_case_record *first = records->cases, *other = first + i;
        ok = check_same("device", first->run->device, other->run->device, error) &&
             check_same("timing", first->axes.timing, other->axes.timing, error);
    }
    return ok;
}
