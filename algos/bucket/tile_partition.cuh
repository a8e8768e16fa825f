/* A block sorts one tile by bucket in shared memory, and writes it back whole.
 *
 * No tile waits for another and every store fills its sectors, which a scatter to a thousand
 * buckets could not manage. A table says where each bucket's piece of the tile begins. Keys take
 * their places by atomics.
 *
 * If the order of ties shows, a piece must keep the input's order. Each warp then has counters of
 * its own, so only lanes that meet in one atomic can swap. An H100 serves those in the order of the
 * lanes, but no GPU promises to. So the block checks the order of every tile, and if it ever finds
 * a swap, it ranks that tile and all later ones by ballots. */
#ifndef SB_ALGOS_BUCKET_TILE_PARTITION_CUH
#define SB_ALGOS_BUCKET_TILE_PARTITION_CUH

#include "algos/bucket/bucket_ranks.cuh"
#include "algos/bucket/level.cuh"
#include "algos/primitives/item.cuh"

namespace sb::SB_TARGET {

constexpr int held_tiles = 8; /* whose table entries wait, to be written together */

/* One thread works out all that concerns a tile, since the others have no registers to keep it. */
struct TileJob {
    uint64_t begin;      /* in the input */
    void *keys, *values; /* where it goes; there may be no values */
    uint32_t begin_in_span, first_index;
    int first_slot, length;
    uint32_t number; /* in its row */
    int first_held;  /* if it is the last of the held tiles, the place of the first; else -1 */
    bool exists;

    SB_DEVICE int held() const { return int(number % held_tiles); }
};

/* What the host must know of a TilePartition.
 *
 * After its header, a block's shared memory has an area. That holds in turn the classifier's
 * workspace, the warps' counters, the keys with the slots that they came from, and the values. */
struct PartitionShape {
    static constexpr int padding_bytes = 2 * sizeof(Vector);
    static constexpr int counters_a_vector = sizeof(Vector) / sizeof(uint16_t);

    int threads, longest_tile, most_buckets;
    int header_bytes, least_area_bytes, bytes_a_key, bytes_a_bucket;

    int area_bytes(int tile_keys, int buckets, int value_bytes) const {
        return greater(greater(tile_keys * greater(bytes_a_key, value_bytes) + padding_bytes,
                               round_up(buckets + 1, counters_a_vector) * bytes_a_bucket),
                       least_area_bytes);
    }
};

/* A whole block has an SM to itself. Two of Half the size hide each other's waits, but their tiles
 * are too short for many buckets. */
template <class Key, class Tag, bool Half>
class TilePartition {
    static constexpr bool stable = is_value<Tag>, wide = sizeof(Key) == sizeof(uint64_t);
    static constexpr int bucket_bits = 10 - Half;
    static constexpr int bucket_slots = 1 << bucket_bits; /* the last is for missing keys */
    static constexpr int longest_tile = 16 * bucket_slots;

public:
    static constexpr int threads = wide ? bucket_slots / 2 : bucket_slots;

    using Slots = Batches<longest_tile / threads>;

    using Words = typename Slots::template Of<Key>;

    struct alignas(Vector) Shared {
        Classifier<Key, threads, bucket_slots> classifier;
        BlockReducer::Shared reducer;
        DividedRow row;
        Span span;
        uint32_t first_tile, end_tile; /* of the block's part of the span */
        TileJob jobs[4];               /* in turn */
        bool trusts_atomics;
        uint32_t begins[held_tiles][bucket_slots / 2 + 4]; /* two to a word */
        alignas(Vector) uint32_t counts[stable ? 1 : bucket_slots],
            places[stable ? 1 : bucket_slots];

        SB_DEVICE TileJob &job_of(uint32_t tile) { return jobs[tile % 4]; }
    };

    static PartitionShape shape() {
        constexpr int short_bytes = stable ? sizeof(uint16_t) : 0;
        return {threads,
                longest_tile,
                bucket_slots - 1,
                sizeof(Shared),
                decltype(Shared::classifier)::workspace_bytes,
                int{sizeof(Key)} + short_bytes,
                threads / min_warp_size * short_bytes};
    }

    Shared &shared;

    /* `args.value_bytes` is the width in which values or indices travel. */
    SB_DEVICE TilePartition(const SortArgs<Key> &sort_args, const Level<Key> &own_level,
                            char *own_area)
        : shared(*shared_memory<Shared>()), args(sort_args), level(own_level), area(own_area) {
        for (int i = thread_index(); !stable && i < bucket_slots; i += threads)
            shared.counts[i] = 0;
        if (thread_index() == 0)
            shared.trusts_atomics = true;
    }

    /* Chooses the row's splitters, and records them if `tile` is its first. */
    SB_DEVICE void learn(uint32_t tile) {
        const DividedRow &row = shared.row;
        BlockReducer reducer(shared.reducer);
        shared.classifier.build(
            {level.sample + row.first_sample, row.samples, row.shares, row.buckets}, args.codec,
            reducer, reinterpret_cast<uint32_t *>(area));
        sync_block();
        for (int i = thread_index(); tile == row.first_tile && i < row.buckets; i += threads)
            level.splitters[row.first_bucket + unsigned(i)] = shared.classifier.splitter(i);
    }

    /* Sorts a tile, and holds its entries. Keys leave encoded. If this returns true, finish() must
     * follow; if not, it must be called again. */
    template <class Source>
    SB_DEVICE bool partition(const Source &source, const Slots &slots, Words &words,
                             const TileJob &job, const TileJob &next) {
        Shorts places = {}; /* at first, the buckets */
        if constexpr (stable)
            place_in_order<Source::encoded>(slots, words, places, job);
        else
            place_anyhow<Source::encoded>(slots, words, places, job);
        /* Any earlier, or with two blocks to an SM, stores would push the keys out of L2 again. */
        if (!Half && warp_index() == 0)
            prefetch_range(args.in.keys, sizeof(Key), {next.begin, next.length});
        Key *keys = array_for<Key>(job.keys);
        slots.for_each_key([&](int b, int i) {
            keys[places[b][i]] = words[b][i];
            if constexpr (stable)
                origins()[places[b][i]] = uint16_t(slots.slot(b, i));
        });
        if (stable && thread_index() < origins_a_vector)
            origins()[job.length + thread_index()] = UINT16_MAX;
        const auto is_sound = [&] {
            sync_block();
            const bool sound = !stable || is_in_order(job.length, job.held());
            if (!sound && thread_index() == 0)
                shared.trusts_atomics = false;
            return sound;
        };
        if (!stable || !args.in.values)
            return is_sound();
        bool sound = false;
        with_value_type(args.value_bytes, [&](auto value) {
            using Value = decltype(value);
            const auto own = source.template load<Value>(args.in.values, slots);
            if (sound = is_sound(); !sound)
                return;
            write<Key>(job.keys, job.length);
            sync_block();
            Value *values = array_for<Value>(job.values);
            slots.for_each_key([&](int b, int i) { values[places[b][i]] = own[b][i]; });
            sync_block();
        });
        return sound;
    }

    /* Writes what is left of the tile. The next tile's keys can be on their way meanwhile. */
    SB_DEVICE void finish(const TileJob &job) const {
        if (stable && args.in.values)
            return with_value_type(args.value_bytes, [&](auto value) {
                write<decltype(value)>(job.values, job.length);
            });
        write<Key>(job.keys, job.length);
        if (stable && job.values)
            write_indices(job);
    }

    /* Writes the held entries, if this tile is the last of them. */
    SB_DEVICE void write_entries(const TileJob &job) const {
        if (job.first_held < 0)
            return;
        const DividedRow &row = shared.row;
        const int place = thread_index() % held_tiles;
        const uint32_t own_tile = job.number - unsigned(job.held() - place);
        const uint32_t pitch = row.pitch();
        const bool pads = job.number + 1 == row.tiles && place > job.held() && own_tile < pitch;
        if (!pads && (place < job.first_held || place > job.held()))
            return;
        const auto *held = reinterpret_cast<const uint16_t *>(shared.begins[place]);
        uint16_t *entries = in_global_memory(level.entries) + row.first_entry + own_tile;
        SB_NO_UNROLL
        for (int bucket = thread_index() / held_tiles; bucket <= row.buckets;
             bucket += threads / held_tiles)
            entries[unsigned(bucket) * pitch] = pads ? 0 : held[bucket];
    }

private:
    using Shorts = typename Slots::Shorts;
    static constexpr int pairs = bucket_slots / 2; /* the threads that scan two buckets each */
    static constexpr int origins_a_vector = sizeof(Vector) / sizeof(uint16_t);
    static_assert(threads >= pairs);

    const SortArgs<Key> &args;
    const Level<Key> &level;
    char *area;

    /* A barrier passes between any two uses, so none needs to know whose turn it is. */
    SB_DEVICE BlockReducer reducer() const { return BlockReducer(shared.reducer); }

    SB_DEVICE uint16_t *origins() const {
        return reinterpret_cast<uint16_t *>(area + level.tile_keys * sizeof(Key) + sizeof(Vector));
    }

    /* An array lies in the area so that its vectors line up with those of its job. */
    template <class Element>
    SB_DEVICE Element *array_for(const void *target) const {
        return reinterpret_cast<Element *>(area +
                                           reinterpret_cast<uintptr_t>(target) % sizeof(Vector));
    }

    template <class Element>
    SB_DEVICE void write(void *buffer, int length) const {
        constexpr int per_vector = sizeof(Vector) / sizeof(Element);
        auto *target = in_global_memory(static_cast<Element *>(buffer));
        const Element *array = array_for<Element>(target);
        const auto lead_bytes = -reinterpret_cast<uintptr_t>(target) % sizeof(Vector);
        const int lead = lesser(int(lead_bytes / sizeof(Element)), length);
        const auto vectors = int(unsigned(length - lead) / per_vector);
        const Vector *source = reinterpret_cast<const Vector *>(array + lead) + thread_index();
        Vector *own = settled(reinterpret_cast<Vector *>(target + lead) + thread_index());
        repeat<longest_tile / per_vector / threads>([&](int i) {
            if (i * threads < vectors - thread_index())
                own[i * threads] = source[i * threads];
        });
        const int loose = thread_index() + (thread_index() < lead ? 0 : vectors * per_vector);
        if (loose < length)
            target[loose] = array[loose];
    }

    SB_DEVICE void write_indices(const TileJob tile) const {
        constexpr int per_vector = sizeof(Vector) / sizeof(uint32_t);
        struct alignas(per_vector * sizeof(uint16_t)) Origins : Array<uint16_t, per_vector> {};
        auto *target = in_global_memory(static_cast<uint32_t *>(tile.values));
        const int vectors = is_vector_aligned(target) ? tile.length / per_vector : 0;
        const Origins *source = reinterpret_cast<const Origins *>(origins()) + thread_index();
        Vector *own = settled(reinterpret_cast<Vector *>(target) + thread_index());
        repeat<longest_tile / per_vector / threads>([&](int i) {
            if (i * threads < vectors - thread_index()) {
                const Origins from = source[i * threads];
                own[i * threads] = bit_cast<Vector>(
                    generate<per_vector>([&](int j) { return tile.first_index + from[j]; }));
            }
        });
        SB_NO_UNROLL
        for (int i = vectors * per_vector + thread_index(); i < tile.length; i += threads)
            target[i] = tile.first_index + origins()[i];
    }

    /* Encodes the keys, and calls visit(batch, its buckets). Then the area is free. */
    template <bool Encoded, class Visit>
    SB_DEVICE void classify(const Slots &slots, Words &words, Visit visit) const {
        const auto lookup = shared.classifier.lookup;
        const uint32_t missing = shared.row.buckets;
        slots.for_each([&](int b) {
            auto some = words[b] = Encoded ? words[b] : args.codec.encode(words[b]);
            if (stable && args.codec.lossy)
                repeat<batch_items>([&](int i) { some[i] = args.codec.compared(some[i]); });
            const auto buckets = shared.classifier.buckets_of(some, lookup);
            visit(b, generate<batch_items>(
                         [&](int i) { return slots.has(b, i) ? buckets[i] : missing; }));
        });
        sync_block();
    }

    /* From the counts of two buckets in the halves of a word, their first places likewise. */
    SB_DEVICE uint32_t scan_pair(uint32_t counts, const TileJob &job) {
        const uint32_t even = reducer().sums((counts & UINT16_MAX) + (counts >> 16)).before;
        const uint32_t firsts = ((even + counts) << 16) + even;
        if (thread_index() < pairs)
            shared.begins[job.held()][thread_index()] = firsts;
        return firsts;
    }

    template <bool Encoded>
    SB_DEVICE void place_anyhow(const Slots &slots, Words &words, Shorts &places,
                                const TileJob &job) {
        classify<Encoded>(slots, words, [&](int b, const Batch<uint32_t> &buckets) {
            repeat<batch_items>([&](int i) { atomic_add(&shared.counts[buckets[i]], 1); });
            places[b] = buckets;
        });
        const int even = 2 * thread_index();
        const bool scans = thread_index() < pairs;
        const uint32_t firsts =
            scan_pair(scans ? shared.counts[even + 1] << 16 | shared.counts[even] : 0, job);
        if (scans) {
            shared.counts[even] = shared.counts[even + 1] = 0;
            shared.places[even] = firsts & UINT16_MAX;
            shared.places[even + 1] = firsts >> 16;
        }
        sync_block();
        const auto place_each = [&](auto place) {
            slots.for_each([&](int b) {
                places[b] = generate<batch_items>([&](int i) { return place(places[b][i]); });
            });
        };
        if (!lanes_agree(places[0][0]))
            return place_each(
                [&](uint32_t bucket) { return atomic_add(&shared.places[bucket], 1); });
        place_each([&](uint32_t bucket) { return rank_with_first_lane(shared.places, bucket); });
    }

    template <bool Encoded>
    SB_DEVICE void place_in_order(const Slots &slots, Words &words, Shorts &places,
                                  const TileJob &job) {
        constexpr int warps = threads / warp_size;
        classify<Encoded>(slots, words,
                          [&](int b, const Batch<uint32_t> &buckets) { places[b] = buckets; });
        const int vectors = shared.row.buckets / PartitionShape::counters_a_vector + 1;
        Vector *own_vectors = reinterpret_cast<Vector *>(area) + warp_index() * vectors;
        SB_NO_UNROLL
        for (int i = lane_index(); i < vectors; i += warp_size)
            own_vectors[i] = {};
        sync_warp();
        auto *counters = reinterpret_cast<uint16_t *>(own_vectors);
        Shorts ranks = {};
        const auto rank_each = [&](auto rank) {
            slots.for_each([&](int b) {
                ranks[b] = generate<batch_items>([&](int i) { return rank(places[b][i]); });
            });
        };
        if (!shared.trusts_atomics || lanes_agree(places[0][0]))
            rank_each(
                [&](uint32_t bucket) { return rank_by_ballots<bucket_bits>(counters, bucket); });
        else
            rank_each([&](uint32_t bucket) { return rank_by_atomics(counters, bucket); });
        sync_block();
        const int pitch = vectors * PartitionShape::counters_a_vector / 2;
        uint32_t *column = reinterpret_cast<uint32_t *>(area) + thread_index();
        uint32_t counts = 0;
        if (thread_index() < pitch)
            repeat<warps>([&](int warp) { counts += column[warp * pitch]; });
        uint32_t next = scan_pair(counts, job);
        if (thread_index() < pitch)
            repeat<warps>([&](int warp) {
                const uint32_t count = column[warp * pitch];
                column[warp * pitch] = next;
                next += count;
            });
        sync_block();
        slots.fill(places, 0U, [&](int b, int i) { return counters[places[b][i]] + ranks[b][i]; });
        sync_block();
    }

    /* Whether the origins fall only where a piece begins. It ends with a barrier. */
    SB_DEVICE bool is_in_order(int length, int held) {
        const uint16_t *from = origins();
        uint32_t falls = 0;
        SB_NO_UNROLL
        for (int first = thread_index() * origins_a_vector; first < length;
             first += threads * origins_a_vector) {
            const Vector own = *reinterpret_cast<const Vector *>(from + first);
            uint32_t before = first > 0 ? from[first - 1] : 0;
            repeat<origins_a_vector>([&](int i) {
                const uint32_t origin = own.words[i / 2] >> i % 2 * 16 & UINT16_MAX;
                falls += origin < before;
                before = origin;
            });
        }
        const auto *begins = reinterpret_cast<const uint16_t *>(shared.begins[held]);
        SB_NO_UNROLL
        for (int bucket = thread_index(); bucket < shared.row.buckets; bucket += threads) {
            const int begin = begins[bucket];
            if (begin > 0 && begin < begins[bucket + 1])
                falls -= from[begin] < from[begin - 1];
        }
        return reducer().sum_of_warps(warp_sum(falls)) == 0;
    }
};

} // namespace sb::SB_TARGET

#endif
