/* Adapts a sort of one tile in registers, by a block or by part of a warp, to rows of any length
 * up to its largest tile. A reference supplies a list of tiles, smallest first, each a struct with:
 *
 *     static constexpr int threads, items, rows_per_block;
 *     static constexpr Pad pad;
 *     template <class Key, class Value> using Storage = ...;    shared memory for one row
 *     __device__ static void sort(const Row<Key, Value> &, Storage<Key, Value> &);
 *
 * For an argsort, a row's `values_in` is null and the tile numbers the keys as it loads them.
 * Tiles only sort upwards. For descending order the keys are mirrored as they are loaded and
 * stored, which keeps ties in place, costs two xors a key, and halves the compile time. */
#pragma once

#include "algos/reference/types.cuh"

namespace sb::reference {

/* What fills a short tile: a key that no other follows, by operator< or in radix order. */
enum class Pad { infinity, last_nan };

template <class To, class From>
__device__ To bit_cast(From from) {
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class Key, class Value>
struct Row : Buffers<Key, Value> {
    int length;
    int begin_bit;
    int end_bit;
    BitsOf<Key> mirror_mask;
    BitsOf<Key> pad_bits;

    __device__ Key pad() const { return bit_cast<Key>(pad_bits); }

    __device__ Key mirror(Key key) const {
        return bit_cast<Key>(static_cast<BitsOf<Key>>(bit_cast<BitsOf<Key>>(key) ^ mirror_mask));
    }

    template <int ITEMS>
    __device__ void mirror(Key (&keys)[ITEMS]) const {
#pragma unroll
        for (Key &key : keys)
            key = mirror(key);
    }
};

inline uint64_t sign_bit(sb_key key) {
    return uint64_t{1} << (8 * sb_key_bytes(key) - 1);
}

inline uint64_t mirror_mask(const sb_problem &problem) {
    if (problem.order == SB_ASCENDING)
        return 0;
    return sb_key_is_float(problem.key) ? sign_bit(problem.key) : UINT64_MAX;
}

inline uint64_t pad_bits(sb_key key, Pad pad) {
    constexpr uint64_t infinities[] = {0x7c00, 0x7f80, 0x7f800000, 0x7ff0000000000000};
    if (sb_key_is_float(key))
        return pad == Pad::infinity ? infinities[key - SB_F16] : sign_bit(key) - 1;
    return sb_key_is_signed_integer(key) ? sign_bit(key) - 1 : UINT64_MAX;
}

/* `row` describes the first row. Threads past the last row stay, with a row of no keys, since
 * others in their warp or block may wait for them. */
template <class Tile, class Key, class Value>
__global__ void __launch_bounds__(Tile::threads *Tile::rows_per_block)
    sort_rows(Row<Key, Value> row, int64_t pitch, int64_t count) {
    __shared__ typename Tile::template Storage<Key, Value> storage[Tile::rows_per_block];
    const unsigned row_in_block = Tile::rows_per_block > 1 ? threadIdx.x / Tile::threads : 0;
    const int64_t begin = (int64_t{blockIdx.x} * Tile::rows_per_block + row_in_block) * pitch;
    if (count - begin < row.length)
        row.length = begin < count ? static_cast<int>(count - begin) : 0;
    row.keys_in += begin;
    row.keys_out += begin;
    if constexpr (has_values<Value>) {
        if (row.values_in)
            row.values_in += begin;
        row.values_out += begin;
    }
    Tile::sort(row, storage[row_in_block]);
}

template <class Tile, class Key, class Value>
sb_status launch_tile(const sb_problem &problem, Buffers<Key, Value> buffers, uint64_t length) {
    if (problem.op == SB_OP_ARGSORT)
        buffers.values_in = nullptr;
    const Row<Key, Value> row = {buffers,
                                 static_cast<int>(length),
                                 begin_bit(problem),
                                 end_bit(problem),
                                 static_cast<BitsOf<Key>>(mirror_mask(problem)),
                                 static_cast<BitsOf<Key>>(pad_bits(problem.key, Tile::pad))};
    const auto blocks =
        static_cast<unsigned>((sb_row_count(&problem) - 1) / Tile::rows_per_block + 1);
    sort_rows<Tile><<<blocks, Tile::threads * Tile::rows_per_block, 0, stream(problem)>>>(
        row, static_cast<int64_t>(row_pitch(problem)), static_cast<int64_t>(problem.count));
    return launch_status();
}

/* Marks a tile with very many keys a thread. That is fastest for rows without values, but values
 * would crowd its registers, and one array would leave too few threads to hide any latency. */
template <class Tile>
struct ForBareRows : Tile {};

template <class Tile>
constexpr bool is_for_bare_rows = false;
template <class Tile>
constexpr bool is_for_bare_rows<ForBareRows<Tile>> = true;

template <class... Tiles>
struct TileSort {
    static constexpr uint64_t path_limits[sizeof...(Tiles) + 1] = {Tiles::threads * Tiles::items...,
                                                                   0};
    static constexpr uint64_t max_length = path_limits[sizeof...(Tiles) - 1];
    static constexpr uint64_t max_count = INT32_MAX; /* so that the grid always fits */
    static constexpr uint32_t layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS);
    static constexpr uint32_t ops = SB_BIT(SB_OP_SORT) | SB_BIT(SB_OP_ARGSORT);

    static sb_status run(const sb_problem *problem) {
        if (problem->buffers == SB_BUFFERS_DOUBLE)
            *problem->result_in_input = false;
        if (problem->count == 0)
            return SB_OK;
        return with_buffers<built_keys(), built_values()>(*problem, [&](auto buffers) {
            return launch_smallest<Tiles...>(*problem, buffers, row_length(*problem));
        });
    }

private:
    template <class Tile, class... Larger, class Key, class Value>
    static sb_status launch_smallest(const sb_problem &problem, Buffers<Key, Value> buffers,
                                     uint64_t length) {
        if constexpr (!(is_for_bare_rows<Tile> && has_values<Value>)) {
            const bool suits = !is_for_bare_rows<Tile> || length < problem.count;
            if (suits && length <= Tile::threads * Tile::items)
                return launch_tile<Tile>(problem, buffers, length);
        }
        if constexpr (sizeof...(Larger) > 0)
            return launch_smallest<Larger...>(problem, buffers, length);
        else
            return SB_UNSUPPORTED;
    }
};

} // namespace sb::reference
