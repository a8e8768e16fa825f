/* The plan of `partition`: how many levels it takes, how each divides its rows, and what lies in
 * the scratch. */
#ifndef SB_ALGOS_BUCKET_PARTITION_PLAN_CUH
#define SB_ALGOS_BUCKET_PARTITION_PLAN_CUH

#include "algos/bucket/bin_sort.cuh"
#include "algos/bucket/block_bins.cuh"
#include "algos/bucket/tile_partition.cuh"
#include "algos/radix/onesweep.cuh"
#include "algos/tuning.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(auto);

using BucketPieces = Pieces<most_gathering_threads, most_bare_keys>;

/* Several tiles to a window, which spreads the cost of laying it out. */
template <class Key, class Tag>
using TilePieces =
    Pieces<TilePartition<Key, Tag, true>::threads, 64 * TilePartition<Key, Tag, true>::threads>;

/* A second level gathers from one group of the first level's tiles at a time. */
constexpr int most_groups = 256;

template <class Key, class Tag>
struct Division {
    using Finish = BinSortShape<Key, Tag>;

    Gpu gpu;
    int value_bytes; /* on the way; an index needs four */
    Finish finish;
    Level<Key> coarse; /* the first of two levels; else it has no buckets */
    Level<Key> fine;   /* it has none if the problem does not suit */
    uint32_t group_tiles = 0;
    uint32_t longest_listed = 0;

    /* Two blocks to an SM finish buckets sooner than one, but need twice as many. For a few rows,
     * the larger sample costs more than that saves. */
    explicit Division(const sb_problem &problem)
        : gpu(current_gpu()),
          value_bytes(problem.op == SB_OP_SORT ? int(sb_value_bytes(problem.value)) : 4),
          finish(finish_for(2)), coarse(problem), fine(problem) {
        constexpr int least_half_capacity = 8192, least_keys_an_sm = 40000;
        if (problem.count == 0)
            return;
        const Finish whole = finish_for(1);
        const Finish half = finish.capacity >= least_half_capacity ? finish : whole;
        const bool many =
            fine.rows.count() > 1 && problem.count / unsigned(gpu.sms) > least_keys_an_sm;
        if (problem.layout == SB_SEGMENTS)
            divide_segments(problem, half);
        else if (!(many && divide_rows(problem, half)) && !divide_rows(problem, whole) &&
                 problem.layout == SB_ARRAY)
            divide_twice(problem, half);
    }

    static PartitionShape shape_of(bool half, bool gathers) {
        PartitionShape shape =
            half ? TilePartition<Key, Tag, true>::shape() : TilePartition<Key, Tag, false>::shape();
        shape.header_bytes += gathers ? int{sizeof(TilePieces<Key, Tag>)} : 0;
        return shape;
    }

    SB_DEVICE PieceTable group_of(uint32_t bucket, uint32_t group) const {
        const uint32_t first = group * group_tiles, pitch = round_up(coarse.tiles, tiles_a_thread);
        return {coarse.entries + bucket * pitch + first, pitch,
                int(lesser(coarse.tiles - first, group_tiles)), int(coarse.tile_keys), nullptr};
    }

    uint64_t most_overfull(const sb_problem &problem) const {
        const auto shortest = uint64_t(finish.capacity) + 1;
        return fine.mean_bucket ? problem.count / shortest
                                : fine.rows.count() * (fine.rows.length / shortest);
    }

private:
    static constexpr int tile_step = batch_items * max_warp_size;

    Finish finish_for(int blocks_an_sm) const {
        const int bytes = sb_bytes_for_blocks(gpu.shared_bytes, blocks_an_sm);
        return {Finish::most_threads / blocks_an_sm, bytes - int{sizeof(BucketPieces)},
                value_bytes};
    }

    /* What one block can partition and gather. */
    struct Limits {
        bool half = false;
        uint32_t tile_keys = 0, buckets = 0, tiles = 0;
    };

    Limits limits(bool half, bool gathers = false) const {
        const PartitionShape shape = shape_of(half, gathers);
        const int area = gpu.shared_bytes - shape.header_bytes;
        if (area < shape.least_area_bytes || !finish.is_usable())
            return {};
        const int keys = (area - shape.padding_bytes) / greater(shape.bytes_a_key, value_bytes);
        const int counted = area / greater(shape.bytes_a_bucket, 1) - shape.counters_a_vector;
        const int threads =
            lesser(finish.threads, gathers ? shape.threads : most_gathering_threads);
        return {half, uint32_t(lesser(keys / tile_step * tile_step, shape.longest_tile)),
                uint32_t(lesser(counted, shape.most_buckets)), uint32_t(threads * tiles_a_thread)};
    }

    /* A GPU of very few SMs, such as the emulator's, gets lower limits, so that tests reach every
     * path with few keys. */
    uint32_t scaled(uint32_t limit, int for_one_sm) const {
        return lesser(limit, uint32_t(for_one_sm * gpu.sms * gpu.sms));
    }

    /* Parts of a row of at most `longest` keys, enough for all rows to fill whole waves. */
    uint64_t parts(uint32_t longest, int wave) const {
        constexpr uint64_t shortest = 2048;
        const Rows &rows = fine.rows;
        const uint64_t fewest = divide_up(rows.length, longest);
        const uint64_t filling = round_up(fewest * rows.count(), uint64_t(wave)) / rows.count();
        return greater(lesser(filling, rows.length / shortest), fewest);
    }

    uint32_t mean_bucket(int percent) const { return uint32_t(finish.capacity * percent / 100); }

    /* Enough for a share to put the capacity five standard deviations above the mean. */
    uint32_t samples_a_share(uint64_t mean) const {
        const float deviations = 5 / (float(finish.capacity) / float(mean) - 1);
        return uint32_t(lesser(greater(int(deviations * deviations), 31), 256));
    }

    /* Spare buckets are for common keys. A lone row's come last, when SMs fall idle anyway. */
    void cut(Level<Key> &level, uint32_t shares, Limits most) const {
        const auto rows = uint32_t(level.rows.count());
        const uint64_t tiles = parts(most.tile_keys, gpu.sms << most.half);
        level.half = most.half;
        level.shares = shares;
        level.buckets = rows == 1 ? lesser(2 * shares, most.buckets) : shares;
        level.tile_keys = uint32_t(round_up(divide_up(level.rows.length, tiles), tile_step));
        level.tiles = uint32_t(divide_up(level.rows.length, level.tile_keys));
        level.most = {uint64_t{rows} * (level.buckets + 1) * round_up(level.tiles, tiles_a_thread),
                      rows * level.buckets, rows * level.tiles};
    }

    bool divide_rows(const sb_problem &problem, const Finish &shape) {
        finish = shape;
        if (!finish.is_usable())
            return false;
        const int wave = gpu.sms * (Finish::most_threads / finish.threads);
        /* A crowded bucket with tags is slow, and in a single wave no other work hides it. */
        const bool one_wave = problem.count <= uint64_t(finish.capacity) * unsigned(wave);
        const uint32_t longest_mean =
            mean_bucket(is_value<Tag> && one_wave ? 50 : SB_MEAN_BUCKET_PERCENT);
        const uint64_t wanted = parts(longest_mean, wave);
        const Limits half = limits(true), whole = limits(false);
        const bool half_suits =
            fine.rows.length < uint64_t{scaled(half.buckets, 2)} * longest_mean &&
            parts(half.tile_keys, 2 * gpu.sms) <= half.tiles;
        const Limits most = half_suits || whole.buckets == 0 ? half : whole;
        if (most.buckets == 0 || parts(most.tile_keys, gpu.sms << most.half) > most.tiles)
            return false;
        const auto shares = uint32_t(lesser(wanted, scaled(most.buckets, 4)));
        const uint64_t mean = divide_up(fine.rows.length, shares);
        if (mean * 13 > uint64_t(finish.capacity) * 10)
            return false;
        cut(fine, shares, most);
        fine.samples = shares * samples_a_share(mean);
        return true;
    }

    /* For at most `rows` listed rows, in at most `spans` spans. */
    void bound_lists(const sb_problem &problem, uint64_t rows, uint64_t spans) {
        const uint64_t tiles = problem.count / fine.tile_keys + spans;
        fine.most = {(tiles + rows * (tiles_a_thread - 1)) * (fine.buckets + 1),
                     uint32_t(problem.count / fine.mean_bucket + rows), uint32_t(tiles)};
    }

    /* The first level has about a quarter as many buckets as a row of the second, which measured
     * best. It has more if a row would otherwise have no room to run long. */
    void divide_twice(const sb_problem &problem, const Finish &shape) {
        finish = shape;
        const Limits most = limits(true, true);
        if (most.buckets == 0)
            return;
        const uint32_t mean = mean_bucket(SB_MEAN_LISTED_BUCKET_PERCENT);
        const auto all_shares = uint32_t(divide_up(problem.count, mean));
        const uint64_t for_buckets = uint64_t{all_shares} * 3 / 2 / most.buckets;
        const uint64_t for_tiles = 2 * problem.count / most.tile_keys / most.tiles;
        uint64_t balanced = 0; /* not by sqrt(), since callers do not link the maths library */
        while (4 * (balanced + 1) * (balanced + 1) <= all_shares)
            balanced++;
        const auto shares = uint32_t(greater(balanced, greater(for_buckets, for_tiles)) + 1);
        group_tiles = scaled(most.tiles, tiles_a_thread);
        cut(coarse, shares, most);
        const uint32_t groups = divide_up(coarse.tiles, group_tiles);
        if (shares > most.buckets || groups > most_groups)
            return;
        coarse.samples = all_shares * samples_a_share(mean);
        fine.half = most.half;
        fine.tile_keys = most.tile_keys;
        fine.tiles = most.tiles;
        fine.mean_bucket = mean;
        fine.buckets = lesser(2 * divide_up(all_shares, shares), most.buckets);
        longest_listed = fine.buckets * uint32_t(finish.capacity) / 13 * 10;
        const uint64_t spans = uint64_t{coarse.buckets} * groups;
        bound_lists(problem, spans, spans);
    }

    /* One block sorts a segment's sample. */
    void divide_segments(const sb_problem &problem, const Finish &shape) {
        finish = shape;
        const Limits most = limits(true);
        if (most.buckets == 0)
            return;
        fine.half = most.half;
        fine.tile_keys = most.tile_keys;
        fine.mean_bucket = mean_bucket(SB_MEAN_LISTED_BUCKET_PERCENT);
        fine.samples = samples_a_share(fine.mean_bucket);
        const uint64_t sorted =
            block_bins_capacity(sort_of_words<Key>(nullptr, nullptr, 1, 1, nullptr));
        fine.buckets = scaled(lesser(uint32_t(sorted) / fine.samples, most.buckets), 4);
        longest_listed = lesser(fine.buckets * fine.mean_bucket, most.tiles * most.tile_keys);
        const uint64_t rows = Segments(problem).most_longer_than(block_bins_capacity(problem));
        bound_lists(problem, rows, rows);
    }
};

/* A part of a bucket that is too long for a block. */
struct Window {
    uint32_t bucket, begin;
};

/* They start as zero, and the onesweep's counters follow them. */
struct PartitionCounts {
    ListCounts listed;
    uint64_t segments, windows;
};

template <class Key, class Tag>
struct PartitionPlan : Division<Key, Tag> {
    Buffers buffers;
    PartitionCounts *counts;
    Onesweep overfull;
    Window *windows;
    Key *sample; /* as drawn; that of segments is sorted in place */
    PackedRange *segment_samples;

    /* The spare is the caller's to choose, and the steps that follow one another share memory. */
    PartitionPlan(const sb_problem &problem, const Division<Key, Tag> &division,
                  const Buffers &given, Scratch &scratch, sb_problem &sample_sort)
        : Division<Key, Tag>(division), buffers(given), counts(scratch.take<PartitionCounts>(1)),
          overfull(problem, scratch, division.most_overfull(problem),
                   uint64_t(division.finish.capacity) + 1),
          windows(scratch.take<Window>(this->fine.most.buckets + problem.count / most_bare_keys)) {
        Level<Key> &fine = this->fine, &coarse = this->coarse;
        const Level<Key> &first = coarse.buckets ? coarse : fine;
        const bool segments = problem.layout == SB_SEGMENTS;
        const uint64_t samples =
            segments ? uint64_t{fine.most.buckets} * fine.samples : first.sample_count();
        scratch.borrow([&] { overfull.take_tables(scratch, Buffers(buffers.out, buffers.spare)); });
        fine.listed = counts ? &counts->listed : nullptr; /* null while the scratch is sized */
        fine.take_lists(scratch);
        coarse.take_lists(scratch);
        segment_samples = scratch.take<PackedRange>(segments ? fine.most.buckets : 0);
        Key *sorted = sample = scratch.take<Key>(samples);
        fine.sample = coarse.sample = sorted;
        scratch.borrow([&] {
            if (!segments)
                sample = scratch.take<Key>(samples);
            sample_sort = sort_of_words(sample, sorted, segments ? 1 : first.rows.count(),
                                        segments ? samples : first.samples, problem.stream);
            if (!segments)
                scratch.take_for(sample_sort, SB_SORT_SYMBOL(auto));
        });
        fine.entries = scratch.take<uint16_t>(fine.most.entries);
        coarse.entries = scratch.take<uint16_t>(coarse.most.entries);
    }
};

} // namespace sb::SB_TARGET

#endif
