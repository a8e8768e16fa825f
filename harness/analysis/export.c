/* Records as CSV, whose columns are only ever added at the end, and as Google Benchmark's JSON. */
#include "harness/analysis/export.h"

#include "harness/analysis/estimate.h"

#include <csv.h>
#include <inttypes.h>

/* A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text. */
static void print_text(FILE *stream, const char *text) {
    const bool is_formula = text && text[0] && strchr("=+-@\t\r\n", text[0]);
    const char *cell = is_formula ? sb_intern_format("'%s", text) : text ? text : "";
    if (strpbrk(cell, ",;\"\t\r\n"))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
}

/* The field's name if `record` is null. */
static void print_field(FILE *stream, const sb_field *field, const void *record) {
    if (field != &sb_axis_table[0].field)
        fputc(',', stream);
    if (!record)
        fputs(field->name, stream);
    else if (field->type == SB_FIELD_TEXT)
        print_text(stream, sb_field_text(field, record));
    else
        fprintf(stream, "%" PRIu64, sb_field_number(field, record));
}

static void print_fields(FILE *stream, const sb_field *fields, const void *record) {
    for (const sb_field *field = fields; field->name; field++)
        print_field(stream, field, record);
}

static void print_axes(FILE *stream, sb_axis first, sb_axis end, const sb_axes *axes) {
    for (sb_axis axis = first; axis < end; axis++)
        print_field(stream, &sb_axis_table[axis].field, axes);
}

static void print_times(FILE *stream, const sb_case_record *record) {
    const sb_interval time = record->time_ns;
    if (sb_case_is_timed(record))
        fprintf(stream, ",%.15g,%.15g,%.15g,%zu,%.6g", time.middle, time.low, time.high,
                record->sample_count, (double)record->axes.n / time.middle * 1e9);
    else
        fputs(",,,,,", stream);
}

static const sb_field origin_fields[] = {
    SB_FIELD(sb_run_record, device, TEXT, true),
    SB_FIELD(sb_run_record, commit, TEXT, false),
    SB_FIELD(sb_run_record, date, TEXT, false),
    {0},
};

static const sb_field added_fields[] = {SB_FIELD(sb_case_record, calls, TEXT, false), {0}};

/* The heading if `record` is null. The columns from the operation on are there only if `wide`. */
static void print_csv_row(FILE *stream, const sb_case_record *record, bool wide) {
    const sb_axes *axes = record ? &record->axes : NULL;
    print_axes(stream, 0, SB_AXIS_OP, axes);
    if (record) {
        fprintf(stream, ",%s,%s", sb_case_status_names[record->status],
                sb_role_names[record->role]);
        print_times(stream, record);
    } else {
        fputs(",status,role,median_ns,low_ns,high_ns,samples,keys_per_second", stream);
    }
    for (const sb_field *field = sb_count_fields; field->name; field++)
        if (record && !record->counted)
            fputc(',', stream);
        else
            print_field(stream, field, record ? &record->counts : NULL);
    print_fields(stream, sb_outcome_fields, record);
    print_fields(stream, origin_fields, record ? record->run : NULL);
    if (wide) {
        print_axes(stream, SB_AXIS_OP, SB_AXIS_COUNT, axes);
        print_fields(stream, added_fields, record);
    }
    fputc('\n', stream);
}

static bool is_set(const sb_axes *axes, sb_axis axis) {
    const sb_field *field = &sb_axis_table[axis].field;
    return field->type == SB_FIELD_TEXT ? sb_field_text(field, axes) != NULL
                                        : sb_field_number(field, axes) != 0;
}

void sb_export_csv(FILE *stream, const sb_records *records) {
    bool wide = false;
    for (size_t i = 0; i < records->case_count; i++) {
        wide |= records->cases[i].calls != NULL;
        for (sb_axis axis = SB_AXIS_OP; axis < SB_AXIS_COUNT; axis++)
            wide |= is_set(&records->cases[i].axes, axis);
    }
    print_csv_row(stream, NULL, wide);
    for (size_t i = 0; i < records->case_count; i++)
        print_csv_row(stream, &records->cases[i], wide);
}

typedef struct listing {
    FILE *stream;
    size_t rows;
} listing;

/* Every required axis, then those optional ones that are set, and the size last. */
static json_t *name_of(const sb_axes *axes) {
    const char *name = axes->algo;
    for (sb_axis axis = SB_AXIS_ALGO + 1; axis < SB_AXIS_COUNT; axis++) {
        const sb_field *field = &sb_axis_table[axis].field;
        if (field->type == SB_FIELD_COUNT || !is_set(axes, axis))
            continue;
        name = sb_intern_format("%s/%s%s", name, axis == SB_AXIS_BITS ? "bits:" : "",
                                field->type == SB_FIELD_FLAG ? sb_axis_table[axis].option
                                                             : sb_field_text(field, axes));
    }
    return json_sprintf("%s/%" PRIu64, name, axes->n);
}

/* Consumes `object`. */
static bool print_object(FILE *stream, json_t *object) {
    if (object)
        json_dumpf(object, stream, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(object);
    return object != NULL;
}

static bool print_row(listing *list, const sb_axes *axes, double ns, size_t index, size_t count) {
    json_t *name = name_of(axes);
    fputs(list->rows++ ? ",\n" : "\n", list->stream);
    return print_object(
        list->stream,
        json_pack("{s:O,s:o,s:s,s:I,s:I,s:i,s:i,s:f,s:f,s:s,s:f}", "name", name, "run_name", name,
                  "run_type", "iteration", "repetitions", (json_int_t)count, "repetition_index",
                  (json_int_t)index, "threads", 1, "iterations", 1, "real_time", ns, "cpu_time", ns,
                  "time_unit", "ns", "items_per_second", ns > 0 ? (double)axes->n / ns * 1e9 : 0));
}

static size_t rows_of(const sb_case_record *record) {
    if (!sb_case_is_timed(record))
        return 0;
    return record->sample_count ? record->sample_count : 1;
}

static bool print_samples(listing *list, sb_repeats repeats) {
    size_t count = 0, index = 0;
    for (size_t i = 0; i < repeats.count; i++)
        count += rows_of(repeats.records[i]);
    for (size_t i = 0; i < repeats.count; i++) {
        const sb_case_record *record = repeats.records[i];
        const double *times = record->sample_count ? record->samples_ns : &record->time_ns.middle;
        for (size_t row = 0; row < rows_of(record); row++)
            if (!print_row(list, &record->axes, times[row], index++, count))
                return false;
    }
    return true;
}

static bool print_median(listing *list, sb_repeats repeats) {
    const double ns = sb_estimate_time(repeats).ns;
    return ns == 0 || print_row(list, &repeats.records[0]->axes, ns, 0, 1);
}

/* The run of the first timed case. Others must be from its device; untimed ones need not. */
static bool find_context(const sb_records *records, const sb_run_record **run, sb_error *error) {
    for (size_t i = 0; i < records->case_count; i++) {
        const sb_case_record *record = &records->cases[i];
        if (!sb_case_is_timed(record))
            continue;
        *run = *run ? *run : record->run;
        if (strcmp((*run)->device, record->run->device) != 0)
            return SB_FAIL(error, SB_EXIT_USAGE,
                           "Google Benchmark's format holds one device, not both '%s' and '%s'",
                           (*run)->device, record->run->device);
    }
    return *run || SB_FAIL(error, SB_EXIT_USAGE, "no case has times; --format csv has the rest");
}

bool sb_export_gbench(FILE *stream, const sb_records *records, bool medians, sb_error *error) {
    const sb_run_record *context = NULL;
    if (!find_context(records, &context, error))
        return false;
    listing list = {stream, 0};
    fputs("{\"context\":", stream);
    bool ok = print_object(stream, sb_encode_run(context));
    fputs(",\"benchmarks\":[", stream);
    for (size_t first = 0; ok && first < records->case_count;) {
        const sb_repeats repeats = sb_repeats_at(records, first);
        ok = medians ? print_median(&list, repeats) : print_samples(&list, repeats);
        first += repeats.count;
    }
    fputs("\n]}\n", stream);
    return ok || SB_OUT_OF_MEMORY(error);
}
