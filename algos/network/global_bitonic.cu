/* A bitonic network over any length, in place in the output. One launch sorts tiles. Then each
 * doubling runs its strides longer than a tile in global memory, four to a pass, and finishes
 * within the tiles.
 *
 * All comparators point one way, so the items missing past the end would never move: they load as
 * the greatest item and are not stored. With no scratch to keep positions in, a key's tag is its
 * value, which makes the result repeatable but not stable. */
#include "algos/primitives/item.cuh"
#include "algos/primitives/team.cuh"
#include "algos/sorts.h"

#include <sortbench/device/long_strides.cuh>

namespace sb::SB_TARGET {
namespace {

constexpr int strides_a_pass = 4;
constexpr int items_a_thread = 1 << strides_a_pass;
constexpr int pass_threads = 128;

/* Small tiles put a short array on more SMs; large ones save a long array passes. */
constexpr int small_tile_log2 = 11;
constexpr int large_tile_log2 = 13;
constexpr uint64_t longest_in_small_tiles = 1 << 18;
constexpr uint64_t path_limits[] = {1 << small_tile_log2, 1 << (small_tile_log2 + strides_a_pass),
                                    longest_in_small_tiles, 0};

using Pass = LongStrides<strides_a_pass>;
using TileTeam = Team<items_a_thread, (1 << large_tile_log2) / items_a_thread>;

template <class Value, class Key>
SB_KERNEL((1 << large_tile_log2) / items_a_thread, 1)
void within_tiles(SortArgs<Key> args, Tiles tiles, bool unsorted) {
    follow_previous_launch();
    const TileTeam team(block_size());
    const auto share = team.share_of(tiles.range(block_index()));
    const Source in = unsorted ? args.in : args.out.as_source();
    const auto run_network = [&](auto &items) {
        unsorted ? Bitonic::sort(items, team) : Bitonic::finish_merge(items, team, team.size / 2);
    };

    auto keys = share.load_keys(in.keys, args.codec);
    if constexpr (is_value<Value>) {
        const auto values = share.template load_values_or_indices<Value>(in.values, 0);
        keys = team.transpose(keys);
        auto items = with_tags(keys, team.transpose(values));
        run_network(items);
        keys = keys_of(items);
        share.store(args.out.values, sizeof(Value), team.transpose(tags_of(items)));
    } else {
        keys = team.transpose(keys);
        run_network(keys);
    }
    share.store_keys(args.out.keys, args.codec, team.transpose(keys));
}

template <class Value, class Key>
SB_KERNEL(pass_threads, 1)
void across_tiles(SortArgs<Key> args, uint64_t count, int gap_log2, bool mirrored) {
    follow_previous_launch();
    const Pass pass = {gap_log2, mirrored};
    const uint64_t thread = uint64_t{block_index()} * pass_threads + unsigned(thread_index());
    const auto index = pass.indices_of(thread);
    const auto load = [&](const auto *buffer, auto missing) {
        return generate<items_a_thread>([&](int i) {
            return index(i) < count ? widen<decltype(missing)>(buffer[index(i)]) : missing;
        });
    };
    const auto store = [&](auto *buffer, const auto &words) {
        repeat<items_a_thread>([&](int i) {
            if (index(i) < count)
                buffer[index(i)] = narrow<std::remove_pointer_t<decltype(buffer)>>(words[i]);
        });
    };

    Array<Key, items_a_thread> keys;
    with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
        keys = load(static_cast<decltype(stored) *>(args.out.keys), args.codec.last_key());
    });
    keys = args.codec.encode(keys);
    if constexpr (is_value<Value>) {
        auto *values = static_cast<Value *>(args.out.values);
        auto items = with_tags(keys, load(values, ~Value{0}));
        pass.compare(items);
        keys = keys_of(items);
        store(values, tags_of(items));
    } else {
        pass.compare(keys);
    }
    keys = args.codec.decode(keys);
    with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
        store(static_cast<decltype(stored) *>(args.out.keys), keys);
    });
}

template <class Key, class Value>
sb_status sort(const sb_problem &problem) {
    const SortArgs<Key> args(problem);
    const uint64_t count = problem.count;
    const int levels = greater(log2_up(count), log2_up(min_warp_size * items_a_thread));
    const int tile_log2 =
        lesser(levels, count <= longest_in_small_tiles ? small_tile_log2 : large_tile_log2);
    const Tiles tiles = {count, uint64_t{1} << tile_log2};
    const int threads = int(tiles.length / items_a_thread);
    Launch each_tile = {problem.stream, tiles.count(), threads, TileTeam::shared_bytes(threads)};

    SB_TRY(launch<within_tiles<Value, Key>>(each_tile, args, tiles, true));
    each_tile.chained = true;
    return Pass::merge_tiles(
        count, tile_log2,
        [&](Pass pass, uint64_t all_threads) {
            return launch<across_tiles<Value, Key>>(
                {problem.stream, all_threads / pass_threads, pass_threads, 0, chained}, args, count,
                pass.gap_log2, pass.mirrored);
        },
        [&] { return launch<within_tiles<Value, Key>>(each_tile, args, tiles, false); });
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (problem->count == 0)
        return SB_OK;
    return with_words(*problem, [&](auto key, auto value) {
        return sort<decltype(key), decltype(value)>(*problem);
    });
}

} // namespace

SB_SORT(global_bitonic) = {
    SB_SORT_HEADER,
    .name = "global-bitonic",
    .summary = "A bitonic network of any length, with no scratch",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_BIT(SB_TOTAL),
    .layouts = SB_BIT(SB_ARRAY),
    .path_limits = path_limits,
    .run = run,
    .ops = SB_FULL_SORT_OPS,
    .buffers = SB_ALL_BUFFERS,
};

} // namespace sb::SB_TARGET
