/* Batcher's bitonic network, in the form whose comparators all point one way: a merge compares
 * each item with its mirror image, then halves the stride down to one. Items that are missing from
 * the end of a tile would never move, so their comparators can be skipped.
 *
 * The short strides, which every merge has, stay within a thread and cost one instruction a word;
 * a stride between lanes costs three. A team's size may be known only at run time, so that one
 * kernel serves every length up to its limit. */
#ifndef SORTBENCH_DEVICE_BITONIC_CUH
#define SORTBENCH_DEVICE_BITONIC_CUH

#include <sortbench/device/team.cuh>

namespace SB_LAYER {

struct Bitonic {
    template <class T, int Count, class Team, class By = ByWords>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team, const By &by = {}) {
        sort_within<power_of_two_from<Count>>(items, by);
        merge_up_to<Team::max_size>(items, team, team.size, by);
    }

    /* Leaves the first K items of the sort in their places, and junk in the others. It sorts runs
     * of at least K. Then the lower of two runs takes the lesser half of both, until one is left.
     */
    template <int K, class T, int Count, class Team, class By>
    SB_DEVICE static void select(Array<T, Count> &items, const Team &team, const By &by) {
        constexpr int kept = lesser(power_of_two_from<K>, Count);
        constexpr int run = power_of_two_from<divide_up(K, Count)>; /* in threads */
        sort_within<power_of_two_from<Count>>(items, by);
        auto first = generate<kept>([&](int i) { return items[i]; });
        merge_up_to<run>(first, team, run, by);
        SB_UNROLL
        for (int distance = run; distance < Team::max_size; distance *= 2) {
            mirror_across(first, team, distance, distance + run - 1, by);
            finish_merge(first, team, run / 2, by);
        }
        repeat<kept>([&](int i) { items[i] = first[i]; });
    }

    /* The strides of a merge from `threads` threads apart down to one item apart. */
    template <class T, int Count, class Team, class By = ByWords>
    SB_DEVICE static void finish_merge(Array<T, Count> &items, const Team &team, int threads,
                                       const By &by = {}) {
        constexpr int longest_unrolled = unrolled<T, Count> ? min_warp_size / 2 : 0;
        SB_NO_UNROLL
        for (int stride = threads; stride > longest_unrolled; stride /= 2)
            compare_across(items, team, stride, by);
        SB_UNROLL
        for (int stride = longest_unrolled; stride > 0; stride /= 2) {
            if (stride <= threads)
                compare_across(items, team, stride, by);
        }
        if constexpr (is_power_of_two(Count))
            halve_within<Count / 2>(items, by);
        else
            sort_within<power_of_two_from<Count>>(items, by);
    }

private:
    /* With few words a thread, a loop's branches would cost as much as the stage inside it. */
    template <class T, int Count>
    static constexpr bool unrolled = Count * sizeof(T) <= 48;

    /* From a sorted run in each thread to one in each `size` threads. */
    template <int MaxSize, class T, int Count, class Team, class By>
    SB_DEVICE static void merge_up_to(Array<T, Count> &items, const Team &team, int size,
                                      const By &by) {
        int half = 1;
        if constexpr (unrolled<T, Count>) {
            SB_UNROLL
            for (; half < lesser(MaxSize, min_warp_size); half *= 2) {
                if (half == size)
                    return;
                merge(items, team, half, by);
            }
        }
        if constexpr (MaxSize > min_warp_size || !unrolled<T, Count>) {
            SB_NO_UNROLL
            for (; half < size; half *= 2)
                merge(items, team, half, by);
        }
    }

    /* 32 lanes of 32 keys are a square. Turned on its side, it has the strides between lanes
     * within a thread; for three strides or more, that costs less than their shuffles. */
    using Square = Array<uint32_t, 32>;

    /* Merges pairs of sorted runs of `half` threads each. */
    template <class T, int Count, class Team, class By>
    SB_DEVICE static void merge(Array<T, Count> &items, const Team &team, int half, const By &by) {
        if constexpr (std::is_same_v<Array<T, Count>, Square> &&
                      Team::words_a_thread >= square_pitch<32>) {
            merge_squares(items, team, half);
        } else {
            mirror_across(items, team, half, 2 * half - 1, by);
            finish_merge(items, team, half / 2, by);
        }
    }

    template <class Team>
    SB_DEVICE static void merge_squares(Square &items, const Team &team, int half) {
        if (half <= 2) {
            mirror_across(items, team, half, 2 * half - 1, ByWords{});
            if (half == 2)
                compare_across(items, team, 1, ByWords{});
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
            items = team.turn(items);
        }
        halve_within<16>(items);
    }

    /* The upper rows stay reversed afterwards, which does no harm to a bitonic sequence. */
    template <int Half, class Team>
    SB_DEVICE static void turn_and_mirror(Square &items, const Team &team) {
        items = team.template turn<Half>(items);
        compare_within<2 * Half - 1>(items);
    }

    template <class Team>
    SB_DEVICE static void cross_warps_and_turn(Square &items, const Team &team, int half) {
        mirror_across(items, team, half, 2 * half - 1, ByWords{});
        SB_NO_UNROLL
        for (int stride = half / 2; stride >= 32; stride /= 2)
            compare_across(items, team, stride, ByWords{});
        items = team.turn(items);
        compare_within<16>(items);
    }

    /* Against the reversed items of the thread whose rank differs in `mask`, whose top bit is
     * `side`. */
    template <class T, int Count, class Team, class By>
    SB_DEVICE static void mirror_across(Array<T, Count> &items, const Team &team, int side,
                                        int mask, const By &by) {
        const auto theirs = team.from_partner(items, mask);
        const bool low = (team.rank & side) == 0;
        repeat<Count>([&](int i) {
            const int j = Count - 1 - i;
            items[i] = by.keep(low, items[i], theirs[j], i, team.rank ^ mask, j);
        });
    }
};

} // namespace SB_LAYER

#endif
