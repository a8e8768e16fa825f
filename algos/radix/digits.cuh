/* The 8-bit digits of encoded keys, as a DigitRanker takes them. */
#ifndef SB_ALGOS_RADIX_DIGITS_CUH
#define SB_ALGOS_RADIX_DIGITS_CUH

#include "algos/primitives/memory.cuh"
#include "algos/primitives/scan.cuh"

#include <sortbench/device/ranker.cuh>

namespace sb::SB_TARGET {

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

} // namespace sb::SB_TARGET

#endif
