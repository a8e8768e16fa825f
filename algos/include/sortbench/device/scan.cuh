/* Prefix sums over a warp and over a block. */
#ifndef SORTBENCH_DEVICE_SCAN_CUH
#define SORTBENCH_DEVICE_SCAN_CUH

#include <sortbench/device/arrays.cuh>

namespace SB_LAYER {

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

/* Over the first Threads threads of a block, or of a Part of it. The whole block calls it, as it
 * holds one barrier. Another barrier must pass before the next call. */
template <class T, int Threads, int Part = 0>
struct BlockScan {
    alignas(Vector) Array<T, Threads / min_warp_size> warp_totals;

    SB_DEVICE T exclusive_sum(T value) {
        const bool takes_part = index_in_part<Part>() < Threads;
        T before = 0;
        if (takes_part) {
            before = warp_inclusive_sum(value) - value;
            if (lane_index() == warp_size - 1)
                warp_totals[warp_index<Part>()] = before + value;
        }
        sync_block();
        if (takes_part) {
            const auto totals = warp_totals; /* as vectors, whether written or not */
            repeat<Threads / warp_size - 1>(
                [&](int warp) { before += warp < warp_index<Part>() ? totals[warp] : 0; });
        }
        return before;
    }
};

} // namespace SB_LAYER

#endif
