/* Sorting by regular sampling (Shi and Schaeffer, 1992), in three short launches.
 *
 * The first sorts up to 64 tiles and takes 128 evenly spaced samples of each. The second ranks the
 * samples; every so many is a splitter, which cuts each tile in two. The third gathers the pieces
 * between two splitters and sorts them into place. Up to 8,192 keys every key is a sample, so
 * the second launch finishes the sort.
 *
 * A piece is less than one spacing longer than the samples in it account for. So with 128 - T
 * samples to a bucket, T tiles can never overfill a block, whatever the keys are. */
#include "algos/primitives/network_sort.cuh"
#include "algos/primitives/scan.cuh"
#include "algos/primitives/scratch.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int most_tiles_log2 = 6;
constexpr int most_tiles = 1 << most_tiles_log2;
constexpr int samples_log2 = 7;
constexpr int samples_a_tile = 1 << samples_log2;
constexpr int largest_tile = 4096;

using Sorters = Team<vector_items, largest_tile / vector_items>;

template <class Key>
struct Plan {
    Rows array;
    int tile_log2, tiles, samples_a_bucket, buckets;
    Key *keys;      /* the sorted tiles, the last filled up with pads */
    Position *tags; /* likewise, if the items have any */
    Key *samples;   /* [sample][tile], so that lanes that search different tiles share no bank */
    int *cuts;      /* [bucket][tile]: where the tile's piece of that bucket ends */
    Destination copy = {}; /* of an input that the output overwrites while tags still name it */

    Plan(const sb_problem &problem, Scratch &scratch)
        : array(problem),
          tile_log2(log2_up(greater(divide_up(problem.count, most_tiles), samples_a_tile))),
          tiles(divide_up(int(problem.count), 1 << tile_log2)),
          samples_a_bucket(samples_a_tile - tiles),
          buckets(divide_up(tiles * samples_a_tile, samples_a_bucket)),
          keys(scratch.take<Key>(uint64_t(tiles) << tile_log2)),
          tags(scratch.take<Position>(needs_tags(problem) ? uint64_t(tiles) << tile_log2 : 0)),
          samples(scratch.take<Key>(samples_a_tile * most_tiles)),
          cuts(scratch.take<int>(uint64_t(buckets) * most_tiles)) {
        if (problem.buffers == SB_BUFFERS_IN_PLACE && needs_tags(problem))
            copy = scratch.take_copy(problem);
    }

    SB_DEVICE int count() const { return int(array.end()); }
    SB_HOST_DEVICE int tile_keys() const { return 1 << tile_log2; }
    SB_HOST_DEVICE int spacing_log2() const { return tile_log2 - samples_log2; }
};

template <class Tag, class Key>
SB_KERNEL(Sorters::max_size, 1)
void sort_tiles(SortArgs<Key> args, Plan<Key> plan) {
    follow_previous_launch();
    const Sorters team(block_size());
    const int tile = int(block_index());
    const auto begin = uint64_t(tile) << plan.tile_log2;
    const Range range = {begin, lesser(greater(plan.count() - int(begin), 0), plan.tile_keys())};
    auto items = load_items<Tag>(args, team, range, 0);
    if (is_value<Tag> && plan.copy.keys) {
        copy_range<Key, vector_items>(args.in.keys, plan.copy.keys, args.codec.bytes, range);
        if (args.in.values)
            with_value_type(args.value_bytes, [&](auto value) {
                copy_range<decltype(value), vector_items>(args.in.values, plan.copy.values,
                                                          sizeof value, range);
            });
    }
    Bitonic::sort(items, team);

    const auto keys = keys_of(items);
    const auto share = team.share_of({begin, plan.tile_keys()});
    share.store(plan.keys, sizeof(Key), keys);
    if constexpr (is_value<Tag>)
        share.store(plan.tags, sizeof(Tag), tags_of(items));
    repeat<Sorters::items>([&](int i) {
        const int through = team.rank * Sorters::items + i + 1;
        const int samples = through >> plan.spacing_log2();
        if (samples << plan.spacing_log2() == through)
            plan.samples[(samples - 1) * most_tiles + tile] = keys[i];
    });
}

/* How many of 2^Steps sorted keys, Stride apart, are less than `bound`. */
template <int Steps, int Stride, class Key>
SB_DEVICE int count_less(const Key *sorted, Key bound) {
    int offset = 0;
    repeat<Steps + 1>([&](int i) {
        const int step = greater((1 << Steps) >> (i + 1), 1) * Stride;
        copy_if(sorted[offset + step - Stride] < bound, offset, offset + step);
    });
    return int(unsigned(offset) / Stride);
}

constexpr int split_threads = 1024;
constexpr int searchers = 16; /* the lanes that rank one sample */
constexpr int searches = most_tiles / searchers;

SB_DEVICE int tile_of(int search) {
    return (thread_index() + search * searchers) % most_tiles;
}

/* Narrows a splitter's place in each tile from between two samples to between two keys. */
template <class Key>
SB_DEVICE void cut_tiles(const Plan<Key> &plan, int bucket, Key key, int own_tile,
                         const Array<int, searches> &passed) {
    const int spacing = 1 << plan.spacing_log2();
    auto cuts = generate<searches>([&](int i) { return passed[i] * spacing; });
    for (int step = spacing / 2; step > 0; step /= 2) {
        repeat<searches>([&](int i) {
            const int tile = tile_of(i);
            const bool open = tile < plan.tiles && tile != own_tile && passed[i] < samples_a_tile;
            const Key rival = plan.keys[open ? (tile << plan.tile_log2) + cuts[i] + step - 1 : 0];
            cuts[i] += open && (rival < key || (tile < own_tile && rival == key)) ? step : 0;
        });
    }
    repeat<searches>([&](int i) { plan.cuts[bucket * most_tiles + tile_of(i)] = cuts[i]; });
}

/* Equal keys are ordered by tile, which is the input's order. */
template <class Key>
SB_KERNEL(split_threads, 1)
void rank_samples(SortArgs<Key> args, Plan<Key> plan, int ranks_a_block, bool tagged) {
    follow_previous_launch();
    Key *samples = shared_memory<Key>();
    constexpr int loads = samples_a_tile * most_tiles / split_threads;
    const auto loaded = generate<loads>([&](int i) {
        const bool exists = thread_index() % most_tiles < plan.tiles;
        return exists ? plan.samples[i * split_threads + thread_index()] : 0;
    });
    repeat<loads>([&](int i) { samples[i * split_threads + thread_index()] = loaded[i]; });
    sync_block();

    const int own = int(block_index()) * ranks_a_block + thread_index() / searchers;
    const int own_tile = own >> samples_log2, own_sample = own & (samples_a_tile - 1);
    if (thread_index() >= ranks_a_block * searchers || own_tile >= plan.tiles)
        return;
    const Key key = samples[own_sample * most_tiles + own_tile];
    int rank = 0; /* counting from one */
    const auto passed = generate<searches>([&](int i) {
        const int tile = tile_of(i);
        const bool ties_go_first = tile < own_tile;
        const int less =
            count_less<samples_log2, most_tiles>(samples + tile, Key(key + ties_go_first));
        const int before = ties_go_first && key == ~Key{0} ? samples_a_tile : less;
        const int through = tile >= plan.tiles ? 0 : tile == own_tile ? own_sample + 1 : before;
        rank += through;
        return through;
    });
    rank = group_reduce<searchers>(rank, [](int a, int b) { return a + b; });
    if (plan.spacing_log2() > 0) {
        if (rank % plan.samples_a_bucket == 0 || rank == plan.tiles * samples_a_tile)
            cut_tiles(plan, (rank - 1) / plan.samples_a_bucket, key, own_tile, passed);
    } else if (thread_index() % searchers == 0 && rank <= plan.count()) {
        const Position origin = tagged ? plan.tags[own_tile * samples_a_tile + own_sample] : 0;
        store_pair(args, unsigned(rank - 1),
                   tagged ? load_key(args, origin) : args.codec.decode(key),
                   load_value(args, origin));
    }
}

struct Pieces {
    int ends[most_tiles];    /* within the bucket */
    int sources[most_tiles]; /* from a place in the bucket to one in the sorted tiles */
    int bucket_begin;
    BlockScan<uint64_t, most_tiles> scan;
};

template <class Key>
SB_DEVICE void lay_out_pieces(const Plan<Key> &plan, Pieces &pieces) {
    const int tile = thread_index();
    const int cell = int(block_index()) * most_tiles + tile;
    const int begin = tile < most_tiles && block_index() > 0 ? plan.cuts[cell - most_tiles] : 0;
    const int length = tile < most_tiles ? plan.cuts[cell] - begin : 0;
    const uint64_t before = pieces.scan.exclusive_sum(uint64_t(begin) << 32 | unsigned(length));
    if (tile < most_tiles) {
        pieces.ends[tile] = int(uint32_t(before)) + length;
        pieces.sources[tile] = (tile << plan.tile_log2) + begin - int(uint32_t(before));
    }
    if (tile == most_tiles - 1)
        pieces.bucket_begin = int(before >> 32) + begin;
    sync_block();
}

template <class Tag, class Key>
SB_KERNEL(Sorters::max_size, 1)
void sort_buckets(SortArgs<Key> args, Plan<Key> plan) {
    follow_previous_launch();
    Pieces &pieces = *shared_memory<Pieces>();
    lay_out_pieces(plan, pieces);
    const int begin = pieces.bucket_begin;
    const int length = pieces.ends[most_tiles - 1];
    const auto sources = generate<Sorters::items>([&](int i) {
        const int place = i * block_size() + thread_index();
        const int tile = count_less<most_tiles_log2, 1>(pieces.ends, place + 1);
        return place < length ? pieces.sources[tile] + place : -1;
    });
    auto items = generate<Sorters::items>([&](int i) {
        const Key key = sources[i] < 0 ? ~Key{0} : plan.keys[sources[i]];
        if constexpr (is_value<Tag>)
            return Tagged<Key, Tag>{key, sources[i] < 0 ? ~Tag{0} : plan.tags[sources[i]]};
        else
            return key;
    });
    sync_block(); /* the team takes over the shared memory */

    const Sorters team(block_size());
    Bitonic::sort(items, team);
    const int real_begin = lesser(begin, plan.count()); /* the pads sort past the end */
    store_items(args, team, {uint64_t(real_begin), lesser(length, plan.count() - real_begin)}, 0,
                items);
}

template <class Tag, class Key>
sb_status sort(const sb_problem &problem, const Plan<Key> &plan) {
    SortArgs<Key> args(problem);
    const int threads = plan.tile_keys() / Sorters::items;
    const size_t shared = greater(Sorters::shared_bytes(threads), sizeof(Pieces));
    /* The searches are spread over every SM, in whole warps. */
    const int samples = plan.tiles * samples_a_tile;
    const int ranks_a_block =
        lesser(round_up(divide_up(samples, current_gpu().sms), max_warp_size / searchers),
               split_threads / searchers);
    const auto split_blocks = uint64_t(divide_up(samples, ranks_a_block));
    SB_TRY(launch<sort_tiles<Tag, Key>>({problem.stream, uint64_t(plan.tiles), threads, shared},
                                        args, plan));
    if (plan.copy.keys)
        args.in = {plan.copy.keys, args.in.values ? plan.copy.values : nullptr};
    SB_TRY(launch<rank_samples<Key>>({problem.stream, split_blocks, split_threads,
                                      samples_a_tile * most_tiles * sizeof(Key), chained},
                                     args, plan, ranks_a_block, is_value<Tag>));
    if (plan.spacing_log2() == 0)
        return SB_OK;
    return launch<sort_buckets<Tag, Key>>(
        {problem.stream, uint64_t(plan.buckets), threads, shared, chained}, args, plan);
}

constexpr uint64_t max_length = uint64_t{most_tiles} * largest_tile;

size_t scratch_bytes(const sb_problem *problem) {
    if (problem->count == 0 || problem->count > max_length)
        return 0;
    return with_key_word(
        *problem, [&](auto key) { return Scratch::bytes_for<Plan<decltype(key)>>(*problem); });
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (problem->count == 0 || problem->count > max_length)
        return problem->count ? SB_UNSUPPORTED : SB_OK;
    return with_item_words(*problem, [&](auto key, auto tag) {
        Scratch scratch(*problem);
        const Plan<decltype(key)> plan(*problem, scratch);
        SB_TRY(scratch.check());
        return sort<decltype(tag)>(*problem, plan);
    });
}

constexpr uint64_t path_limits[] = {samples_a_tile, most_tiles *samples_a_tile, 0};

} // namespace

SB_SORT(sample) = {
    SB_SORT_HEADER,
    .name = "sample",
    .summary = "Sorts tiles, then the buckets between regular samples of them",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = max_length,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
