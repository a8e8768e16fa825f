/* A bitonic network in one block. Short strides stay in a thread, middle ones use shuffles, and
 * only those that cross warps go through shared memory.
 *
 * A lone array finishes soonest spread thinly over many threads. Rows enough to fill the GPU
 * finish soonest with many keys a thread, which needs the fewest exchanges. */
#include "algos/primitives/network_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr uint64_t fewest_keys_to_fill = 1 << 17;
constexpr uint64_t longest_for_one_warp = vector_items * min_warp_size;
constexpr uint64_t square_keys = uint64_t{32} * 32; /* see Bitonic::Square */
constexpr uint64_t path_limits[] = {longest_for_one_warp, 4 * 256, 8 * 512, 0};

sb_status run(const sb_problem *problem) {
    const Rows rows(*problem);
    const bool thin = rows.keys < fewest_keys_to_fill || rows.length <= longest_for_one_warp;
    if (thin && rows.length <= path_limits[1])
        return launch_network<Bitonic, 4, 256>(*problem);
    if (thin && rows.length <= path_limits[2])
        return launch_network<Bitonic, 8, 512>(*problem);
    const bool bare_words = sb_key_bytes(problem->key) <= 4 && !needs_tags(*problem);
    if (!thin && bare_words && rows.length > square_keys)
        return launch_network<Bitonic, 32, 256>(*problem, uint32_t{}, NoValue{});
    if (!thin && bare_words && rows.length > square_keys / 2)
        return launch_network<Bitonic, 32, 32>(*problem, uint32_t{}, NoValue{});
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
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
