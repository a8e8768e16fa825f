/* rocPRIM's warp and block sorts as tiles for tile_sort.cuh. They are not stable, so they take
 * keys in whatever arrangement loads fastest, and leave each thread with consecutive ones. */
#pragma once

#include "algos/reference/rocprim/rocprim.cuh"
#include "algos/reference/tile_sort.cuh"

#include <rocprim/block/block_load_func.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_sort.hpp>
#include <rocprim/block/block_store_func.hpp>
#include <rocprim/warp/warp_scan.hpp>
#include <rocprim/warp/warp_sort.hpp>

namespace sb::reference {

/* Not in place, since restore_tied_values() reads the input after the output is written. */
constexpr uint32_t network_buffers = SB_BIT(SB_BUFFERS_KEEP) | SB_BIT(SB_BUFFERS_DOUBLE);

template <class Value>
using RocprimValue = std::conditional_t<has_values<Value>, Value, rocprim::empty_type>;

template <int THREADS, int ITEMS, int ROWS_PER_BLOCK, template <class, class> class Sort,
          class Scan>
struct NetworkTile {
    static constexpr int threads = THREADS, items = ITEMS, rows_per_block = ROWS_PER_BLOCK;
    static constexpr Pad pad = Pad::infinity;

    template <class Key, class Value>
    union Storage {
        typename Sort<Key, RocprimValue<Value>>::storage_type sort;
        typename Scan::storage_type scan;
    };

    template <class Key, class Value>
    __device__ static void sort(const Row<Key, Value> &row, Storage<Key, Value> &storage) {
        Key keys[ITEMS];
        load(row.keys_in, keys, row.length, row.mirror(row.pad()));
        row.mirror(keys);
        if constexpr (has_values<Value>) {
            Value values[ITEMS];
            if (row.values_in) {
                load(row.values_in, values, row.length, Value{});
            } else {
#pragma unroll
                for (unsigned i = 0; i < ITEMS; i++)
                    values[i] = i * THREADS + thread();
            }
            Sort<Key, Value>().sort(keys, values, storage.sort, Precedes<false>{});
            store(row.values_out, values, row.length);
            __syncthreads();
            if (row.length < THREADS * ITEMS)
                restore_tied_values(row, storage.scan);
        } else {
            Sort<Key, rocprim::empty_type>().sort(keys, storage.sort, Precedes<false>{});
        }
        row.mirror(keys);
        store(row.keys_out, keys, row.length);
    }

private:
    __device__ static unsigned thread() {
        return threadIdx.x % THREADS;
    }

    template <class T>
    __device__ static void load(const T *from, T (&items)[ITEMS], int length, T filler) {
        rocprim::block_load_direct_striped<THREADS>(thread(), from, items,
                                                    static_cast<unsigned>(length), filler);
    }

    template <class T>
    __device__ static void store(T *to, T (&items)[ITEMS], int length) {
        const bool aligned = reinterpret_cast<uintptr_t>(to) % sizeof items == 0;
        if (aligned && static_cast<int>(thread() + 1) * ITEMS <= length)
            rocprim::block_store_direct_blocked_vectorized(thread(), to, items);
        else
            rocprim::block_store_direct_blocked(thread(), to, items, static_cast<unsigned>(length));
    }

    /* Real keys that tie with the pad end the row, but the network may have given their places
     * to pads. Those keys are all alike, so writing their values there in any order mends it. */
    template <class Key, class Value>
    __device__ static void restore_tied_values(const Row<Key, Value> &row,
                                               typename Scan::storage_type &storage) {
        const auto ties = [&](int i) { return row.mirror(row.keys_in[i]) == row.pad(); };
        int own = 0;
        for (int i = static_cast<int>(thread()); i < row.length; i += THREADS)
            own += ties(i);
        int placed = 0;
        Scan().exclusive_scan(own, placed, 0, storage);
        for (int i = static_cast<int>(thread()); own > 0 && i < row.length; i += THREADS) {
            if (ties(i))
                row.values_out[row.length - ++placed] = row.values_in ? row.values_in[i] : Value(i);
        }
    }
};

template <int THREADS, int ITEMS>
struct Networks {
    template <class Key, class Value>
    using InWarp = rocprim::warp_sort<Key, THREADS, Value>;
    template <class Key, class Value>
    using InBlock = rocprim::block_sort<Key, THREADS, ITEMS, Value>;
};

template <int THREADS, int ITEMS>
using WarpTile =
    NetworkTile<THREADS, ITEMS, 256 / THREADS, Networks<THREADS, ITEMS>::template InWarp,
                rocprim::warp_scan<int, THREADS>>;

template <int THREADS, int ITEMS>
using BlockTile = NetworkTile<THREADS, ITEMS, 1, Networks<THREADS, ITEMS>::template InBlock,
                              rocprim::block_scan<int, THREADS>>;

} // namespace sb::reference
