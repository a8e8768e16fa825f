/* One tile's part in one pass of a radix sort over global memory: sort the tile on the digit in
 * shared memory, so that it leaves in 256 contiguous runs rather than key by key.
 *
 * What limits a pass is the stores that cover only part of a 32-byte sector. Each run has two at
 * its ends, so tiles are as large as shared memory allows; and a warp writes a run line by line,
 * so that it has no others. */
#ifndef SB_ALGOS_RADIX_TILE_PASS_CUH
#define SB_ALGOS_RADIX_TILE_PASS_CUH

#include "algos/radix/digits.cuh"
#include "algos/radix/tuning.cuh"

namespace sb::SB_TARGET {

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
};

/* Lives in shared memory. */
template <class Key, class Value>
struct TilePass {
    /* Thread d calls announce(count) once it knows how many of the tile's keys have digit d, and
     * later locate(count), which returns where the first of them goes. */
    template <class Announce, class Locate>
    SB_DEVICE void scatter(const Route &route, const KeyCodec<Key> &codec, Digit digit, Range tile,
                           Announce announce, Locate locate) {
        /* A short tile takes fewer keys a thread, and costs that much less. */
        const int batches = divide_up(tile.length, tile_threads * tile_batch);
        const int piece = batches * tile_batch * warp_size;
        const WarpShare<items> share = {{tile.begin, lesser(tile.length, (warp_index() + 1) * piece)},
                                        warp_index() * piece + lane_index()};
        const auto for_each_batch = [&](auto visit) {
            repeat<items / tile_batch>([&](int batch) {
                if (batch < batches)
                    visit(batch * tile_batch);
            });
        };

        auto keys = share.load(route.from.keys, codec.bytes, Key{0});
        if constexpr (is_value<Value>)
            prefetch_range(route.from.values, sizeof(Value), tile, thread_index(), tile_threads);
        Array<uint32_t, items> slots; /* digits, until they are placed */
        ranker.clear();
        for_each_batch([&](int first) {
            auto some = generate<tile_batch>([&](int i) { return keys[first + i]; });
            if (route.first)
                some = codec.encode(some);
            auto digits = digit.of(some, codec);
            send_missing_last(digits, {share.range, share.position(first)});
            ranker.count(digits);
            if (route.last)
                some = codec.decode(some);
            repeat<tile_batch>([&](int i) {
                keys[first + i] = some[i];
                slots[first + i] = digits[i];
            });
        });
        const auto missing =
            uint32_t(thread_index() == radix - 1 ? batches * tile_threads * tile_batch - tile.length : 0);
        const DigitRun run =
            ranker.scan(tile_threads, [&](uint32_t count) { announce(count - missing); });

        for_each_batch([&](int first) {
            repeat<tile_batch>([&](int i) {
                slots[first + i] = ranker.place(slots[first + i]);
                sorted<Key>()[slots[first + i]] = keys[first + i];
            });
        });
        [[maybe_unused]] Array<Value, items> values;
        if constexpr (is_value<Value> && X_EARLYV)
            values = share.template load_values<Value>(route.from.values);
        if (thread_index() < radix)
            runs[thread_index()] = {locate(run.count - missing), run.start, run.count - missing};
        if constexpr (is_value<Value> && !X_EARLYV)
            values = share.template load_values<Value>(route.from.values);
        sync_block();
        with_stored_type<Key>(codec.bytes, [&](auto stored) {
            write_runs<Key>(static_cast<decltype(stored) *>(route.to.keys));
        });

        if constexpr (is_value<Value>) {
            sync_block();
            for_each_batch([&](int first) {
                repeat<tile_batch>([&](int i) { sorted<Value>()[slots[first + i]] = values[first + i]; });
            });
            sync_block();
            write_runs<Value>(static_cast<Value *>(route.to.values));
        }
    }

  private:
    static constexpr int items = tile_items(greater(sizeof(Key), sizeof(Value)));

    struct alignas(Vector) Run {
        uint64_t destination;
        uint32_t start, count;
    };

    alignas(Vector) unsigned char exchange[tile_bytes];
    Run runs[radix];
    DigitRanker<tile_threads> ranker;

    template <class Word>
    SB_DEVICE Word *sorted() {
        return reinterpret_cast<Word *>(exchange);
    }

    /* Warps take the digits in turn, as the common ones of a skewed input are often neighbours. */
    template <class Word, class Stored>
    SB_DEVICE void write_runs(Stored *buffer) {
        constexpr int together = X_RUNS; /* runs, whose loads overlap */
        constexpr int warps = tile_threads / warp_size;
        SB_NO_UNROLL
        for (int digit = warp_index(); digit < radix; digit += together * warps) {
            auto rest = generate<together>([&](int i) {
                return RunWriter<Word, Stored>(runs[digit + i * warps], sorted<Word>(), buffer);
            });
            const auto lines = generate<together>([&](int i) { return rest[i].read(); });
            repeat<together>([&](int i) { rest[i].write(lines[i]); });
            repeat<together>([&](int i) {
                SB_NO_UNROLL
                while (rest[i].advance())
                    rest[i].write(rest[i].read());
            });
        }
    }

    /* A lane's walk over a run, a few aligned lines at a time: enough for most runs in one step. */
    template <class Word, class Stored>
    struct RunWriter {
        static constexpr int lines = sizeof(Word) == 8 ? X_L8 : X_L4;
        static constexpr unsigned line_keys = lesser(X_ALIGN / sizeof(Word), min_warp_size);

        const Word *source;
        Stored *target;
        int index, count; /* the index is negative for lanes ahead of the run's start */

        RunWriter() = default;
        SB_DEVICE RunWriter(Run run, const Word *tile, Stored *buffer)
            : index(lane_index() - int(run.destination % line_keys)), count(int(run.count)) {
            source = tile + run.start;
            target = in_global_memory(buffer) + run.destination;
        }

        SB_DEVICE bool has(int line) const { return unsigned(index + line * warp_size) < unsigned(count); }

        SB_DEVICE Array<Word, lines> read() const {
            Array<Word, lines> words = {};
            repeat<lines>([&](int i) {
                if (has(i))
                    words[i] = source[index + i * warp_size];
            });
            return words;
        }

        SB_DEVICE void write(const Array<Word, lines> &words) const {
            repeat<lines>([&](int i) {
                if (has(i))
                    target[int64_t{index} + i * warp_size] = narrow<Stored>(words[i]);
            });
        }

        SB_DEVICE bool advance() { return (index += lines * warp_size) < count; }
    };
};

} // namespace sb::SB_TARGET

#endif
