/* One block sorts a range of whole buckets, each of which holds the keys that share a prefix.
 *
 * It is a counting sort with as many bins as keys. A bucket of L keys has its own L places as bins,
 * and the bits below a key's prefix, read as a fraction, say which of them is the key's. If those
 * bits are evenly spread, that leaves every key a few places from home, and small networks finish
 * the sort: one step in place of a pass for each digit. The order in which atomics land makes no
 * difference, as the networks compare whole items. If a bin is crowded, the block sorts digit by
 * digit instead, so no input is quadratic. */
#ifndef SB_ALGOS_BUCKET_BUCKET_SORT_CUH
#define SB_ALGOS_BUCKET_BUCKET_SORT_CUH

#include "algos/bucket/shared_tile.cuh"
#include "algos/primitives/item.cuh"

namespace sb::SB_TARGET {

/* Chooses each key's bin. Lives in shared memory. */
template <int Threads>
class BinChooser {
public:
    /* The whole block calls this, as it holds one barrier. */
    template <class Key>
    SB_DEVICE Chunk<uint32_t> choose(const KeyChunk<Key> &own, const ChunkPlace &place,
                                     int rest_bits) {
        const uint32_t heads =
            result_if(place.active, [&] { return find_heads(own, place, rest_bits); });
        Heads outer = find_outer_heads(heads, place);
        return result_if(place.active, [&] {
            Chunk<uint32_t> ends;
            repeat<chunk_items>([&](int from_end) {
                const int i = chunk_items - 1 - from_end;
                ends[i] = outer.first;
                outer.first = heads >> i & 1 ? unsigned(place.first + i) : outer.first;
            });
            return generate<chunk_items>([&](int i) {
                outer.last = heads >> i & 1 ? unsigned(place.first + i) : outer.last;
                const auto fraction =
                    narrow<uint32_t>(Key(own.keys[i] << (8 * int{sizeof(Key)} - rest_bits)));
                return outer.last + uint32_t(uint64_t{fraction} * (ends[i] - outer.last) >> 32);
            });
        });
    }

private:
    /* The places of the first and last keys that begin a bucket, among some keys. */
    struct alignas(8) Heads {
        uint32_t first, last;
    };

    static constexpr Heads none = {1, 0};

    Heads of_warps[size_t{Threads / min_warp_size}];

    /* The set of the thread's keys that begin a bucket. Each missing key is a bucket of its own. */
    template <class Key>
    SB_DEVICE static uint32_t find_heads(const KeyChunk<Key> &own, const ChunkPlace &place,
                                         int rest_bits) {
        const int present = greater(lesser(place.range.length - place.first, chunk_items), 0);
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
    SB_DEVICE Heads find_outer_heads(uint32_t heads, const ChunkPlace &place) {
        const Heads own = heads ? Heads{unsigned(place.first + lowest_member(heads)),
                                        unsigned(place.first + highest_member(heads))}
                                : Heads(none);
        const Heads in_warp = nearest(own, ~LaneMask{0}, ~LaneMask{0}, none);
        if (lane_index() == 0)
            of_warps[warp_index()] = in_warp;
        sync_block();
        const auto end = unsigned(round_up(place.range.length, chunk_items * warp_size));
        const Heads of_warp =
            lane_index() < Threads / warp_size ? of_warps[lane_index()] : Heads(none);
        return around(lane_index(), own, around(warp_index(), of_warp, {end, 0}));
    }
};

/* Ranges that follow crowded ones are likely to be crowded too, so a block tries bins ever more
 * rarely while they keep failing. */
struct Backoff {
    int failures = 0, skips = 0;

    SB_DEVICE bool try_now() { return skips-- == 0; }

    SB_DEVICE bool record(bool success) {
        constexpr int most_doublings = 4;
        skips = success ? 0 : (1 << failures) - 1;
        failures = success ? 0 : lesser(failures + 1, most_doublings);
        return success;
    }
};

/* Lives in shared memory. */
template <class Key, class Tag>
class BucketSort {
public:
    static size_t shared_bytes(const Gpu &gpu) {
        return sizeof(BucketSort) -
               SharedTile<Key, Tag>::unused_bytes(tuning_for(gpu.shared_bytes));
    }

    /* Keys of one bucket differ only in their lowest `rest_bits`. */
    SB_DEVICE void sort(const SortArgs<Key> &args, Range range, int rest_bits, Backoff &backoff) {
        const ChunkPlace place(range);
        const KeyChunk<Key> own = tile.load(args, place);
        if (thread_index() == 0)
            spreads = 0;
        if (!backoff.try_now() || !backoff.record(sort_by_bins(own, place, rest_bits)))
            sort_by_digits(own, place, args.codec);
        tile.store(args, place);
    }

private:
    using T = Item<Key, Tag>;
    static constexpr int threads = SharedTile<Key, Tag>::threads;
    static constexpr int half = chunk_items / 2;
    using Half = Array<T, half>;

    /* A bin's spread is how many half chunks it may touch, and costs as many rounds. Beyond the
     * widest, digits cost less; that comes soonest with few digits and wide items. */
    static constexpr int least_spread = 2;
    static constexpr int widest_spread = sizeof(Key) == 4 && is_value<Tag> ? 10 : 26;

    BinChooser<threads> bin_chooser;
    DigitRanker<threads> ranker;
    BlockScan<uint32_t, threads> scan;
    uint32_t spreads; /* a set */

    /* What each warp finds in its keys: the set of passes in which they vary, and this. */
    static constexpr uint32_t unsorted = 1U << sizeof(Key);
    uint32_t findings[size_t{threads / min_warp_size}];

    SharedTile<Key, Tag> tile;

    SB_DEVICE static T item(const KeyChunk<Key> &own, int i, const ChunkPlace &place) {
        if constexpr (is_value<Tag>)
            return {own.keys[i], Tag(place.first + i)};
        else
            return own.keys[i];
    }

    SB_DEVICE bool sort_by_bins(const KeyChunk<Key> &own, const ChunkPlace &place, int rest_bits) {
        if (place.active)
            tile.write(place.first, Chunk<uint32_t>{});
        const Chunk<uint32_t> bins = bin_chooser.choose(own, place, rest_bits);
        const int spread = count_bins(bins, place);
        if (spread > widest_spread)
            return false;
        fill_bins(own, bins, place);
        settle(spread, place);
        return true;
    }

    /* Leaves each bin's first slot in the tile, and returns the greatest spread. */
    SB_DEVICE int count_bins(const Chunk<uint32_t> &bins, const ChunkPlace &place) {
        if (place.active)
            repeat<chunk_items>(
                [&](int i) { atomic_add(&tile.template at<uint32_t>(bins[i]), 1); });
        sync_block();
        uint32_t total = 0, fullest = 0;
        if (place.active) {
            const auto counts = tile.template read<uint32_t>(place.first);
            repeat<chunk_items>([&](int i) {
                total += counts[i];
                fullest = greater(fullest, counts[i]);
            });
        }
        const uint32_t spread = (fullest + 2 * half - 2) / half;
        if (spread > least_spread)
            atomic_or(&spreads, 1U << lesser(spread, widest_spread + 1));
        uint32_t next = scan.exclusive_sum(total);
        if (place.active) { /* reading the counts again spares their registers */
            const auto counts = tile.template read<uint32_t>(place.first);
            tile.write(place.first, generate<chunk_items>(
                                        [&](int i) { return (next += counts[i]) - counts[i]; }));
        }
        sync_block();
        return highest_member(spreads | 1U << least_spread);
    }

    SB_DEVICE void fill_bins(const KeyChunk<Key> &own, Chunk<uint32_t> bins,
                             const ChunkPlace &place) {
        Chunk<uint32_t> &slots = bins;
        if (place.active)
            repeat<chunk_items>(
                [&](int i) { slots[i] = atomic_add(&tile.template at<uint32_t>(bins[i]), 1); });
        sync_block();
        if (place.active)
            repeat<chunk_items>(
                [&](int i) { tile.template at<T>(slots[i]) = item(own, i, place); });
        sync_block();
    }

    /* Odd-even transposition of half chunks. A thread keeps its lower half, and merges it in turn
     * with the upper halves before and after it. */
    SB_DEVICE void settle(int rounds, const ChunkPlace &place) {
        Half kept = result_if(place.active, [&] {
            Chunk<T> items = tile.template read<T>(place.first);
            sort_within<chunk_items>(items);
            tile.write(place.first + half, half_of(items, 1));
            return half_of(items, 0);
        });
        SB_NO_UNROLL
        for (int done = 2;; done += 2) {
            sync_block();
            if (place.active && place.first > 0)
                kept = merge_with(kept, place.first - half, 1);
            if (done >= rounds)
                break;
            sync_block();
            if (place.active)
                kept = merge_with(kept, place.first + half, 0);
        }
        if (place.active)
            tile.write(place.first, kept);
        sync_block();
    }

    SB_DEVICE static Half half_of(const Chunk<T> &items, int which) {
        return generate<half>([&](int i) { return items[which * half + i]; });
    }

    /* Returns one half of the result, and puts the other back. */
    SB_DEVICE Half merge_with(const Half &kept, int others_first, int which) {
        const Half others = tile.template read<T, half>(others_first);
        auto both =
            generate<chunk_items>([&](int i) { return (i < half ? kept : others)[i % half]; });
        merge_within<chunk_items>(both);
        tile.write(others_first, half_of(both, 1 - which));
        return half_of(both, which);
    }

    SB_DEVICE uint32_t passes_needed(const KeyChunk<Key> &own, const ChunkPlace &place,
                                     const KeyCodec<Key> &codec) {
        Key differing = 0;
        bool descends = false;
        repeat<chunk_items>([&](int i) {
            if (i < place.range.length - place.first)
                differing |= own.keys[i] ^ own.before(i);
            descends |= own.keys[i] < own.before(i);
        });
        uint32_t passes = 0;
        SB_NO_UNROLL
        for (int pass = 0; pass < passes_for(codec); pass++)
            passes |= uint32_t{ballot(Digit(codec, pass).of(differing)) != 0} << pass;
        passes |= ballot(descends) ? unsorted : 0;
        if (lane_index() == 0)
            findings[warp_index()] = passes;
        sync_block();
        repeat<threads / warp_size>([&](int warp) { passes |= findings[warp]; });
        return passes & unsorted ? passes ^ unsorted : 0;
    }

    SB_DEVICE void sort_by_digits(const KeyChunk<Key> &own, const ChunkPlace &place,
                                  const KeyCodec<Key> &codec) {
        if (place.active)
            tile.write(place.first,
                       generate<chunk_items>([&](int i) { return item(own, i, place); }));
        SB_NO_UNROLL
        for (uint32_t passes = passes_needed(own, place, codec); passes; passes &= passes - 1) {
            const Digit digit(codec, lowest_member(passes));
            ranker.clear();
            const auto items = result_if(place.active, [&] {
                const Chunk<T> held = tile.read(place.striped());
                ranker.count(
                    generate<chunk_items>([&](int i) { return digit.of(key_of(held[i])); }));
                return held;
            });
            ranker.scan(threads, [](uint32_t) {});
            if (place.active)
                repeat<chunk_items>([&](int i) {
                    tile.template at<T>(ranker.place(digit.of(key_of(items[i])))) = items[i];
                });
            sync_block();
        }
    }
};

} // namespace sb::SB_TARGET

#endif
