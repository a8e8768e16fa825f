/* The order of the parts. A part's position also seeds its cases. */
#include "harness/check/parts.h"

const sb_part sb_parts[SB_PART_COUNT] = {
    {"lengths", sb_try_lengths},
    {"types", sb_try_types},
    {"padding", sb_try_padding},
    {"floats", sb_try_floats},
    {"ties", sb_try_ties},
    {"zero-one", sb_try_zero_one},
    {"thresholds", sb_try_thresholds},
    {"distributions", sb_try_distributions},
    {"bits", sb_try_bits},
    {"segments", sb_try_segments},
    {"warps", sb_try_other_width},
    {"buffers", sb_try_buffers},
    {"repeats", sb_try_repeats},
    {"streams", sb_try_streams},
    {"many", sb_try_many_segments},
    {"huge", sb_try_huge},
    {"contract", sb_try_outside_contract},
    {"random", sb_try_random},
};
