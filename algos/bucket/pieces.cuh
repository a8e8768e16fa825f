/* A bucket lies in pieces, one in each tile of its row. This finds the key in each of its slots. */
#ifndef SB_ALGOS_BUCKET_PIECES_CUH
#define SB_ALGOS_BUCKET_PIECES_CUH

#include "algos/bucket/batches.cuh"
#include "algos/primitives/block_reduce.cuh"
#include "algos/primitives/ranges.cuh"

namespace sb::SB_TARGET {

/* Where each piece begins within its tile. A bucket's entries are consecutive. */
struct PieceTable {
    static constexpr int tiles_at_once = 4;

    uint16_t *begins;
    int buckets, tiles; /* of a row */
    int tile_keys;

    SB_HOST_DEVICE uint32_t pitch() const { return round_up(unsigned(tiles), tiles_at_once); }
    uint64_t entries_a_row() const { return uint64_t(buckets + 1) * pitch(); }

    /* A piece ends where that of the next bucket begins. */
    SB_DEVICE uint16_t *of(uint32_t row, int bucket) const {
        return begins + (uint64_t{row} * unsigned(buckets + 1) + unsigned(bucket)) * pitch();
    }
};

/* The pieces in one window of a bucket. A bit marks each slot at which a piece begins, so a
 * count of bits gives a slot's piece. Lives in shared memory. */
class alignas(Vector) Pieces {
public:
    static constexpr int threads = 512; /* the least that lay_out() needs */
    static constexpr int most_tiles = threads * PieceTable::tiles_at_once;
    static constexpr int longest_window = 28672;

    /* Returns where the whole bucket belongs in its row. The whole block calls this; it begins
     * with no barrier, so one must have passed since the last use. */
    SB_DEVICE Extent lay_out(const PieceTable &table, uint32_t row, int bucket,
                             uint32_t window_begin, BlockReducer &reducer) {
        constexpr int own = PieceTable::tiles_at_once;
        struct alignas(own * sizeof(uint16_t)) Entries : Array<uint16_t, own> {};
        const int first_tile = thread_index() * own;
        const bool reads = first_tile < table.tiles;
        Array<int, own> begins = {}, lengths = {};
        uint32_t earlier = 0, length = 0;
        if (reads) {
            const uint16_t *entries = in_global_memory(table.of(row, bucket)) + first_tile;
            const auto from = *reinterpret_cast<const Entries *>(entries);
            const auto to = *reinterpret_cast<const Entries *>(entries + table.pitch());
            repeat<own>([&](int i) {
                earlier += unsigned(begins[i] = from[i]);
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
            repeat<own>([&](int i) {
                const int head = greater(first, 0);
                if (head < lesser(first + lengths[i], longest_window))
                    visit(unsigned(head), (first_tile + i) * table.tile_keys + begins[i] - first);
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

    /* `start` is that of the row. */
    template <class Element, int Items>
    SB_DEVICE auto load(const Element *start, const Batches<Items> &slots) const {
        const Element *own = settled(start + slots.origin());
        const Heads *own_heads = heads + (slots.origin() >> group_log2);
        const int later_bits = ~slots.origin() & (group - 1);
        typename Batches<Items>::template Of<Element> elements = {};
        slots.for_each([&](int b) {
            const auto near =
                generate<batch_items>([&](int i) { return own_heads[slots.offset(b, i) / group]; });
            const auto shift = generate<batch_items>([&](int i) {
                const uint32_t bytes =
                    near[i].bytes_before +
                    unsigned(count_ones(near[i].set << later_bits)) * shift_bytes;
                return *reinterpret_cast<const int *>(reinterpret_cast<const char *>(shifts) +
                                                      bytes);
            });
            elements[b] = generate<batch_items>(
                [&](int i) { return slots.has(b, i) ? (own + shift[i])[slots.offset(b, i)] : 0; });
        });
        return elements;
    }

private:
    static constexpr int group_log2 = 5, group = 1 << group_log2, groups = longest_window / group;
    static constexpr uint32_t shift_bytes = sizeof(int);

    struct alignas(8) Heads {
        uint32_t set, bytes_before; /* the latter: of the shifts of earlier groups' pieces */
    };

    Heads heads[groups];
    int shifts[1 + most_tiles]; /* from a slot to its key; pieces count from one */
};

} // namespace sb::SB_TARGET

#endif
