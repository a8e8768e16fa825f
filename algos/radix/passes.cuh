/* How a radix sort over global memory is laid out: the tiles into which a pass divides the keys,
 * and the two buffers between which the passes move them. */
#ifndef SB_ALGOS_RADIX_PASSES_CUH
#define SB_ALGOS_RADIX_PASSES_CUH

#include "algos/primitives/sort_args.cuh"
#include "algos/tuning.h"

namespace sb::SB_TARGET {

template <int Threads, int Bytes, int Batch, bool ByBins>
struct TileShape {
    static constexpr int threads = Threads;
    static constexpr int bytes = Bytes; /* the most, of keys or of values, whichever are wider */
    static constexpr int batch = Batch; /* a thread's keys come in multiples of this */
    static constexpr int step = Threads * Batch;
    static constexpr bool by_bins = ByBins;
};

constexpr int tile_blocks_per_sm = 2;
constexpr int least_tile_bytes = 16 * 1024;

/* Small tiles finish soonest, which is what counts while the keys fit in L2; and every GPU can run
 * them. Beyond that the stores that cover part of a 32-byte sector bound a pass. Each bin has one
 * at either end, so longer bins mean fewer. Large tiles are for keys of a whole word. */
using SmallTile = TileShape<512, largest_tuned(&Tuning::small_tile_kib) * 1024, 4, false>;
template <bool WordPairs>
using LargeTile =
    TileShape<256,
              largest_tuned(WordPairs ? &Tuning::pairs_tile_kib : &Tuning::large_tile_kib) * 1024,
              8, true>;

/* For 8- and 16-bit keys with values. Its bytes hold both at once, with two for each key. */
struct NarrowTile : TileShape<512, largest_tuned(&Tuning::narrow_tile_kib) * 1024, 4, false> {
    template <class Value>
    static constexpr int most_keys = (bytes / int{sizeof(uint16_t) + sizeof(Value)} / step) * step;
};

constexpr int largest_tile_bytes = greater(LargeTile<false>::bytes, LargeTile<true>::bytes);
constexpr int large_tile_overhead = 16 * 1024; /* shared memory for ranking and writing */

struct Tiling {
    Gpu gpu;
    bool large, narrow;
    uint16_t kib; /* of shared memory for the tile */
    uint32_t keys;

    Tiling(const sb_problem &problem, const Gpu &current) : gpu(current) {
        const size_t key_bytes = sb_key_bytes(problem.key);
        const size_t value_bytes = sb_value_bytes(problem.value);
        const size_t widest = greater(greater(key_bytes, value_bytes), sizeof(uint32_t));
        const bool word_pairs = problem.value != SB_VALUE_NONE && widest == sizeof(uint32_t);
        const Tuning tuning = tuning_for(gpu.shared_bytes);
        const int small_bytes = tuning.small_tile_kib * 1024;
        const int large_bytes = (word_pairs ? tuning.pairs_tile_kib : tuning.large_tile_kib) * 1024;
        narrow = key_bytes < sizeof(uint32_t) && value_bytes > 0 && tuning.narrow_tile_kib > 0;
        const size_t slot_bytes = narrow ? sizeof(uint16_t) + value_bytes : widest;
        const auto keys_in = [&](int bytes, int step) {
            return size_t(bytes) / slot_bytes / size_t(step) * size_t(step);
        };
        const uint64_t small_keys = keys_in(small_bytes, SmallTile::step);
        large = gpu.shared_bytes >= large_bytes + large_tile_overhead &&
                key_bytes >= sizeof(uint32_t) &&
                waves(problem.count, small_keys, 1) > SB_MOST_SMALL_TILES_PER_SM;
        const int step = narrow  ? NarrowTile::step
                         : large ? LargeTile<false>::step
                                 : SmallTile::step;
        const uint64_t most = narrow  ? keys_in(tuning.narrow_tile_kib * 1024, step)
                              : large ? keys_in(large_bytes, step)
                                      : small_keys;
        kib = uint16_t(most * slot_bytes / 1024);

        /* Even over the waves, so that the last is as full as the first. */
        const int per_sm = large || narrow ? tile_blocks_per_sm : 1;
        const uint64_t tiles = waves(problem.count, most, per_sm) * uint64_t(gpu.sms * per_sm);
        const uint64_t even = greater(divide_up(problem.count, tiles),
                                      least_tile_bytes / (narrow ? slot_bytes : key_bytes));
        keys = uint32_t(lesser(round_up(even, uint64_t(step)), most));
    }

    /* What a block needs of `Shared`, which ends with a tile of the largest size. */
    template <class Shared, class Shape>
    size_t shared_bytes() const {
        return sizeof(Shared) - Shape::bytes + size_t{kib} * 1024;
    }

    /* Calls sort(Key{}, Value{}, Shape{}). */
    template <class Sort>
    sb_status with_types(const sb_problem &problem, Sort sort) const {
        return with_words(problem, [&](auto key, auto value) {
            constexpr bool word_pairs =
                sizeof key == sizeof(uint32_t) && sizeof value == sizeof key;
            if constexpr (sizeof key == sizeof(uint32_t) && is_value<decltype(value)>) {
                if (narrow)
                    return sort(key, value, NarrowTile{});
            }
            return large ? sort(key, value, LargeTile<word_pairs>{})
                         : sort(key, value, SmallTile{});
        });
    }

private:
    uint64_t waves(uint64_t count, uint64_t tile_keys, int per_sm) const {
        return greater(divide_up(count, tile_keys * uint64_t(gpu.sms * per_sm)), 1);
    }
};

/* The output and the spare take turns, and the last of `steps` passes lands in the output unless
 * told otherwise. Keys are encoded from the first to the last, but for those of narrow tiles. The
 * second stage of a sort has `resumed` from where the first left the keys. */
struct PassBuffers {
    Source from;
    Destination to;
    bool first, last;

    template <class Key>
    SB_HOST_DEVICE PassBuffers(const SortArgs<Key> &args, Destination spare, int step, int steps,
                               bool ends_in_spare = false, bool resumed = false)
        : first(step == 0), last(step == steps - 1) {
        const bool from_spare = (steps - step + ends_in_spare) % 2;
        from = first && !resumed ? args.in : (from_spare ? spare : args.out).as_source();
        to = from_spare ? args.out : spare;
    }
};

} // namespace sb::SB_TARGET

#endif
