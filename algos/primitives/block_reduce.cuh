/* Prefix sums and bounds over a block whose size is known only at run time, at one barrier each. */
#ifndef SB_ALGOS_PRIMITIVES_BLOCK_REDUCE_CUH
#define SB_ALGOS_PRIMITIVES_BLOCK_REDUCE_CUH

#include "algos/primitives/scan.cuh"

namespace sb::SB_TARGET {

constexpr int max_block_threads = 1024;

struct Sums {
    uint32_t before, total;
};

/* Both ends belong to it. With no member, `low` is above `high`. */
template <class Word>
struct Bounds {
    Word low = ~Word{0}, high = 0;

    SB_DEVICE void include(Word word) {
        low = lesser(low, word);
        high = greater(high, word);
    }

    /* How many bits it takes to tell its members apart. */
    SB_DEVICE int width() const { return low < high ? highest_member(Word(high - low)) + 1 : 0; }
};

SB_DEVICE uint64_t warp_min(uint64_t own) {
    const uint32_t high = warp_min(uint32_t(own >> 32));
    return uint64_t{high} << 32 | warp_min(own >> 32 == high ? uint32_t(own) : ~0U);
}

SB_DEVICE uint64_t warp_max(uint64_t own) {
    return ~warp_min(~own);
}

/* Each thread has one of these, and all make the same calls. Calls use two buffers in turn, so
 * that one needs no barrier between it and the next. */
class BlockReducer {
public:
    struct Shared {
        uint64_t of_warps[2][2 * max_block_threads / min_warp_size];
    };

    SB_DEVICE explicit BlockReducer(Shared &memory) : shared(memory) {}

    SB_DEVICE Sums sums(uint32_t own) {
        const uint32_t through = warp_inclusive_sum(own);
        const uint32_t of_warp = exchange(through, 0U);
        return {warp_sum(lane_index() < warp_index() ? of_warp : 0) + through - own,
                warp_sum(of_warp)};
    }

    template <class Word>
    SB_DEVICE Bounds<Word> bounds(Bounds<Word> own) {
        const auto of_warp =
            exchange(Bounds<Word>{warp_min(own.low), warp_max(own.high)}, Bounds<Word>{});
        return {warp_min(of_warp.low), warp_max(of_warp.high)};
    }

    /* Of one value from each warp. */
    SB_DEVICE uint32_t sum_of_warps(uint32_t own) { return warp_sum(exchange(own, 0U)); }
    SB_DEVICE uint32_t max_of_warps(uint32_t own) { return warp_max(exchange(own, 0U)); }

private:
    Shared &shared;
    int turn = 0;

    /* Lane w gets the value of the last lane of warp w. */
    template <class T>
    SB_DEVICE T exchange(T own, T otherwise) {
        T *slots = reinterpret_cast<T *>(shared.of_warps[turn]);
        turn ^= 1;
        if (lane_index() == warp_size - 1)
            slots[warp_index()] = own;
        sync_block();
        return lane_index() * warp_size < block_size() ? slots[lane_index()] : otherwise;
    }
};

} // namespace sb::SB_TARGET

#endif
