/* rocprim::block_sort, a bitonic network, with a block for each row. */
#include "algos/reference/rocprim/tiles.cuh"

using namespace sb::reference;

using Sort = TileSort<BlockTile<64, 4>, BlockTile<128, 4>, BlockTile<256, 4>, BlockTile<512, 4>>;

SB_SORT(rocprim_block_bitonic) = {
    SB_SORT_HEADER,
    .name = "rocprim-block-bitonic",
    .summary = "rocprim::block_sort, a tile for each row",
    .role = SB_REFERENCE,
    .library = SB_ROCPRIM_LIBRARY,
    .not_native = rocprim_on_cuda,
    .keys = built_keys(),
    .values = built_values(),
    .float_orders = SB_BIT(SB_LESS),
    .layouts = Sort::layouts,
    .max_length = Sort::max_length,
    .max_count = Sort::max_count,
    .path_limits = Sort::path_limits,
    .run = Sort::run,
    .ops = Sort::ops,
    .buffers = network_buffers,
    .row_pitches = true,
};
