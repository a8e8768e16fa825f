/* Odd-even transposition: n rounds of neighbour exchanges in one block. It is quadratic, and here
 * as the simplest network there is. Only every other round crosses between threads. */
#include "algos/primitives/network_sort.cuh"
#include "algos/sorts.h"

#include <sortbench/device/odd_even.cuh>

namespace sb::SB_TARGET {
namespace {

constexpr int max_threads = 512;
constexpr uint64_t path_limits[] = {vector_items * min_warp_size, vector_items *max_warp_size, 0};

sb_status run(const sb_problem *problem) {
    return launch_network<OddEvenTransposition, vector_items, max_threads>(*problem);
}

} // namespace

SB_SORT(odd_even) = {
    SB_SORT_HEADER,
    .name = "odd-even",
    .summary = "Odd-even transposition in one block; quadratic",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = vector_items * max_threads,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
