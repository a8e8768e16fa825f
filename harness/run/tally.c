#include "harness/run/tally.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 12 };

bool sb_tally_open(sb_tally *tally, size_t sort_count, sb_error *error) {
    *tally = (sb_tally){.troubles = calloc(sort_count, sizeof *tally->troubles)};
    tally->sort_count = tally->troubles ? sort_count : 0;
    return tally->troubles || SB_OUT_OF_MEMORY(error);
}

void sb_tally_free(sb_tally *tally) {
    for (size_t sort = 0; sort < tally->sort_count; sort++)
        for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++)
            free(tally->troubles[sort][status].first);
    free(tally->troubles);
}

/* Null without memory. */
static char *describe(const sb_case_record *record) {
    const char *detail = record->detail ? record->detail : "";
    const char *mark = strstr(detail, SB_REPEAT_MARK);
    const int cause_length = (int)(mark ? (size_t)(mark - detail) : strlen(detail));
    char *text = NULL;
    const int length = asprintf(
        &text, "%s: %.*s%s%s", sb_trouble_label(&record->axes, record->status).text, cause_length,
        detail, mark ? "\n  repeat: " : "", mark ? mark + strlen(SB_REPEAT_MARK) : "");
    return length < 0 ? NULL : text;
}

static bool remember_skip(sb_tally *tally, const sb_case_record *record, sb_error *error) {
    char *text = describe(record);
    if (!text)
        return SB_OUT_OF_MEMORY(error);
    sb_set_error(&tally->first_skip, SB_EXIT_USAGE, "no case could run; %s", text);
    free(text);
    return true;
}

bool sb_tally_add(sb_tally *tally, size_t sort, const sb_case_record *record, bool lacks_memory,
                  sb_error *error) {
    const bool skipped = record->status == SB_CASE_SKIPPED;
    if (tally->counts[record->status]++ == 0 && skipped && !remember_skip(tally, record, error))
        return false;
    if (record->status == SB_CASE_OK || (skipped && !lacks_memory))
        return true;
    sb_trouble *trouble = &tally->troubles[sort][record->status];
    if (trouble->count++ == 0)
        trouble->first = describe(record);
    return trouble->first || SB_OUT_OF_MEMORY(error);
}

size_t sb_tally_failures(const sb_tally *tally, bool strict) {
    size_t failures = 0;
    for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++)
        failures += sb_counts_as_failure(status, strict) ? tally->counts[status] : 0;
    return failures;
}

size_t sb_tally_total(const sb_tally *tally) {
    size_t total = 0;
    for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++)
        total += tally->counts[status];
    return total;
}

static void print_troubles(FILE *stream, const sb_tally *tally, bool strict, bool failures) {
    size_t shown = 0;
    size_t hidden = 0;
    for (size_t sort = 0; sort < tally->sort_count; sort++) {
        for (sb_case_status status = 0; status < SB_CASE_STATUS_COUNT; status++) {
            const sb_trouble *trouble = &tally->troubles[sort][status];
            if (trouble->count == 0 || sb_counts_as_failure(status, strict) != failures)
                continue;
            if (shown++ >= MOST_SHOWN) {
                hidden += trouble->count;
                continue;
            }
            fprintf(stream, "%s\n", trouble->first);
            if (trouble->count > 1)
                fprintf(stream, "  and %zu more like it\n", trouble->count - 1);
        }
    }
    if (hidden)
        fprintf(stream, "%zu more such cases, of other sorts, are in the records\n", hidden);
}

void sb_print_failures(FILE *stream, const sb_tally *tally, bool strict) {
    print_troubles(stream, tally, strict, true);
}

void sb_print_other_troubles(FILE *stream, const sb_tally *tally, bool strict) {
    print_troubles(stream, tally, strict, false);
}

void sb_print_counts(FILE *stream, const sb_tally *tally) {
    const size_t total = sb_tally_total(tally);
    fprintf(stream, "%zu case%s: %zu ok", total, total == 1 ? "" : "s", tally->counts[SB_CASE_OK]);
    for (sb_case_status status = SB_CASE_WRONG; status < SB_CASE_STATUS_COUNT; status++)
        if (tally->counts[status] || status == SB_CASE_WRONG)
            fprintf(stream, ", %zu %s", tally->counts[status], sb_case_status_names[status]);
    fputc('\n', stream);
}
