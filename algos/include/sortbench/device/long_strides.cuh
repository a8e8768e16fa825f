/* The strides of a bitonic network that are longer than a tile, and so run in global memory. */
#ifndef SORTBENCH_DEVICE_LONG_STRIDES_CUH
#define SORTBENCH_DEVICE_LONG_STRIDES_CUH

#include <sortbench/device/bitonic.cuh>

namespace SB_LAYER {

/* One pass. A thread takes 2^Strides items that lie 2^gap_log2 apart, and so runs that many strides
 * on its own. In a merge's first pass its upper items are the mirror images of its lower ones. */
template <int Strides>
struct LongStrides {
    static constexpr int count = 1 << Strides;

    int gap_log2;
    bool mirrored;

    /* Where item i of a thread is. It grows with i. */
    struct Indices {
        uint64_t first, upper_first, gap;

        SB_DEVICE uint64_t operator()(int i) const {
            return (i < count / 2 ? first : upper_first) + uint64_t(i) * gap;
        }
    };

    SB_DEVICE Indices indices_of(uint64_t thread) const {
        const uint64_t gap = uint64_t{1} << gap_log2;
        const uint64_t first = (thread & -gap) * count + (thread & (gap - 1));
        return {first, mirrored ? first ^ (gap - 1) : first, gap};
    }

    template <class T, class By = ByWords>
    SB_DEVICE void compare(Array<T, count> &items, const By &by = {}) const {
        mirrored ? compare_within<count - 1>(items, by) : compare_within<count / 2>(items, by);
        halve_within<count / 4>(items, by);
    }

    /* On the host: merges sorted tiles until one run is left. across(pass, threads) launches a
     * pass, and within() the end of a merge in every tile. Each returns a status, zero for success.
     */
    template <class Across, class Within>
    static auto merge_tiles(uint64_t length, int tile_log2, Across across, Within within) {
        using Status = decltype(within());
        Status status = {};
        for (int level = tile_log2 + 1; level <= log2_up(length) && status == Status{}; level++) {
            /* The last pass may reach into the tiles' strides; to repeat those changes nothing. */
            for (int span = level; span > tile_log2 && status == Status{}; span -= Strides)
                status = across(LongStrides{span - Strides, span == level},
                                round_up(length, uint64_t{1} << span) / count);
            if (status == Status{})
                status = within();
        }
        return status;
    }
};

} // namespace SB_LAYER

#endif
