#include "harness/records/record.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Integers above this lose digits in most JSON readers, so they are written as strings. */
#define LARGEST_JSON_INTEGER (UINT64_C(1) << 53)

const char *const sb_case_status_names[SB_CASE_STATUS_COUNT] = {
    "ok", "wrong", "crashed", "timeout", "skipped", "undefined",
};

const char *const sb_role_names[SB_FLOOR + 1] = {"contender", "reference", "floor"};

const sb_field sb_run_fields[] = {
    SB_FIELD(sb_run_record, device, TEXT, true),     SB_FIELD(sb_run_record, cpu, TEXT, false),
    SB_FIELD(sb_run_record, driver, TEXT, false),    SB_FIELD(sb_run_record, toolkit, TEXT, false),
    SB_FIELD(sb_run_record, libraries, TEXT, false), SB_FIELD(sb_run_record, version, TEXT, false),
    SB_FIELD(sb_run_record, commit, TEXT, false),    SB_FIELD(sb_run_record, build, TEXT, false),
    SB_FIELD(sb_run_record, command, TEXT, false),   SB_FIELD(sb_run_record, date, TEXT, false),
    SB_FIELD(sb_run_record, seed, COUNT, false),     {0},
};

const sb_field sb_outcome_fields[] = {
    SB_FIELD(sb_case_record, not_native, FLAG, false),
    SB_FIELD(sb_case_record, own_float_order, TEXT, false),
    SB_FIELD(sb_case_record, scratch_bytes, COUNT, false),
    SB_FIELD(sb_case_record, detail, TEXT, false),
    {0},
};

const sb_field sb_count_fields[] = {
    SB_FIELD(sb_emu_counts, launches, COUNT, true),
    SB_FIELD(sb_emu_counts, barriers, COUNT, true),
    SB_FIELD(sb_emu_counts, warp_exchanges, COUNT, true),
    {0},
};

static const sb_field note_fields[] = {
    SB_FIELD(sb_case_record, calls, TEXT, false),
    SB_FIELD(sb_case_record, plugin_hash, TEXT, false),
    SB_FIELD(sb_case_record, input_hash, TEXT, false),
    SB_FIELD(sb_case_record, lacks_memory, FLAG, false),
    SB_FIELD(sb_case_record, host_ns, COUNT, false),
    {0},
};

const char *sb_hash_text(uint64_t hash) {
    return hash ? sb_intern_format("%016" PRIx64, hash) : NULL;
}

sb_label sb_trouble_label(const sb_axes *axes, sb_case_status status) {
    sb_label label = {""};
    sb_extend_label(&label, "%s: %s at %s n=%s", axes->algo, sb_case_status_names[status],
                    sb_workload_label(axes).text, sb_size_text(axes->n).text);
    return label;
}

bool sb_describe_samples(sb_case_record *record, sb_error *error) {
    const size_t count = record->sample_count;
    if (count == 0)
        return true;
    double *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return SB_OUT_OF_MEMORY(error);
    memcpy(sorted, record->samples_ns, count * sizeof *sorted);
    record->time_ns = sb_median_interval(sorted, count);
    if (count >= 3) {
        record->error_ns = sb_median_error(sorted, count);
        record->jitter_ns = sb_robust_deviation(sorted, count);
    }
    free(sorted);
    return true;
}

json_t *sb_json_text(const char *text) {
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *c = ascii; *c; c++)
        if (*c & 0x80)
            *c = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static bool put(json_t *object, const char *name, json_t *value) {
    return json_object_set_new(object, name, value) == 0;
}

static bool encode_field(json_t *object, const sb_field *field, const void *record) {
    if (field->type == SB_FIELD_TEXT) {
        const char *text = sb_field_text(field, record);
        return !text || put(object, field->name, sb_json_text(text));
    }
    const uint64_t number = sb_field_number(field, record);
    if (number == 0 && !field->required)
        return true;
    if (field->type == SB_FIELD_FLAG)
        return put(object, field->name, json_true());
    if (number > LARGEST_JSON_INTEGER)
        return put(object, field->name, json_sprintf("%" PRIu64, number));
    return put(object, field->name, json_integer((json_int_t)number));
}

bool sb_encode_fields(json_t *object, const sb_field *fields, const void *record) {
    bool ok = true;
    for (const sb_field *field = fields; ok && field->name; field++)
        ok = encode_field(object, field, record);
    return ok;
}

bool sb_encode_axes(json_t *object, const sb_axes *axes) {
    bool ok = true;
    for (sb_axis axis = 0; ok && axis < SB_AXIS_COUNT; axis++)
        ok = encode_field(object, &sb_axis_table[axis].field, axes);
    return ok;
}

json_t *sb_json_keep_if(bool ok, json_t *object) {
    if (ok)
        return object;
    json_decref(object);
    return NULL;
}

json_t *sb_encode_run(const sb_run_record *run) {
    json_t *object = json_pack("{s:s,s:i}", "type", "run", "format", SB_RECORD_FORMAT);
    return sb_json_keep_if(sb_encode_fields(object, sb_run_fields, run), object);
}

static bool encode_times(json_t *object, const sb_case_record *record) {
    json_t *samples = json_array();
    bool ok =
        put(object, "median_ns", json_integer(llround(record->time_ns.middle))) &&
        (!record->has_noise || put(object, "noise", json_real(sb_interval_noise(record->time_ns))));
    for (size_t i = 0; ok && i < record->sample_count; i++)
        ok = json_array_append_new(samples, json_integer(llround(record->samples_ns[i]))) == 0;
    return put(object, "samples_ns", samples) && ok;
}

json_t *sb_encode_case(const sb_case_record *record) {
    json_t *object = json_pack("{s:s}", "type", "case");
    const bool ok =
        sb_encode_axes(object, &record->axes) &&
        put(object, "status", json_string(sb_case_status_names[record->status])) &&
        put(object, "role", json_string(sb_role_names[record->role])) &&
        sb_encode_fields(object, sb_outcome_fields, record) &&
        sb_encode_fields(object, note_fields, record) &&
        (!record->counted || sb_encode_fields(object, sb_count_fields, &record->counts)) &&
        (!sb_case_is_timed(record) || encode_times(object, record));
    return sb_json_keep_if(ok, object);
}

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
        return sb_parse_number(name, json_string_value(value), LARGEST_JSON_INTEGER, UINT64_MAX,
                               count, error) ||
               refuse(name, "a whole number, 0 or more", error);
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number >= 0x1p64 || number != floor(number))
        return refuse(name, "a whole number, 0 or more", error);
    *count = (uint64_t)number;
    return true;
}

static bool decode_field(const json_t *object, const sb_field *field, void *record,
                         sb_error *error) {
    const json_t *value = member(object, field->name);
    void *place = (char *)record + field->offset;
    if (!value)
        return !field->required || SB_FAIL(error, SB_EXIT_USAGE, "\"%s\" is missing", field->name);
    if (field->type == SB_FIELD_COUNT)
        return decode_count(field->name, value, place, error);
    if (field->type == SB_FIELD_FLAG) {
        *(bool *)place = json_is_true(value);
        return json_is_boolean(value) || refuse(field->name, "true or false", error);
    }
    if (!json_is_string(value))
        return refuse(field->name, "a string", error);
    *(const char **)place = sb_intern(json_string_value(value));
    return true;
}

static bool decode_fields(const json_t *object, const sb_field *fields, void *record,
                          sb_error *error) {
    for (const sb_field *field = fields; field->name; field++)
        if (!decode_field(object, field, record, error))
            return false;
    return true;
}

bool sb_decode_run(const json_t *object, sb_run_record *run, sb_error *error) {
    const double format = json_number_value(member(object, "format"));
    if (format > SB_RECORD_FORMAT)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "format %g is newer than this sortbench, which reads format %d", format,
                       SB_RECORD_FORMAT);
    if (format != SB_RECORD_FORMAT)
        return refuse("format", "1", error);
    return decode_fields(object, sb_run_fields, run, error);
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

static bool decode_samples(const json_t *array, sb_case_record *record, sb_error *error) {
    const size_t count = json_array_size(array);
    if (array && !json_is_array(array))
        return refuse("samples_ns", "an array of times", error);
    if (count == 0)
        return true;
    double *samples = calloc(count, sizeof *samples);
    if (!samples)
        return SB_OUT_OF_MEMORY(error);
    record->samples_ns = samples;
    record->sample_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!is_time(json_array_get(array, i)))
            return refuse("samples_ns", "an array of times, each 0 or more", error);
        samples[i] = json_number_value(json_array_get(array, i));
    }
    return sb_describe_samples(record, error);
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

bool sb_decode_case(const json_t *object, sb_case_record *record, sb_error *error) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (!decode_field(object, &sb_axis_table[axis].field, &record->axes, error))
            return false;
    sb_drop_defaults(&record->axes);
    record->counted = member(object, "launches") != NULL;
    record->has_noise = member(object, "noise") != NULL;
    return decode_status_and_role(object, record, error) &&
           decode_fields(object, sb_outcome_fields, record, error) &&
           decode_fields(object, note_fields, record, error) &&
           (!record->counted || decode_fields(object, sb_count_fields, &record->counts, error)) &&
           decode_samples(member(object, "samples_ns"), record, error) &&
           decode_median(member(object, "median_ns"), record, error);
}
