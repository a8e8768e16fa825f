/* Sorts to call from inside your own kernel, for CUDA and HIP. It needs C++17 and no library.
 *
 *     __shared__ sortbench::BlockStorage<Hit, 128, 4> storage;
 *     Hit hits[4] = ...;
 *     sortbench::block_sort<128>(hits, storage, Nearer{}, count);
 *
 * A tile is N items from each of several threads, and item i of the thread of rank r is at
 * position r * N + i, before the sort and after. Keys and values are of any trivially copyable
 * type.
 *
 *   order   a strict weak order, called as order(a, b); Less; Greater; or stable(any of those)
 *   count   how many positions, from the first on, hold items. The rest are left as they are.
 *
 * All the threads of a tile pass the same order and count. docs/device.md has the details. */
#ifndef SORTBENCH_DEVICE_CUH
#define SORTBENCH_DEVICE_CUH

#include <sortbench/device/global_sort.cuh>

namespace sortbench {

using detail::whole_tile;

/* The methods. The last three need storage, and so are for blocks alone. */
using detail::Bitonic;
using detail::OddEvenMerge;
using detail::OddEvenTransposition;

using detail::Automatic;
using detail::MergeSort;
using detail::RadixSort;

/* Each Lanes consecutive lanes sort a tile. The whole warp must make the call together. */
template <int Lanes = 32, class Method = Bitonic, class T, int N, class Order = Less>
SB_DEVICE void warp_sort(T (&items)[N], Order order = {}, int count = whole_tile) {
    detail::run_in_warp<Lanes, Method, detail::every_item, N>(items, detail::no_values(), order,
                                                              count);
}

template <int Lanes = 32, class Method = Bitonic, class Key, class Value, int N, class Order = Less>
SB_DEVICE void warp_sort_pairs(Key (&keys)[N], Value (&values)[N], Order order = {},
                               int count = whole_tile) {
    detail::run_in_warp<Lanes, Method, detail::every_item, N>(keys, values, order, count);
}

/* The first K positions are as a sort would leave them, and the others up to `count` hold junk. */
template <int K, int Lanes = 32, class T, int N, class Order = Greater>
SB_DEVICE void warp_topk(T (&items)[N], Order order = {}, int count = whole_tile) {
    detail::run_in_warp<Lanes, Bitonic, K, N>(items, detail::no_values(), order, count);
}

template <int K, int Lanes = 32, class Key, class Value, int N, class Order = Greater>
SB_DEVICE void warp_topk_pairs(Key (&keys)[N], Value (&values)[N], Order order = {},
                               int count = whole_tile) {
    detail::run_in_warp<Lanes, Bitonic, K, N>(keys, values, order, count);
}

/* Shared memory for one tile. Its type chooses the method. */
template <class T, int Threads, int N, class Method = Automatic>
using BlockStorage = detail::TileStorage<T, detail::NoValues, Threads, N, Method>;

template <class Key, class Value, int Threads, int N, class Method = Automatic>
using BlockPairStorage = detail::TileStorage<Key, Value, Threads, N, Method>;

/* Each Threads consecutive threads sort a tile, in storage of their own. The whole block must make
 * the call together. When it returns, the storage is free for any use. */
template <int Threads, class T, int N, int ForThreads, int ForN, class Method, class Order = Less>
SB_DEVICE void block_sort(T (&items)[N], BlockStorage<T, ForThreads, ForN, Method> &storage,
                          Order order = {}, int count = whole_tile) {
    storage.template run<Threads, detail::every_item, N>(items, detail::no_values(), order, count);
}

template <int Threads, class Key, class Value, int N, int ForThreads, int ForN, class Method,
          class Order = Less>
SB_DEVICE void block_sort_pairs(Key (&keys)[N], Value (&values)[N],
                                BlockPairStorage<Key, Value, ForThreads, ForN, Method> &storage,
                                Order order = {}, int count = whole_tile) {
    storage.template run<Threads, detail::every_item, N>(keys, values, order, count);
}

template <int K, int Threads, class T, int N, int ForThreads, int ForN, class Method,
          class Order = Greater>
SB_DEVICE void block_topk(T (&items)[N], BlockStorage<T, ForThreads, ForN, Method> &storage,
                          Order order = {}, int count = whole_tile) {
    storage.template run<Threads, K, N>(items, detail::no_values(), order, count);
}

template <int K, int Threads, class Key, class Value, int N, int ForThreads, int ForN, class Method,
          class Order = Greater>
SB_DEVICE void block_topk_pairs(Key (&keys)[N], Value (&values)[N],
                                BlockPairStorage<Key, Value, ForThreads, ForN, Method> &storage,
                                Order order = {}, int count = whole_tile) {
    storage.template run<Threads, K, N>(keys, values, order, count);
}

/* From the host: enqueues a sort of an array in device memory, in place and with no scratch. It
 * returns the cudaError_t or hipError_t of the first launch that fails. */
template <class T, class Order = Less>
detail::Status global_sort(T *items, size_t count, Order order = {}, detail::Stream stream = {}) {
    return detail::run_in_grid(items, detail::no_values(), count, order, stream);
}

template <class Key, class Value, class Order = Less>
detail::Status global_sort_pairs(Key *keys, Value *values, size_t count, Order order = {},
                                 detail::Stream stream = {}) {
    return detail::run_in_grid(keys, values, count, order, stream);
}

} // namespace sortbench

#endif
