/* Batcher's odd-even merge network in one block. A merge orders its two halves item by item, then
 * odd runs with their successors at ever shorter run lengths.
 *
 * It has fewer comparators than the bitonic network but as many stages, and its short runs still
 * cross between threads, so a GPU gains nothing from the saving. */
#include "algos/network/odd_even.cuh"
#include "algos/primitives/network_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int max_threads = 1024;
constexpr uint64_t path_limits[] = {vector_items * min_warp_size, vector_items *max_warp_size, 0};

struct OddEvenMerge {
    template <class T, class Team>
    SB_DEVICE static void sort(Array<T, 4> &items, const Team &team) {
        sort_within<4>(items);
        SB_NO_UNROLL
        for (int group = 2; group <= team.size; group *= 2)
            merge(items, team, group);
    }

    template <class T, class Team>
    SB_DEVICE static void merge(Array<T, 4> &items, const Team &team, int group) {
        const int rank = team.rank & (group - 1);
        const auto opposite = team.from_partner(items, group / 2);
        repeat<4>([&](int i) { items[i] = keep(rank < group / 2, items[i], opposite[i]); });
        SB_NO_UNROLL
        for (int run = group / 4; run > 0; run /= 2) { /* in threads */
            const bool odd = rank & run;
            const auto theirs = team.from_neighbour(items, odd ? run : -run, group);
            if (rank >= run && rank < group - run)
                repeat<4>([&](int i) { items[i] = keep(odd, items[i], theirs[i]); });
        }
        order_odd_runs<2>(items, team, group);
        order_odd_runs<1>(items, team, group);
    }
};

sb_status run(const sb_problem *problem) {
    return launch_network<OddEvenMerge, vector_items, max_threads>(*problem);
}

} // namespace

SB_SORT(odd_even_merge) = {
    SB_SORT_HEADER,
    .name = "odd-even-merge",
    .summary = "Batcher's odd-even merge network in one block",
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
