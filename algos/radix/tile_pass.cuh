/* One tile's part in one pass of a radix sort over global memory: sort the tile on the digit in
 * shared memory, so that it leaves in 256 contiguous runs rather than key by key. */
#ifndef SB_ALGOS_RADIX_TILE_PASS_CUH
#define SB_ALGOS_RADIX_TILE_PASS_CUH

#include "algos/radix/digits.cuh"

namespace sb::SB_TARGET {

template <class Key, class Value>
struct TileShape {
    static constexpr size_t widest = greater(sizeof(Key), sizeof(Value));
#ifdef X_T
    static constexpr int threads = X_T, blocks_per_sm = X_B, items = is_value<Value> ? X_P : X_K;
#else
    static constexpr int threads = 512;
    static constexpr int blocks_per_sm = 2;
    static constexpr int items = widest == 8 ? 10 : is_value<Value> ? 14 : 16;
#endif
    static constexpr int keys = threads * items;
};

constexpr int largest_tile = TileShape<uint32_t, NoValue>::keys;

inline uint32_t tile_keys_for(const sb_problem &problem) {
    return with_words(problem, [](auto key, auto value) {
        return uint32_t{TileShape<decltype(key), decltype(value)>::keys};
    });
}

/* Which buffers a pass reads and writes. Between passes the keys stay encoded. */
struct Route {
    Source from;
    Destination to;
    bool first, last;

    /* The output and the spare take turns, so that the last of `steps` lands in the output. */
    template <class Key>
    SB_HOST_DEVICE Route(const Job<Key> &job, Destination spare, int step, int steps)
        : first(step == 0), last(step == steps - 1) {
        const bool to_output = (steps - step) % 2 == 1;
        to = to_output ? job.out : spare;
        from = first ? job.in : to_output ? spare.as_source() : job.out.as_source();
    }

    template <class Share, class Key>
    SB_DEVICE auto load_keys(const Share &share, const KeyCodec<Key> &codec) const {
        const auto words = share.load(from.keys, codec.bytes, Key{0});
        return first ? codec.encode(words) : words;
    }
};

/* Lives in shared memory. Offset is wide enough for any position relative to `origin`. */
template <class Key, class Value, class Offset>
struct TilePass {
    using Shape = TileShape<Key, Value>;
    static constexpr int items = Shape::items;

    alignas(Vector) unsigned char exchange[Shape::keys * Shape::widest];
    Offset run_offsets[radix]; /* a key's destination, plus the slots after its own */
    DigitRanker<Shape::threads> ranker;

    /* Thread d calls announce(count) once it knows how many of the tile's keys have digit d, and
     * later locate(count), which returns where the first of them goes. The count for the last
     * digit includes a short tile's missing keys. The last thread has no digit, and calls
     * meanwhile() instead; the block can see what it wrote on return. */
    template <class Announce, class Locate, class Meanwhile>
    SB_DEVICE void scatter(const Route &route, const KeyCodec<Key> &codec, Digit digit, Range tile,
                           uint64_t origin, Announce announce, Locate locate, Meanwhile meanwhile) {
        const auto share = warp_share_of<items>(tile);
        auto keys = route.load_keys(share, codec);
#ifdef X_NOVPF
        if constexpr (false)
#endif
        if constexpr (is_value<Value>)
            prefetch_range(route.from.values, sizeof(Value), tile, thread_index(), Shape::threads);
        auto digits = digit.of(keys, codec);
        send_missing_last(digits, share);
        const DigitRun run = ranker.count(digits, Shape::threads, announce);

        [[maybe_unused]] const auto slots = generate<items>([&](int i) {
            const uint32_t slot = ranker.place(digits[i]);
            exchanged<Key>()[slot] = keys[i];
            return slot;
        });
        [[maybe_unused]] Array<Value, items> values;
        if constexpr (is_value<Value>)
            values = share.template load_values<Value>(route.from.values);
        if (thread_index() < radix)
            run_offsets[thread_index()] = locate(run.count) + (Shape::keys - run.start);
        else if (thread_index() == Shape::threads - 1)
            meanwhile();
        sync_block();

        keys = read_sorted<Key>();
        digits = digit.of(keys, codec);
        if (route.last)
            keys = codec.decode(keys);
        with_stored_type<Key>(codec.bytes, [&](auto stored) {
            write_runs(static_cast<decltype(stored) *>(route.to.keys) + origin, keys, digits, tile);
        });
        if constexpr (is_value<Value>) {
            sync_block();
            repeat<items>([&](int i) { exchanged<Value>()[slots[i]] = values[i]; });
            sync_block();
            write_runs(static_cast<Value *>(route.to.values) + origin, read_sorted<Value>(), digits,
                       tile);
        }
    }

  private:
    template <class Word>
    SB_DEVICE Word *exchanged() {
        return reinterpret_cast<Word *>(exchange);
    }

    template <class Word>
    SB_DEVICE Array<Word, items> read_sorted() {
        return generate<items>(
            [&](int i) { return exchanged<Word>()[i * Shape::threads + thread_index()]; });
    }

    template <class Stored, class Word>
    SB_DEVICE void write_runs(Stored *target, const Array<Word, items> &words,
                              const Array<uint32_t, items> &digits, Range tile) const {
        const auto write = [&](int i) {
            /* In this form the constant part folds into the store instruction. */
            Stored *own = in_global_memory(target) + thread_index();
            own[int64_t(run_offsets[digits[i]]) + (i * Shape::threads - Shape::keys)] =
                narrow<Stored>(words[i]);
        };
        if (sizeof(Stored) == sizeof(Word) && tile.length == Shape::keys)
            return repeat<items>(write);
        repeat<items>([&](int i) {
            if (i * Shape::threads < tile.length - thread_index())
                write(i);
        });
    }
};

} // namespace sb::SB_TARGET

#endif
