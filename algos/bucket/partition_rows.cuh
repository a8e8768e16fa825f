/* The launches of `partition` that prepare a level: they draw the sample, and list the rows that
 * the host does not know. */
#ifndef SB_ALGOS_BUCKET_PARTITION_ROWS_CUH
#define SB_ALGOS_BUCKET_PARTITION_ROWS_CUH

#include "algos/bucket/partition_plan.cuh"

namespace sb::SB_TARGET {

/* One key from a random place in each equal stretch of a row. The places differ from call to call,
 * so no input can be made to fool the sample. They decide only the speed, never the output. */
template <class Key>
SB_DEVICE Key sample_of(const SortArgs<Key> &args, Extent row, uint32_t i, uint32_t samples,
                        uint32_t salt) {
    const uint32_t random = scramble(salt + scramble(cycle_count()));
    const uint64_t position = (i * row.length + (random * row.length >> 32)) / samples;
    const Key key = row.length ? load_key(args, row.begin + position) : 0;
    return args.codec.compared(args.codec.encode(key));
}

constexpr int drawing_threads = 256;

/* For rows that the host knows. It also zeroes the counts. */
template <class Key>
SB_KERNEL(drawing_threads, 1)
void draw_sample(SortArgs<Key> args, Level<Key> level, Key *sample, uint32_t count,
                 uint32_t *counts, uint32_t count_words) {
    const uint32_t i = block_index() * drawing_threads + unsigned(thread_index());
    for (uint32_t word = i; word < count_words; word += block_count() * drawing_threads)
        counts[word] = 0;
    if (i < count)
        sample[i] = sample_of(args, level.rows.extent(i / level.samples), i % level.samples,
                              level.samples, i);
}

constexpr int listing_threads = 1024, listing_warps = listing_threads / warp_size;

/* A block lists each segment that is too long for `block-bins`, and draws its sample. */
template <class Key, class Tag>
SB_KERNEL(listing_threads, 1)
void list_segments(SortArgs<Key> args, PartitionPlan<Key, Tag> plan, Segments segments,
                   uint64_t longest_short) {
    DividedRow &row = *shared_memory<DividedRow>();
    const Level<Key> &level = plan.fine;
    follow_previous_launch();
    SB_NO_UNROLL
    for (uint64_t i = block_index(); i < segments.count; i += block_count()) {
        const Extent segment = segments[i];
        if (segment.length <= longest_short || segment.length > plan.longest_listed)
            continue;
        const auto length = uint32_t(segment.length);
        if (warp_index() == 0) {
            const auto shares = uint16_t(divide_up(length, level.mean_bucket));
            const DividedRow own = level.list(
                {segment.begin, 0, 0, 0, 0, level.tiles_in(length), 0, 0, shares}, false);
            level.list(Span{own.first_bucket, own.first_tile, 0, 0, 0, length, 0, 0});
            if (lane_index() == 0) {
                row = own;
                plan.segment_samples[atomic_add(&plan.counts->segments, 1)] =
                    PackedRange::of({own.first_sample, own.samples});
            }
        }
        sync_block();
        for (auto j = uint32_t(thread_index()); j < row.samples; j += listing_threads)
            plan.sample[row.first_sample + j] =
                sample_of(args, segment, j, row.samples, uint32_t(segment.begin) + j);
        sync_block();
    }
}

/* How many of some sorted words are at most `word`. A whole warp calls this. */
template <class Key>
SB_DEVICE uint32_t count_through(const Key *words, uint32_t count, Key word) {
    uint32_t low = 0;
    for (uint32_t step = count; step > 1;) {
        step = divide_up(step, warp_size);
        const uint32_t last = low + unsigned(lane_index() + 1) * step - 1;
        low += step * uint32_t(count_ones(ballot(last < count && words[last] <= word)));
    }
    return low;
}

struct ListingShared {
    BlockReducer::Shared reducer;
    DividedRow row;
    uint32_t sample_bounds[2];
    uint32_t lengths[most_groups], keys_before[most_groups], tiles_before[most_groups];
};

/* The keys of a bucket in one group of tiles. Each lane adds its share of the keys that precede
 * them to `earlier`. A whole warp calls this. */
SB_DEVICE uint32_t keys_in_group(const PieceTable &table, uint32_t &earlier) {
    uint32_t length = 0;
    for (int tile = lane_index() * tiles_a_thread; tile < table.tiles;
         tile += warp_size * tiles_a_thread) {
        const auto from = table.begins(tile), to = table.ends(tile);
        repeat<tiles_a_thread>([&](int i) {
            earlier += from[i];
            length += uint32_t(to[i] - from[i]);
        });
    }
    return warp_sum(length);
}

/* Lists a span for each group that has keys, in `shared.row` if the bucket is `divided`. */
template <class Key>
SB_DEVICE void list_spans(const Level<Key> &level, const ListingShared &shared, int groups,
                          uint32_t begin, bool divided) {
    for (int group = warp_index(); group < groups; group += listing_warps) {
        const uint32_t length = shared.lengths[group], before = shared.keys_before[group];
        if (length == 0)
            continue;
        const DividedRow row =
            divided
                ? shared.row
                : level.list({begin + before, 0, 0, 0, 0, level.tiles_in(length), 0, 0, 0}, true);
        level.list(Span{row.first_bucket,
                        row.first_tile + (divided ? shared.tiles_before[group] : 0), 0, 0,
                        divided ? before : 0, length, uint16_t(block_index()), uint16_t(group)});
    }
}

/* A block lists each bucket of the first level as a row of the second, with a span for each group
 * of tiles. Its sample is the part of the whole that lies between its splitters.
 *
 * A bucket of equal keys is in order already, and one that is far too long has fooled the sample
 * and is left to onesweep. Each span of these is a row of its own, which is only moved. */
template <class Key, class Tag>
SB_KERNEL(listing_threads, 1)
void list_buckets(PartitionPlan<Key, Tag> plan) {
    ListingShared &shared = *shared_memory<ListingShared>();
    BlockReducer reducer(shared.reducer);
    const Level<Key> &coarse = plan.coarse, &fine = plan.fine;
    const uint32_t bucket = block_index();
    const auto groups = int(divide_up(coarse.tiles, plan.group_tiles));
    follow_previous_launch();
    const Key below = bucket > 0 ? coarse.splitters[bucket - 1] : 0;
    const Key greatest = coarse.splitters[bucket];
    if (below == ~Key{0})
        return; /* a spare that no key needed */

    uint32_t earlier = 0;
    for (int group = warp_index(); group < groups; group += listing_warps) {
        const uint32_t length = keys_in_group(plan.group_of(bucket, unsigned(group)), earlier);
        if (lane_index() == 0)
            shared.lengths[group] = length;
    }
    if (const int side = listing_warps - 1 - warp_index(); side < 2) {
        const uint32_t bound =
            side || bucket ? count_through(coarse.sample, coarse.samples, side ? greatest : below)
                           : 0;
        if (lane_index() == 0)
            shared.sample_bounds[side] = bound;
    }
    const uint32_t begin = reducer.sum_of_warps(warp_sum(earlier));
    const uint32_t own = thread_index() < groups ? shared.lengths[thread_index()] : 0;
    const Sums keys = reducer.sums(own), tiles = reducer.sums(fine.tiles_in(own));
    if (keys.total == 0)
        return;
    if (thread_index() < groups) {
        shared.keys_before[thread_index()] = keys.before;
        shared.tiles_before[thread_index()] = tiles.before;
    }

    const bool all_equal = greatest == below + (bucket > 0);
    const bool divided =
        !all_equal && keys.total <= plan.longest_listed && tiles.total <= fine.tiles;
    if (warp_index() == 0 && divided) {
        const uint32_t first = shared.sample_bounds[0], samples = shared.sample_bounds[1] - first;
        const uint32_t wanted = lesser(divide_up(keys.total, fine.mean_bucket), fine.buckets);
        const auto shares = uint16_t(greater(lesser(wanted, samples / 2), 1));
        const DividedRow row =
            fine.list({begin, 0, 0, 0, first, tiles.total, samples, 0, shares}, true);
        if (lane_index() == 0)
            shared.row = row;
    } else if (warp_index() == 0 && !all_equal) {
        plan.overfull.list(begin, keys.total);
    }
    sync_block();
    list_spans(fine, shared, groups, begin, divided);
}

} // namespace sb::SB_TARGET

#endif
