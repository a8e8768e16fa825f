/* The threads that run one network together: a power of two of them, from one lane to a block.
 *
 * A team holds its tile blocked: the thread of rank r has items r * Count and on. All the teams
 * of a warp, and of a block if they span warps, have one size and make the same calls. */
#ifndef SORTBENCH_DEVICE_TEAM_CUH
#define SORTBENCH_DEVICE_TEAM_CUH

#include <sortbench/device/thread_sort.cuh>

namespace SB_LAYER {

/* A square's rows are padded so that neither they nor its columns share a bank. */
template <int Count>
constexpr int square_pitch = Count + (Count == min_warp_size ? 4 : 1);

/* A Memory has WordsAThread words of shared memory for each thread. Its words() is where they
 * begin, and its `part` is the number of threads that they serve, or 0 for the whole block. */
template <int MaxSize, int WordsAThread, class Memory>
struct BasicTeam {
    static constexpr int max_size = MaxSize;
    static constexpr int words_a_thread = WordsAThread;
    static constexpr bool spans_warps = MaxSize > min_warp_size;

    int size;
    int rank;
    Memory memory;

    SB_DEVICE explicit BasicTeam(int threads, Memory shared = {})
        : size(threads), rank(thread_index() & (threads - 1)), memory(shared) {}

    SB_DEVICE void sync() const { spans_warps &&size > warp_size ? sync_block() : sync_warp(); }

    /* The value of the thread whose rank differs from ours in the bits of `mask`. */
    template <class T>
    SB_DEVICE T from_partner(const T &mine, int mask) const {
        if constexpr (spans_warps && WordsAThread > 0) {
            if (mask >= warp_size)
                return through_shared(mine, thread_index() ^ mask);
        }
        return shuffle_xor(mine, mask);
    }

    /* The value of the thread `distance` ranks on, wrapping round in groups of `group` threads. */
    template <class T>
    SB_DEVICE T from_neighbour(const T &mine, int distance, int group) const {
        const int source = (thread_index() & -group) | ((thread_index() + distance) & (group - 1));
        if constexpr (spans_warps && WordsAThread > 0) {
            if (group > warp_size)
                return through_shared(mine, source);
        }
        return shuffle(mine, source);
    }

    /* A square transpose among Count lanes. The lanes whose index has the bit Reversed give their
     * words in reverse. */
    template <int Reversed = 0, int Count>
    SB_DEVICE Array<uint32_t, Count> turn(const Array<uint32_t, Count> &words) const {
        constexpr int pitch = square_pitch<Count>;
        static_assert(pitch <= WordsAThread);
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

private:
    /* Each 32 threads write only their own part, so a transpose needs no barrier. */
    SB_DEVICE uint32_t *group_memory(int thread) const {
        return memory.words() +
               (index_in_part<Memory::part>(thread) & -min_warp_size) * WordsAThread;
    }

    SB_DEVICE Vector &mailbox(int thread, int i) const {
        return reinterpret_cast<Vector *>(
            group_memory(thread))[i * min_warp_size + (thread & (min_warp_size - 1))];
    }

    /* Wide items cross in several rounds. */
    template <class T>
    SB_DEVICE T through_shared(const T &mine, int source) const {
        constexpr int count = divide_up(sizeof(T), sizeof(Vector));
        constexpr int round_vectors = WordsAThread / 4;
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

/* Orders each item with its like in the thread whose rank differs in the bit `stride`. */
template <class T, int Count, class Team, class By>
SB_DEVICE void compare_across(Array<T, Count> &items, const Team &team, int stride, const By &by) {
    const auto theirs = team.from_partner(items, stride);
    const bool low = (team.rank & stride) == 0;
    repeat<Count>(
        [&](int i) { items[i] = by.keep(low, items[i], theirs[i], i, team.rank ^ stride, i); });
}

} // namespace SB_LAYER

#endif
