/* A bucket lies in pieces, one in each tile of its row. This finds the key in each of its slots. */
#ifndef SB_ALGOS_BUCKET_PIECES_CUH
#define SB_ALGOS_BUCKET_PIECES_CUH

#include "algos/bucket/batches.cuh"
#include "algos/primitives/block_reduce.cuh"

namespace sb::SB_TARGET {

constexpr int tiles_a_thread = 4; /* which bounds the tiles whose pieces a block can gather */

/* Where one bucket's piece begins within each of some tiles. It ends where that of the next bucket
 * begins, whose entries lie `pitch` further on. Entries are zero from the last tile to the pitch.
 */
struct PieceTable {
    const uint16_t *entries;
    uint32_t pitch;
    int tiles, tile_keys;
    const uint32_t *tile_begins; /* if the tiles are not all `tile_keys` long */

    struct alignas(tiles_a_thread * sizeof(uint16_t)) Entries : Array<uint16_t, tiles_a_thread> {};

    SB_DEVICE Entries begins(int first_tile) const {
        return *reinterpret_cast<const Entries *>(in_global_memory(entries) + first_tile);
    }

    SB_DEVICE Entries ends(int first_tile) const {
        return *reinterpret_cast<const Entries *>(in_global_memory(entries) + pitch + first_tile);
    }

    SB_DEVICE int tile_begin(int tile) const {
        return !tile_begins ? tile * tile_keys : tile < tiles ? int(tile_begins[tile]) : 0;
    }
};

/* The pieces in one window of a bucket. A bit marks each slot at which a piece begins, so a
 * count of bits gives a slot's piece. Lives in shared memory. */
template <int MostThreads, int LongestWindow>
class alignas(Vector) Pieces {
public:
    SB_HOST_DEVICE static int window_for(int threads) {
        return lesser(2 * group * threads, LongestWindow);
    }

    /* Returns where the whole bucket belongs among the tiles' keys. The whole block calls this; it
     * begins with no barrier, so one must have passed since the last use. */
    SB_DEVICE Extent lay_out(const PieceTable &table, uint32_t window_begin,
                             BlockReducer &reducer) {
        const int first_tile = thread_index() * tiles_a_thread, window = window_for(block_size());
        const bool reads = first_tile < table.tiles;
        Array<int, tiles_a_thread> begins = {}, lengths = {};
        uint32_t earlier = 0, length = 0;
        if (reads) {
            const auto from = table.begins(first_tile), to = table.ends(first_tile);
            repeat<tiles_a_thread>([&](int i) {
                begins[i] = table.tile_begin(first_tile + i) + from[i];
                earlier += from[i];
                length += unsigned(lengths[i] = to[i] - from[i]);
            });
        }
        auto *own_groups = reinterpret_cast<Vector *>(heads) + thread_index(); /* two of them */
        const bool counts = thread_index() < groups / 2;
        if (counts)
            *own_groups = {};
        earlier = warp_sum(earlier);
        const Sums slots = reducer.sums(length);

        const auto for_each_piece = [&](auto visit) {
            auto first = int(slots.before - window_begin);
            repeat<tiles_a_thread>([&](int i) {
                const int head = greater(first, 0);
                if (head < lesser(first + lengths[i], window))
                    visit(unsigned(head), begins[i] - first);
                first += lengths[i];
            });
        };
        uint32_t count = 0;
        if (reads)
            for_each_piece([&](uint32_t head, int) {
                atomic_or(&heads[head / group].set, 1U << head % group);
                count++;
            });
        const uint32_t bucket_begin = reducer.sum_of_warps(earlier);

        /* One scan numbers the pieces both by tile and by slot. */
        Vector two = counts ? *own_groups : Vector{};
        const auto first_count = uint32_t(count_ones(two.words[0]));
        const uint32_t before =
            reducer.sums(count << 16 | (first_count + uint32_t(count_ones(two.words[2])))).before;
        two.words[1] = (before & UINT16_MAX) * shift_bytes;
        two.words[3] = two.words[1] + first_count * shift_bytes;
        if (counts)
            *own_groups = two;
        int *next = shifts + 1 + (before >> 16);
        if (reads)
            for_each_piece([&](uint32_t, int shift) { *next++ = shift; });
        sync_block();
        return {bucket_begin, slots.total};
    }

    /* `start` is that of the first tile. */
    template <class Element, int Items>
    SB_DEVICE auto load(const Element *start, const Batches<Items> &slots) const {
        const Element *own = settled(start + slots.origin());
        const Heads *own_heads = heads + (slots.origin() >> group_log2);
        typename Batches<Items>::template Of<Element> elements = {};
        slots.for_each([&](int b) {
            const auto near =
                generate<batch_items>([&](int i) { return own_heads[slots.offset(b, i) / group]; });
            const auto shift =
                generate<batch_items>([&](int i) { return shift_of(near[i], slots.origin()); });
            elements[b] = generate<batch_items>(
                [&](int i) { return slots.has(b, i) ? (own + shift[i])[slots.offset(b, i)] : 0; });
        });
        return elements;
    }

    /* The whole block asks L2 for most of the elements in the slots before `end`. */
    SB_DEVICE void prefetch_slots(const void *start, int bytes, int end) const {
        const int step = 64 >> highest_member(unsigned(bytes));
        SB_NO_UNROLL
        for (int slot = thread_index() * step; slot < end; slot += block_size() * step)
            prefetch(static_cast<const char *>(start) +
                     int64_t{slot + shift_of(heads[slot >> group_log2], slot)} * bytes);
    }

private:
    static constexpr int group_log2 = 5, group = 1 << group_log2, groups = LongestWindow / group;
    static constexpr uint32_t shift_bytes = sizeof(int);

    struct alignas(8) Heads {
        uint32_t set, bytes_before; /* the latter: of the shifts of earlier groups' pieces */
    };

    Heads heads[size_t{groups}];
    int shifts[size_t{1 + MostThreads * tiles_a_thread}]; /* from a slot to its key, by piece */

    /* Pieces count from one. Only the slot's place in its group matters. */
    SB_DEVICE int shift_of(Heads near, int slot) const {
        const uint32_t bytes =
            near.bytes_before +
            unsigned(count_ones(near.set << (~slot & (group - 1)))) * shift_bytes;
        return *reinterpret_cast<const int *>(reinterpret_cast<const char *>(shifts) + bytes);
    }
};

constexpr int most_gathering_threads = 512;

} // namespace sb::SB_TARGET

#endif
