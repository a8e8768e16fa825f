/* A block's stable ranking of a tile by one digit of its keys.
 *
 * Each warp holds a contiguous piece of the tile, striped over its lanes. It counts its digits; a
 * scan turns the counts into the first slot of each warp's keys of each digit; then the warp
 * hands out those slots in order, finding the lanes that share a digit with one ballot a bit. */
#ifndef SORTBENCH_DEVICE_RANKER_CUH
#define SORTBENCH_DEVICE_RANKER_CUH

#include <sortbench/device/scan.cuh>

namespace SB_LAYER {

constexpr int digit_bits = 8;
constexpr int radix = 1 << digit_bits;

/* Where a tile's keys of one digit lie once it is sorted. Thread d learns that of digit d. */
struct Bin {
    uint32_t start, count;
};

/* Lives in shared memory, with a row for each warp. A block, or each Part of one, calls the members
 * in order, and must have a thread for every digit. */
template <int MaxThreads, int Bits = digit_bits, int Part = 0>
struct DigitRanker {
    static constexpr int digit_count = 1 << Bits;

    BlockScan<uint32_t, digit_count, Part> digit_scan;
    uint32_t slots[size_t{MaxThreads / min_warp_size}][size_t{digit_count}];

    static constexpr size_t bytes_for(int threads) {
        return sizeof(DigitRanker) -
               size_t((MaxThreads - threads) / min_warp_size) * sizeof slots[0];
    }

    SB_DEVICE void clear() {
        repeat<digit_count / warp_size>(
            [&](int i) { slots[warp_index<Part>()][i * warp_size + lane_index()] = 0; });
        sync_warp();
    }

    template <int Count>
    SB_DEVICE void count(const Array<uint32_t, Count> &digits) {
        repeat<Count>([&](int i) { atomic_add(&slots[warp_index<Part>()][digits[i]], 1); });
    }

    /* Thread d calls announce(count of digit d) at the earliest moment. */
    template <class Announce>
    SB_DEVICE Bin scan(int threads, Announce announce) {
        sync_block();
        const int digit = index_in_part<Part>();
        Bin bin = {0, 0};
        if (digit < digit_count) {
            for (int warp = 0; warp < threads / warp_size; warp++)
                bin.count += slots[warp][digit];
            announce(bin.count);
        }
        bin.start = digit_scan.exclusive_sum(bin.count);
        if (digit < digit_count) {
            uint32_t next = bin.start;
            for (int warp = 0; warp < threads / warp_size; warp++) {
                const uint32_t held = slots[warp][digit];
                slots[warp][digit] = next;
                next += held;
            }
        }
        sync_block();
        return bin;
    }

    /* The slot of each lane's next key in the sorted tile. */
    SB_DEVICE uint32_t place(uint32_t digit) {
        uint32_t *next = &slots[warp_index<Part>()][digit];
        const LaneMask peers = match_low_bits<Bits>(digit);
        const uint32_t slot = *next + uint32_t(count_ones(LaneMask(peers & lanes_below())));
        sync_warp();
        if ((peers & ~lanes_below() << 1) == 0)
            *next = slot + 1;
        sync_warp();
        return slot;
    }

    /* All of the above. */
    template <int Count>
    SB_DEVICE Array<uint32_t, Count> rank(const Array<uint32_t, Count> &digits, int threads) {
        clear();
        count(digits);
        scan(threads, [](uint32_t) {});
        return generate<Count>([&](int i) { return place(digits[i]); });
    }
};

/* Each item i goes to buffer[to(i)], and is replaced by buffer[from(i)]. It opens with a barrier,
 * so the buffer may share its memory with a ranker. */
template <class T, int Count, class To, class From>
SB_DEVICE void permute(Array<T, Count> &items, T *buffer, To to, From from) {
    sync_block();
    repeat<Count>([&](int i) { buffer[to(i)] = items[i]; });
    sync_block();
    repeat<Count>([&](int i) { items[i] = buffer[from(i)]; });
}

} // namespace SB_LAYER

#endif
