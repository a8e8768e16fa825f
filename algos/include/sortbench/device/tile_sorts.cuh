/* The two sorts that hold a whole tile in shared memory. Both are stable without numbering their
 * items, and neither needs a power of two of threads. */
#ifndef SORTBENCH_DEVICE_TILE_SORTS_CUH
#define SORTBENCH_DEVICE_TILE_SORTS_CUH

#include <sortbench/device/bitonic.cuh>
#include <sortbench/device/items.cuh>
#include <sortbench/device/ranker.cuh>

namespace sortbench::detail {

struct NoMemory {
    static constexpr int part = 0;
};

template <int Lanes>
using WarpTeam = BasicTeam<Lanes, 0, NoMemory>;

/* Waits for this thread's aligned group of `size`, in a tile of Threads. */
template <int Threads>
SB_DEVICE void sync_group(int size) {
    size <= lesser(Threads & -Threads, min_warp_size) ? sync_warp() : sync_block();
}

/* Threads' items lie an odd number of slots apart, so that they fall in different banks. */
template <int Count>
constexpr int tile_pitch = Count | 1;

template <int Count>
SB_DEVICE int slot_of(int position) {
    return Count % 2 ? position : position + int(unsigned(position) / Count);
}

/* Merges runs in pairs. Each thread finds where its outputs begin in the two runs by a binary
 * search, and merges from there. A level moves an item once, where a network's moves it at every
 * stride, so this wins when items are wide or comparisons dear. */
struct MergeSort {
    template <class Item, int Threads, int Count>
    static constexpr size_t bytes = sizeof(Item) * (size_t{Threads} * tile_pitch<Count>);

    template <int Threads, class Item, int Count, class Key, class Order>
    SB_DEVICE static void sort(Array<Item, Count> &items, void *memory,
                               const ByComparator<Key, Order, false, Count> &by) {
        constexpr int lanes = lesser(Threads & -Threads, network_lanes<Key, Order, Count>);
        if constexpr (is_stable<Order>) {
            repeat<Count>([&](int round) {
                repeat<Count - 1>([&](int i) {
                    if (i % 2 == round % 2)
                        by.order(items, i, i + 1);
                });
            });
        } else {
            Bitonic::sort(
                items, WarpTeam<lanes>(lanes),
                ByComparator<Key, Order, false, Count>{by.less, by.filling.of_group(lanes)});
        }

        Item *tile = static_cast<Item *>(memory);
        SB_NO_UNROLL
        for (int half = lanes; half < Threads; half *= 2) {
            repeat<Count>([&](int i) { tile[by.filling.rank * tile_pitch<Count> + i] = items[i]; });
            sync_group<Threads>(2 * half);
            merge<Threads>(items, tile, half, by);
            sync_group<Threads>(2 * half);
        }
    }

private:
    /* With few items a thread the searches are most of the cost, and a network does the first
     * levels sooner. It compares more often, so it goes furthest for an order that is known to be
     * cheap. */
    template <class Key, class Order, int Count>
    static constexpr int network_lanes = is_stable<Order> || Count > 8                ? 1
                                         : Count == 1 || is_numeric_order<Key, Order> ? 32
                                         : Count <= 4 ? 16 / power_of_two_from<Count>
                                                      : 1;

    template <int Threads, class Item, int Count, class By>
    SB_DEVICE static void merge(Array<Item, Count> &items, const Item *tile, int half,
                                const By &by) {
        const auto at = [&](int position) { return tile[slot_of<Count>(position)]; };
        const int rank = by.filling.rank, first_rank = rank & -2 * half;
        const int begin = first_rank * Count;
        const int count = greater(lesser(by.filling.count, Threads * Count), begin);
        const int middle = lesser((first_rank + half) * Count, count);
        const int end = lesser((first_rank + 2 * half) * Count, count);

        /* The places that this thread starts from, one in each run, add up to this. */
        const int sum = lesser(rank * Count, count) + middle;
        int left = greater(begin, sum - end);
        for (int most = lesser(middle, sum - middle); left < most;) {
            const int probe = int(unsigned(left + most) / 2);
            if (by.before(at(sum - 1 - probe), at(probe)))
                most = probe;
            else
                left = probe + 1;
        }

        /* What is read past the end of a run is ignored, but must lie in this group's slots. */
        const int last = lesser(first_rank + 2 * half, Threads) * Count - 1;
        const auto head = [&](int position) { return at(lesser(position, last)); };
        int right = sum - left;
        Item from_left = head(left), from_right = head(right);
        repeat<Count>([&](int i) {
            const bool takes_right =
                right < end && (left >= middle || by.before(from_right, from_left));
            items[i] = choose(takes_right, from_right, from_left);
            if (i + 1 < Count) {
                const Item next = head(takes_right ? ++right : ++left);
                copy_if(takes_right, from_right, next);
                copy_if(!takes_right, from_left, next);
            }
        });
    }
};

/* Least significant digit first. A digit has as many bits as give each of its values a thread. */
struct RadixSort {
    template <int Threads>
    static constexpr int bits = lesser(log2_up(Threads + 1) - 1, digit_bits);

    template <int Threads>
    using Ranker = DigitRanker<Threads, bits<Threads>, Threads>;

    template <class Item, int Threads, int Count>
    static constexpr size_t bytes = greater(sizeof(Item) * Threads * tile_pitch<Count>,
                                            sizeof(Ranker<round_up(Threads, min_warp_size)>));

    template <int Threads, class Item, int Count, class Key, class Order>
    SB_DEVICE static void sort(Array<Item, Count> &items, void *memory,
                               const ByComparator<Key, Order, false, Count> &by) {
        static_assert(is_numeric_order<Key, Order>,
                      "A radix sort takes only integers and floats, by Less or Greater.");
        static_assert(Threads % warp_size == 0, "A radix sort needs a whole number of warps.");
        if constexpr (is_numeric_order<Key, Order> && Threads % warp_size == 0)
            run_passes<Threads, NumberCodec<Key, Order>, Key>(items, memory, by.filling);
    }

private:
    template <int Threads, class Codec, class Key, class Item, int Count>
    SB_DEVICE static void run_passes(Array<Item, Count> &items, void *memory,
                                     Filling<Count> filling) {
        constexpr int step = bits<Threads>;
        constexpr uint32_t last_digit = (1U << step) - 1;
        Item *tile = static_cast<Item *>(memory);
        const auto blocked = [&](int i) { return filling.rank * tile_pitch<Count> + i; };
        const auto striped = [&](int i) {
            return (filling.rank & -warp_size) * Count + i * warp_size + lane_index();
        };

        permute(items, tile, blocked, [&](int i) { return slot_of<Count>(striped(i)); });
        SB_NO_UNROLL
        for (int shift = 0; shift < Codec::bits; shift += step) {
            /* Missing items come last, so with the last digit they stay there. */
            const auto digits = generate<Count>([&](int i) {
                if (filling.count != whole_tile && striped(i) >= filling.count)
                    return last_digit;
                return uint32_t(Codec::encode_ties(KeyOf<Key>(items[i]).key) >> shift) & last_digit;
            });
            sync_block();
            const auto slots = static_cast<Ranker<Threads> *>(memory)->rank(digits, Threads);
            const bool last = shift + step >= Codec::bits;
            permute(
                items, tile,
                [&](int i) { return last ? slot_of<Count>(int(slots[i])) : int(slots[i]); },
                [&](int i) { return last ? blocked(i) : striped(i); });
        }
        sync_block();
    }
};

} // namespace sortbench::detail

#endif
