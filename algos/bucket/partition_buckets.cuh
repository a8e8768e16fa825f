/* The launches of `partition` that put each bucket in its place: sorted if it fits in a block, and
 * otherwise as it is. */
#ifndef SB_ALGOS_BUCKET_PARTITION_BUCKETS_CUH
#define SB_ALGOS_BUCKET_PARTITION_BUCKETS_CUH

#include "algos/bucket/partition_plan.cuh"

namespace sb::SB_TARGET {

template <class Key, class Tag>
struct BucketSource {
    static constexpr bool encoded = true;

    const BucketPieces &pieces;
    const Level<Key> &level;
    int value_bytes;
    uint32_t wave; /* the blocks that run at once, if the next of them need a prefetch */

    template <class Element, class Slots>
    SB_DEVICE auto load(const void *buffer, const Slots &slots) const {
        return pieces.load(static_cast<const Element *>(buffer), slots);
    }

    /* L2 has room for the bucket's values or for the next keys, but not for both. */
    SB_DEVICE void look_ahead(const SortArgs<Key> &args, int length) const {
        if (is_value<Tag> && args.in.values)
            pieces.prefetch_slots(args.in.values, value_bytes, length);
        if (!is_value<Tag>)
            prefetch_next(args.in.keys);
    }

    /* A wave's pieces are neighbours in each tile, and each warp of this wave takes a tile. */
    SB_DEVICE void prefetch_next(const void *keys) const {
        if (wave == 0)
            return;
        const uint32_t first = (block_index() / wave + 1) * wave;
        const uint32_t end = lesser(first + wave, level.buckets);
        const uint32_t pitch = round_up(level.tiles, tiles_a_thread);
        const uint32_t tile = block_index() % wave + unsigned(warp_index()) * wave;
        if (first >= level.shares || tile >= level.tiles)
            return;
        const int from = level.entries[first * pitch + tile],
                  to = level.entries[end * pitch + tile];
        prefetch_range(keys, sizeof(Key), {tile * level.tile_keys + unsigned(from), to - from});
    }
};

/* The partitioned keys and values of one row. */
template <class Key, class Tag>
SB_DEVICE Source partitioned(const SortArgs<Key> &args, const PartitionPlan<Key, Tag> &plan,
                             const DividedRow &row) {
    const Source spare = plan.buffers.spare.as_source();
    return {static_cast<const Key *>(spare.keys) + row.begin,
            plan.value_bytes ? row_in(spare.values, row.begin, args.value_bytes) : nullptr};
}

template <class Key>
SB_DEVICE bool holds_one_word(const Level<Key> &level, const DividedRow &row, uint32_t bucket) {
    const Key least = bucket > row.first_bucket ? level.splitters[bucket - 1] + 1 : 0;
    return least == level.splitters[bucket];
}

constexpr int copy_threads = most_gathering_threads;
constexpr uint32_t copy_window = most_bare_keys;

/* One warp calls this. */
template <class Key, class Tag>
SB_DEVICE void list_long_bucket(const PartitionPlan<Key, Tag> &plan, const DividedRow &row,
                                Extent out) {
    const uint64_t count = divide_up(out.length, copy_window);
    const uint64_t first = shuffle(lane_index() ? 0 : atomic_add(&plan.counts->windows, count), 0);
    for (auto i = uint32_t(lane_index()); i < count; i += warp_size)
        plan.windows[first + i] = {block_index(), i * copy_window};
    if (!row.is_only_moved() && !holds_one_word(plan.fine, row, block_index()))
        plan.overfull.list(out.begin, out.length);
}

template <class Key, class Tag>
SB_KERNEL((BinSortShape<Key, Tag>::most_threads), 1)
void sort_buckets(SortArgs<Key> args, PartitionPlan<Key, Tag> plan, uint32_t wave) {
    BucketPieces &pieces = *shared_memory<BucketPieces>();
    BinSort<Key, Tag> sorter(plan.finish, shared_memory<char>() + sizeof pieces);
    const Level<Key> &level = plan.fine;
    const uint32_t bucket = block_index();
    follow_previous_launch();
    if (bucket >= level.bucket_count())
        return;
    const DividedRow row = level.row_of(bucket);
    if (bucket - row.first_bucket >= greater(row.shares, 1) &&
        level.splitters[bucket - 1] == ~Key{0})
        return; /* a spare that no key needed */
    Extent out = pieces.lay_out(level.pieces_of(row, bucket), 0, sorter.reducer);
    out.begin += row.begin;
    args.in = partitioned(args, plan, row);
    if (out.length > uint64_t(plan.finish.capacity)) {
        if (warp_index() == 0)
            list_long_bucket(plan, row, out);
    } else if (out.length > 0) {
        sorter.sort(args, BucketSource<Key, Tag>{pieces, level, plan.value_bytes, wave},
                    out.range());
    }
}

struct CopyShared {
    BucketPieces pieces;
    BlockReducer::Shared reducer;
};

template <class Key, class Tag>
SB_KERNEL(copy_threads, 2)
void copy_long_buckets(SortArgs<Key> args, PartitionPlan<Key, Tag> plan) {
    constexpr int items = 16, step = copy_threads * items;
    CopyShared &shared = *shared_memory<CopyShared>();
    BlockReducer reducer(shared.reducer);
    const Level<Key> &level = plan.fine;
    release_next_launch(); /* which most likely has nothing to do either */
    follow_previous_launch();
    SB_NO_UNROLL
    for (uint64_t w = block_index(); w < plan.counts->windows; w += block_count()) {
        const Window window = plan.windows[w];
        const DividedRow row = level.row_of(window.bucket);
        const Extent bucket =
            shared.pieces.lay_out(level.pieces_of(row, window.bucket), window.begin, reducer);
        const uint64_t begin = row.begin + bucket.begin + window.begin;
        const auto length = int(lesser(bucket.length - window.begin, copy_window));
        const Source from = partitioned(args, plan, row);
        const auto copy = [&](const auto *source, auto *target, auto convert) {
            SB_NO_UNROLL
            for (int first = 0; first < length; first += step) {
                const Batches<items> slots(lesser(length - first, step), first);
                const auto elements = shared.pieces.load(source, slots);
                auto *own = settled(target + begin + slots.origin());
                slots.for_each_key(
                    [&](int b, int i) { own[slots.offset(b, i)] = convert(elements[b][i]); });
            }
        };
        auto *keys = static_cast<Key *>(args.out.keys);
        if (!args.codec.lossy && holds_one_word(level, row, window.bucket)) {
            const Key key = args.codec.decode(level.splitters[window.bucket]);
            const int lead = int(begin % min_warp_size); /* so that a warp fills whole sectors */
            for (int i = thread_index() - lead; i < length; i += copy_threads) {
                if (i >= 0)
                    keys[begin + unsigned(i)] = key;
            }
        } else {
            copy(static_cast<const Key *>(from.keys), keys,
                 [&](Key word) { return args.codec.decode(word); });
        }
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

} // namespace sb::SB_TARGET

#endif
