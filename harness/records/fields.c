#include "harness/records/fields.h"

const sb_field sb_axis_fields[] = {
    SB_FIELD(sb_axes, algo, TEXT, true),
    SB_FIELD(sb_axes, backend, TEXT, true),
    SB_FIELD(sb_axes, key, TEXT, true),
    SB_FIELD(sb_axes, value, TEXT, true),
    SB_FIELD(sb_axes, dist, TEXT, true),
    SB_FIELD(sb_axes, order, TEXT, true),
    SB_FIELD(sb_axes, n, COUNT, true),
    SB_FIELD(sb_axes, segments, TEXT, true),
    SB_FIELD(sb_axes, timing, TEXT, true),
    SB_FIELD(sb_axes, bits, TEXT, false),
    SB_FIELD(sb_axes, float_order, TEXT, false),
    SB_FIELD(sb_axes, warp_size, COUNT, false),
    {0},
};
