/* A bitonic network in one block. Short strides stay in a thread, middle ones use shuffles, and
 * only those that cross warps go through shared memory.
 *
 * A lone array finishes soonest spread thinly over many threads. Rows enough to fill the GPU
 * finish soonest with many keys a thread, which needs the fewest exchanges. */
#include "algos/bitonic/network.cuh"
#include "algos/primitives/network_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr uint64_t longest_always_thin = 128;
constexpr uint64_t longest_thin = 2048;
constexpr uint64_t most_keys_thin = 1 << 17;
constexpr uint64_t path_limits[] = {longest_always_thin, longest_thin, 0};

sb_status run(const sb_problem *problem) {
    const Rows rows = Rows::of(*problem);
    if (TUNE(B, 0) == 8 && rows.length <= 4096)
        return launch_network<Bitonic, 8, 512>(*problem);
    if (TUNE(B, 0) == 16)
        return launch_network<Bitonic, 16, 512>(*problem);
    if (rows.length <= longest_always_thin ||
        (rows.length <= longest_thin && rows.keys <= most_keys_thin))
        return launch_network<Bitonic, 4, longest_thin / 4>(*problem);
    return launch_network<Bitonic, 16, 512>(*problem);
}

} // namespace

SB_SORT(block_bitonic) = {
    SB_SORT_HEADER,
    .name = "block-bitonic",
    .summary = "A bitonic network in one block",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = 16 * 512,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
};

} // namespace sb::SB_TARGET
