/* One tile's part in one radix pass. The block ranks its keys on the digit and sorts them in shared
 * memory, so that they leave as 256 contiguous bins rather than key by key.
 *
 * There are two ways to write the sorted tile out. Each has a table in shared memory, in which
 * thread d describes the bin of digit d before a barrier and write(). */
#ifndef SB_ALGOS_RADIX_SCATTER_CUH
#define SB_ALGOS_RADIX_SCATTER_CUH

#include "algos/radix/digits.cuh"
#include "algos/radix/passes.cuh"

namespace sb::SB_TARGET {

/* Threads take consecutive slots of the tile, whichever bins they are in: the least work. */
template <int Threads>
struct SlotWriter {
    int64_t shifts[radix]; /* from a slot to its destination */

    SB_DEVICE void describe(Bin bin, uint64_t destination) {
        shifts[thread_index()] = int64_t(destination) - bin.start;
    }

    /* The thread's slots are every Threads-th, and these concern Count of them from `first` on. */
    template <int Count, class Word>
    SB_DEVICE static Array<Word, Count> read(const Word *tile, int first) {
        return generate<Count>([&](int i) { return tile[(first + i) * Threads + thread_index()]; });
    }

    template <class Stored, class Word, int Count, class DigitOf>
    SB_DEVICE void write(Stored *buffer, int length, int first, const Array<Word, Count> &words,
                         DigitOf digit_of) const {
        Stored *own = in_global_memory(buffer) + thread_index();
        const auto offsets = generate<Count>([&](int i) { return shifts[digit_of(i)]; });
        repeat<Count>([&](int i) {
            if ((first + i) * Threads < length - thread_index())
                own[offsets[i] + (first + i) * Threads] = narrow<Stored>(words[i]);
        });
    }
};

/* A warp takes a bin and writes it in lines that start on a sector, so that only its ends split
 * one. A long bin is cut into pieces, or a skewed input would leave one warp most of the tile.
 * All figures are in bytes, which leaves the warp two additions and a comparison a line. */
template <int Threads, int TileBytes>
class BinWriter {
public:
    /* A barrier must pass before the tile's first describe(). */
    SB_DEVICE void clear() { counts[0] = counts[1] = 0; }

    /* `array` is 0 for the keys and 1 for the values. */
    template <class Stored>
    SB_DEVICE void describe(int array, Bin bin, Stored *destination) {
        if (bin.count == 0)
            return;
        constexpr int most = Lines<Stored>::bytes;
        const Piece whole = {reinterpret_cast<char *>(destination), int(bin.start * sizeof(Stored)),
                             int(bin.count * sizeof(Stored))};
        const int lead = whole.misalignment();
        const auto count = divide_up(unsigned(lead + whole.length), most);
        Piece *own = pieces + atomic_add(&counts[array], count);
        own[0] = whole;
        for (int i = 1; i < int(count); i++)
            own[i] = whole.from(i * most - lead);
    }

    template <class Stored>
    SB_DEVICE void write(int array, const Stored *tile) const {
        const auto count = int(counts[array]);
        SB_NO_UNROLL
        for (int first = warp_index(); first < count; first += together * warps) {
            const auto lines = generate<together>([&](int i) {
                const int number = first + i * warps;
                return Lines<Stored>(pieces[number], number < count, tile);
            });
            repeat<together>([&](int i) { lines[i].write(); });
        }
    }

private:
    static constexpr int together = 4; /* pieces, whose loads overlap */
    static constexpr int warps = Threads / warp_size;
    static constexpr unsigned sector = 32;

    /* The rest of a bin, of which a warp writes the first Lines. */
    struct alignas(Vector) Piece {
        char *target;
        int start, length;

        SB_DEVICE int misalignment() const {
            return int(reinterpret_cast<uintptr_t>(target) % sector);
        }

        SB_DEVICE Piece from(int offset) const {
            return {target + offset, start + offset, length - offset};
        }
    };

    /* A lane's words of one piece. Most bins of a random input are one piece. */
    template <class Stored>
    struct Lines {
        static constexpr int count = sizeof(Stored) == 8 ? 2 : 3;
        static constexpr int line = warp_size * sizeof(Stored);
        static constexpr int bytes = count * line;

        char *target;
        int left;
        bool early; /* the lane's part of the first line lies before the piece */
        Array<Stored, count> words;

        Lines() = default;
        SB_DEVICE Lines(Piece piece, bool exists, const Stored *tile) {
            const int offset = lane_index() * int(sizeof(Stored)) - piece.misalignment();
            const char *source = reinterpret_cast<const char *>(tile) + (piece.start + offset);
            target = in_global_memory(piece.target) + offset;
            left = exists ? piece.length - offset : 0;
            early = offset < 0;
            words = generate<count>([&](int i) {
                return has(i) ? *reinterpret_cast<const Stored *>(source + i * line) : 0;
            });
        }

        SB_DEVICE bool has(int i) const { return left > i * line && (i > 0 || !early); }

        SB_DEVICE void write() const {
            repeat<count>([&](int i) {
                if (has(i))
                    *reinterpret_cast<Stored *>(target + i * line) = words[i];
            });
        }
    };

    /* Each bin has a first piece, and all the pieces before its last are nearly full. */
    static constexpr int fewest_bytes = Lines<uint32_t>::count * min_warp_size * 4 - sector;
    static constexpr int most_at_once = together * (Threads / min_warp_size);
    Piece pieces[size_t{round_up(radix + TileBytes / fewest_bytes, most_at_once)}];
    uint32_t counts[2];
};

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

/* A warp's part of a tile. A short tile takes fewer keys a thread, and costs that much less. */
template <class Shape, int Items>
struct WarpPart {
    static constexpr int batch = Shape::batch;

    int tile_length, batches;
    uint32_t missing_from_tile;
    WarpShare<Items> share;

    SB_DEVICE explicit WarpPart(Range tile)
        : tile_length(tile.length), batches(divide_up(tile.length, Shape::step)),
          missing_from_tile(uint32_t(batches * Shape::step - tile.length)) {
        const int length = batches * batch * warp_size;
        const int first = warp_index() * length;
        share = {{tile.begin, lesser(tile.length, first + length)}, first + lane_index()};
    }

    template <class Visit>
    SB_DEVICE void for_each_batch(Visit visit) const {
        repeat<Items / batch>([&](int number) {
            if (number < batches)
                visit(number * batch);
        });
    }

    template <class Visit>
    SB_DEVICE void for_each_key(Visit visit) const {
        for_each_batch([&](int first) { repeat<batch>([&](int i) { visit(first + i); }); });
    }
};

/* Lives at the end of shared memory, which has only as much of the exchange as the GPU's tiles
 * need. */
template <class Key, class Value, class Shape>
class TilePass {
public:
    /* Thread d calls announce(count) once it knows how many of the tile's keys have digit d, and
     * later locate(bin), which returns where the first of them goes. Indices count from `origin`.
     */
    template <class Announce, class Locate>
    SB_DEVICE void scatter(const PassBuffers &buffers, const KeyCodec<Key> &codec, Digit digit,
                           Range tile, uint64_t origin, Announce announce, Locate locate) {
        const Piece piece(tile);
        auto keys = piece.share.load(buffers.from.keys,
                                     Shape::by_bins ? int{sizeof(Key)} : codec.bytes, Key{0});
        /* L2 would not hold the values of every block's long tile until they are wanted. */
        if (is_value<Value> && buffers.from.values && tile.length <= SmallTile::bytes / widest)
            prefetch_range(buffers.from.values, sizeof(Value), tile, thread_index(),
                           Shape::threads);
        if constexpr (Shape::by_bins) {
            if (thread_index() == 0)
                writer.clear();
        }
        const auto digits = count_digits(keys, piece, buffers, codec, digit);
        const uint32_t missing = thread_index() == radix - 1 ? piece.missing_from_tile : 0;
        Bin bin = ranker.scan(Shape::threads, [&](uint32_t count) { announce(count - missing); });
        bin.count -= missing;

        [[maybe_unused]] Packed<16, items> slots;
        piece.for_each_key([&](int i) {
            const uint32_t slot = ranker.place(digits[i]);
            sorted<Key>()[slot] = keys[i];
            if constexpr (is_value<Value>)
                slots.set(i, slot);
        });
        const uint64_t destination = thread_index() < radix ? locate(bin) : 0;
        [[maybe_unused]] Array<Value, items> values;
        if constexpr (is_value<Value>)
            values =
                piece.share.template load_values_or_indices<Value>(buffers.from.values, origin);
        const auto sort_values = [&] {
            sync_block();
            piece.for_each_key([&](int i) { sorted<Value>()[slots[i]] = values[i]; });
        };
        if constexpr (Shape::by_bins)
            write_by_bins(buffers.to, bin, destination, sort_values);
        else
            write_by_slots(buffers, codec, digit, bin, destination, piece, sort_values);
    }

private:
    static constexpr int widest = greater(sizeof(Key), sizeof(Value));
    static constexpr int items = Shape::bytes / Shape::threads / widest;
    static constexpr int batch = Shape::batch;

    std::conditional_t<Shape::by_bins, BinWriter<Shape::threads, Shape::bytes>,
                       SlotWriter<Shape::threads>>
        writer;
    DigitRanker<Shape::threads> ranker;
    alignas(Vector) unsigned char exchange[Shape::bytes];

    using Piece = WarpPart<Shape, items>;

    template <class Word>
    SB_DEVICE Word *sorted() {
        return reinterpret_cast<Word *>(exchange);
    }

    /* Leaves the keys in the form in which the writer wants them. */
    SB_DEVICE auto count_digits(Array<Key, items> &keys, const Piece &piece,
                                const PassBuffers &buffers, const KeyCodec<Key> &codec,
                                Digit digit) {
        Packed<digit_bits, items> all_digits;
        ranker.clear();
        piece.for_each_batch([&](int first) {
            auto some = generate<batch>([&](int i) { return keys[first + i]; });
            if (buffers.first)
                some = codec.encode(some);
            auto digits = digit.of(some, codec);
            if (piece.missing_from_tile)
                send_missing_last(digits, {piece.share.range, piece.share.position(first)});
            ranker.count(digits);
            if (Shape::by_bins && buffers.last)
                some = codec.decode(some);
            repeat<batch>([&](int i) {
                keys[first + i] = some[i];
                all_digits.set(first + i, digits[i]);
            });
        });
        return all_digits;
    }

    template <class SortValues>
    SB_DEVICE void write_by_bins(Destination to, Bin bin, uint64_t destination,
                                 SortValues sort_values) {
        const auto write = [&](int array, auto *buffer) {
            if (thread_index() < radix)
                writer.describe(array, bin, buffer + destination);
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
    SB_DEVICE void write_by_slots(const PassBuffers &buffers, const KeyCodec<Key> &codec,
                                  Digit digit, Bin bin, uint64_t destination, const Piece &piece,
                                  SortValues sort_values) {
        if (thread_index() < radix)
            writer.describe(bin, destination);
        sync_block();
        [[maybe_unused]] Packed<digit_bits, items> all_digits;
        piece.for_each_batch([&](int first) {
            auto keys = writer.template read<batch>(sorted<Key>(), first);
            const auto digits = digit.of(keys, codec);
            if (buffers.last)
                keys = codec.decode(keys);
            with_stored_type<Key>(codec.bytes, [&](auto stored) {
                writer.write(static_cast<decltype(stored) *>(buffers.to.keys), piece.tile_length,
                             first, keys, [&](int i) { return digits[i]; });
            });
            if constexpr (is_value<Value>)
                repeat<batch>([&](int i) { all_digits.set(first + i, digits[i]); });
        });
        if constexpr (is_value<Value>) {
            sort_values();
            sync_block();
            piece.for_each_batch([&](int first) {
                writer.write(static_cast<Value *>(buffers.to.values), piece.tile_length, first,
                             writer.template read<batch>(sorted<Value>(), first),
                             [&](int i) { return all_digits[first + i]; });
            });
        }
    }
};

} // namespace sb::SB_TARGET

#endif
