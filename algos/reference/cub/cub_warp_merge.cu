/* cub::WarpMergeSort, with a warp or part of one for each row. */
#include "algos/reference/cub/tiles.cuh"

using namespace sb::reference;

using Sort =
    TileSort<MergeTile<Lanes<2, 5>>, MergeTile<Lanes<2, 9>>, MergeTile<Lanes<4, 9>>,
             MergeTile<Lanes<8, 9>>, MergeTile<Lanes<16, 9>>, ForBareRows<MergeTile<Lanes<16, 17>>>,
             MergeTile<Lanes<32, 9>>, MergeTile<Lanes<32, 17>>>;

SB_SORT(cub_warp_merge) = {
    SB_SORT_HEADER,
    .name = "cub-warp-merge",
    .summary = "cub::WarpMergeSort, a tile for each row",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = built_keys(),
    .values = built_values(),
    .float_orders = SB_BIT(SB_LESS),
    .layouts = Sort::layouts,
    .max_length = Sort::max_length,
    .max_count = Sort::max_count,
    .stable = true,
    .path_limits = Sort::path_limits,
    .run = Sort::run,
    .ops = Sort::ops,
    .buffers = SB_ALL_BUFFERS,
    .row_pitches = true,
};
