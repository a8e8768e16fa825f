/* A top-k of many long rows in one launch: each block plays its own row's tournament, and then
 * descends it. See tournament.cuh. A large k makes the descent long, and here one
 * SM's descent overlaps another's reading. */
#include "algos/select/tournament.cuh"

namespace sb::SB_TARGET {
namespace {

constexpr int threads = max_block_threads;

template <class Key>
SB_KERNEL(threads, 1)
void play_and_descend(SortArgs<Key> args, RowFinder rows, Tournament tournament,
                      SelectShape shape) {
    SelectMemory<Key> memory(shape);
    const Row row = rows.find(block_index());
    if (row.length > tournament.fitting) {
        const Position tiles = Tournament::count_at(tile_log2, row.length);
        SB_NO_UNROLL
        for (auto tile = Position(warp_index()); tile < tiles; tile += threads / warp_size)
            play_tile(args, tournament, row, tile);
        sync_block();
    }
    const uint32_t listed = descend(args, memory, shape, tournament, row);
    Finalists(args, memory, row.begin, listed).write_first(shape, block_index());
}

struct Plan : TournamentPlan {
    Plan(const sb_problem &problem, Scratch &scratch) : TournamentPlan(problem, scratch, threads) {}
};

sb_status run(const sb_problem *problem) {
    return with_tournament<Plan>(*problem, [&](auto key, const Plan &plan) {
        using Key = decltype(key);
        return launch<play_and_descend<Key>>(
            {problem->stream, plan.rows.count, threads, SelectMemory<Key>::bytes(plan.shape)},
            SortArgs<Key>(*problem), plan.rows, plan.tournament, plan.shape);
    });
}

} // namespace

SB_SORT(fused_topk) = {
    SB_SORT_HEADER,
    .name = "fused-topk",
    .summary = "A top-k of many long rows: one block plays and descends each row's tournament",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .max_length = longest_tournament_row,
    .stable = true,
    .bit_ranges = true,
    .path_limits = tournament_limits,
    .scratch_bytes = tournament_scratch_bytes<Plan>,
    .run = run,
    SB_TAKES_TOPK_UP_TO(largest_block_k),
};

} // namespace sb::SB_TARGET
