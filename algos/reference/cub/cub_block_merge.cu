/* cub::BlockMergeSort, with a block for each row. */
#include "algos/reference/cub/tiles.cuh"

using namespace sb::reference;

using Sort = TileSort<MergeTile<Block<32, 9>>, MergeTile<Block<32, 17>>,
                      ForBareRows<MergeTile<Block<32, 33>>>, MergeTile<Block<64, 17>>,
                      ForBareRows<MergeTile<Block<64, 33>>>, MergeTile<Block<128, 17>>,
                      ForBareRows<MergeTile<Block<128, 33>>>, MergeTile<Block<256, 17>>>;

SB_SORT(cub_block_merge) = {
    SB_SORT_HEADER,
    .name = "cub-block-merge",
    .summary = "cub::BlockMergeSort, a tile for each row",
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
