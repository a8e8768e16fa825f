/* A bitonic network over an array in global memory. One launch sorts tiles. Then each doubling runs
 * its long strides in passes, and finishes within the tiles. */
#ifndef SORTBENCH_DEVICE_GLOBAL_SORT_CUH
#define SORTBENCH_DEVICE_GLOBAL_SORT_CUH

#include <sortbench/device/long_strides.cuh>
#include <sortbench/device/methods.cuh>

namespace sortbench::detail {

template <class Key, class Value, class Order>
struct GlobalSort {
    static_assert(std::is_trivially_copyable_v<Key>, "The keys must be trivially copyable.");
    static_assert(std::is_trivially_copyable_v<Value>, "The values must be trivially copyable.");
    static_assert(!is_stable<Order>, "A global sort has no scratch, so it cannot be stable.");

    using Form = NetworkForm<Key, Value, Order>;
    static constexpr size_t item_bytes = sizeof(typename Form::Item);
    static constexpr int strides = item_bytes <= 16 ? 3 : item_bytes <= 48 ? 2 : 1;
    using Pass = LongStrides<strides>;
    static constexpr int threads = 256, count = Pass::count, tile = threads * count;
    static constexpr int words_a_thread = 16;

    Stored<Key> *keys;
    Stored<Value> *values;
    uint64_t length;
    Order order;
};

template <class Sort>
__global__ void __launch_bounds__(Sort::threads) within_tiles(Sort sort, bool unsorted) {
    __shared__ Vector memory[Sort::threads * Sort::words_a_thread / 4];
    const BasicTeam<Sort::threads, Sort::words_a_thread, CallerMemory<Sort::threads>> team(
        Sort::threads, {reinterpret_cast<uint32_t *>(memory)});
    const uint64_t begin = uint64_t{blockIdx.x} * Sort::tile;
    const uint64_t first = begin + unsigned(team.rank * Sort::count);
    with_items<typename Sort::Form>(
        sort.keys, sort.values, [&](int i) { return first + unsigned(i); }, sort.order,
        Filling<Sort::count>{int(lesser(sort.length - begin, Sort::tile)), team.rank},
        [&](auto &items, const auto &by) {
            unsorted ? Bitonic::sort(items, team, by)
                     : Bitonic::finish_merge(items, team, Sort::threads / 2, by);
        });
}

template <class Sort>
__global__ void __launch_bounds__(Sort::threads) across_tiles(Sort sort, typename Sort::Pass pass) {
    const auto index = pass.indices_of(uint64_t{blockIdx.x} * Sort::threads + threadIdx.x);
    int held = 0;
    repeat<Sort::count>([&](int i) { held += index(i) < sort.length; });
    with_items<typename Sort::Form>(sort.keys, sort.values, index, sort.order,
                                    Filling<Sort::count>{held, 0},
                                    [&](auto &items, const auto &by) { pass.compare(items, by); });
}

#ifdef __HIP__
using Stream = hipStream_t;
using Status = hipError_t;

inline Status launch_status() {
    return hipGetLastError();
}
#else
using Stream = cudaStream_t;
using Status = cudaError_t;

inline Status launch_status() {
    return cudaGetLastError();
}
#endif

template <class Key, class Value, class Order>
Status run_in_grid(Key *keys, Value *values, uint64_t length, const Order &order, Stream stream) {
    using Sort = GlobalSort<Key, Value, Order>;
    if (length < 2)
        return Status{};
    const Sort sort = {reinterpret_cast<Stored<Key> *>(keys),
                       reinterpret_cast<Stored<Value> *>(values), length, order};
    /* Too many blocks become none, which the launch refuses. */
    const auto grid = [](uint64_t blocks) { return blocks <= INT32_MAX ? unsigned(blocks) : 0; };
    const auto within = [&](bool unsorted) {
        within_tiles<<<grid((length - 1) / Sort::tile + 1), Sort::threads, 0, stream>>>(sort,
                                                                                        unsorted);
        return launch_status();
    };
    const auto across = [&](typename Sort::Pass pass, uint64_t threads) {
        across_tiles<<<grid(threads / Sort::threads), Sort::threads, 0, stream>>>(sort, pass);
        return launch_status();
    };
    if (const Status failure = within(true); failure != Status{})
        return failure;
    return Sort::Pass::merge_tiles(length, log2_up(Sort::tile), across,
                                   [&] { return within(false); });
}

} // namespace sortbench::detail

#endif
