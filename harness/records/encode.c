#include "harness/records/encode.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    if (number > SB_LARGEST_JSON_INTEGER)
        return put(object, field->name, json_sprintf("%" PRIu64, number));
    return put(object, field->name, json_integer((json_int_t)number));
}

bool sb_encode_fields(json_t *object, const sb_field *fields, const void *record) {
    bool ok = true;
    for (const sb_field *field = fields; ok && field->name; field++)
        ok = encode_field(object, field, record);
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
    bool ok = put(object, "median_ns", json_integer(llround(record->time_ns.middle))) &&
              put(object, "noise", json_real(sb_interval_noise(record->time_ns)));
    for (size_t i = 0; ok && i < record->sample_count; i++)
        ok = json_array_append_new(samples, json_integer(llround(record->samples_ns[i]))) == 0;
    return put(object, "samples_ns", samples) && ok;
}

json_t *sb_encode_case(const sb_case_record *record) {
    json_t *object = json_pack("{s:s}", "type", "case");
    const bool ok =
        sb_encode_fields(object, sb_axis_fields, &record->axes) &&
        put(object, "status", json_string(sb_case_status_names[record->status])) &&
        put(object, "role", json_string(sb_role_names[record->role])) &&
        sb_encode_fields(object, sb_outcome_fields, record) &&
        (!record->counted || sb_encode_fields(object, sb_count_fields, &record->counts)) &&
        (!sb_case_is_timed(record) || encode_times(object, record));
    return sb_json_keep_if(ok, object);
}
