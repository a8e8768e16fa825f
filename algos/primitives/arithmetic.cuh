/* Small integer helpers, and an array that can be passed and shuffled as one value. */
#ifndef SB_ALGOS_PRIMITIVES_ARITHMETIC_CUH
#define SB_ALGOS_PRIMITIVES_ARITHMETIC_CUH

#include "algos/simt/simt.cuh"

namespace sb::SB_TARGET {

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

/* Looks random, and is the same on every run. */
SB_DEVICE uint32_t scramble(uint32_t number) {
    number = (number + 1) * 0x9e3779b1;
    number = (number ^ number >> 15) * 0x9e3779b1;
    return (number ^ number >> 13) * 0x9e3779b1;
}

/* The lowest bit that is set. */
template <class Set>
SB_DEVICE int lowest_member(Set set) {
    return count_ones(Set(~set & (set - 1)));
}

SB_DEVICE int highest_member(uint32_t set) {
    return 31 - leading_zeros(set);
}

SB_DEVICE int highest_member(uint64_t set) {
    return set >> 32 ? 32 + highest_member(uint32_t(set >> 32)) : highest_member(uint32_t(set));
}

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

/* For work that a warp may sit out, between barriers that it may not. */
template <class Work>
SB_DEVICE auto result_if(bool takes_part, Work work) {
    return takes_part ? work() : decltype(work()){};
}

/* The widest access that a thread can make. */
struct alignas(16) Vector {
    uint32_t words[4];
};

SB_HOST_DEVICE bool is_vector_aligned(const void *address) {
    return reinterpret_cast<uintptr_t>(address) % sizeof(Vector) == 0;
}

template <class To, class From>
SB_DEVICE To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

} // namespace sb::SB_TARGET

#endif
