/* Which method sorts a warp's or a block's tile, and the shared memory that it needs. */
#ifndef SORTBENCH_DEVICE_METHODS_CUH
#define SORTBENCH_DEVICE_METHODS_CUH

#include <sortbench/device/odd_even.cuh>
#include <sortbench/device/tile_sorts.cuh>

namespace sortbench::detail {

struct Automatic {};

template <class Method>
constexpr bool is_network =
    std::is_same_v<Method, Bitonic> || std::is_same_v<Method, OddEvenTransposition> ||
    std::is_same_v<Method, OddEvenMerge>;

constexpr size_t most_static_shared_bytes = size_t{48} * 1024;

/* K of a sort that is not a top-k. */
constexpr int every_item = INT32_MAX;

/* A Network's sort() or select(), as the work for with_items(). */
template <class Network, int K, class Team>
struct NetworkWork {
    const Team &team;

    template <class Items, class By>
    SB_DEVICE void operator()(Items &items, const By &by) const {
        if constexpr (K == every_item)
            Network::sort(items, team, by);
        else
            Network::template select<K>(items, team, by);
    }
};

template <class Network, int K, int Count, class Key, class Value, class Order, class Team>
SB_DEVICE void run_network(Key *keys, Value *values, const Order &order, int count,
                           const Team &team) {
    constexpr bool fits = K == every_item || (K >= 1 && K <= Team::max_size * Count);
    static_assert(fits, "K must be at least 1, and at most the number of items in the tile.");
    if constexpr (fits)
        with_items<NetworkForm<Key, Value, Order>>(
            keys, values, [](int i) { return i; }, order,
            Filling<Count>{greater(count, 0), team.rank}, NetworkWork<Network, K, Team>{team});
}

template <int Lanes, class Network, int K, int Count, class Key, class Value, class Order>
SB_DEVICE void run_in_warp(Key *keys, Value *values, const Order &order, int count) {
    constexpr bool fits = is_power_of_two(Lanes) && Lanes <= warp_size;
    static_assert(fits, "A warp sort needs a power of two of lanes, and no more than a warp has.");
    static_assert(is_network<Network>, "A warp sort has no storage, so its method must be Bitonic, "
                                       "OddEvenMerge or OddEvenTransposition.");
    if constexpr (fits && is_network<Network>)
        run_network<Network, K, Count>(keys, values, order, count, WarpTeam<Lanes>(Lanes));
}

template <int Threads>
struct CallerMemory {
    static constexpr int part = Threads;

    uint32_t *start;

    SB_DEVICE uint32_t *words() const { return start; }
};

/* The shared memory of one sort by Threads threads. It has no constructor, and holds nothing
 * between calls. */
template <class Key, class Value, int Threads, int Count, class Method>
class TileStorage {
    static_assert(Threads >= 1 && Threads <= 1024, "A block sort needs 1 to 1,024 threads.");
    static_assert(Count >= 1, "A thread must have at least one item.");
    static_assert(!is_network<Method> || is_power_of_two(Threads),
                  "A sorting network needs a power of two of threads. MergeSort takes any number.");

    using Item = typename AsBytes<Key, Value>::Item;
    static constexpr bool chooses = std::is_same_v<Method, Automatic>;

    /* Room to turn a square, or else for one round of an exchange between warps. */
    static constexpr bool turns =
        is_number<Key> && sizeof(Item) == 4 && Count == 32 && Threads >= 32 && Threads <= 256;
    static constexpr int network_words =
        turns ? square_pitch<32>
        : Threads <= min_warp_size
            ? 0
            : lesser(round_up(Count * words_in<Item>, 4), Threads <= 512 ? 16 : 8);
    static constexpr bool has_network = is_network<Method> || (chooses && is_power_of_two(Threads));

    /* Automatic does without a merge sort that a __shared__ variable could not hold. */
    using TileMethod = std::conditional_t<chooses || is_network<Method>, MergeSort, Method>;
    static constexpr size_t tile_bytes = TileMethod::template bytes<Item, Threads, Count>;
    static constexpr bool has_tile =
        !has_network || (chooses && tile_bytes <= most_static_shared_bytes);

    static constexpr size_t bytes = greater(
        has_network ? sizeof(uint32_t) * Threads * network_words : 0, has_tile ? tile_bytes : 0);

    Vector vectors[greater(divide_up(bytes, sizeof(Vector)), 1)];

public:
    template <int CallerThreads, int K, int CallerCount, class Order>
    SB_DEVICE void run(Key *keys, Value *values, const Order &order, int count) {
        static_assert(CallerThreads == Threads && CallerCount == Count,
                      "The storage must be declared for the same numbers of threads and items.");
        constexpr bool selects = K != every_item;
        static_assert(
            !selects || (has_network && (chooses || std::is_same_v<Method, Bitonic>)),
            "A top-k needs a power of two of threads, and storage for Automatic or Bitonic.");
        if constexpr (has_network && (selects || !has_tile || sorts_as_words<Key, Value, Order>)) {
            using Team = BasicTeam<Threads, network_words, CallerMemory<Threads>>;
            const Team team(Threads, {reinterpret_cast<uint32_t *>(vectors)});
            run_network<std::conditional_t<chooses || selects, Bitonic, Method>, K, Count>(
                keys, values, order, count, team);
            if constexpr (turns)
                team.sync(); /* a transpose waits only for its own warp */
        } else {
            with_items<AsBytes<Key, Value>>(
                keys, values, [](int i) { return i; }, order,
                Filling<Count>{greater(count, 0), index_in_part<Threads>()},
                [&](auto &items, const auto &by) {
                    TileMethod::template sort<Threads>(items, vectors, by);
                });
        }
    }
};

} // namespace sortbench::detail

#endif
