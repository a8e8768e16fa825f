/* The launches of `partition` that take a level's tiles, and sort each by bucket. */
#ifndef SB_ALGOS_BUCKET_PARTITION_TILES_CUH
#define SB_ALGOS_BUCKET_PARTITION_TILES_CUH

#include "algos/bucket/partition_plan.cuh"

namespace sb::SB_TARGET {

/* The tiles of a row that lies in one stretch. */
struct PlainTiles {
    static constexpr bool encoded = false;

    const TileJob &job;

    SB_DEVICE static uint32_t tiles_a_window(const Span &) { return 1; }
    SB_DEVICE void open_window(BlockReducer::Shared &) const {}

    template <class Element, class Slots>
    SB_DEVICE auto load(const void *buffer, const Slots &slots) const {
        return slots.load(static_cast<const Element *>(buffer) + job.begin);
    }
};

/* The tiles of a row that lies in pieces, since it is a bucket of the level before. */
template <class Key, class Tag>
struct GatheredTiles {
    static constexpr bool encoded = true;

    const TileJob &job;
    const Span &span;
    const PartitionPlan<Key, Tag> &plan;
    TilePieces<Key, Tag> &pieces;

    SB_DEVICE static uint32_t tiles_a_window(const Span &span) {
        return unsigned(TilePieces<Key, Tag>::window_for(block_size())) / span.tile_keys;
    }

    SB_DEVICE void open_window(BlockReducer::Shared &memory) const {
        BlockReducer reducer(memory);
        sync_block();
        pieces.lay_out(plan.group_of(span.bucket, span.group), job.begin_in_span, reducer);
    }

    template <class Element, class Slots>
    SB_DEVICE auto load(const void *buffer, const Slots &slots) const {
        const uint32_t begin = span.group * plan.group_tiles * plan.coarse.tile_keys;
        return pieces.load(static_cast<const Element *>(buffer) + begin, slots);
    }
};

/* One thread calls this, for a tile of the block's part of the span or for the one after it. */
template <class Tiles, class Shared, class Key>
SB_DEVICE void plan_job(Shared &shared, uint32_t tile, const SortArgs<Key> &args,
                        int stored_value_bytes) {
    const DividedRow &row = shared.row;
    const Span &span = shared.span;
    const bool exists = tile < shared.end_tile;
    const uint32_t in_span = lesser((tile - span.first_tile) * span.tile_keys, span.length);
    const uint32_t in_row = span.begin + in_span, earlier = tile - shared.first_tile;
    const auto held = int((tile - row.first_tile) % held_tiles);
    const bool is_last_held = held == held_tiles - 1 || tile + 1 == shared.end_tile;
    void *values = row_in(args.out.values, row.begin, stored_value_bytes);
    shared.job_of(tile) = {row.begin + in_row,
                           static_cast<Key *>(args.out.keys) + row.begin + in_row,
                           row_in(values, in_row, args.value_bytes),
                           in_span,
                           in_row,
                           int(earlier % Tiles::tiles_a_window(span) * span.tile_keys),
                           exists ? int(lesser(span.length - in_span, span.tile_keys)) : 0,
                           tile - row.first_tile,
                           is_last_held ? held - int(lesser(earlier, unsigned(held))) : -1,
                           exists};
}

/* Takes the block's tiles of a span, and returns the tile after them. Each is written while the
 * next is being loaded. */
template <class Partition, class Key, class SourceOf>
SB_DEVICE uint32_t partition_span(Partition &partition, uint32_t tile, const SortArgs<Key> &args,
                                  int stored_value_bytes, SourceOf source_of) {
    using Tiles = decltype(source_of(TileJob{}));
    auto &shared = partition.shared;
    SB_NO_UNROLL
    for (bool unfinished = false;; tile += unfinished) {
        const TileJob &job = shared.job_of(tile);
        const Tiles source = source_of(job);
        if (job.first_slot == 0 && job.length > 0)
            source.open_window(shared.reducer);
        const typename Partition::Slots slots(job.length, job.first_slot);
        auto words = source.template load<Key>(args.in.keys, slots);
        if (unfinished)
            partition.finish(shared.job_of(tile - 1));
        if (!ballot(job.exists))
            return tile;
        if (thread_index() == 0)
            plan_job<Tiles>(shared, tile + 1, args, stored_value_bytes);
        unfinished = partition.partition(source, slots, words, job, shared.job_of(tile + 1));
        if (unfinished)
            partition.write_entries(job);
    }
}

/* Each block takes a stretch of tiles, and so learns the splitters of few rows. */
template <class Partition, class Key, class SourceOf>
SB_DEVICE void partition_level(const SortArgs<Key> &args, const Level<Key> &level,
                               int stored_value_bytes, char *area, SourceOf source_of) {
    using Tiles = decltype(source_of(TileJob{}));
    Partition partition(args, level, area);
    auto &shared = partition.shared;
    follow_previous_launch();
    const uint32_t all = warp_max(level.tile_count()); /* which shows that the lanes agree */
    const uint32_t each = all / block_count(), odd = all % block_count();
    const uint32_t first = block_index() * each + lesser(block_index(), odd);
    const uint32_t end = first + each + (block_index() < odd);
    SB_NO_UNROLL
    for (uint32_t tile = first; tile < end;) {
        if (tile > first)
            sync_block();
        if (thread_index() == 0) {
            shared.span = level.span_of(tile);
            shared.row = level.row_of(shared.span.row);
            shared.first_tile = tile;
            shared.end_tile = lesser(shared.span.first_tile + shared.span.tiles, end);
            plan_job<Tiles>(shared, tile, args, stored_value_bytes);
        }
        sync_block();
        if (tile == first || tile == shared.row.first_tile) {
            const TileJob &job = shared.job_of(tile);
            if (!Tiles::encoded && warp_index() == 0)
                prefetch_range(args.in.keys, sizeof(Key), {job.begin, job.length});
            partition.learn(tile);
        }
        tile = partition_span(partition, tile, args, stored_value_bytes, source_of);
    }
}

template <class Key, class Tag, bool Half>
SB_KERNEL((TilePartition<Key, Tag, Half>::threads), 1 + Half)
void partition_input(SortArgs<Key> args, Level<Key> level, int stored_value_bytes) {
    using Partition = TilePartition<Key, Tag, Half>;
    partition_level<Partition>(args, level, stored_value_bytes,
                               shared_memory<char>() + sizeof(typename Partition::Shared),
                               [](const TileJob &job) { return PlainTiles{job}; });
}

template <class Key, class Tag>
SB_KERNEL((TilePartition<Key, Tag, true>::threads), 2)
void partition_again(SortArgs<Key> args, PartitionPlan<Key, Tag> plan, int stored_value_bytes) {
    using Partition = TilePartition<Key, Tag, true>;
    auto *shared = shared_memory<typename Partition::Shared>();
    auto *pieces = reinterpret_cast<TilePieces<Key, Tag> *>(shared + 1);
    partition_level<Partition>(args, plan.fine, stored_value_bytes,
                               reinterpret_cast<char *>(pieces + 1), [&](const TileJob &job) {
                                   return GatheredTiles<Key, Tag>{job, shared->span, plan, *pieces};
                               });
}

} // namespace sb::SB_TARGET

#endif
