/* Records as CSV. Columns are only ever added, at the end. */
#include "harness/analysis/export.h"

#include "harness/records/fields.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>

/* A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text. */
static void print_text(FILE *stream, const char *text) {
    char *guarded = NULL;
    if (text && text[0] && strchr("=+-@\t\r\n", text[0]))
        text = asprintf(&guarded, "'%s", text) < 0 ? (guarded = NULL) : guarded;
    if (text && strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(stream, text, strlen(text));
    else if (text)
        fputs(text, stream);
    free(guarded);
}

static void print_names(FILE *stream, const sb_field *fields) {
    for (const sb_field *field = fields; field->name; field++)
        fprintf(stream, "%s,", field->name);
}

/* Empty cells if `record` is null. */
static void print_fields(FILE *stream, const sb_field *fields, const void *record) {
    for (const sb_field *field = fields; field->name; field++) {
        if (record && field->type == SB_FIELD_TEXT)
            print_text(stream, sb_field_text(field, record));
        else if (record)
            fprintf(stream, "%" PRIu64, sb_field_number(field, record));
        fputc(',', stream);
    }
}

static void print_times(FILE *stream, const sb_case_record *record) {
    const sb_interval time = record->time_ns;
    if (sb_case_is_timed(record))
        fprintf(stream, "%.15g,%.15g,%.15g,%zu,%.6g,", time.middle, time.low, time.high,
                record->sample_count, (double)record->axes.n / time.middle * 1e9);
    else
        fputs(",,,,,", stream);
}

static void print_row(FILE *stream, const sb_case_record *record) {
    print_fields(stream, sb_axis_fields, &record->axes);
    fprintf(stream, "%s,%s,", sb_case_status_names[record->status], sb_role_names[record->role]);
    print_times(stream, record);
    print_fields(stream, sb_count_fields, record->counted ? &record->counts : NULL);
    print_fields(stream, sb_outcome_fields, record);
    print_text(stream, record->run->device);
    fputc(',', stream);
    print_text(stream, record->run->commit);
    fputc(',', stream);
    print_text(stream, record->run->date);
    fputc('\n', stream);
}

void sb_export_csv(FILE *stream, const sb_records *records) {
    print_names(stream, sb_axis_fields);
    fputs("status,role,median_ns,low_ns,high_ns,samples,keys_per_second,", stream);
    print_names(stream, sb_count_fields);
    print_names(stream, sb_outcome_fields);
    fputs("device,commit,date\n", stream);
    for (size_t i = 0; i < records->case_count; i++)
        print_row(stream, &records->cases[i]);
}
