#include "harness/records/decode.h"

#include "base/names.h"
#include "base/numbers.h"
#include "harness/records/fields.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static bool refuse(const char *name, const char *expected, sb_error *error) {
    return SB_FAIL(error, SB_EXIT_USAGE, "\"%s\" must be %s", name, expected);
}

/* Null counts as absent. */
static const json_t *member(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

static bool decode_count(const char *name, const json_t *value, uint64_t *count, sb_error *error) {
    if (json_is_string(value))
        return sb_parse_number(name, json_string_value(value), SB_LARGEST_JSON_INTEGER, UINT64_MAX,
                               count, error) ||
               refuse(name, "a whole number, 0 or more", error);
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number >= 0x1p64 || number != floor(number))
        return refuse(name, "a whole number, 0 or more", error);
    *count = (uint64_t)number;
    return true;
}

static bool decode_field(const sb_field *field, const json_t *value, sb_record_store *store,
                         void *place, sb_error *error) {
    if (field->type == SB_FIELD_COUNT)
        return decode_count(field->name, value, place, error);
    if (field->type == SB_FIELD_FLAG) {
        *(bool *)place = json_is_true(value);
        return json_is_boolean(value) || refuse(field->name, "true or false", error);
    }
    if (!json_is_string(value))
        return refuse(field->name, "a string", error);
    const char **text = place;
    *text = sb_store_text(store, json_string_value(value));
    return *text || SB_OUT_OF_MEMORY(error);
}

static bool decode_fields(const json_t *object, const sb_field *fields, sb_record_store *store,
                          void *record, sb_error *error) {
    for (const sb_field *field = fields; field->name; field++) {
        const json_t *value = member(object, field->name);
        if (!value && field->required)
            return SB_FAIL(error, SB_EXIT_USAGE, "\"%s\" is missing", field->name);
        if (value && !decode_field(field, value, store, (char *)record + field->offset, error))
            return false;
    }
    return true;
}

bool sb_decode_run(const json_t *object, sb_record_store *store, sb_run_record *run,
                   sb_error *error) {
    const double format = json_number_value(member(object, "format"));
    if (format > SB_RECORD_FORMAT)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "format %g is newer than this sortbench, which reads format %d", format,
                       SB_RECORD_FORMAT);
    if (format != SB_RECORD_FORMAT)
        return refuse("format", "1", error);
    return decode_fields(object, sb_run_fields, store, run, error);
}

static bool decode_name(const json_t *object, const char *field, const char *const *names,
                        size_t count, size_t *index, sb_error *error) {
    const char *text = json_string_value(member(object, field));
    return text ? sb_find_name(field, text, names, count, index, error)
                : refuse(field, "a string", error);
}

/* Records from other writers need not give a role; the built-in names then imply it. */
static sb_role role_of_name(const char *algo) {
    if (strcmp(algo, "copy") == 0)
        return SB_FLOOR;
    const bool reference = fnmatch("@(cub-*|rocprim-*|qsort)", algo, FNM_EXTMATCH) == 0;
    return reference ? SB_REFERENCE : SB_CONTENDER;
}

static bool decode_status_and_role(const json_t *object, sb_case_record *record, sb_error *error) {
    size_t status = 0, role = 0;
    if (!member(object, "role"))
        role = role_of_name(record->axes.algo);
    else if (!decode_name(object, "role", sb_role_names, SB_FLOOR + 1, &role, error))
        return false;
    if (!decode_name(object, "status", sb_case_status_names, SB_CASE_STATUS_COUNT, &status, error))
        return false;
    record->status = (sb_case_status)status;
    record->role = (sb_role)role;
    return true;
}

static bool is_time(const json_t *value) {
    return json_is_number(value) && json_number_value(value) >= 0 &&
           json_number_value(value) < 0x1p62;
}

static bool decode_samples(const json_t *array, sb_record_store *store, sb_case_record *record,
                           sb_error *error) {
    const size_t count = json_array_size(array);
    if (array && !json_is_array(array))
        return refuse("samples_ns", "an array of times", error);
    if (count == 0)
        return true;
    double *samples = sb_store_allocate(store, count * sizeof *samples);
    if (!samples)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        if (!is_time(json_array_get(array, i)))
            return refuse("samples_ns", "an array of times, each 0 or more", error);
        samples[i] = json_number_value(json_array_get(array, i));
    }
    record->time_ns = sb_median_interval(samples, count);
    if (count >= 3) {
        record->error_ns = sb_median_error(samples, count);
        record->jitter_ns = sb_robust_deviation(samples, count);
    }
    for (size_t i = 0; i < count; i++) /* back in the order taken */
        samples[i] = json_number_value(json_array_get(array, i));
    record->samples_ns = samples;
    record->sample_count = count;
    return true;
}

static bool decode_median(const json_t *value, sb_case_record *record, sb_error *error) {
    if (!value)
        return true;
    if (!is_time(value))
        return refuse("median_ns", "a time, 0 or more", error);
    const double median = json_number_value(value);
    const sb_interval sampled =
        record->sample_count ? record->time_ns : (sb_interval){median, median, median};
    record->time_ns = (sb_interval){fmin(sampled.low, median), median, fmax(sampled.high, median)};
    return true;
}

bool sb_decode_case(const json_t *object, sb_record_store *store, sb_case_record *record,
                    sb_error *error) {
    record->counted = member(object, "launches") != NULL;
    return decode_fields(object, sb_axis_fields, store, &record->axes, error) &&
           decode_status_and_role(object, record, error) &&
           decode_fields(object, sb_outcome_fields, store, record, error) &&
           (!record->counted ||
            decode_fields(object, sb_count_fields, store, &record->counts, error)) &&
           decode_samples(member(object, "samples_ns"), store, record, error) &&
           decode_median(member(object, "median_ns"), record, error);
}
