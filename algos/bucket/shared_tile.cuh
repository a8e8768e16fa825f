/* A range of keys in a block's shared memory, as one chunk of 16 for each thread. The chunks are
 * padded, so that a warp can move its threads' chunks as vectors with no bank conflict. */
#ifndef SB_ALGOS_BUCKET_SHARED_TILE_CUH
#define SB_ALGOS_BUCKET_SHARED_TILE_CUH

#include "algos/primitives/item.cuh"
#include "algos/radix/digits.cuh"
#include "algos/tuning.h"

namespace sb::SB_TARGET {

constexpr int chunk_items = 16;
constexpr int shared_tiles_per_sm = 2;

template <class T>
using Chunk = Array<T, chunk_items>;

/* The calling thread's place in a range. Warps past the end only keep the barriers company. */
struct ChunkPlace {
    Range range;
    int first;
    bool active;

    SB_DEVICE explicit ChunkPlace(Range whole)
        : range(whole), first(thread_index() * chunk_items),
          active(ballot(first < whole.length) != 0) {}

    SB_DEVICE WarpShare<chunk_items> striped() const { return warp_share_of<chunk_items>(range); }
};

/* A thread's chunk of keys, as they compare, and the key before them. */
template <class Key>
struct KeyChunk {
    Chunk<Key> keys;
    Key previous;

    SB_DEVICE Key before(int i) const { return i ? keys[i - 1] : previous; }
};

/* Lives at the end of shared memory, which may have room for fewer chunks than there are threads.
 * It holds elements of any one type at a time, none wider than an item. */
template <class Key, class Tag>
class SharedTile {
    using T = Item<Key, Tag>;
    static constexpr int sector_keys = 8;
    static constexpr auto tuned_keys = sizeof(T) == 4   ? &Tuning::bucket_keys_of_4
                                       : sizeof(T) == 8 ? &Tuning::bucket_keys_of_8
                                                        : &Tuning::bucket_keys_of_12;

public:
    static constexpr int threads = largest_tuned(tuned_keys) / chunk_items;

    /* Stores start on a sector, which may be before the range. */
    static constexpr uint32_t capacity(const Tuning &tuning) {
        return uint32_t(tuning.*tuned_keys - sector_keys);
    }

    static constexpr size_t unused_bytes(const Tuning &tuning) {
        return size_t(threads - tuning.*tuned_keys / chunk_items) * chunk_bytes;
    }

    template <class Element>
    SB_DEVICE Element &at(uint32_t position) {
        constexpr uint32_t size = sizeof(Element), padding = chunk_bytes - chunk_items * size;
        return *reinterpret_cast<Element *>(memory +
                                            (position * size + position / chunk_items * padding));
    }

    /* Count elements from a multiple of Count on. */
    template <class Element, int Count = chunk_items>
    SB_DEVICE Array<Element, Count> read(int first) {
        const auto *source = reinterpret_cast<const Vector *>(&at<Element>(unsigned(first)));
        return bit_cast<Array<Element, Count>>(
            generate<Count * sizeof(Element) / sizeof(Vector)>([&](int i) { return source[i]; }));
    }

    template <class Element, int Count>
    SB_DEVICE void write(int first, const Array<Element, Count> &elements) {
        constexpr int vectors = sizeof elements / sizeof(Vector);
        auto *target = reinterpret_cast<Vector *>(&at<Element>(unsigned(first)));
        const auto packed = bit_cast<Array<Vector, vectors>>(elements);
        repeat<vectors>([&](int i) { target[i] = packed[i]; });
    }

    SB_DEVICE Chunk<T> read(const WarpShare<chunk_items> &share) {
        return generate<chunk_items>([&](int i) { return at<T>(share, i); });
    }

    /* Waits for the block to be done with the tile, and leaves each thread its own chunk of it.
     */
    SB_DEVICE KeyChunk<Key> load(const SortArgs<Key> &args, const ChunkPlace &place) {
        const auto share = place.striped();
        const auto fetched = result_if(place.active, [&] { return fetch(args, place); });
        if constexpr (is_value<Tag>)
            prefetch_range(args.in.values, args.value_bytes, place.range, thread_index(), threads);
        sync_block();
        return result_if(place.active, [&] {
            repeat<chunk_items>([&](int i) { at<Key>(share, i) = fetched.keys[i]; });
            sync_warp();
            const Chunk<Key> keys = read<Key>(place.first);
            const Key neighbours = shuffle(keys[chunk_items - 1], lane_index() - 1);
            return KeyChunk<Key>{keys, lane_index() > 0 ? neighbours : fetched.previous};
        });
    }

    /* Writes the items out, and what their tags stand for. The input may be the output. */
    SB_DEVICE void store(const SortArgs<Key> &args, const ChunkPlace &place) {
        constexpr int warp_items = warp_size * chunk_items;
        const int end = (warp_index() + 1) * warp_items - int(place.range.begin % sector_keys);
        const WarpShare<chunk_items> share = {{place.range.begin, lesser(place.range.length, end)},
                                              greater(end - warp_items, 0) + lane_index()};
        const Chunk<T> items = result_if(share.has(0), [&] { return read(share); });
        if (share.has(0) && !(is_value<Tag> && args.codec.lossy))
            share.store(args.out.keys, sizeof(Key), args.codec.decode(keys_of(items)));
        if constexpr (is_value<Tag>) {
            const auto tags = tags_of(items);
            if (args.codec.lossy)
                permute<Key>(args.in.keys, place, args.out.keys, share, tags);
            with_value_type(args.value_bytes, [&](auto value) {
                permute<decltype(value)>(args.in.values, place, args.out.values, share, tags);
            });
        }
    }

private:
    static constexpr int chunk_bytes = sizeof(Chunk<T>) + sizeof(Vector);

    alignas(Vector) char memory[size_t{threads} * chunk_bytes];

    template <class Element>
    SB_DEVICE Element &at(const WarpShare<chunk_items> &share, int i) {
        char *first = reinterpret_cast<char *>(&at<Element>(unsigned(share.first)));
        return *reinterpret_cast<Element *>(first + i * (warp_size / chunk_items * chunk_bytes));
    }

    /* Striped keys, and the key before the warp's; the range's first stands in for its own. */
    SB_DEVICE static KeyChunk<Key> fetch(const SortArgs<Key> &args, const ChunkPlace &place) {
        const KeyCodec<Key> &codec = args.codec;
        const auto share = place.striped();
        const int before = greater(share.first - lane_index() - 1, 0);
        const Key previous =
            static_cast<const Key *>(args.in.keys)[place.range.begin + unsigned(before)];
        auto keys = codec.encode(share.load(args.in.keys, sizeof(Key), codec.last_key()));
        if (is_value<Tag> && codec.lossy)
            repeat<chunk_items>(
                [&](int i) { keys[i] = share.has(i) ? codec.compared(keys[i]) : ~Key{0}; });
        return {keys, codec.compared(codec.encode(previous))};
    }

    template <class Element>
    SB_DEVICE void permute(const void *from, const ChunkPlace &place, void *to,
                           const WarpShare<chunk_items> &share, const Chunk<Tag> &tags) {
        auto *staged = reinterpret_cast<Element *>(memory);
        const auto source = place.striped();
        const auto elements =
            result_if(place.active, [&] { return source.template load_values<Element>(from); });
        sync_block();
        if (place.active)
            repeat<chunk_items>([&](int i) { staged[source.position(i)] = elements[i]; });
        sync_block();
        if (share.has(0))
            share.store(to, sizeof(Element), share.gather(staged, tags));
    }
};

} // namespace sb::SB_TARGET

#endif
