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
 * one. All figures are in bytes, which leaves the warp two additions and a comparison a line. */
template <int Threads>
struct RunWriter {
    struct alignas(Vector) Run {
        char *target;
        int start, length;
    } runs[radix];

    template <class Stored>
    SB_DEVICE void describe(DigitRun run, Stored *destination) {
        runs[thread_index()] = {reinterpret_cast<char *>(destination),
                                int(run.start * sizeof(Stored)), int(run.count * sizeof(Stored))};
    }

    /* Warps take the digits in turn, as the common ones of a skewed input are often neighbours. */
    template <class Stored>
    SB_DEVICE void write(const Stored *tile) const {
        constexpr int together = 4; /* runs, whose loads overlap */
        constexpr int warps = Threads / warp_size;
        SB_NO_UNROLL
        for (int digit = warp_index(); digit < radix; digit += together * warps) {
            auto walks = generate<together>(
                [&](int i) { return Walk<Stored>(runs[digit + i * warps], tile); });
            const auto lines = generate<together>([&](int i) { return walks[i].read(); });
            int most_left = 0;
            repeat<together>([&](int i) {
                walks[i].write(lines[i]);
                most_left = greater(most_left, walks[i].left);
            });
            if (most_left > Walk<Stored>::stride)
                repeat<together>([&](int i) { walks[i].finish(); });
        }
    }

private:
    /* A lane's place in a run. One step covers most runs of a random input. */
    template <class Stored>
    struct Walk {
        static constexpr int lines = sizeof(Stored) == 8 ? 2 : 3;
        static constexpr int line = warp_size * sizeof(Stored);
        static constexpr int stride = lines * line;
        static constexpr unsigned sector = 32;

        const char *source;
        char *target;
        int left;
        bool early; /* the lane's part of the first line lies before the run */

        Walk() = default;
        SB_DEVICE Walk(Run run, const Stored *tile) {
            const int offset = lane_index() * int(sizeof(Stored)) -
                               int(reinterpret_cast<uintptr_t>(run.target) % sector);
            source = reinterpret_cast<const char *>(tile) + (run.start + offset);
            target = in_global_memory(run.target) + offset;
            left = run.length - offset;
            early = offset < 0;
        }

        SB_DEVICE bool has(int i) const { return left > i * line && (i > 0 || !early); }

        SB_DEVICE Array<Stored, lines> read() const {
            return generate<lines>([&](int i) { return has(i) ? from(i) : 0; });
        }

        SB_DEVICE void write(const Array<Stored, lines> &words) const {
            repeat<lines>([&](int i) {
                if (has(i))
                    to(i) = words[i];
            });
        }

        /* What follows the first step. A skewed input leaves one warp most of a tile. */
        SB_DEVICE void finish() {
            constexpr int burst = 32 / sizeof(Stored);
            early = false;
            advance(stride);
            SB_NO_UNROLL
            for (; left > (burst - 1) * line; advance(burst * line)) {
                const auto words = generate<burst>([&](int i) { return from(i); });
                repeat<burst>([&](int i) { to(i) = words[i]; });
            }
            SB_NO_UNROLL
            for (; left > 0; advance(stride))
                write(read());
        }

        SB_DEVICE void advance(int bytes) {
            source += bytes;
            target += bytes;
            left -= bytes;
        }

        SB_DEVICE Stored from(int i) const {
            return *reinterpret_cast<const Stored *>(source + i * line);
        }
        SB_DEVICE Stored &to(int i) const { return *reinterpret_cast<Stored *>(target + i * line); }
    };
};

} // namespace sb::SB_TARGET

#endif
