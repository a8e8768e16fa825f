/* Two ways to write out a tile that shared memory holds sorted by digit. Each has a table in
 * shared memory, in which thread d describes the run of digit d before a barrier and write(). */
#ifndef SB_ALGOS_RADIX_TILE_WRITERS_CUH
#define SB_ALGOS_RADIX_TILE_WRITERS_CUH

#include "algos/radix/digits.cuh"

namespace sb::SB_TARGET {

/* Threads take consecutive slots of the tile, whichever runs they are in: the least work. */
template <int Threads>
struct SlotWriter {
    int64_t shifts[radix]; /* from a slot to its destination */

    SB_DEVICE void describe(DigitRun run, uint64_t destination) {
        shifts[thread_index()] = int64_t(destination) - run.start;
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

/* A warp takes a run and writes it in lines that start on a sector, so that only its ends split
 * one. A long run is cut into pieces, or a skewed input would leave one warp most of the tile.
 * All figures are in bytes, which leaves the warp two additions and a comparison a line. */
template <int Threads, int TileBytes>
class RunWriter {
public:
    /* A barrier must pass before the tile's first describe(). */
    SB_DEVICE void clear() { counts[0] = counts[1] = 0; }

    /* `array` is 0 for the keys and 1 for the values. */
    template <class Stored>
    SB_DEVICE void describe(int array, DigitRun run, Stored *destination) {
        if (run.count == 0)
            return;
        constexpr int most = Lines<Stored>::bytes;
        const Piece whole = {reinterpret_cast<char *>(destination), int(run.start * sizeof(Stored)),
                             int(run.count * sizeof(Stored))};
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

    /* The rest of a run, of which a warp writes the first Lines. */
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

    /* A lane's words of one piece. Most runs of a random input are one piece. */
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

    /* Each run has a first piece, and all the pieces before its last are nearly full. */
    static constexpr int fewest_bytes = Lines<uint32_t>::count * min_warp_size * 4 - sector;
    static constexpr int most_at_once = together * (Threads / min_warp_size);
    Piece pieces[size_t{round_up(radix + TileBytes / fewest_bytes, most_at_once)}];
    uint32_t counts[2];
};

} // namespace sb::SB_TARGET

#endif
