/* A team of the library's: it sorts one range, in the block's dynamic shared memory, and knows how
 * to load and store that range. */
#ifndef SB_ALGOS_PRIMITIVES_TEAM_CUH
#define SB_ALGOS_PRIMITIVES_TEAM_CUH

#include "algos/primitives/memory.cuh"

#include <sortbench/device/team.cuh>

namespace sb::SB_TARGET {

/* A team has at least Count threads unless Count is this, which one vector can load blocked. */
constexpr int vector_items = 4;

struct LaunchMemory {
    static constexpr int part = 0;

    SB_DEVICE static uint32_t *words() { return shared_memory<uint32_t>(); }
};

template <int Count, int MaxSize>
using TeamBase = BasicTeam<MaxSize,
                           greater(Count != vector_items ? square_pitch<Count> : 0,
                                   MaxSize > min_warp_size ? 16 : 0),
                           LaunchMemory>;

template <int Count, int MaxSize>
struct Team : TeamBase<Count, MaxSize> {
    static constexpr int items = Count;

    SB_DEVICE explicit Team(int threads) : TeamBase<Count, MaxSize>(threads) {}

    static constexpr int size_log2_for(uint64_t length) {
        return log2_up(greater(divide_up(length, Count), transposes ? Count : 1));
    }

    static constexpr size_t shared_bytes(int block_threads) {
        return size_t(block_threads) * Team::words_a_thread * sizeof(uint32_t);
    }

    /* This thread's part in a coalesced load or store. */
    SB_DEVICE auto share_of(Range range) const {
        const int own = this->rank;
        if constexpr (transposes)
            return Share<Count, Count>{range, (own & -Count) * Count + (own & (Count - 1))};
        else
            return Share<Count, 1>{range, own * Count};
    }

    /* Turns a share into blocked order, or back. */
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
            return this->turn(words);
        }
    }

private:
    static constexpr bool transposes = Count != vector_items;
};

} // namespace sb::SB_TARGET

#endif
