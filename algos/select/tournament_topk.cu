/* A top-k of long rows in two launches: the whole GPU plays the tournament, and then one block for
 * each row descends it. See tournament.cuh. */
#include "algos/select/tournament.cuh"

namespace sb::SB_TARGET {
namespace {

constexpr int tile_threads = 128;

/* Some blocks share each row. Where lengths differ they share 32 rows, so that one long row among
 * short ones still has many blocks. */
struct Sharing {
    uint32_t rows, blocks;
    bool leaves_room; /* for the next launch */
};

template <class Key>
SB_KERNEL(tile_threads, sizeof(Key) == sizeof(uint32_t) ? 8 : 4)
void play_tiles(SortArgs<Key> args, RowFinder rows, Tournament tournament, Sharing sharing) {
    constexpr uint32_t warps = tile_threads / warp_size;
    if (sharing.leaves_room)
        release_next_launch();
    const auto tiles_of = [&](Row row) {
        return row.length > tournament.fitting ? Tournament::count_at(tile_log2, row.length) : 0;
    };
    const uint32_t first_row = block_index() / sharing.blocks * sharing.rows;
    const uint32_t member = sharing.rows > 1 ? unsigned(lane_index()) : 0;
    const bool reads = member < sharing.rows && first_row + member < rows.count;
    const Row mine = reads ? rows.find(first_row + member) : Row{0, 0};
    uint32_t through = tiles_of(mine), total = through;
    if (sharing.rows > 1) {
        through = warp_inclusive_sum(through);
        total = shuffle(through, warp_size - 1);
    }
    SB_NO_UNROLL
    for (uint32_t tile = block_index() % sharing.blocks * warps + unsigned(warp_index());
         tile < total; tile += sharing.blocks * warps) {
        Row row = mine;
        uint32_t earlier = 0;
        if (sharing.rows > 1) {
            const int owner = count_ones(ballot(through <= tile));
            row = {shuffle(mine.begin, owner), shuffle(mine.length, owner)};
            earlier = shuffle(through, owner) - tiles_of(row);
        }
        play_tile(args, tournament, row, tile - earlier);
    }
}

template <class Key>
SB_KERNEL(max_block_threads, 1)
void descend_rows(SortArgs<Key> args, RowFinder rows, Tournament tournament, SelectShape shape) {
    SelectMemory<Key> memory(shape);
    const Row row = rows.find(block_index());
    follow_previous_launch();
    const uint32_t listed = descend(args, memory, shape, tournament, row);
    Finalists(args, memory, row.begin, listed).write_first(shape, block_index());
}

template <class Key>
sb_status select(const sb_problem &problem, const TournamentPlan &plan) {
    const SortArgs<Key> args(problem);
    const RowFinder &rows = plan.rows;
    const bool plays = plan.tournament.levels != 0;
    if (plays) {
        const uint64_t together = rows.begins ? lesser(rows.count, min_warp_size) : 1;
        const uint64_t keys =
            rows.begins ? divide_up(problem.count, rows.count) * together : rows.longest;
        const uint64_t blocks =
            divide_up(keys, uint64_t{tile_threads / min_warp_size} << tile_log2);
        const uint64_t all_blocks = divide_up(rows.count, together) * blocks;
        const Sharing sharing = {uint32_t(together), uint32_t(blocks),
                                 all_blocks + rows.count <= uint64_t(current_gpu().sms)};
        SB_TRY(launch<play_tiles<Key>>({problem.stream, all_blocks, tile_threads}, args, rows,
                                       plan.tournament, sharing));
    }
    return launch<descend_rows<Key>>({problem.stream, rows.count, plan.shape.threads,
                                      SelectMemory<Key>::bytes(plan.shape), plays},
                                     args, rows, plan.tournament, plan.shape);
}

sb_status run(const sb_problem *problem) {
    return with_tournament<TournamentPlan>(*problem, [&](auto key, const TournamentPlan &plan) {
        return select<decltype(key)>(*problem, plan);
    });
}

} // namespace

SB_SORT(tournament_topk) = {
    SB_SORT_HEADER,
    .name = "tournament-topk",
    .summary = "A top-k of long rows: the least key of each group, then the best k groups",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .max_length = longest_tournament_row,
    .stable = true,
    .bit_ranges = true,
    .path_limits = tournament_limits,
    .scratch_bytes = tournament_scratch_bytes<TournamentPlan>,
    .run = run,
    SB_TAKES_TOPK_UP_TO(largest_block_k),
};

} // namespace sb::SB_TARGET
