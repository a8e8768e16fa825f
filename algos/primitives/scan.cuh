/* Reductions and prefix sums over a warp and over a block. */
#ifndef SB_ALGOS_PRIMITIVES_SCAN_CUH
#define SB_ALGOS_PRIMITIVES_SCAN_CUH

#include "algos/primitives/arithmetic.cuh"

namespace sb::SB_TARGET {

template <class T>
SB_DEVICE T warp_inclusive_sum(T value) {
    SB_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
        if constexpr (std::is_same_v<T, uint32_t>) {
            value = add_lane_below(value, distance);
        } else {
            const T earlier = shuffle(value, lane_index() - distance);
            value += lane_index() >= distance ? earlier : 0;
        }
    }
    return value;
}

/* Every lane gets the result for its aligned group of Lanes. */
template <int Lanes, class T, class Combine>
SB_DEVICE T group_reduce(T value, Combine combine) {
    SB_UNROLL
    for (int mask = 1; mask < Lanes; mask *= 2)
        value = combine(value, shuffle_xor(value, mask));
    return value;
}

/* Over the first Threads threads; the whole block calls it, as it holds one barrier. Another
 * barrier must pass before the next call. */
template <class T, int Threads>
struct BlockScan {
    alignas(Vector) Array<T, Threads / min_warp_size> warp_totals;

    SB_DEVICE T exclusive_sum(T value) {
        const bool takes_part = thread_index() < Threads;
        T before = 0;
        if (takes_part) {
            before = warp_inclusive_sum(value) - value;
            if (lane_index() == warp_size - 1)
                warp_totals[warp_index()] = before + value;
        }
        sync_block();
        if (takes_part) {
            const auto totals = warp_totals; /* as vectors, whether written or not */
            repeat<Threads / warp_size - 1>(
                [&](int warp) { before += warp < warp_index() ? totals[warp] : 0; });
        }
        return before;
    }
};

} // namespace sb::SB_TARGET

#endif
