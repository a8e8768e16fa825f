/* A sample sort that moves the keys through global memory twice, however they are distributed.
 *
 *   1. A sample of each row is sorted, and gives up to 1,023 splitters (splitters.cuh).
 *   2. Each tile is sorted by bucket, and written back whole (tile_partition.cuh).
 *   3. A block gathers the pieces of each bucket (pieces.cuh), and sorts them (bin_sort.cuh).
 *
 * A bucket that is too long for a block is copied to its place by all blocks. That is the end of it
 * if its keys are all equal; otherwise the sample was fooled, and onesweep sorts it there. Launches
 * with nothing to do return at once. */
#include "algos/bucket/partition_plan.cuh"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(prefix_radix);
SB_SORT_DECLARATION(segmented);

namespace {

template <class Key, class Tag>
using Plan = PartitionPlan<Key, Tag>;

constexpr int sampling_threads = 256;

/* One key from a scattered place in each equal stretch of a row, so that no period escapes. */
template <class Key, class Tag>
SB_KERNEL(sampling_threads, 1)
void draw_sample(SortArgs<Key> args, Plan<Key, Tag> plan, uint32_t count) {
    const uint32_t i = block_index() * sampling_threads + unsigned(thread_index());
    if (i == 0)
        *plan.window_count = 0;
    for (uint32_t round = i; round < plan.overfull.rounds;
         round += block_count() * sampling_threads)
        plan.overfull.counters[round] = {};
    if (i >= count)
        return;
    const auto samples = uint32_t(plan.samples_a_row());
    const Extent row = plan.rows.extent(i / samples);
    const uint64_t position =
        (i % samples * row.length + (scramble(i) * row.length >> 32)) / samples;
    const Key key = row.length ? load_key(args, row.begin + position) : 0;
    plan.sample[i] = args.codec.compared(args.codec.encode(key));
}

/* Each block takes a stretch of tiles, and so learns the splitters of few rows. */
template <class Key, class Tag>
SB_KERNEL((TilePartition<Key, Tag>::threads), 1)
void partition_tiles(SortArgs<Key> args, Plan<Key, Tag> plan, uint32_t all_tiles) {
    const PieceTable &table = plan.table;
    const auto range_of = [&](uint32_t row, int tile) {
        const Extent whole = plan.rows.extent(row);
        const int first = lesser(tile * table.tile_keys, int(whole.length));
        return Range{whole.begin + unsigned(first),
                     lesser(int(whole.length) - first, table.tile_keys)};
    };
    const uint32_t each = all_tiles / block_count(), odd = all_tiles % block_count();
    const uint32_t first = block_index() * each + lesser(block_index(), odd);
    uint32_t left = each + (block_index() < odd), row = first / unsigned(table.tiles);
    auto tile = int(first % unsigned(table.tiles));
    if (warp_index() == 0)
        prefetch_range(args.in.keys, sizeof(Key), range_of(row, tile));
    follow_previous_launch();
    TilePartition<Key, Tag> partition(args);
    SB_NO_UNROLL
    for (; left > 0; row++, tile = 0) {
        const auto &classifier =
            partition.learn({plan.sorted_sample + uint64_t{row} * unsigned(plan.samples_a_row()),
                             plan.shares, plan.samples_a_share, table.buckets});
        for (int i = thread_index(); tile == 0 && i < table.buckets; i += block_size())
            plan.splitters[row * unsigned(table.buckets) + unsigned(i)] = classifier.splitter(i);
        SB_NO_UNROLL
        for (int held = 0; left > 0 && tile < table.tiles;) {
            const Range own = range_of(row, tile);
            if (warp_index() == 0 && left > 1)
                prefetch_range(args.in.keys, sizeof(Key),
                               tile + 1 < table.tiles ? range_of(row, tile + 1)
                                                      : range_of(row + 1, 0));
            if (is_value<Tag> && warp_index() == 1 && args.in.values)
                prefetch_range(args.in.values, args.value_bytes, own);
            partition.partition(own, uint32_t(tile * table.tile_keys), held);
            held++, tile++, left--;
            if (held == partition.held_tiles || left == 0 || tile == table.tiles) {
                partition.write_entries(table, row, tile - held, held);
                held = 0;
            }
        }
    }
}

struct BucketSource {
    static constexpr bool encoded = true;

    const Pieces &pieces;
    int value_bytes;

    template <class Element, class Slots>
    SB_DEVICE auto load(const void *buffer, const Slots &slots) const {
        return pieces.load(static_cast<const Element *>(buffer), slots);
    }
};

/* The partitioned keys and values of one row. */
template <class Key, class Tag>
SB_DEVICE Source partitioned(const Plan<Key, Tag> &plan, uint64_t row_begin) {
    const auto *values = static_cast<const char *>(plan.buffers.spare.values);
    return {static_cast<const Key *>(plan.buffers.spare.keys) + row_begin,
            plan.value_bytes ? values + row_begin * unsigned(plan.value_bytes) : nullptr};
}

/* One warp calls this. */
template <class Key, class Tag>
SB_DEVICE void list_long_bucket(const Plan<Key, Tag> &plan, uint32_t number, Extent out) {
    const auto buckets = uint32_t(plan.table.buckets);
    const auto count = uint32_t(divide_up(out.length, Pieces::longest_window));
    const uint32_t first = shuffle(lane_index() ? 0 : atomic_add(plan.window_count, count), 0);
    for (auto i = uint32_t(lane_index()); i < count; i += warp_size)
        plan.windows[first + i] = {number / buckets, number % buckets, i * Pieces::longest_window};
    const Key least = number % buckets ? plan.splitters[number - 1] + 1 : 0;
    if (least != plan.splitters[number])
        plan.overfull.list(out.begin, out.length);
}

template <class Key, class Tag>
SB_KERNEL((BinSortShape<Key, Tag>::most_threads), 1)
void sort_buckets(SortArgs<Key> args, Plan<Key, Tag> plan) {
    Pieces &pieces = *shared_memory<Pieces>();
    BinSort<Key, Tag> sorter(plan.finish, shared_memory<char>() + sizeof pieces);
    const uint32_t row = block_index() / unsigned(plan.table.buckets);
    const auto bucket = int(block_index() % unsigned(plan.table.buckets));
    follow_previous_launch();
    if (bucket >= plan.shares && plan.splitters[block_index() - 1] == ~Key{0})
        return; /* a spare that no key needed */
    Extent out = pieces.lay_out(plan.table, row, bucket, 0, sorter.reducer);
    out.begin += row * plan.rows.pitch;
    args.in = partitioned(plan, row * plan.rows.pitch);
    if (out.length > uint64_t(plan.finish.capacity)) {
        if (warp_index() == 0)
            list_long_bucket(plan, block_index(), out);
    } else if (out.length > 0) {
        sorter.sort(args, BucketSource{pieces, plan.value_bytes}, out.range());
    }
}

constexpr int copy_threads = Pieces::threads;
constexpr int copy_items = 16;
constexpr int window_keys = copy_threads * copy_items;

struct CopyShared {
    Pieces pieces;
    BlockReducer::Shared reducer;
};

template <class Key, class Tag>
SB_KERNEL(copy_threads, 2)
void copy_long_buckets(SortArgs<Key> args, Plan<Key, Tag> plan) {
    CopyShared &shared = *shared_memory<CopyShared>();
    BlockReducer reducer(shared.reducer);
    release_next_launch(); /* which most likely has nothing to do either */
    follow_previous_launch();
    SB_NO_UNROLL
    for (uint32_t w = block_index(); w < *plan.window_count; w += block_count()) {
        const Window window = plan.windows[w];
        const uint64_t row_begin = window.row * plan.rows.pitch;
        const Extent bucket = shared.pieces.lay_out(plan.table, window.row, int(window.bucket),
                                                    window.begin, reducer);
        const auto length = int(lesser(bucket.length - window.begin, Pieces::longest_window));
        const Source from = partitioned(plan, row_begin);
        const auto copy = [&](const auto *source, auto *target, auto convert) {
            SB_NO_UNROLL
            for (int first = 0; first < length; first += window_keys) {
                const Batches<copy_items> slots(lesser(length - first, window_keys), first);
                const auto elements = shared.pieces.load(source, slots);
                auto *own =
                    settled(target + row_begin + bucket.begin + window.begin + slots.origin());
                slots.for_each_key(
                    [&](int b, int i) { own[slots.offset(b, i)] = convert(elements[b][i]); });
            }
        };
        copy(static_cast<const Key *>(from.keys), static_cast<Key *>(args.out.keys),
             [&](Key word) { return args.codec.decode(word); });
        if constexpr (is_value<Tag>) {
            const auto same = [](auto value) { return value; };
            if (plan.value_bytes == sizeof(uint64_t))
                copy(static_cast<const uint64_t *>(from.values),
                     static_cast<uint64_t *>(args.out.values), same);
            else
                with_value_type(args.value_bytes, [&](auto value) {
                    copy(static_cast<const uint32_t *>(from.values),
                         static_cast<decltype(value) *>(args.out.values), same);
                });
        }
        sync_block();
    }
}

template <class Key, class Tag>
sb_status sort(const sb_problem &problem) {
    using Partition = TilePartition<Key, Tag>;
    Scratch scratch(problem);
    const PartitionLayout<Key, Tag> layout(problem, scratch);
    SB_TRY(scratch.check());
    const Plan<Key, Tag> &plan = layout.plan;
    const Buffers &buffers = plan.buffers;
    buffers.report_result(problem);
    SortArgs<Key> to_spare(problem, buffers.in, buffers.spare);
    to_spare.value_bytes = plan.value_bytes;
    const SortArgs<Key> to_out(problem, {}, buffers.out);
    SortArgs<Key> to_wanted = to_out;
    if (!sb_wants_keys(&problem))
        to_wanted.out.keys = nullptr;
    const auto sms = uint64_t(plan.gpu.sms);
    const uint64_t tiles = plan.rows.count() * unsigned(plan.table.tiles);

    SB_TRY(launch<draw_sample<Key, Tag>>(
        {problem.stream, divide_up(plan.sample_count(), sampling_threads), sampling_threads},
        to_spare, plan, uint32_t(plan.sample_count())));
    SB_TRY(SB_SORT_SYMBOL(auto).run(&layout.sample_sort));
    SB_TRY(launch<partition_tiles<Key, Tag>>(
        {problem.stream, lesser(tiles, sms), Partition::threads, plan.partition_bytes(), chained},
        to_spare, plan, uint32_t(tiles)));
    SB_TRY(launch<sort_buckets<Key, Tag>>({problem.stream, plan.bucket_count(), plan.finish.threads,
                                           plan.finish_header_bytes + plan.finish.shared_bytes(),
                                           chained},
                                          to_wanted, plan));
    if (plan.most_overfull() == 0)
        return SB_OK;
    SB_TRY(launch<copy_long_buckets<Key, Tag>>(
        {problem.stream, 2 * sms, copy_threads, sizeof(CopyShared), chained}, to_out, plan));
    return launch_onesweep(problem, plan.overfull);
}

template <class Key, class Tag>
bool suits(const sb_problem &problem) {
    const Division<Key, Tag> division(problem);
    /* Narrow indices on their way through the caller's wide buffer would cross its gaps. */
    const bool crosses_gaps = problem.buffers == SB_BUFFERS_DOUBLE &&
                              division.rows.pitch > division.rows.length &&
                              division.value_bytes < int(sb_value_bytes(problem.value));
    if (division.samples_a_share == 0 || crosses_gaps)
        return false;
    /* Short rows have the most samples for their keys, and could break `auto`'s bound on scratch.
     */
    const uint64_t input = input_bytes(problem);
    const uint64_t share = problem.buffers == SB_BUFFERS_DOUBLE ? input / 10 : input + input / 4;
    const uint64_t keys = sb_wants_keys(&problem) ? 0 : problem.count * sizeof(Key);
    return Scratch::bytes_for<PartitionLayout<Key, Tag>>(problem) <= share + keys + (4 << 20);
}

const sb_algo *delegate(const sb_problem *problem) {
    if (with_item_words(*problem, [&](auto key, auto tag) {
            return suits<decltype(key), decltype(tag)>(*problem);
        }))
        return nullptr;
    return problem->layout == SB_ARRAY ? &SB_SORT_SYMBOL(prefix_radix) : &SB_SORT_SYMBOL(segmented);
}

size_t scratch_bytes(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->scratch_bytes(problem);
    return with_item_words(*problem, [&](auto key, auto tag) {
        return Scratch::bytes_for<PartitionLayout<decltype(key), decltype(tag)>>(*problem);
    });
}

sb_status run(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->run(problem);
    return with_item_words(
        *problem, [&](auto key, auto tag) { return sort<decltype(key), decltype(tag)>(*problem); });
}

} // namespace

SB_SORT(partition) = {
    SB_SORT_HEADER,
    .name = "partition",
    .summary = "Partitions once by sampled splitters, then sorts each bucket in shared memory",
    .keys = SB_ALL_KEYS & ~SB_NARROW_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = longest_segment,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
