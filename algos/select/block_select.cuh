/* One block lists the first k of the words in its registers, and a few more if there is room.
 *
 * It seeks a bound that at least k words meet, and not many more. For a small k, each warp finds
 * the few least of its threads' minima. Otherwise a histogram over the words' range narrows the
 * bound, again and again if a bin is crowded, down to one word whose ties go by position. So no
 * bin has a capacity, and the order in which atomics land never shows. */
#ifndef SB_ALGOS_SELECT_BLOCK_SELECT_CUH
#define SB_ALGOS_SELECT_BLOCK_SELECT_CUH

#include "algos/select/candidates.cuh"

namespace sb::SB_TARGET {

constexpr uint64_t largest_block_k = 2048;
constexpr int bins_a_thread = 4;
constexpr int finalists_a_thread = 5;
constexpr int most_counted_finalists = 128;

/* What a block is asked, and the sizes that follow from it. */
struct SelectShape {
    uint32_t k;
    int threads;
    bool sorts;         /* even an unordered top-k does, where that is the quickest way to choose */
    uint32_t finalists; /* the most keys in the last list */

    /* At least `wanted` threads. Room beyond k spares most rows a second histogram. */
    SelectShape(const sb_problem &problem, int wanted)
        : k(uint32_t(problem.k)),
          sorts(problem.op == SB_OP_TOPK || k <= most_counted_finalists / 2) {
        const uint32_t roomy = round_up(k + lesser(k + unsigned(wanted) / 4 + 32, 512), 4);
        threads = round_up(greater(wanted, int(divide_up(roomy, finalists_a_thread))),
                           whole_warp_threads);
        finalists = sorts ? roomy : k;
    }

    SB_HOST_DEVICE uint32_t bins() const { return uint32_t(threads) * bins_a_thread; }
    SB_HOST_DEVICE uint32_t longest_list() const {
        return round_up(greater(finalists, bins() / 2), 4);
    }
};

/* The bin that holds the k-th word, and the words before it and up to its end. */
struct Crossing {
    uint32_t bin, before, through;
};

/* The block's shared memory, as each thread sees it. */
template <class Key>
struct SelectMemory {
    struct alignas(Vector) Header {
        BlockReducer::Shared reducer;
        Crossing crossing;
    };

    struct alignas(Vector) OwnBins : Array<uint32_t, bins_a_thread> {
        SB_DEVICE uint32_t total() const {
            return elements[0] + elements[1] + elements[2] + elements[3];
        }
    };

    Header &header;
    BlockReducer reducer;
    uint32_t *bins; /* and one more */
    Position *list;
    Key *words; /* of the finalists, each beside its slot in the list */
    uint16_t *slots;
    int bin_bits;

    SB_HOST_DEVICE static uint32_t bytes(const SelectShape &shape) {
        const size_t sorted = shape.sorts ? shape.finalists * (sizeof(Key) + sizeof(uint16_t)) : 0;
        return uint32_t(sizeof(Header) + sizeof(Vector) +
                        (shape.bins() + shape.longest_list()) * sizeof(uint32_t) +
                        round_up(sorted, sizeof(Vector)));
    }

    SB_DEVICE explicit SelectMemory(const SelectShape &shape)
        : header(*shared_memory<Header>()), reducer(header.reducer),
          bins(reinterpret_cast<uint32_t *>(&header + 1)),
          list(bins + shape.bins() + sizeof(Vector) / sizeof *bins),
          words(reinterpret_cast<Key *>(list + shape.longest_list())),
          slots(reinterpret_cast<uint16_t *>(words + shape.finalists)),
          bin_bits(highest_member(shape.bins())) {}

    SB_DEVICE OwnBins &own_bins() const {
        return reinterpret_cast<OwnBins *>(bins)[thread_index()];
    }
};

/* The whole block calls each member. */
template <class Key>
struct BlockSelect {
    SelectMemory<Key> &memory;
    const KeyCodec<Key> &codec;
    uint32_t k;

    /* A word that k of the block's `count` meet, if one is cheap to find; or else the last of all.
     */
    template <class Own>
    SB_DEVICE Key cheap_bound(const Own &own, Position count) const {
        constexpr uint32_t most_rounds = 8;
        const uint32_t full_warps = greater(count / (warp_size * Own::count), 1);
        if (k > most_rounds * full_warps)
            return ~Key{0};
        uint32_t least = narrow<uint32_t>(own.least()), found = 0;
        if (unsigned(warp_index()) < full_warps) {
            SB_UNROLL
            for (uint32_t round = 0; round < most_rounds && round * full_warps < k; round++) {
                least = least == found && round > 0 ? ~0U : least;
                found = warp_min(least);
            }
        }
        return ~widen<Key>(~memory.reducer.max_of_warps(found));
    }

    /* Lists at most `room` positions in order, the first k among them, and returns how many. If
     * there are k words, they all meet `bound`, which may be lowered. */
    template <class Own>
    SB_DEVICE uint32_t list_first(const Own &own, uint32_t room, Key &bound) const {
        uint32_t chosen = own.at_most(bound);
        Sums sums = memory.reducer.sums(uint32_t(count_ones(chosen)));
        if (sums.total > room) {
            const uint32_t ties = narrow_bound(own, room, bound);
            chosen = ties == all_ties ? own.at_most(bound) : with_first_ties(own, bound, ties);
            sums = memory.reducer.sums(uint32_t(count_ones(chosen)));
        }
        for (Position *next = memory.list + sums.before + count_ones(chosen); chosen;) {
            const int last = highest_member(chosen);
            *--next = own.position(last);
            chosen ^= 1U << last;
        }
        sync_block();
        return sums.total;
    }

    static constexpr uint32_t all_ties = ~0U;

    /* Lowers the bound until at most `room` words meet it, and returns all_ties. If even the k-th
     * word is too high for that, it returns how many of that word's ties are among the first k. */
    template <class Own>
    SB_DEVICE uint32_t narrow_bound(const Own &own, uint32_t room, Key &bound) const {
        memory.own_bins() = {};
        Bounds<Key> open = memory.reducer.bounds(own.bounds());
        open.high = lesser(open.high, bound);
        uint32_t before = 0;
        SB_NO_UNROLL
        while (open.width() > codec.begin_bit) {
            const int shift = greater(open.width() - memory.bin_bits, codec.begin_bit);
            const Key span = open.high - open.low, in_bin = (Key{1} << shift) - 1;
            /* Words out of range go to the bin after the last, which costs less than a branch. */
            const Key beyond = greater(span, Key((span | in_bin) + 1));
            if (own.present > 0)
                repeat<Own::count>([&](int i) {
                    const Key offset = lesser(Key(own.words[i] - open.low), beyond);
                    atomic_add(&memory.bins[uint32_t(offset >> shift)], 1);
                });
            const Crossing crossing = find_crossing(before);
            const Key skipped = Key{crossing.bin} << shift;
            open.low += skipped;
            open.high = open.low + lesser(Key(span - skipped), in_bin);
            before = crossing.before;
            if (crossing.through <= room) {
                bound = open.high;
                return all_ties;
            }
        }
        bound = open.low;
        return k - before;
    }

private:
    /* `before` words lie below the first bin. It leaves the bins clear. */
    SB_DEVICE Crossing find_crossing(uint32_t before) const {
        sync_block();
        const auto counts = memory.own_bins();
        memory.own_bins() = {};
        before += memory.reducer.sums(counts.total()).before;
        if (before < k && before + counts.total() >= k) {
            repeat<bins_a_thread>([&](int i) {
                if (before < k)
                    memory.header.crossing = {uint32_t(thread_index() * bins_a_thread + i), before,
                                              before + counts[i]};
                before += counts[i];
            });
        }
        sync_block();
        return memory.header.crossing;
    }

    /* The set of the thread's words that are below `word`, or among the block's first ties with it.
     */
    template <class Own>
    SB_DEVICE uint32_t with_first_ties(const Own &own, Key word, uint32_t wanted) const {
        const uint32_t below = word ? own.at_most(word - 1) : 0;
        const uint32_t ties = own.at_most(word) ^ below;
        const uint32_t earlier = memory.reducer.sums(uint32_t(count_ones(ties))).before;
        return below | first_members(ties, int(wanted - earlier));
    }
};

} // namespace sb::SB_TARGET

#endif
