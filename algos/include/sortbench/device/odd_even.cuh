/* The two odd-even networks. Both order odd runs of items with the runs that follow them. */
#ifndef SORTBENCH_DEVICE_ODD_EVEN_CUH
#define SORTBENCH_DEVICE_ODD_EVEN_CUH

#include <sortbench/device/team.cuh>

namespace SB_LAYER {

/* Cuts the items of each `group` threads into runs of Run, and orders every odd run with the run
 * after it, item by item. A thread's last run pairs with the next thread's first. Then it does the
 * same for each shorter Run. */
template <int Run, class T, int Count, class Team, class By>
SB_DEVICE void order_odd_runs(Array<T, Count> &items, const Team &team, int group, const By &by) {
    constexpr int last_run = Count - Run;
    const auto next = team.from_neighbour(generate<Run>([&](int i) { return items[i]; }), 1, group);
    const auto previous =
        team.from_neighbour(generate<Run>([&](int i) { return items[last_run + i]; }), -1, group);
    const int rank = team.rank & (group - 1);
    repeat<Run>([&](int i) {
        const int j = last_run + i;
        if (rank > 0)
            items[i] = by.keep(Always<false>{}, items[i], previous[i], i, team.rank - 1, j);
        if (rank < group - 1)
            items[j] = by.keep(Always<true>{}, items[j], next[i], j, team.rank + 1, i);
    });
    order_odd_runs_within<Count, Run>(items, by);
    if constexpr (Run > 1)
        order_odd_runs<Run / 2>(items, team, group, by);
}

/* The same for runs of `run` whole threads, and for that length alone. */
template <class T, int Count, class Team, class By>
SB_DEVICE void order_odd_threads(Array<T, Count> &items, const Team &team, int run, int group,
                                 const By &by) {
    const int rank = team.rank & (group - 1);
    const bool odd = rank & run;
    const int distance = odd ? run : -run;
    const auto theirs = team.from_neighbour(items, distance, group);
    if (rank >= run && rank < group - run)
        repeat<Count>([&](int i) {
            items[i] = by.keep(odd, items[i], theirs[i], i, team.rank + distance, i);
        });
}

/* As many rounds of neighbour exchanges as there are items. */
struct OddEvenTransposition {
    template <class T, int Count, class Team, class By = ByWords>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team, const By &by = {}) {
        static_assert(Count == 1 || Count % 2 == 0,
                      "Odd-even transposition needs one item a thread, or an even number.");
        const int rounds = team.size * Count;
        const auto two_rounds = [&] {
            if constexpr (Count > 1) {
                compare_within<1>(items, by);
                order_odd_runs<1>(items, team, team.size, by);
            } else if (team.size > 1) {
                compare_across(items, team, 1, by);
                order_odd_threads(items, team, 1, team.size, by);
            }
        };
        /* Spare rounds change nothing, and a longer body finds its neighbours less often. */
        SB_NO_UNROLL
        for (int round = 0; round < rounds; round += 8)
            repeat<4>([&](int) { two_rounds(); });
    }
};

/* Batcher's odd-even merge sort. A merge orders its two halves item by item, then odd runs with
 * their successors at ever shorter run lengths. */
struct OddEvenMerge {
    template <class T, int Count, class Team, class By = ByWords>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team, const By &by = {}) {
        static_assert(is_power_of_two(Count),
                      "Odd-even merge needs a power of two of items a thread.");
        sort_within<Count>(items, by);
        SB_NO_UNROLL
        for (int group = 2; group <= team.size; group *= 2) {
            const int half = group / 2;
            const bool low = (team.rank & (group - 1)) < half;
            const auto opposite = team.from_partner(items, half);
            repeat<Count>([&](int i) {
                items[i] = by.keep(low, items[i], opposite[i], i, team.rank ^ half, i);
            });
            SB_NO_UNROLL
            for (int run = group / 4; run > 0; run /= 2)
                order_odd_threads(items, team, run, group, by);
            if constexpr (Count > 1)
                order_odd_runs<Count / 2>(items, team, group, by);
        }
    }
};

} // namespace SB_LAYER

#endif
