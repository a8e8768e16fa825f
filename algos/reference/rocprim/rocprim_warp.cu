/* rocprim::warp_sort, a bitonic network, with up to 32 lanes for each row. */
#include "algos/reference/rocprim/tiles.cuh"

using namespace sb::reference;

using Sort = TileSort<WarpTile<2, 4>, WarpTile<4, 4>, WarpTile<8, 4>, WarpTile<16, 4>,
                      WarpTile<32, 4>, WarpTile<32, 8>>;

SB_SORT(rocprim_warp) = {
    SB_SORT_HEADER,
    .name = "rocprim-warp",
    .summary = "rocprim::warp_sort, a tile for each row",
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
