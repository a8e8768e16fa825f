/* Batcher's bitonic network, in the form whose comparators all point one way: a merge compares
 * each item with its mirror image, then halves the stride down to one.
 *
 * The short strides, which every merge has, stay within a thread and cost one instruction an item.
 * The loops over the longer ones are left rolled, so one small kernel serves every team size. */
#ifndef SB_ALGOS_BITONIC_NETWORK_CUH
#define SB_ALGOS_BITONIC_NETWORK_CUH

#include "algos/primitives/item.cuh"

namespace sb::SB_TARGET {

struct Bitonic {
    template <class T, int Count, class Team>
    SB_DEVICE static void sort(Array<T, Count> &items, const Team &team) {
        sort_within<Count>(items);
        SB_NO_UNROLL
        for (int half = 1; half < team.size; half *= 2) {
            const auto theirs = team.from_partner(items, 2 * half - 1);
            const bool low = (team.rank & half) == 0;
            repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[Count - 1 - i]); });
            finish_merge(items, team, half / 2);
        }
    }

    /* The strides of a merge from `threads` threads apart down to one item apart. */
    template <class T, int Count, class Team>
    SB_DEVICE static void finish_merge(Array<T, Count> &items, const Team &team, int threads) {
        SB_NO_UNROLL
        for (; threads > 0; threads /= 2) {
            const auto theirs = team.from_partner(items, threads);
            const bool low = (team.rank & threads) == 0;
            repeat<Count>([&](int i) { items[i] = keep(low, items[i], theirs[i]); });
        }
        halve_within<Count / 2>(items);
    }

    /* Orders each of a thread's items with the one whose index differs in the bits of Mask. */
    template <int Mask, class T, int Count>
    SB_DEVICE static void compare_within(Array<T, Count> &items) {
        repeat<Count>([&](int i) {
            if (i < (i ^ Mask))
                order(items[i], items[i ^ Mask]);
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
