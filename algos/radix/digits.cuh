/* The 8-bit digits of encoded keys, and a block's stable ranking of a tile by them.
 *
 * Each warp holds a contiguous piece of the tile, striped over its lanes. It counts its digits; a
 * scan turns the counts into the first slot of each warp's keys of each digit; then the warp
 * hands out those slots in order, finding the lanes that share a digit with one ballot a bit. */
#ifndef SB_ALGOS_RADIX_DIGITS_CUH
#define SB_ALGOS_RADIX_DIGITS_CUH

#include "algos/primitives/memory.cuh"
#include "algos/primitives/scan.cuh"

namespace sb::SB_TARGET {

constexpr int digit_bits = 8;
constexpr int radix = 1 << digit_bits;

/* An empty bit range still takes one pass, in which all digits tie, to copy its input. */
SB_HOST_DEVICE int passes_for(int bits) {
    return greater(divide_up(bits, digit_bits), 1);
}

template <class Word>
SB_HOST_DEVICE int passes_for(const KeyCodec<Word> &codec) {
    return passes_for(codec.end_bit - codec.begin_bit);
}

/* Past the last compared bit, all digits tie. */
struct Digit {
    int shift;
    uint32_t mask;

    template <class Word>
    SB_DEVICE Digit(const KeyCodec<Word> &codec, int pass) {
        const int begin = codec.begin_bit + pass * digit_bits;
        mask = (1U << lesser(greater(codec.end_bit - begin, 0), digit_bits)) - 1;
        shift = mask ? begin : 0;
    }

    template <class Word>
    SB_DEVICE uint32_t of(Word word) const {
        return uint32_t(word >> shift) & mask;
    }

    template <class Word, int Count>
    SB_DEVICE Array<uint32_t, Count> of(const Array<Word, Count> &words,
                                        const KeyCodec<Word> &codec) const {
        if (codec.float_ties)
            return generate<Count>([&](int i) { return of(codec.merge_ties(words[i])); });
        return generate<Count>([&](int i) { return of(words[i]); });
    }
};

template <int Count>
using WarpShare = Share<Count, warp_size>;

template <int Count>
SB_DEVICE WarpShare<Count> warp_share_of(Range tile) {
    return {tile, warp_index() * warp_size * Count + lane_index()};
}

/* Missing keys come last in a tile, so with the last digit they stay there. */
template <int Count>
SB_DEVICE void send_missing_last(Array<uint32_t, Count> &digits, const WarpShare<Count> &share) {
    if (!share.has(Count - 1))
        repeat<Count>([&](int i) { digits[i] = share.has(i) ? digits[i] : radix - 1; });
}

template <int Count>
SB_DEVICE void tally(uint32_t *histogram, const Array<uint32_t, Count> &digits,
                     const WarpShare<Count> &share) {
    if (share.has(Count - 1))
        return repeat<Count>([&](int i) { atomic_add(&histogram[digits[i]], 1); });
    repeat<Count>([&](int i) {
        if (share.has(i))
            atomic_add(&histogram[digits[i]], 1);
    });
}

/* Where a tile's keys of one digit lie once it is sorted. Thread d learns that of digit d. */
struct Bin {
    uint32_t start, count;
};

/* Lives in shared memory, with a row for each of the block's warps. A block of at least `radix`
 * threads calls the members in order. */
template <int MaxThreads>
struct DigitRanker {
    BlockScan<uint32_t, radix> digit_scan;
    uint32_t slots[size_t{MaxThreads / min_warp_size}][radix];

    static constexpr size_t bytes_for(int threads) {
        return sizeof(DigitRanker) -
               size_t((MaxThreads - threads) / min_warp_size) * sizeof slots[0];
    }

    SB_DEVICE void clear() {
        repeat<radix / warp_size>(
            [&](int i) { slots[warp_index()][i * warp_size + lane_index()] = 0; });
        sync_warp();
    }

    template <int Count>
    SB_DEVICE void count(const Array<uint32_t, Count> &digits) {
        repeat<Count>([&](int i) { atomic_add(&slots[warp_index()][digits[i]], 1); });
    }

    /* Thread d calls announce(count of digit d) at the earliest moment. */
    template <class Announce>
    SB_DEVICE Bin scan(int threads, Announce announce) {
        sync_block();
        const int digit = thread_index();
        Bin bin = {0, 0};
        if (digit < radix) {
            for (int warp = 0; warp < threads / warp_size; warp++)
                bin.count += slots[warp][digit];
            announce(bin.count);
        }
        bin.start = digit_scan.exclusive_sum(bin.count);
        if (digit < radix) {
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
        uint32_t *next = &slots[warp_index()][digit];
        const LaneMask peers = match_low_bits<digit_bits>(digit);
        const uint32_t slot = *next + uint32_t(count_ones(LaneMask(peers & lanes_below())));
        sync_warp();
        if ((peers & ~lanes_below() << 1) == 0)
            *next = slot + 1;
        sync_warp();
        return slot;
    }
};

} // namespace sb::SB_TARGET

#endif
