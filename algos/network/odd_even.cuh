/* The stage that both odd-even networks are made of. */
#ifndef SB_ALGOS_NETWORK_ODD_EVEN_CUH
#define SB_ALGOS_NETWORK_ODD_EVEN_CUH

#include "algos/primitives/thread_sort.cuh"

namespace sb::SB_TARGET {

/* Cuts the items of each `group` threads into runs of Run, and orders every odd run with the run
 * after it, item by item. A thread's last run pairs with the next thread's first. */
template <int Run, class T, int Count, class Team>
SB_DEVICE void order_odd_runs(Array<T, Count> &items, const Team &team, int group) {
    constexpr int last_run = Count - Run;
    const auto next = team.from_neighbour(generate<Run>([&](int i) { return items[i]; }), 1, group);
    const auto previous =
        team.from_neighbour(generate<Run>([&](int i) { return items[last_run + i]; }), -1, group);
    const int rank = team.rank & (group - 1);
    repeat<Run>([&](int i) {
        if (rank > 0)
            items[i] = greater(items[i], previous[i]);
        if (rank < group - 1)
            items[last_run + i] = lesser(items[last_run + i], next[i]);
    });
    order_odd_runs_within<Count, Run>(items);
}

} // namespace sb::SB_TARGET

#endif
