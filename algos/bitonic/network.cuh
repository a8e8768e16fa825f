/* Batcher's bitonic network, in the form whose comparators all point one way: a merge compares
 * each item with its mirror image, then halves the stride down to one.
 *
 * The short strides, which every merge has, stay within a thread and cost one instruction an item.
 * A team's size is known only at run time, so one kernel serves every length up to its limit. */
#ifndef SB_ALGOS_BITONIC_NETWORK_CUH
#define SB_ALGOS_BITONIC_NETWORK_CUH

#include "algos/primitives/item.cuh"

#ifndef X_MOD
#define X_MOD 5
#define X_OF 2
#endif
#ifndef X_TR
#define X_TR 4
#endif
namespace sb::SB_TARGET {

struct Bitonic {
    template <class T, int Count, class Team>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team) {
        sort_within<Count>(items);
        int half = 1;
        if constexpr (unrolled<T, Count>) {
            SB_UNROLL
            for (; half < min_warp_size; half *= 2) {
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
        if constexpr (std::is_same_v<T, uint32_t> && Count == min_warp_size) {
            if (threads >= X_TR) {
                SB_NO_UNROLL
                for (; threads >= Count; threads /= 2)
                    compare_across(items, team, threads);
                compare_across_lanes(items, team, threads);
                threads = 0;
            }
        }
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

    /* Orders each of a thread's items with the one whose index differs in the bits of Mask. */
    template <int Mask, class T, int Count>
    SB_DEVICE static void compare_within(Array<T, Count> &items) {
        repeat<Count>([&](int i) {
            if (i < (i ^ Mask))
                order(items[i], items[i ^ Mask], Count >= 16 && i % X_MOD < X_OF);
        });
    }

    template <int Stride, class T, int Count>
    SB_DEVICE static void halve_within(Array<T, Count> &items) {
        if constexpr (Stride > 0) {
            compare_within<Stride>(items);
            halve_within<Stride / 2>(items);
        }
    }

  private:
    /* With few words a thread, a loop's branches would cost as much as the stage inside it. */
    template <class T, int Count>
    static constexpr bool unrolled = Count * sizeof(T) <= 48;

    /* Merges pairs of sorted runs of `half` threads each. */
    template <class T, int Count, class Team>
    SB_DEVICE static void merge(Array<T, Count> &items, const Team &team, int half) {
        const auto theirs = team.from_partner(items, 2 * half - 1);
        const bool low = (team.rank & half) == 0;
        repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[Count - 1 - i]); });
        finish_merge(items, team, half / 2);
    }

    template <class T, int Count, class Team>
    SB_DEVICE static void compare_across(Array<T, Count> &items, const Team &team, int stride) {
        const auto theirs = team.from_partner(items, stride);
        const bool low = (team.rank & stride) == 0;
        repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[i]); });
    }

    /* Turned on its side, a square of 32 lanes has its strides within a thread. For three strides
     * or more, that costs less than their shuffles. */
    template <class Team>
    SB_DEVICE static void compare_across_lanes(Array<uint32_t, 32> &items, const Team &team, int stride) {
        items = team.transpose(items);
        if (stride >= 16)
            compare_within<16>(items);
        if (stride >= 8)
            compare_within<8>(items);
        if (stride >= 4 || X_TR >= 4)
            compare_within<4>(items);
        halve_within<2>(items);
        items = team.transpose(items);
    }

    template <int Run, class T, int Count>
    SB_DEVICE static void sort_within(Array<T, Count> &items) {
        if constexpr (Run > 1) {
            sort_within<Run / 2>(items);
            compare_within<Run - 1>(items);
            halve_within<Run / 4>(items);
        }
    }
};

} // namespace sb::SB_TARGET

#endif
