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

    template <class Item>
    static constexpr size_t shared_bytes(int block_threads) {
        const size_t exchange = spans_warps ? lesser(Count * sizeof(Item), sizeof(Round)) : 0;
        const size_t transpose = transposes ? (Count + 1) * sizeof(uint32_t) : 0;
        return size_t(block_threads) * greater(exchange, transpose);
    }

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

    /* Turns a share into blocked order, or back: a square transpose among Count lanes. */
    template <class Word>
    SB_DEVICE Array<Word, Count> transpose(const Array<Word, Count> &words) const {
        if constexpr (!transposes) {
            return words;
        } else if constexpr (sizeof(Word) == sizeof(uint64_t)) {
            const auto low = transpose(generate<Count>([&](int i) { return uint32_t(words[i]); }));
            const auto high =
                transpose(generate<Count>([&](int i) { return uint32_t(words[i] >> 32); }));
            return generate<Count>([&](int i) { return uint64_t{high[i]} << 32 | low[i]; });
        } else {
            constexpr int pitch = Count + 1; /* odd, so neither rows nor columns share a bank */
            const int column = thread_index() & (Count - 1);
            uint32_t *square = shared_memory<uint32_t>() + (thread_index() - column) * pitch;
            repeat<Count>([&](int i) { square[column * pitch + i] = words[i]; });
            sync_warp();
            const auto turned = generate<Count>([&](int i) { return square[i * pitch + column]; });
            spans_warps && size > warp_size ? sync_block() : sync_warp();
            return turned;
        }
    }

  private:
    static constexpr bool transposes = Count != vector_items;
    static constexpr int round_vectors = 4; /* bounds the shared memory that wide items need */
    using Round = Array<Vector, round_vectors>;

    template <class T>
    SB_DEVICE static T through_shared(const T &mine, int source) {
        constexpr int count = divide_up(sizeof(T), sizeof(Vector));
        Array<Vector, count> vectors = {};
        __builtin_memcpy(&vectors, &mine, sizeof mine);
        Vector *buffer = shared_memory<Vector>();
        SB_UNROLL
        for (int first = 0; first < count; first += round_vectors) {
            SB_UNROLL
            for (int i = first; i < lesser(first + round_vectors, count); i++)
                buffer[(i - first) * block_size() + thread_index()] = vectors[i];
            sync_block();
            SB_UNROLL
            for (int i = first; i < lesser(first + round_vectors, count); i++)
                vectors[i] = buffer[(i - first) * block_size() + source];
            sync_block();
        }
        T theirs;
        __builtin_memcpy(&theirs, &vectors, sizeof theirs);
        return theirs;
    }
};

} // namespace sb::SB_TARGET

#endif
