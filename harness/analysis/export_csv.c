/* Records as CSV. Columns are only ever added, at the end. */
#include "harness/analysis/export.h"

#include "harness/records/fields.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>

/* Writes a cell and then `end`. A spreadsheet would run a cell that starts like a formula; an
 * apostrophe keeps it text. False without memory. */
static bool print_text(FILE *stream, const char *text, char end) {
    const bool is_formula = text && text[0] && strchr("=+-@\t\r\n", text[0]);
    char *guarded = NULL;
    if (is_formula && asprintf(&guarded, "'%s", text) < 0)
        return false;
    const char *cell = guarded ? guarded : text ? text : "";
    if (strpbrk(cell, ",;\"\t\r\n"))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
    fputc(end, stream);
    free(guarded);
    return true;
}

static void print_names(FILE *stream, const sb_field *fields) {
    for (const sb_field *field = fields; field->name; field++)
        fprintf(stream, "%s,", field->name);
}

/* Empty cells if `record` is null. */
static bool print_fields(FILE *stream, const sb_field *fields, const void *record) {
    bool ok = true;
    for (const sb_field *field = fields; ok && field->name; field++) {
        if (!record)
            fputc(',', stream);
        else if (field->type == SB_FIELD_TEXT)
            ok = print_text(stream, sb_field_text(field, record), ',');
        else
            fprintf(stream, "%" PRIu64 ",", sb_field_number(field, record));
    }
    return ok;
}

static void print_times(FILE *stream, const sb_case_record *record) {
    const sb_interval time = record->time_ns;
    if (sb_case_is_timed(record))
        fprintf(stream, "%.15g,%.15g,%.15g,%zu,%.6g,", time.middle, time.low, time.high,
                record->sample_count, (double)record->axes.n / time.middle * 1e9);
    else
        fputs(",,,,,", stream);
}

static bool print_row(FILE *stream, const sb_case_record *record) {
    if (!print_fields(stream, sb_axis_fields, &record->axes))
        return false;
    fprintf(stream, "%s,%s,", sb_case_status_names[record->status], sb_role_names[record->role]);
    print_times(stream, record);
    return print_fields(stream, sb_count_fields, record->counted ? &record->counts : NULL) &&
           print_fields(stream, sb_outcome_fields, record) &&
           print_text(stream, record->run->device, ',') &&
           print_text(stream, record->run->commit, ',') &&
           print_text(stream, record->run->date, '\n');
}

bool sb_export_csv(FILE *stream, const sb_records *records, sb_error *error) {
    print_names(stream, sb_axis_fields);
    fputs("status,role,median_ns,low_ns,high_ns,samples,keys_per_second,", stream);
    print_names(stream, sb_count_fields);
    print_names(stream, sb_outcome_fields);
    fputs("device,commit,date\n", stream);
    for (size_t i = 0; i < records->case_count; i++)
        if (!print_row(stream, &records->cases[i]))
            return SB_OUT_OF_MEMORY(error);
    return true;
}
