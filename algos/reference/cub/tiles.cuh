/* CUB's warp and block sorts as tiles for tile_sort.cuh. All are stable, so they need each thread
 * to hold consecutive keys; loads and stores are transposed in shared memory to stay coalesced. */
#pragma once

#include "algos/reference/tile_sort.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>

namespace sb::reference {

template <class Value>
using CubValue = std::conditional_t<has_values<Value>, Value, cub::NullType>;

/* THREADS lanes of a warp sort a row. */
template <int THREADS, int ITEMS>
struct Lanes {
    static constexpr int threads = THREADS, items = ITEMS, rows_per_block = 128 / THREADS;

    template <class T>
    using Load = cub::WarpLoad<T, ITEMS, cub::WARP_LOAD_TRANSPOSE, THREADS>;
    template <class T>
    using Store = cub::WarpStore<T, ITEMS, cub::WARP_STORE_TRANSPOSE, THREADS>;
    template <class Key, class Value>
    using MergeSort = cub::WarpMergeSort<Key, ITEMS, THREADS, CubValue<Value>>;

    __device__ static void sync() { __syncwarp(); }
};

/* A block sorts a row. */
template <int THREADS, int ITEMS>
struct Block {
    static constexpr int threads = THREADS, items = ITEMS, rows_per_block = 1;

    template <class T>
    using Load = cub::BlockLoad<T, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    template <class T>
    using Store = cub::BlockStore<T, THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;
    template <class Key, class Value>
    using MergeSort = cub::BlockMergeSort<Key, THREADS, ITEMS, CubValue<Value>>;

    __device__ static void sync() { __syncthreads(); }
};

template <class Group, class Sort, class Key, class Value>
union TileStorage {
    typename Group::template Load<Key>::TempStorage load_keys;
    typename Group::template Load<Value>::TempStorage load_values;
    typename Sort::TempStorage sort;
    typename Group::template Store<Key>::TempStorage store_keys;
    typename Group::template Store<Value>::TempStorage store_values;
};

template <class Group, class Key, class Value, class Storage>
__device__ void load_row(const Row<Key, Value> &row, Key (&keys)[Group::items],
                         CubValue<Value> (&values)[Group::items], Storage &storage) {
    typename Group::template Load<Key>(storage.load_keys)
        .Load(row.keys_in, keys, row.length, row.mirror(row.pad()));
    row.mirror(keys);
    Group::sync();
    if constexpr (has_values<Value>) {
        if (row.values_in) {
            typename Group::template Load<Value>(storage.load_values)
                .Load(row.values_in, values, row.length, Value{});
            Group::sync();
        } else {
#pragma unroll
            for (int i = 0; i < Group::items; i++)
                values[i] = threadIdx.x % Group::threads * Group::items + i;
        }
    }
}

/* An odd number of items keeps the merges free of bank conflicts. */
template <class Group>
struct MergeTile : Group {
    static constexpr Pad pad = Pad::infinity;

    template <class Key, class Value>
    using Sort = typename Group::template MergeSort<Key, Value>;
    template <class Key, class Value>
    using Storage = TileStorage<Group, Sort<Key, Value>, Key, Value>;

    template <class Key, class Value>
    __device__ static void sort(const Row<Key, Value> &row, Storage<Key, Value> &storage) {
        Key keys[Group::items];
        CubValue<Value> values[Group::items];
        load_row<Group>(row, keys, values, storage);
        Sort<Key, Value>(storage.sort)
            .StableSort(keys, values, Precedes<false>{}, row.length, row.pad());
        row.mirror(keys);
        Group::sync();
        typename Group::template Store<Key>(storage.store_keys)
            .Store(row.keys_out, keys, row.length);
        if constexpr (has_values<Value>) {
            Group::sync();
            typename Group::template Store<Value>(storage.store_values)
                .Store(row.values_out, values, row.length);
        }
    }
};

/* The sort is stable, so the pads stay behind any real keys that they tie with. */
template <class Group, int DIGIT_BITS>
struct RadixTile : Group {
    static constexpr Pad pad = Pad::last_nan;

    template <class Key, class Value>
    using Sort =
        cub::BlockRadixSort<Key, Group::threads, Group::items, CubValue<Value>, DIGIT_BITS>;
    template <class Key, class Value>
    using Storage = TileStorage<Group, Sort<Key, Value>, Key, Value>;

    template <class Key, class Value>
    __device__ static void sort(const Row<Key, Value> &row, Storage<Key, Value> &storage) {
        Key keys[Group::items];
        CubValue<Value> values[Group::items];
        load_row<Group>(row, keys, values, storage);
        Sort<Key, Value>(storage.sort)
            .SortBlockedToStriped(keys, values, row.begin_bit, row.end_bit);
        row.mirror(keys);
        const auto thread = static_cast<int>(threadIdx.x);
        cub::StoreDirectStriped<Group::threads>(thread, row.keys_out, keys, row.length);
        if constexpr (has_values<Value>)
            cub::StoreDirectStriped<Group::threads>(thread, row.values_out, values, row.length);
    }
};

} // namespace sb::reference
