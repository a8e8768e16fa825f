/* A top-k of many long rows for a large k. One block reads each row once, in one launch.
 *
 * A sample gives a bound that rather more than k keys are likely to meet. The block streams through
 * the row, keeps those that do in shared memory, and chooses among them. If fewer than k met the
 * bound, or more than it has room for, the sample was fooled: the block then plays the row's
 * tournament, which guesses nothing. */
#include "algos/select/tournament.cuh"
#include "algos/tuning.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(tournament_topk);

namespace {

constexpr int threads = max_block_threads;
constexpr int sampled_units = threads * select_units;
constexpr int most_kept = threads * unit;
constexpr uint64_t max_length = uint64_t{threads} * min_warp_size * select_units * unit;

/* Each tile's keys are kept together, wherever an atomic finds room. `order` sorts the tiles. */
template <class Key>
struct Kept {
    struct Tile {
        uint16_t first, count;
    };

    struct alignas(Vector) Header {
        Tile tiles[threads];
        uint32_t count;
    };

    static constexpr size_t bytes_each = sizeof(Tagged<Key, Position>) + sizeof(uint16_t);

    Header &header;
    uint16_t *order;
    Tagged<Key, Position> *items;
    uint64_t row_begin;

    SB_DEVICE Kept(char *memory, uint32_t room, Row row)
        : header(*reinterpret_cast<Header *>(memory)),
          order(reinterpret_cast<uint16_t *>(&header + 1)),
          items(reinterpret_cast<Tagged<Key, Position> *>(order + room)), row_begin(row.begin) {}

    SB_DEVICE Key word(Position entry) const { return items[order[entry]].key; }
    SB_DEVICE Position position(Position entry) const { return items[order[entry]].tag; }
};

constexpr Position tile_keys = warp_size * select_units * unit;

template <class Key>
SB_DEVICE void prefetch_tiles(const SortArgs<Key> &args, Row row, Position first, Position count) {
    if (first < row.length)
        prefetch_range(args.in.keys, args.codec.bytes,
                       {row.begin + first, int(lesser(row.length - first, count))});
}

/* One unit from a scattered place in each equal stretch of the row. */
template <class Key>
SB_DEVICE Key guess_bound(const SortArgs<Key> &args, SelectMemory<Key> &memory, Row row,
                          uint32_t wanted, Position ahead) {
    const uint32_t units = row.length / unit;
    const auto firsts = generate<select_units>([&](int u) {
        const auto stretch = uint32_t(u * threads + thread_index());
        return (stretch * units + high_product(scramble(stretch), units)) / sampled_units * unit;
    });
    const Candidates<Key, select_units> sample(row.keys(args), args.codec, firsts);
    if (warp_index() == 0)
        prefetch_tiles(args, row, 0, ahead);
    const uint32_t rank = lesser(wanted * sampled_units / units + 8, sampled_units * unit);
    Key bound = ~Key{0};
    BlockSelect<Key>{memory, args.codec, rank}.narrow_bound(sample, rank + rank / 4, bound);
    return bound;
}

template <class Key>
SB_DEVICE void keep_keys(const SortArgs<Key> &args, Row row, Key bound, const Kept<Key> &kept,
                         uint32_t room, Position ahead) {
    SB_NO_UNROLL
    for (auto tile = Position(warp_index()); tile * tile_keys < row.length;
         tile += threads / warp_size) {
        const Candidates<Key, select_units, true> own(
            row.keys(args), args.codec,
            consecutive_units<select_units>(lane_index(), tile * tile_keys));
        if (ahead)
            prefetch_tiles(args, row, tile * tile_keys + ahead, tile_keys);
        const uint32_t chosen = own.at_most(bound);
        const auto count = uint32_t(count_ones(chosen));
        const uint32_t through = warp_inclusive_sum(count);
        uint32_t end = 0;
        if (lane_index() == warp_size - 1) {
            end = atomic_add(&kept.header.count, through) + through;
            kept.header.tiles[tile] = {uint16_t(end - through), uint16_t(through)};
        }
        end = shuffle(end, warp_size - 1);
        if (end > room)
            return;
        auto *next = kept.items + (end - shuffle(through, warp_size - 1) + through - count);
        repeat<select_units * unit>([&](int i) {
            if (chosen >> i & 1)
                *next++ = {own.words[i], own.firsts[0] + unsigned(i)};
        });
    }
}

/* Lists the finalists among the kept keys, and returns how many. */
template <class Key>
SB_DEVICE uint32_t choose_kept(const SortArgs<Key> &args, SelectMemory<Key> &memory,
                               const SelectShape &shape, const Kept<Key> &kept, Row row,
                               Key bound) {
    const bool has_tile = unsigned(thread_index()) * tile_keys < row.length;
    const auto tile = has_tile ? kept.header.tiles[thread_index()] : typename Kept<Key>::Tile{0, 0};
    const Sums entries = memory.reducer.sums(tile.count);
    for (uint32_t i = 0; i < tile.count; i++)
        kept.order[entries.before + i] = uint16_t(tile.first + i);
    sync_block();
    const auto firsts = consecutive_units<1>(thread_index());
    const Candidates<Key, 1> own(entries.total, firsts, [&](auto &words, int present) {
        words = generate<unit>(
            [&](int i) { return kept.word(firsts[0] + unsigned(lesser(i, present - 1))); });
    });
    return BlockSelect<Key>{memory, args.codec, shape.k}.list_first(own, shape.finalists, bound);
}

template <class Key>
SB_KERNEL(threads, 1)
void filter_rows(SortArgs<Key> args, RowFinder rows, Tournament tournament, SelectShape shape,
                 uint32_t room, uint32_t wanted, Position ahead) {
    SelectMemory<Key> memory(shape);
    const Row row = rows.find(block_index());
    if (row.length > max_length)
        abort_kernel(); /* beyond the declared limit, which the host cannot check */
    if (row.length > tournament.fitting) {
        const Kept<Key> kept(shared_memory<char>() + memory.bytes(shape), room, row);
        if (thread_index() == 0)
            kept.header.count = 0;
        const Key bound = guess_bound(args, memory, row, wanted, ahead);
        keep_keys(args, row, bound, kept, room, ahead);
        sync_block();
        if (kept.header.count >= shape.k && kept.header.count <= room) {
            const uint32_t listed = choose_kept(args, memory, shape, kept, row, bound);
            return Finalists(args, memory, kept, listed).write_first(shape, block_index());
        }
        SB_NO_UNROLL
        for (auto tile = Position(warp_index()); tile << tile_log2 < row.length;
             tile += threads / warp_size)
            play_tile(args, tournament, row, tile);
        sync_block();
    }
    const uint32_t listed = descend(args, memory, shape, tournament, row);
    Finalists(args, memory, RowEntries<Key>{args, row.begin}, listed)
        .write_first(shape, block_index());
}

struct Plan : TournamentPlan {
    Plan(const sb_problem &problem, Scratch &scratch) : TournamentPlan(problem, scratch, threads) {}
};

/* The keys that shared memory has room to keep. */
template <class Key>
uint32_t room_for(const SelectShape &shape) {
    const size_t used = SelectMemory<Key>::bytes(shape) + sizeof(typename Kept<Key>::Header);
    const size_t left = greater(size_t(current_gpu().shared_bytes), used) - used;
    return uint32_t(lesser(left / Kept<Key>::bytes_each / unit * unit, most_kept));
}

const sb_algo *delegate(const sb_problem *problem) {
    const SelectShape shape(*problem, threads);
    const uint32_t room =
        with_key_word(*problem, [&](auto key) { return room_for<decltype(key)>(shape); });
    return problem->k > largest_block_k || room < 3 * shape.k ? &SB_SORT_SYMBOL(tournament_topk)
                                                              : nullptr;
}

size_t scratch_bytes(const sb_problem *problem) {
    const sb_algo *other = delegate(problem);
    return other ? other->scratch_bytes(problem) : Scratch::bytes_for<Plan>(*problem);
}

sb_status run(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->run(problem);
    Scratch scratch(*problem);
    const Plan plan(*problem, scratch);
    SB_TRY(scratch.check());
    if (plan.rows.count == 0)
        return SB_OK;
    return with_key_word(*problem, [&](auto key) {
        using Key = decltype(key);
        const uint32_t room = room_for<Key>(plan.shape);
        const size_t shared = SelectMemory<Key>::bytes(plan.shape) +
                              sizeof(typename Kept<Key>::Header) + room * Kept<Key>::bytes_each;
        return launch<filter_rows<Key>>(
            {problem->stream, plan.rows.count, threads, shared}, SortArgs<Key>(*problem), plan.rows,
            plan.tournament, plan.shape, room, plan.shape.k * SB_FILTER_KEPT_PERCENT / 100,
            Position(SB_FILTER_PREFETCHED_KEYS));
    });
}

constexpr uint64_t path_limits[] = {uint64_t{sampled_units} * unit, 0};

} // namespace

SB_SORT(filter_topk) = {
    SB_SORT_HEADER,
    .name = "filter-topk",
    .summary = "A top-k of many long rows: one block keeps the keys that meet a sampled bound",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .max_length = max_length,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_TOPK_UP_TO(largest_block_k),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
