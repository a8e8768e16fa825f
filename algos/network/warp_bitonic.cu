/* A bitonic network in one warp's registers, with no barrier. Short rows share a warp.
 * Four keys a lane load and store as one vector; longer rows take more and shuffle less. */
#include "algos/primitives/network_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int lanes = min_warp_size;
constexpr uint64_t path_limits[] = {4 * lanes, 8 * lanes, 16 * lanes, 0};

sb_status run(const sb_problem *problem) {
    const uint64_t length = Rows(*problem).length;
    if (length <= path_limits[0])
        return launch_network<Bitonic, 4, lanes>(*problem);
    if (length <= path_limits[1])
        return launch_network<Bitonic, 8, lanes>(*problem);
    if (length <= path_limits[2])
        return launch_network<Bitonic, 16, lanes>(*problem);
    return launch_network<Bitonic, 32, lanes>(*problem);
}

} // namespace

SB_SORT(warp_bitonic) = {
    SB_SORT_HEADER,
    .name = "warp-bitonic",
    .summary = "A bitonic network in one warp's registers",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = 32 * lanes,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
