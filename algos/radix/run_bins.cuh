/* Guesses where each key of a window belongs, given that the window is in order on a prefix.
 *
 * The keys that share a prefix are a run. A run of L keys gets its own L places as bins, and the
 * bits below a key's prefix, read as a fraction, say which of them is the key's. */
#ifndef SB_ALGOS_RADIX_RUN_BINS_CUH
#define SB_ALGOS_RADIX_RUN_BINS_CUH

#include "algos/radix/window.cuh"

namespace sb::SB_TARGET {

/* Lives in shared memory. */
template <int Threads>
class RunBins {
public:
    /* The whole block calls this, as it holds one barrier. */
    template <class Key>
    SB_DEVICE Chunk<uint32_t> choose(const KeyChunk<Key> &own, const Seat &seat, int rest_bits) {
        const uint32_t heads =
            result_if(seat.active, [&] { return find_heads(own, seat, rest_bits); });
        Heads outer = find_outer_heads(heads, seat);
        return result_if(seat.active, [&] {
            Chunk<uint32_t> ends;
            repeat<chunk_items>([&](int from_end) {
                const int i = chunk_items - 1 - from_end;
                ends[i] = outer.first;
                outer.first = heads >> i & 1 ? unsigned(seat.first + i) : outer.first;
            });
            return generate<chunk_items>([&](int i) {
                outer.last = heads >> i & 1 ? unsigned(seat.first + i) : outer.last;
                const auto fraction =
                    narrow<uint32_t>(Key(own.keys[i] << (8 * int{sizeof(Key)} - rest_bits)));
                return outer.last + uint32_t(uint64_t{fraction} * (ends[i] - outer.last) >> 32);
            });
        });
    }

private:
    /* The places of the first and last keys that begin a run, among some keys. */
    struct alignas(8) Heads {
        uint32_t first, last;
    };

    static constexpr Heads none = {1, 0};

    Heads of_warps[size_t{Threads / min_warp_size}];

    /* The set of the thread's keys that begin a run. Each missing key is a run of its own. */
    template <class Key>
    SB_DEVICE static uint32_t find_heads(const KeyChunk<Key> &own, const Seat &seat,
                                         int rest_bits) {
        const int present = greater(lesser(seat.range.length - seat.first, chunk_items), 0);
        uint32_t heads = (1U << chunk_items) - (1U << present);
        repeat<chunk_items>([&](int i) {
            if ((own.keys[i] ^ own.before(i)) & ~Key{0} << rest_bits)
                heads |= 1U << i;
        });
        return heads;
    }

    /* Of the lanes' heads, the first in the set `later` and the last in `earlier`. */
    SB_DEVICE static Heads nearest(Heads own, LaneMask earlier, LaneMask later, Heads otherwise) {
        const LaneMask any = ballot(own.first <= own.last);
        const uint32_t first = shuffle(own.first, lowest_member(LaneMask(any & later)));
        const uint32_t last = shuffle(own.last, highest_member(LaneMask(any & earlier)));
        return {any & later ? first : otherwise.first, any & earlier ? last : otherwise.last};
    }

    SB_DEVICE static Heads around(int lane, Heads own, Heads otherwise) {
        const LaneMask below = (LaneMask{1} << lane) - 1;
        return nearest(own, below, ~below << 1, otherwise);
    }

    /* The first head after the thread's chunk, and the last before it. */
    SB_DEVICE Heads find_outer_heads(uint32_t heads, const Seat &seat) {
        const Heads own = heads ? Heads{unsigned(seat.first + lowest_member(heads)),
                                        unsigned(seat.first + highest_member(heads))}
                                : Heads(none);
        const Heads in_warp = nearest(own, ~LaneMask{0}, ~LaneMask{0}, none);
        if (lane_index() == 0)
            of_warps[warp_index()] = in_warp;
        sync_block();
        const auto end = unsigned(round_up(seat.range.length, chunk_items * warp_size));
        const Heads of_warp =
            lane_index() < Threads / warp_size ? of_warps[lane_index()] : Heads(none);
        return around(lane_index(), own, around(warp_index(), of_warp, {end, 0}));
    }
};

} // namespace sb::SB_TARGET

#endif
