/* Two ways to spread a range of words over some bins. Neither ever puts a greater word in an
 * earlier bin, so a poor choice costs time and not order. */
#ifndef SB_ALGOS_BUCKET_SCALE_CUH
#define SB_ALGOS_BUCKET_SCALE_CUH

#include "algos/primitives/block_reduce.cuh"
#include "algos/primitives/memory.cuh"

namespace sb::SB_TARGET {

/* Linear in the word, which suits integers, and floats within an octave or two. */
template <class Key>
struct BitScale {
    Key low;
    int up;
    uint32_t factor, power; /* 2^up, since a multiplication can subtract `low` as well */

    BitScale() = default;
    SB_DEVICE BitScale(Bounds<Key> bounds, uint32_t bins)
        : low(bounds.low), up(8 * int{sizeof(Key)} - greater(bounds.width(), 1)) {
        power = settled(1U << up % 32);
        const float span = float(greater(fraction(bounds.high), 1U << 31));
        factor = uint32_t(float(bins - 1) * 0x1p32F / span);
    }

    SB_DEVICE uint32_t operator()(Key word) const { return high_product(fraction(word), factor); }

    /* Whether no two words share a bin. */
    SB_DEVICE bool is_exact() const {
        const int shift = up - 8 * int{sizeof(Key) - sizeof(uint32_t)};
        return shift >= 0 && uint64_t{factor} << shift >> 32;
    }

private:
    SB_DEVICE uint32_t fraction(Key word) const {
        if constexpr (sizeof(Key) == sizeof(uint32_t))
            return word * power + -(low << up);
        else
            return narrow<uint32_t>(Key(word - low) << up);
    }
};

/* Linear in a float's value. Most of the words between -1 and 1 stand for next to nothing. */
template <class Key>
struct ValueScale {
    float origin, slope;

    ValueScale() = default;
    SB_DEVICE ValueScale(Bounds<Key> bounds, uint32_t bins)
        : origin(value(bounds.low)), slope(float(bins - 1) / (value(bounds.high) - origin)) {}

    SB_DEVICE static bool may_suit(Bounds<Key> bounds, const KeyCodec<Key> &codec) {
        constexpr int two_octaves = sizeof(Key) == sizeof(float) ? 24 : 53;
        return codec.flip_if_negative && bounds.width() > two_octaves;
    }

    /* An infinity or a NaN in the range leaves no slope. */
    SB_DEVICE bool is_usable() const { return slope > 0x1p-100F && slope < 0x1p100F; }

    SB_DEVICE uint32_t operator()(Key word) const {
        return uint32_t((value(word) - origin) * slope);
    }

private:
    /* Descending words stand for the keys negated, which serves as well. */
    SB_DEVICE static float value(Key word) {
        using Float = std::conditional_t<sizeof(Key) == sizeof(float), float, double>;
        constexpr int top = 8 * sizeof(Key) - 1;
        const auto positive = Key(std::make_signed_t<Key>(word) >> top);
        return float(bit_cast<Float>(Key(word ^ (~positive | Key{1} << top))));
    }
};

} // namespace sb::SB_TARGET

#endif
