/* One tile's part in one pass of a radix sort over global memory: sort the tile on the digit in
 * shared memory, so that it leaves in 256 contiguous runs rather than key by key. */
#ifndef SB_ALGOS_RADIX_TILE_PASS_CUH
#define SB_ALGOS_RADIX_TILE_PASS_CUH

#include "algos/radix/route.cuh"
#include "algos/radix/tile_writers.cuh"
#include "algos/radix/tiling.cuh"

namespace sb::SB_TARGET {

/* Small numbers, several to a register; set in ascending order. */
template <int Bits, int Count>
struct Packed {
    static constexpr int per_word = 32 / Bits;
    Array<uint32_t, Count / per_word> words;

    SB_DEVICE void set(int i, uint32_t number) {
        uint32_t &word = words[i / per_word];
        word = i % per_word ? word + (number << i % per_word * Bits) : number;
    }

    SB_DEVICE uint32_t operator[](int i) const {
        return words[i / per_word] >> i % per_word * Bits & ((1U << Bits) - 1);
    }
};

/* Lives in shared memory. */
template <class Key, class Value, class Shape>
class TilePass {
public:
    /* Thread d calls announce(count) once it knows how many of the tile's keys have digit d, and
     * later locate(run), which returns where the first of them goes. */
    template <class Announce, class Locate>
    SB_DEVICE void scatter(const Route &route, const KeyCodec<Key> &codec, Digit digit, Range tile,
                           Announce announce, Locate locate) {
        const Piece piece(tile);
        auto keys = piece.share.load(route.from.keys,
                                     Shape::by_runs ? int{sizeof(Key)} : codec.bytes, Key{0});
        /* L2 would not hold the values of every block's long tile until they are wanted. */
        if (is_value<Value> && tile.length <= SmallTile::bytes / widest)
            prefetch_range(route.from.values, sizeof(Value), tile, thread_index(), Shape::threads);
        if constexpr (Shape::by_runs) {
            if (thread_index() == 0)
                writer.clear();
        }
        const auto digits = count_digits(keys, piece, route, codec, digit);
        const uint32_t missing = thread_index() == radix - 1 ? piece.missing_from_tile : 0;
        DigitRun run =
            ranker.scan(Shape::threads, [&](uint32_t count) { announce(count - missing); });
        run.count -= missing;

        [[maybe_unused]] Packed<16, items> slots;
        piece.for_each_key([&](int i) {
            const uint32_t slot = ranker.place(digits[i]);
            sorted<Key>()[slot] = keys[i];
            if constexpr (is_value<Value>)
                slots.set(i, slot);
        });
        const uint64_t destination = thread_index() < radix ? locate(run) : 0;
        [[maybe_unused]] Array<Value, items> values;
        if constexpr (is_value<Value>)
            values = piece.share.template load_values<Value>(route.from.values);
        const auto sort_values = [&] {
            sync_block();
            piece.for_each_key([&](int i) { sorted<Value>()[slots[i]] = values[i]; });
        };
        if constexpr (Shape::by_runs)
            write_by_runs(route.to, run, destination, sort_values);
        else
            write_by_slots(route, codec, digit, run, destination, piece, sort_values);
    }

private:
    static constexpr int widest = greater(sizeof(Key), sizeof(Value));
    static constexpr int items = Shape::bytes / Shape::threads / widest;
    static constexpr int batch = Shape::batch;

    alignas(Vector) unsigned char exchange[Shape::bytes];
    std::conditional_t<Shape::by_runs, RunWriter<Shape::threads, Shape::bytes>,
                       SlotWriter<Shape::threads>>
        writer;
    DigitRanker<Shape::threads> ranker;

    /* A warp's part of a tile. A short tile takes fewer keys a thread, and costs that much less. */
    struct Piece {
        int tile_length, batches;
        uint32_t missing_from_tile;
        WarpShare<items> share;

        SB_DEVICE explicit Piece(Range tile)
            : tile_length(tile.length), batches(divide_up(tile.length, Shape::step)),
              missing_from_tile(uint32_t(batches * Shape::step - tile.length)) {
            const int length = batches * batch * warp_size;
            const int first = warp_index() * length;
            share = {{tile.begin, lesser(tile.length, first + length)}, first + lane_index()};
        }

        template <class Visit>
        SB_DEVICE void for_each_batch(Visit visit) const {
            repeat<items / batch>([&](int number) {
                if (number < batches)
                    visit(number * batch);
            });
        }

        template <class Visit>
        SB_DEVICE void for_each_key(Visit visit) const {
            for_each_batch([&](int first) { repeat<batch>([&](int i) { visit(first + i); }); });
        }
    };

    template <class Word>
    SB_DEVICE Word *sorted() {
        return reinterpret_cast<Word *>(exchange);
    }

    /* Leaves the keys in the form in which the writer wants them. */
    SB_DEVICE auto count_digits(Array<Key, items> &keys, const Piece &piece, const Route &route,
                                const KeyCodec<Key> &codec, Digit digit) {
        Packed<digit_bits, items> all_digits;
        ranker.clear();
        piece.for_each_batch([&](int first) {
            auto some = generate<batch>([&](int i) { return keys[first + i]; });
            if (route.first)
                some = codec.encode(some);
            auto digits = digit.of(some, codec);
            if (piece.missing_from_tile)
                send_missing_last(digits, {piece.share.range, piece.share.position(first)});
            ranker.count(digits);
            if (Shape::by_runs && route.last)
                some = codec.decode(some);
            repeat<batch>([&](int i) {
                keys[first + i] = some[i];
                all_digits.set(first + i, digits[i]);
            });
        });
        return all_digits;
    }

    template <class SortValues>
    SB_DEVICE void write_by_runs(Destination to, DigitRun run, uint64_t destination,
                                 SortValues sort_values) {
        const auto write = [&](int array, auto *buffer) {
            if (thread_index() < radix)
                writer.describe(array, run, buffer + destination);
            sync_block();
            writer.write(array, sorted<std::remove_pointer_t<decltype(buffer)>>());
        };
        write(0, static_cast<Key *>(to.keys));
        if constexpr (is_value<Value>) {
            sort_values();
            write(1, static_cast<Value *>(to.values));
        }
    }

    template <class SortValues>
    SB_DEVICE void write_by_slots(const Route &route, const KeyCodec<Key> &codec, Digit digit,
                                  DigitRun run, uint64_t destination, const Piece &piece,
                                  SortValues sort_values) {
        if (thread_index() < radix)
            writer.describe(run, destination);
        sync_block();
        [[maybe_unused]] Packed<digit_bits, items> all_digits;
        piece.for_each_batch([&](int first) {
            auto keys = writer.template read<batch>(sorted<Key>(), first);
            const auto digits = digit.of(keys, codec);
            if (route.last)
                keys = codec.decode(keys);
            with_stored_type<Key>(codec.bytes, [&](auto stored) {
                writer.write(static_cast<decltype(stored) *>(route.to.keys), piece.tile_length,
                             first, keys, [&](int i) { return digits[i]; });
            });
            if constexpr (is_value<Value>)
                repeat<batch>([&](int i) { all_digits.set(first + i, digits[i]); });
        });
        if constexpr (is_value<Value>) {
            sort_values();
            sync_block();
            piece.for_each_batch([&](int first) {
                writer.write(static_cast<Value *>(route.to.values), piece.tile_length, first,
                             writer.template read<batch>(sorted<Value>(), first),
                             [&](int i) { return all_digits[first + i]; });
            });
        }
    }
};

} // namespace sb::SB_TARGET

#endif
