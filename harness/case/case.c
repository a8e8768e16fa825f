#include "harness/case/case.h"

#include "base/names.h"

const char *const sb_timing_names[SB_TIMING_COUNT] = {"cold", "warm", "graph", "wall", "none"};

bool sb_check_case(const sb_case *axes, sb_error *error) {
    if (axes->op != SB_OP_SORT && axes->value == SB_VALUE_NONE)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "with --op %s, --value is the width of the indices: u32 or u64, not none",
                       sb_op_text(axes->op, axes->k).text);
    return sb_check_bits(axes->bits, axes->key, error);
}

sb_float_order sb_held_float_order(const sb_case *axes, const sb_algo *algo) {
    if (axes->names_float_order)
        return axes->float_order;
    return algo->float_orders ? (sb_float_order)__builtin_ctz(algo->float_orders) : SB_TOTAL;
}

sb_problem sb_case_shape(const sb_case *axes, const sb_algo *algo) {
    const sb_layout layout = sb_segments_layout(axes->segments);
    return (sb_problem){
        .size = sizeof(sb_problem),
        .count = axes->n,
        .key = axes->key,
        .value = axes->value,
        .order = axes->order,
        .float_order = sb_held_float_order(axes, algo),
        .use_bits = axes->bits.used,
        .begin_bit = axes->bits.begin,
        .end_bit = axes->bits.end,
        .layout = layout,
        .row_length = layout == SB_ROWS ? axes->segments.length : 0,
        .op = axes->op,
        .buffers = axes->buffers,
        .k = sb_op_is_topk(axes->op) ? axes->k : 0,
        .indices_only = axes->op != SB_OP_SORT && algo->key_output == SB_KEYS_NEVER,
        .row_pitch = axes->segments.pitch,
        .use_device_count = axes->segments.form == SB_FORM_COUNTED,
    };
}
