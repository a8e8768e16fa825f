/* Batcher's bitonic network, in the form whose comparators all point one way: a merge compares
 * each item with its mirror image, then halves the stride down to one.
 *
 * The short strides, which every merge has, stay within a thread and cost one instruction an item;
 * a stride between lanes costs three. A team's size is known only at run time, so one kernel
 * serves every length up to its limit. */
#ifndef SB_ALGOS_NETWORK_BITONIC_CUH
#define SB_ALGOS_NETWORK_BITONIC_CUH

#include "algos/primitives/thread_sort.cuh"

namespace sb::SB_TARGET {

struct Bitonic {
    template <class T, int Count, class Team>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team) {
        sort_within<Count>(items);
        int half = 1;
        if constexpr (unrolled<T, Count>) {
            SB_UNROLL
            for (; half < lesser(Team::max_size, min_warp_size); half *= 2) {
                if (half == team.size)
                    return;
                merge(items, team, half);
            }
        }
        if constexpr (Team::spans_warps || !unrolled<T, Count>) {
            SB_NO_UNROLL
            for (; half < team.size; half *= 2)
                merge(items, team, half);
        }
    }

    /* The strides of a merge from `threads` threads apart down to one item apart. */
    template <class T, int Count, class Team>
    SB_DEVICE static void finish_merge(Array<T, Count> &items, const Team &team, int threads) {
        constexpr int longest_unrolled = unrolled<T, Count> ? min_warp_size / 2 : 0;
        SB_NO_UNROLL
        for (int stride = threads; stride > longest_unrolled; stride /= 2)
            compare_across(items, team, stride);
        SB_UNROLL
        for (int stride = longest_unrolled; stride > 0; stride /= 2) {
            if (stride <= threads)
                compare_across(items, team, stride);
        }
        halve_within<Count / 2>(items);
    }

private:
    /* With few words a thread, a loop's branches would cost as much as the stage inside it. */
    template <class T, int Count>
    static constexpr bool unrolled = Count * sizeof(T) <= 48;

    /* Merges pairs of sorted runs of `half` threads each. */
    template <class T, int Count, class Team>
    SB_DEVICE static void merge(Array<T, Count> &items, const Team &team, int half) {
        mirror_across(items, team, half);
        finish_merge(items, team, half / 2);
    }

    /* 32 lanes of 32 keys are a square. Turned on its side, it has the strides between lanes
     * within a thread; for three strides or more, that costs less than their shuffles. */
    using Square = Array<uint32_t, 32>;

    template <class Team>
    SB_DEVICE static void merge(Square &items, const Team &team, int half) {
        if (half <= 2) {
            mirror_across(items, team, half);
            if (half == 2)
                compare_across(items, team, 1);
        } else {
            if (half == 4)
                turn_and_mirror<4>(items, team);
            else if (half == 8)
                turn_and_mirror<8>(items, team);
            else if (!Team::spans_warps || half == 16)
                turn_and_mirror<16>(items, team);
            else
                cross_warps_and_turn(items, team, half);
            if (half > 8)
                compare_within<8>(items);
            if (half > 4)
                compare_within<4>(items);
            halve_within<2>(items);
            items = team.transpose(items);
        }
        halve_within<16>(items);
    }

    /* The upper rows stay reversed afterwards, which does no harm to a bitonic sequence. */
    template <int Half, class Team>
    SB_DEVICE static void turn_and_mirror(Square &items, const Team &team) {
        items = team.template transpose<Half>(items);
        compare_within<2 * Half - 1>(items);
    }

    template <class Team>
    SB_DEVICE static void cross_warps_and_turn(Square &items, const Team &team, int half) {
        mirror_across(items, team, half);
        SB_NO_UNROLL
        for (int stride = half / 2; stride >= 32; stride /= 2)
            compare_across(items, team, stride);
        items = team.transpose(items);
        compare_within<16>(items);
    }

    template <class T, int Count, class Team>
    SB_DEVICE static void mirror_across(Array<T, Count> &items, const Team &team, int half) {
        const auto theirs = team.from_partner(items, 2 * half - 1);
        const bool low = (team.rank & half) == 0;
        repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[Count - 1 - i]); });
    }

    template <class T, int Count, class Team>
    SB_DEVICE static void compare_across(Array<T, Count> &items, const Team &team, int stride) {
        const auto theirs = team.from_partner(items, stride);
        const bool low = (team.rank & stride) == 0;
        repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[i]); });
    }
};

} // namespace sb::SB_TARGET

#endif
