/* The plan of `partition`: how rows divide into tiles and buckets, and what lies in the scratch. */
#ifndef SB_ALGOS_BUCKET_PARTITION_PLAN_CUH
#define SB_ALGOS_BUCKET_PARTITION_PLAN_CUH

#include "algos/bucket/bin_sort.cuh"
#include "algos/bucket/tile_partition.cuh"
#include "algos/radix/onesweep.cuh"
#include "algos/tuning.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(auto);

/* How a problem's rows are divided, on the current GPU. */
template <class Key, class Tag>
struct Division {
    using Partition = TilePartition<Key, Tag>;
    static constexpr int finish_threads = BinSortShape<Key, Tag>::most_threads;
    static constexpr int finish_header_bytes = sizeof(Pieces);

    Gpu gpu;
    Rows rows;
    int value_bytes; /* on the way; an index needs four */
    BinSortShape<Key, Tag> finish;
    PieceTable table = {};
    int shares = 0;          /* equal parts of a row, each of which is a bucket */
    int samples_a_share = 0; /* none if the rows are too long */

    explicit Division(const sb_problem &problem)
        : gpu(current_gpu()), rows(problem),
          value_bytes(problem.op == SB_OP_SORT ? int(sb_value_bytes(problem.value)) : 4),
          finish(finish_threads, gpu.shared_bytes - finish_header_bytes, value_bytes) {
        const int area_bytes = gpu.shared_bytes - int{sizeof(typename Partition::Shared)};
        if (rows.length == 0 || !finish.is_usable() || area_bytes < Partition::least_area_bytes)
            return;
        constexpr int tile_step = 256;
        const int longest_tile = lesser(area_bytes / finish.element_bytes / tile_step * tile_step,
                                        Partition::longest_tile);
        /* A crowded bucket with tags is slow, and in a single wave no other work hides it. */
        const bool one_wave = problem.count <= uint64_t(finish.capacity) * unsigned(gpu.sms);
        const int longest_mean =
            finish.capacity * (is_value<Tag> && one_wave ? 50 : SB_MEAN_BUCKET_PERCENT) / 100;
        const uint64_t tiles = parts(longest_tile, gpu.sms);
        const uint64_t wanted = lesser(parts(longest_mean, gpu.sms), most_buckets);
        const uint64_t mean = divide_up(rows.length, wanted);
        if (tiles > Pieces::most_tiles || mean * 13 > uint64_t(finish.capacity) * 10)
            return;
        shares = int(wanted);
        /* Spare buckets are for common keys. A lone row's come last, when SMs fall idle anyway. */
        table.buckets = rows.count() == 1 ? lesser(2 * shares, most_buckets) : shares;
        table.tile_keys = int(round_up(divide_up(rows.length, tiles), tile_step));
        table.tiles = divide_up(int(rows.length), table.tile_keys);
        samples_a_share = samples_for(float(finish.capacity) / float(mean));
    }

    size_t partition_bytes() const {
        return sizeof(typename Partition::Shared) +
               size_t(greater(Partition::least_area_bytes, table.tile_keys * finish.element_bytes));
    }

private:
    /* Parts of a row of at most `longest` keys, enough for all rows to fill whole waves. */
    uint64_t parts(int longest, int wave) const {
        constexpr uint64_t shortest = 2048;
        const uint64_t fewest = divide_up(rows.length, uint64_t(longest));
        const uint64_t filling = round_up(fewest * rows.count(), uint64_t(wave)) / rows.count();
        return greater(lesser(filling, rows.length / shortest), fewest);
    }

    /* Enough to put the capacity five standard deviations above the mean. */
    static int samples_for(float headroom) {
        const float deviations = 5.5F / (headroom - 1);
        return lesser(greater(round_up(int(deviations * deviations), 2), 62), 256);
    }
};

/* A part of a bucket that is too long for a block. */
struct Window {
    uint32_t row, bucket, begin;
};

template <class Key, class Tag>
struct PartitionPlan : Division<Key, Tag> {
    using Base = Division<Key, Tag>;
    Buffers buffers;
    Onesweep overfull;
    uint32_t *window_count;
    Window *windows;
    Key *splitters, *sample, *sorted_sample;

    PartitionPlan(const sb_problem &problem, Scratch &scratch)
        : Base(problem), buffers(problem, scratch, 2),
          overfull(problem, scratch, most_overfull(), uint64_t(this->finish.capacity) + 1),
          window_count(scratch.take<uint32_t>(1)),
          windows(scratch.take<Window>(most_overfull() + problem.count / Pieces::longest_window)),
          splitters(scratch.take<Key>(bucket_count())) {
        this->table.begins =
            scratch.take<uint16_t>(this->rows.count() * this->table.entries_a_row());
        overfull.take_tables(scratch, Buffers(buffers.out, buffers.spare));
        sample = scratch.take<Key>(sample_count());
        sorted_sample = scratch.take<Key>(sample_count());
    }

    uint64_t most_overfull() const {
        return this->rows.count() * (this->rows.length / uint64_t(this->finish.capacity + 1));
    }

    uint64_t bucket_count() const { return this->rows.count() * unsigned(this->table.buckets); }
    uint64_t sample_count() const { return this->rows.count() * unsigned(samples_a_row()); }
    SB_HOST_DEVICE int samples_a_row() const { return this->shares * this->samples_a_share; }

    sb_problem sample_sort(const sb_problem &problem, Scratch &scratch) const {
        sb_problem sort = sort_of_words(sample, sorted_sample, this->rows.count(),
                                        uint64_t(samples_a_row()), problem.stream);
        scratch.take_for(sort, SB_SORT_SYMBOL(auto));
        return sort;
    }
};

template <class Key, class Tag>
struct PartitionLayout {
    PartitionPlan<Key, Tag> plan;
    sb_problem sample_sort;

    PartitionLayout(const sb_problem &problem, Scratch &scratch)
        : plan(problem, scratch), sample_sort(plan.sample_sort(problem, scratch)) {}
};

} // namespace sb::SB_TARGET

#endif
