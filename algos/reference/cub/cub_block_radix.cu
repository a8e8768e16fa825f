/* cub::BlockRadixSort, with a block for each row. */
#include "algos/reference/cub/tiles.cuh"

using namespace sb::reference;

using Sort = TileSort<RadixTile<Block<32, 8>, 4>, RadixTile<Block<32, 16>, 4>,
                      ForBareRows<RadixTile<Block<32, 33>, 5>>, RadixTile<Block<64, 17>, 4>,
                      ForBareRows<RadixTile<Block<64, 33>, 5>>, RadixTile<Block<128, 17>, 4>,
                      ForBareRows<RadixTile<Block<128, 33>, 5>>, RadixTile<Block<256, 17>, 4>>;

SB_SORT(cub_block_radix) = {
    SB_SORT_HEADER,
    .name = "cub-block-radix",
    .summary = "cub::BlockRadixSort, a tile for each row",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = built_keys(),
    .values = built_values(),
    .float_orders = SB_BIT(SB_ZEROS_EQUAL),
    .layouts = Sort::layouts,
    .max_length = Sort::max_length,
    .max_count = Sort::max_count,
    .stable = true,
    .bit_ranges = true,
    .path_limits = Sort::path_limits,
    .run = Sort::run,
    .ops = Sort::ops,
    .buffers = SB_ALL_BUFFERS,
    .row_pitches = true,
};
