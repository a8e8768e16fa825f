/* A block sorts one tile by bucket in shared memory, and writes it back whole.
 *
 * No tile waits for another and every store fills its sectors, which a scatter to a thousand
 * buckets could not manage. A table says where each bucket's piece of the tile begins. Bare keys
 * take their places by atomics. If the order of ties shows, each warp ranks its keys by ballots
 * instead, so that a piece keeps the input's order. */
#ifndef SB_ALGOS_BUCKET_TILE_PARTITION_CUH
#define SB_ALGOS_BUCKET_TILE_PARTITION_CUH

#include "algos/bucket/pieces.cuh"
#include "algos/bucket/splitters.cuh"
#include "algos/primitives/item.cuh"

namespace sb::SB_TARGET {

/* In two halves, since ptxas runs out of predicates on ten bits at once. */
SB_DEVICE LaneMask lanes_in_bucket(uint32_t bucket) {
    constexpr int half = bucket_bits / 2;
    return match_low_bits<half>(bucket) & match_low_bits<half>(bucket >> half);
}

/* Each lane's rank among the warp's keys of its bucket so far, in the order of the lanes.
 *
 * Among a thousand buckets, lanes seldom meet. Atomics rank those that do in any order, but all
 * except the last then find a later count than their own, which shows the buckets to put right. */
SB_DEVICE uint32_t rank_in_order(uint16_t *counters, uint32_t bucket) {
    const uint32_t shift = bucket % 2 * 16;
    uint32_t rank =
        atomic_add(reinterpret_cast<uint32_t *>(counters) + bucket / 2, 1U << shift) >> shift &
        UINT16_MAX;
    sync_warp();
    const uint32_t count = counters[bucket];
    LaneMask met = ballot(count != rank + 1);
    sync_warp();
    SB_NO_UNROLL
    while (met) {
        const bool same = bucket == shuffle(bucket, highest_member(met));
        const LaneMask peers = ballot(same);
        rank = same ? count - uint32_t(count_ones(LaneMask(peers & ~lanes_below()))) : rank;
        met &= ~peers;
    }
    return rank;
}

/* The same for a warp whose lanes often meet, at a cost that does not depend on the keys. */
SB_DEVICE uint32_t rank_by_ballots(uint16_t *counters, uint32_t bucket) {
    const LaneMask peers = lanes_in_bucket(bucket);
    const uint32_t rank = counters[bucket] + uint32_t(count_ones(LaneMask(peers & lanes_below())));
    sync_warp();
    if ((peers & ~lanes_below() << 1) == 0)
        counters[bucket] = uint16_t(rank + 1);
    sync_warp();
    return rank;
}

template <class Key, class Tag>
class TilePartition {
    static constexpr bool stable = is_value<Tag>, wide = sizeof(Key) == sizeof(uint64_t);

public:
    static constexpr int threads = wide ? 512 : 1024; /* and one block an SM */
    static constexpr int longest_tile = 16384;
    static constexpr int held_tiles = 8; /* whose table entries wait, to be written together */

    struct alignas(Vector) Shared {
        Classifier<Key, threads> classifier;
        BlockReducer::Shared reducer;
        uint32_t begins[held_tiles][bucket_slots / 2 + 4]; /* two to a word */
        alignas(Vector) uint32_t places[stable ? 1 : bucket_slots];
    };

    /* The area after Shared holds in turn the warps' counters, the keys and the values. */
    static constexpr int least_area_bytes =
        greater(Classifier<Key, threads>::workspace_bytes,
                stable ? threads / min_warp_size *bucket_slots *int{sizeof(uint16_t)} : 0);

    /* `args.value_bytes` is the width in which values or indices travel. */
    SB_DEVICE explicit TilePartition(const SortArgs<Key> &sort_args)
        : args(sort_args), shared(*shared_memory<Shared>()), reducer(shared.reducer) {}

    SB_DEVICE const Classifier<Key, threads> &learn(const SortedSample<Key> &sample) {
        sync_block();
        shared.classifier.build(sample, args.codec, reducer, area<uint32_t>());
        sync_block();
        return shared.classifier;
    }

    /* Holds the tile's entries as number `held`. Keys leave encoded. */
    SB_DEVICE void partition(Range tile, uint32_t first_index, int held) {
        const Slots slots(tile.length);
        Words words = slots.load(static_cast<const Key *>(args.in.keys) + tile.begin);
        Shorts places = {}; /* at first, the buckets */
        if constexpr (stable)
            place_in_order(slots, words, places, held);
        else
            place_by_atomics(slots, words, places, held);
        slots.for_each_key([&](int b, int i) { area<Key>()[places[b][i]] = words[b][i]; });
        if (!stable || args.value_bytes == 0)
            write_area<Key>(args.out.keys, tile);
        if constexpr (stable) {
            with_value_type(args.value_bytes, [&](auto value) {
                using Value = decltype(value);
                const auto permute = [&](auto value_of) {
                    write_area<Key>(args.out.keys, tile);
                    slots.for_each_key(
                        [&](int b, int i) { area<Value>()[places[b][i]] = value_of(b, i); });
                    write_area<Value>(args.out.values, tile);
                };
                if (sizeof(Value) == sizeof first_index && !args.in.values)
                    return permute(
                        [&](int b, int i) { return first_index + unsigned(slots.slot(b, i)); });
                const auto values =
                    slots.load(static_cast<const Value *>(args.in.values) + tile.begin);
                permute([&](int b, int i) { return values[b][i]; });
            });
        }
    }

    /* Writes the held entries of some tiles from `first` on. After a row's last come zeros. */
    SB_DEVICE void write_entries(const PieceTable &table, uint32_t row, int first,
                                 int count) const {
        const int tile = thread_index() % held_tiles;
        const auto *held = reinterpret_cast<const uint16_t *>(shared.begins[tile]);
        uint16_t *entries = in_global_memory(table.of(row, 0));
        const auto for_each_bucket = [&](auto visit) {
            SB_NO_UNROLL
            for (int bucket = thread_index() / held_tiles; bucket <= table.buckets;
                 bucket += threads / held_tiles)
                visit(bucket, entries + unsigned(bucket) * table.pitch());
        };
        if (tile < count)
            for_each_bucket([&](int bucket, uint16_t *own) { own[first + tile] = held[bucket]; });
        if (first + count == table.tiles && unsigned(table.tiles + tile) < table.pitch())
            for_each_bucket([&](int, uint16_t *own) { own[table.tiles + tile] = 0; });
    }

private:
    using Slots = Batches<longest_tile / threads>;
    using Words = typename Slots::template Of<Key>;
    using Shorts = typename Slots::Shorts;
    static constexpr int pairs = bucket_slots / 2; /* the threads that scan two buckets each */
    static_assert(threads >= pairs);

    const SortArgs<Key> &args;
    Shared &shared;
    BlockReducer reducer;

    template <class Element>
    SB_DEVICE Element *area() const {
        return reinterpret_cast<Element *>(&shared + 1);
    }

    /* Encodes the keys, and calls visit(batch, its buckets). */
    template <class Visit>
    SB_DEVICE void classify(const Slots &slots, Words &words, Visit visit) const {
        const auto lookup = shared.classifier.lookup;
        slots.for_each([&](int b) {
            auto some = words[b] = args.codec.encode(words[b]);
            if (stable && args.codec.lossy)
                repeat<batch_items>([&](int i) { some[i] = args.codec.compared(some[i]); });
            const auto buckets = shared.classifier.buckets_of(some, lookup);
            visit(b, generate<batch_items>(
                         [&](int i) { return slots.has(b, i) ? buckets[i] : most_buckets; }));
        });
    }

    /* Whether the warp's lanes often share buckets, as far as one row of keys shows. */
    SB_DEVICE static bool lanes_meet(uint32_t bucket) {
        const LaneMask later_peers = lanes_in_bucket(bucket) & ~lanes_below() << 1;
        return count_ones(ballot(later_peers != 0)) > warp_size / 8;
    }

    /* From the counts of two buckets in the halves of a word, their first places likewise. */
    SB_DEVICE uint32_t scan_pair(uint32_t counts, int held) {
        const uint32_t even = reducer.sums((counts & UINT16_MAX) + (counts >> 16)).before;
        const uint32_t firsts = ((even + counts) << 16) + even;
        if (thread_index() < pairs)
            shared.begins[held][thread_index()] = firsts;
        return firsts;
    }

    SB_DEVICE void place_by_atomics(const Slots &slots, Words &words, Shorts &places, int held) {
        uint32_t *own_pair = shared.places + 2 * (thread_index() % pairs);
        const bool scans = thread_index() < pairs;
        if (scans)
            own_pair[0] = own_pair[1] = 0;
        sync_block();
        classify(slots, words, [&](int b, const Batch<uint32_t> &buckets) {
            repeat<batch_items>([&](int i) { atomic_add(&shared.places[buckets[i]], 1); });
            places[b] = buckets;
        });
        sync_block();
        const uint32_t firsts = scan_pair(scans ? own_pair[1] << 16 | own_pair[0] : 0, held);
        if (scans) {
            own_pair[0] = firsts & UINT16_MAX;
            own_pair[1] = firsts >> 16;
        }
        sync_block();
        const auto place_each = [&](auto place) {
            slots.for_each([&](int b) {
                places[b] = generate<batch_items>([&](int i) { return place(places[b][i]); });
            });
        };
        /* Atomics on one word take turns. Where many lanes agree with the first, it acts for them.
         */
        if (count_ones(ballot(places[0][0] == shuffle(places[0][0], 0))) < warp_size / 4)
            return place_each(
                [&](uint32_t bucket) { return atomic_add(&shared.places[bucket], 1); });
        place_each([&](uint32_t bucket) {
            const bool follows = bucket == shuffle(bucket, 0);
            const LaneMask peers = ballot(follows);
            const uint32_t first =
                follows && lane_index() > 0
                    ? 0
                    : atomic_add(&shared.places[bucket], follows ? uint32_t(count_ones(peers)) : 1);
            const uint32_t leaders = shuffle(first, 0);
            return follows ? leaders + uint32_t(count_ones(LaneMask(peers & lanes_below())))
                           : first;
        });
    }

    SB_DEVICE void place_in_order(const Slots &slots, Words &words, Shorts &places, int held) {
        constexpr int warps = threads / warp_size;
        uint16_t *counters = area<uint16_t>() + warp_index() * bucket_slots;
        repeat<bucket_slots * sizeof(uint16_t) / sizeof(Vector) / warp_size>([&](int i) {
            reinterpret_cast<Vector *>(counters)[i * warp_size + lane_index()] = {};
        });
        sync_warp();
        classify(slots, words, [&](int b, const Batch<uint32_t> &buckets) { places[b] = buckets; });
        Shorts ranks = {};
        const auto rank_each = [&](auto rank) {
            slots.for_each([&](int b) {
                ranks[b] =
                    generate<batch_items>([&](int i) { return rank(counters, places[b][i]); });
            });
        };
        if (lanes_meet(places[0][0]))
            rank_each([](uint16_t *own, uint32_t bucket) { return rank_by_ballots(own, bucket); });
        else
            rank_each([](uint16_t *own, uint32_t bucket) { return rank_in_order(own, bucket); });
        sync_block();
        uint32_t *column = area<uint32_t>() + thread_index();
        uint32_t counts = 0;
        if (thread_index() < pairs)
            repeat<warps>([&](int warp) { counts += column[warp * pairs]; });
        uint32_t next = scan_pair(counts, held);
        if (thread_index() < pairs)
            repeat<warps>([&](int warp) {
                const uint32_t count = column[warp * pairs];
                column[warp * pairs] = next;
                next += count;
            });
        sync_block();
        slots.fill(places, 0U, [&](int b, int i) { return counters[places[b][i]] + ranks[b][i]; });
        sync_block();
    }

    /* Between two barriers. */
    template <class Element>
    SB_DEVICE void write_area(void *buffer, Range tile) const {
        constexpr int per_vector = sizeof(Vector) / sizeof(Element);
        Element *target = in_global_memory(static_cast<Element *>(buffer)) + tile.begin;
        const int vectors = is_vector_aligned(target) ? tile.length / per_vector : 0;
        Vector *own = settled(reinterpret_cast<Vector *>(target) + thread_index());
        sync_block();
        repeat<longest_tile / per_vector / threads>([&](int i) {
            if (i * threads < vectors - thread_index())
                own[i * threads] = area<Vector>()[i * threads + thread_index()];
        });
        SB_NO_UNROLL
        for (int i = vectors * per_vector + thread_index(); i < tile.length; i += threads)
            target[i] = area<Element>()[i];
        if (stable)
            sync_block();
    }
};

} // namespace sb::SB_TARGET

#endif
