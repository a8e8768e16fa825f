/* The orders that the sorts know by name, and the words into which those orders turn numbers. */
#ifndef SORTBENCH_DEVICE_ORDERS_CUH
#define SORTBENCH_DEVICE_ORDERS_CUH

#include <sortbench/device/arrays.cuh>

namespace sortbench {

/* By operator<. A float's NaNs come after its infinity, and tie with one another. */
struct Less {
    template <class T>
    SB_DEVICE bool operator()(const T &a, const T &b) const {
        if constexpr (std::is_floating_point_v<T>)
            return !(a >= b) && a >= a; /* NOLINT(misc-redundant-expression): false for a NaN */
        else
            return a < b;
    }
};

/* The reverse of Less. */
struct Greater {
    template <class T>
    SB_DEVICE bool operator()(const T &a, const T &b) const {
        return Less{}(b, a);
    }
};

/* The same order, in which equivalent keys stay in the order that they came in. */
template <class Order = Less>
struct Stable {
    Order order;
};

template <class Order = Less>
SB_DEVICE Stable<Order> stable(Order order = {}) {
    return {order};
}

namespace detail {

template <class Order>
constexpr bool is_stable = false;
template <class Order>
constexpr bool is_stable<Stable<Order>> = true;

template <class Order>
constexpr bool ascends = std::is_same_v<Order, Less> || std::is_same_v<Order, Stable<Less>>;
template <class Order>
constexpr bool descends = std::is_same_v<Order, Greater> || std::is_same_v<Order, Stable<Greater>>;

template <class T>
constexpr bool is_number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(uint64_t);

template <class Key, class Order>
constexpr bool is_numeric_order = is_number<Key> && (ascends<Order> || descends<Order>);

template <size_t Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

/* A one-to-one map from numbers to unsigned words that ascend in the Order. */
template <class Key, class Order>
struct NumberCodec {
    using Word = Unsigned<sizeof(Key) <= 4 ? 4 : 8>;
    static constexpr int bits = 8 * sizeof(Key);

    SB_DEVICE static Word encode(Key key) {
        Word word = bit_cast<Unsigned<sizeof(Key)>>(key);
        if constexpr (is_float)
            word = (word ^ (sign | (0 - (word >> (bits - 1))))) - negative_nans;
        else if constexpr (std::is_signed_v<Key>)
            word ^= sign;
        return word ^ direction;
    }

    SB_DEVICE static Key decode(Word word) {
        word ^= direction;
        if constexpr (is_float) {
            word += negative_nans;
            word ^= sign | ((word >> (bits - 1)) - 1);
        } else if constexpr (std::is_signed_v<Key>) {
            word ^= sign;
        }
        return bit_cast<Key>(static_cast<Unsigned<sizeof(Key)>>(word));
    }

    /* One word for all the keys that tie, which therefore cannot be decoded. */
    SB_DEVICE static Word encode_ties(Key key) {
        if constexpr (is_float) {
            const Word word = encode(key) ^ direction;
            const Word minus_zero = sign - 1 - negative_nans, infinity = ~(2 * negative_nans);
            return (word > infinity ? ones : word + (word == minus_zero)) ^ direction;
        } else {
            return encode(key);
        }
    }

private:
    static constexpr bool is_float = std::is_floating_point_v<Key>;
    static constexpr Word sign = Word{1} << (bits - 1), ones = sign | (sign - 1);
    static constexpr Word direction = descends<Order> ? ones : 0;
    /* By their bits they would come first. Subtracting their number wraps them round to the end. */
    static constexpr Word negative_nans = (Word{1} << (sizeof(Key) == 8 ? 52 : 23)) - 1;
};

} // namespace detail

} // namespace sortbench

#endif
