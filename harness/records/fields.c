#include "harness/records/fields.h"

#define REQUIRED(record, member, type)                                                             \
    { #member, offsetof(record, member), type, true }
#define OPTIONAL(record, member, type)                                                             \
    { #member, offsetof(record, member), type, false }

const sb_field sb_run_fields[] = {
    REQUIRED(sb_run_record, device, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, cpu, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, driver, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, toolkit, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, libraries, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, version, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, commit, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, build, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, command, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, date, SB_FIELD_TEXT),
    OPTIONAL(sb_run_record, seed, SB_FIELD_COUNT),
    {0},
};

const sb_field sb_axis_fields[] = {
    REQUIRED(sb_axes, algo, SB_FIELD_TEXT),
    REQUIRED(sb_axes, backend, SB_FIELD_TEXT),
    REQUIRED(sb_axes, key, SB_FIELD_TEXT),
    REQUIRED(sb_axes, value, SB_FIELD_TEXT),
    REQUIRED(sb_axes, dist, SB_FIELD_TEXT),
    REQUIRED(sb_axes, order, SB_FIELD_TEXT),
    REQUIRED(sb_axes, n, SB_FIELD_COUNT),
    REQUIRED(sb_axes, segments, SB_FIELD_TEXT),
    REQUIRED(sb_axes, timing, SB_FIELD_TEXT),
    OPTIONAL(sb_axes, bits, SB_FIELD_TEXT),
    OPTIONAL(sb_axes, float_order, SB_FIELD_TEXT),
    OPTIONAL(sb_axes, warp_size, SB_FIELD_COUNT),
    {0},
};

const sb_field sb_outcome_fields[] = {
    OPTIONAL(sb_case_record, not_native, SB_FIELD_FLAG),
    OPTIONAL(sb_case_record, own_float_order, SB_FIELD_TEXT),
    OPTIONAL(sb_case_record, scratch_bytes, SB_FIELD_COUNT),
    OPTIONAL(sb_case_record, detail, SB_FIELD_TEXT),
    {0},
};

const sb_field sb_count_fields[] = {
    REQUIRED(sb_emu_counts, launches, SB_FIELD_COUNT),
    REQUIRED(sb_emu_counts, barriers, SB_FIELD_COUNT),
    REQUIRED(sb_emu_counts, warp_exchanges, SB_FIELD_COUNT),
    {0},
};
