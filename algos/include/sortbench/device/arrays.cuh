/* Small integer helpers, and an array that can be passed and shuffled as one value. */
#ifndef SORTBENCH_DEVICE_ARRAYS_CUH
#define SORTBENCH_DEVICE_ARRAYS_CUH

#include <sortbench/device/machine.cuh>

namespace SB_LAYER {

template <class T>
SB_HOST_DEVICE constexpr T lesser(T a, std::common_type_t<T> b) {
    return b < a ? b : a;
}

template <class T>
SB_HOST_DEVICE constexpr T greater(T a, std::common_type_t<T> b) {
    return b < a ? a : b;
}

template <class T>
SB_HOST_DEVICE constexpr T divide_up(T dividend, std::common_type_t<T> divisor) {
    return (dividend + divisor - 1) / divisor;
}

template <class T>
SB_HOST_DEVICE constexpr T round_up(T number, std::common_type_t<T> multiple) {
    return divide_up(number, multiple) * multiple;
}

/* The least k with 2^k >= number. */
constexpr int log2_up(uint64_t number) {
    return number <= 1 ? 0 : 64 - __builtin_clzll(number - 1);
}

SB_HOST_DEVICE constexpr bool is_power_of_two(int number) {
    return number > 0 && (number & (number - 1)) == 0;
}

template <int Least>
constexpr int power_of_two_from = 1 << log2_up(Least);

/* Stays in registers as long as every index is known at compile time. */
template <class T, int Count>
struct Array {
    T elements[size_t{Count}];

    SB_HOST_DEVICE T &operator[](int i) { return elements[i]; }
    SB_HOST_DEVICE const T &operator[](int i) const { return elements[i]; }
};

template <int Count, class Step>
SB_DEVICE void repeat(Step step) {
    SB_UNROLL
    for (int i = 0; i < Count; i++)
        step(i);
}

template <int Count, class Element>
SB_DEVICE auto generate(Element element) {
    Array<decltype(element(0)), Count> array;
    repeat<Count>([&](int i) { array[i] = element(i); });
    return array;
}

/* The widest access that a thread can make. */
struct alignas(16) Vector {
    uint32_t words[4];
};

template <class To, class From>
SB_DEVICE To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

} // namespace SB_LAYER

#endif
