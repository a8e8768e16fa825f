/* One level of `partition`: how its rows divide into tiles and buckets.
 *
 * Either the host knows the rows, which are then all alike, or an earlier launch lists them. */
#ifndef SB_ALGOS_BUCKET_LEVEL_CUH
#define SB_ALGOS_BUCKET_LEVEL_CUH

#include "algos/bucket/pieces.cuh"
#include "algos/bucket/splitters.cuh"
#include "algos/primitives/scratch.cuh"

namespace sb::SB_TARGET {

/* The firsts count through all rows of the level. */
struct DividedRow {
    uint64_t begin, first_entry;
    uint32_t first_bucket, first_tile, first_sample;
    uint32_t tiles, samples;
    uint16_t buckets, shares;

    SB_DEVICE uint32_t pitch() const { return round_up(tiles, tiles_a_thread); }

    /* A row with no shares is part of a longer one, and its one bucket is only moved into place. */
    SB_DEVICE bool is_only_moved() const { return shares == 0; }
};

/* A row's keys or values. Narrow indices use the first half of their row's room for wide ones. */
template <class Void>
SB_DEVICE Void *row_in(Void *buffer, uint64_t begin, int bytes) {
    using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
    return buffer ? static_cast<Byte *>(buffer) + begin * unsigned(bytes) : nullptr;
}

/* Consecutive tiles of one row, all but the last of one length. */
struct Span {
    uint32_t row; /* its first bucket */
    uint32_t first_tile, tiles, tile_keys;
    uint32_t begin, length;
    uint16_t bucket, group; /* at a second level: where its keys lie in the first */
};

struct ListCounts {
    uint64_t entries;
    uint32_t buckets, tiles;
};

template <class Key>
struct Level {
    Rows rows;
    /* Of each row. A listed row has at most these buckets and this many keys in a tile. */
    uint32_t tiles = 0, tile_keys = 0;
    uint32_t shares = 0; /* equal parts of the sample, each of which gives a bucket */
    uint32_t buckets = 0, samples = 0;
    bool half = false;        /* whether its blocks are of half the size: see TilePartition */
    uint32_t mean_bucket = 0; /* of listed rows; else zero */
    ListCounts most = {};     /* of all rows */

    const Key *sample = nullptr; /* sorted, row by row */
    Key *splitters = nullptr;    /* the greatest word of each bucket */
    uint16_t *entries = nullptr;

    ListCounts *listed = nullptr; /* must start as zero */
    DividedRow *row_of_bucket = nullptr;
    Span *span_of_tile = nullptr;
    uint32_t *tile_begins = nullptr;

    explicit Level(const sb_problem &problem) : rows(problem) {}

    uint64_t sample_count() const { return rows.count() * samples; }

    void take_lists(Scratch &scratch) {
        splitters = scratch.take<Key>(most.buckets);
        row_of_bucket = scratch.take<DividedRow>(mean_bucket ? most.buckets : 0);
        span_of_tile = scratch.take<Span>(mean_bucket ? most.tiles : 0);
        tile_begins = mean_bucket ? scratch.take<uint32_t>(most.tiles) : nullptr;
    }

    SB_DEVICE uint32_t tile_count() const { return mean_bucket ? listed->tiles : most.tiles; }
    SB_DEVICE uint32_t bucket_count() const { return mean_bucket ? listed->buckets : most.buckets; }

    SB_DEVICE DividedRow row_of(uint32_t bucket) const {
        if (mean_bucket)
            return row_of_bucket[bucket];
        const uint32_t row = bucket / buckets;
        return {row * rows.pitch, uint64_t{row} * ((buckets + 1) * round_up(tiles, tiles_a_thread)),
                row * buckets,    row * tiles,
                row * samples,    tiles,
                samples,          uint16_t(buckets),
                uint16_t(shares)};
    }

    SB_DEVICE Span span_of(uint32_t tile) const {
        if (mean_bucket)
            return span_of_tile[tile];
        const uint32_t row = tile / tiles;
        return {row * buckets,
                row * tiles,
                tiles,
                tile_keys,
                0,
                uint32_t(rows.extent(row).length),
                0,
                0};
    }

    SB_DEVICE PieceTable pieces_of(const DividedRow &row, uint32_t bucket) const {
        return {entries + row.first_entry + (bucket - row.first_bucket) * row.pitch(), row.pitch(),
                int(row.tiles), int(tile_keys),
                tile_begins ? tile_begins + row.first_tile : nullptr};
    }

    SB_HOST_DEVICE uint32_t tiles_in(uint32_t length) const { return divide_up(length, tile_keys); }

    /* A whole warp lists a row, of which it knows the beginning, the tiles and the shares. With no
     * sample as yet, the row has room for `samples` for each share. */
    SB_DEVICE DividedRow list(DividedRow row, bool has_sample) const {
        row.buckets = greater(row.shares, 1);
        if (lane_index() == 0) {
            row.first_entry =
                atomic_add(&listed->entries, uint64_t{(row.buckets + 1U) * row.pitch()});
            row.first_bucket = atomic_add(&listed->buckets, uint32_t{row.buckets});
            row.first_tile = atomic_add(&listed->tiles, row.tiles);
        }
        row = shuffle(row, 0);
        if (!has_sample) {
            row.first_sample = row.first_bucket * samples;
            row.samples = row.shares * samples;
        }
        for (auto i = uint32_t(lane_index()); i < row.buckets; i += warp_size)
            row_of_bucket[row.first_bucket + i] = row;
        return row;
    }

    /* Likewise a span, which it cuts evenly. No warp's batch may straddle a window's group. */
    SB_DEVICE void list(Span span) const {
        span.tiles = tiles_in(span.length);
        span.tile_keys = round_up(divide_up(span.length, span.tiles), batch_items * max_warp_size);
        for (auto i = uint32_t(lane_index()); i < span.tiles; i += warp_size) {
            span_of_tile[span.first_tile + i] = span;
            tile_begins[span.first_tile + i] = span.begin + lesser(i * span.tile_keys, span.length);
        }
    }
};

} // namespace sb::SB_TARGET

#endif
