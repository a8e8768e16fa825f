/* The threads that sort one range together: a power of two of them, from one lane to a block.
 *
 * A team holds its range blocked: the thread of rank r has items r * Count and on. All the teams
 * of a warp, and of a block if they span warps, have one size and make the same calls. */
#ifndef SB_ALGOS_PRIMITIVES_TEAM_CUH
#define SB_ALGOS_PRIMITIVES_TEAM_CUH

#include "algos/primitives/memory.cuh"

namespace sb::SB_TARGET {

/* A team has at least Count threads unless Count is this, which one vector can load blocked. */
constexpr int vector_items = 4;

template <int Count, int MaxSize>
struct Team {
    static constexpr int items = Count;
    static constexpr int max_size = MaxSize;
    static constexpr bool spans_warps = MaxSize > min_warp_size;

    int size;
    int rank;

    SB_DEVICE explicit Team(int threads) : size(threads), rank(thread_index() & (threads - 1)) {}

    static constexpr int size_log2_for(uint64_t length) {
        return log2_up(greater(divide_up(length, Count), transposes ? Count : 1));
    }

    static constexpr size_t shared_bytes(int block_threads) {
        return size_t(block_threads) * words_a_thread * sizeof(uint32_t);
    }

    SB_DEVICE void sync() const { spans_warps &&size > warp_size ? sync_block() : sync_warp(); }

    /* The value of the thread whose rank differs from ours in the bits of `mask`. */
    template <class T>
    SB_DEVICE T from_partner(const T &mine, int mask) const {
        if (spans_warps && mask >= warp_size)
            return through_shared(mine, thread_index() ^ mask);
        return shuffle_xor(mine, mask);
    }

    /* The value of the thread `distance` ranks on, wrapping round in groups of `group` threads. */
    template <class T>
    SB_DEVICE T from_neighbour(const T &mine, int distance, int group) const {
        const int source = (thread_index() & -group) | ((thread_index() + distance) & (group - 1));
        if (spans_warps && group > warp_size)
            return through_shared(mine, source);
        return shuffle(mine, source);
    }

    /* This thread's part in a coalesced load or store. */
    SB_DEVICE auto share_of(Range range) const {
        if constexpr (transposes)
            return Share<Count, Count>{range, (rank & -Count) * Count + (rank & (Count - 1))};
        else
            return Share<Count, 1>{range, rank * Count};
    }

    /* Turns a share into blocked order, or back: a square transpose among Count lanes. The
     * lanes whose index has the bit Reversed give their words in reverse. */
    template <int Reversed = 0, class Word>
    SB_DEVICE Array<Word, Count> transpose(const Array<Word, Count> &words) const {
        if constexpr (!transposes) {
            return words;
        } else if constexpr (sizeof(Word) == sizeof(uint64_t)) {
            static_assert(Reversed == 0);
            const auto low = transpose(generate<Count>([&](int i) { return uint32_t(words[i]); }));
            const auto high =
                transpose(generate<Count>([&](int i) { return uint32_t(words[i] >> 32); }));
            return generate<Count>([&](int i) { return uint64_t{high[i]} << 32 | low[i]; });
        } else {
            const int column = thread_index() & (Count - 1);
            uint32_t *square =
                group_memory(thread_index()) + (thread_index() % min_warp_size - column) * pitch;
            if constexpr (pitch % 4 == 0) {
                const auto vectors = bit_cast<Array<Vector, Count / 4>>(words);
                repeat<Count / 4>([&](int i) {
                    reinterpret_cast<Vector *>(square + column * pitch)[i] = vectors[i];
                });
            } else {
                repeat<Count>([&](int i) { square[column * pitch + i] = words[i]; });
            }
            sync_warp();
            const auto turned = generate<Count>([&](int i) {
                return square[i * pitch + (i & Reversed ? Count - 1 - column : column)];
            });
            sync_warp();
            return turned;
        }
    }

private:
    static constexpr bool transposes = Count != vector_items;
    /* A square's rows are padded so that neither they nor its columns share a bank. */
    static constexpr int pitch = Count + (Count == min_warp_size ? 4 : 1);
    static constexpr int words_a_thread = greater(transposes ? pitch : 0, spans_warps ? 16 : 0);
    static constexpr int round_vectors =
        words_a_thread / 4; /* wide items cross in several rounds */

    /* Each 32 threads write only their own part, so a transpose needs no barrier. */
    SB_DEVICE static uint32_t *group_memory(int thread) {
        return shared_memory<uint32_t>() + (thread & -min_warp_size) * words_a_thread;
    }

    SB_DEVICE static Vector &mailbox(int thread, int i) {
        return reinterpret_cast<Vector *>(
            group_memory(thread))[i * min_warp_size + (thread & (min_warp_size - 1))];
    }

    template <class T>
    SB_DEVICE static T through_shared(const T &mine, int source) {
        constexpr int count = divide_up(sizeof(T), sizeof(Vector));
        Array<Vector, count> vectors = {};
        __builtin_memcpy(&vectors, &mine, sizeof mine);
        SB_UNROLL
        for (int first = 0; first < count; first += round_vectors) {
            SB_UNROLL
            for (int i = first; i < lesser(first + round_vectors, count); i++)
                mailbox(thread_index(), i - first) = vectors[i];
            sync_block();
            SB_UNROLL
            for (int i = first; i < lesser(first + round_vectors, count); i++)
                vectors[i] = mailbox(source, i - first);
            sync_block();
        }
        T theirs;
        __builtin_memcpy(&theirs, &vectors, sizeof theirs);
        return theirs;
    }
};

} // namespace sb::SB_TARGET

#endif
