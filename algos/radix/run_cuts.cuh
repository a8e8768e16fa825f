/* Cuts an array that is in order on a prefix of its keys into ranges of whole runs, each for one
 * block. Searches find the cuts, so most of the keys are never read. */
#ifndef SB_ALGOS_RADIX_RUN_CUTS_CUH
#define SB_ALGOS_RADIX_RUN_CUTS_CUH

#include "algos/radix/window.cuh"

namespace sb::SB_TARGET {

/* The run that reaches the end of a cell. `begin` is sought only if the run begins in the cell
 * and may not fit in a block with the others that do. */
struct Cut {
    uint32_t begin, end;
};

/* The array is divided into equal cells, and a block sorts the runs that begin in one. */
struct Cells {
    uint32_t capacity; /* of a block */
    uint32_t keys, count;
    Cut *cuts = nullptr;

    Cells(const sb_problem &problem, const Gpu &gpu)
        : capacity(with_item_words(problem, [](auto key, auto tag) {
              return uint32_t{Window<decltype(key), decltype(tag)>::capacity};
          })) {
        /* Room for the run that crosses the end, as two digits leave it; and even over the waves.
         */
        const uint64_t room =
            lesser(greater(problem.count >> 2 * digit_bits, capacity / 16), capacity / 3);
        const auto wave = uint64_t(gpu.sms) * windows_per_sm;
        const uint64_t waves = divide_up(problem.count, wave * (capacity - room));
        keys = uint32_t(greater(divide_up(problem.count, waves * wave), capacity / 4));
        count = uint32_t(divide_up(problem.count, keys));
    }
};

/* The array's prefixes. A whole warp calls the searches. */
template <class Key>
struct Prefixes {
    const Key *keys;
    uint32_t count;
    const KeyCodec<Key> &codec;
    int rest_bits;

    SB_DEVICE Key operator[](int64_t i) const {
        return codec.compared(codec.encode(keys[i])) >> rest_bits;
    }

    /* The furthest key that shares the prefix of `origin`, in a direction of 1 or -1. The warp's
     * probes gallop until one misses, and then close in. */
    SB_DEVICE uint32_t end_of_run(int64_t origin, int direction) const {
        const Key own = (*this)[origin];
        for (int64_t stride = warp_size; stride > 0;) {
            const int64_t probe = origin + (lane_index() + 1) * direction * stride;
            const bool inside = probe >= 0 && probe < count;
            const int hits = count_ones(ballot(((*this)[inside ? probe : origin] == own) & inside));
            origin += hits * direction * stride;
            stride = hits == warp_size ? stride * warp_size : stride / warp_size;
        }
        return uint32_t(origin);
    }

    SB_DEVICE Cut cut(const Cells &cells, uint32_t cell) const {
        const uint32_t first = cell * cells.keys;
        const uint32_t last = lesser(first + cells.keys, count) - 1;
        const bool inherited = cell > 0 && (*this)[first - 1] == (*this)[last];
        const uint32_t end = end_of_run(last, 1) + 1;
        const bool may_overfill = !inherited && end - first > cells.capacity;
        return {may_overfill ? end_of_run(last, -1) : end, end};
    }
};

} // namespace sb::SB_TARGET

#endif
