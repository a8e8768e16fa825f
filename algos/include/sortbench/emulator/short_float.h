/* The two 16-bit floats. Their operators are those of float, to which they convert exactly. */
#ifndef SORTBENCH_EMULATOR_SHORT_FLOAT_H
#define SORTBENCH_EMULATOR_SHORT_FLOAT_H

#include "cuda_runtime.h"

namespace sb_cuda {

template <int FractionBits>
class ShortFloat {
    static constexpr int one = 1 << FractionBits, sign = 0x8000, infinity = sign - one;
    static constexpr int least_exponent = 2 - (1 << (14 - FractionBits)); /* of a normal number */
    uint16_t bits;

public:
    ShortFloat() = default;

    /* Rounds to the nearest, and ties to even. */
    ShortFloat(double value) : bits(sign - 1) {
        if (isnan(value))
            return;
        const double size = fmin(fabs(value), 0x1p128);
        const int exponent = max(ilogb(size), least_exponent);
        const int rounded = (exponent - least_exponent) * one +
                            int(nearbyint(ldexp(size, FractionBits - exponent)));
        bits = uint16_t((signbit(value) ? sign : 0) | min(rounded, infinity));
    }

    operator float() const {
        const int size = bits & (sign - 1), steps = max(size / one - 1, 0);
        const float value = size > infinity    ? NAN
                            : size == infinity ? INFINITY
                                               : ldexpf(float(size - steps * one),
                                                        steps + least_exponent - FractionBits);
        return bits & sign ? -value : value;
    }

    ShortFloat operator-() const { return bits_as<ShortFloat>(uint16_t(bits ^ sign)); }
};

} // namespace sb_cuda

#define SB_SHORT_FLOAT_FUNCTIONS(name, T)                                                          \
    SB_SAME_BITS(name, T, short, short)                                                            \
    SB_SAME_BITS(name, T, ushort, unsigned short)                                                  \
    inline float __##name##2float(T a) {                                                           \
        return a;                                                                                  \
    }                                                                                              \
    inline T __float2##name(float a) {                                                             \
        return a;                                                                                  \
    }                                                                                              \
    inline T __float2##name##_rn(float a) {                                                        \
        return a;                                                                                  \
    }                                                                                              \
    inline bool __heq(T a, T b) {                                                                  \
        return a == b;                                                                             \
    }                                                                                              \
    inline bool __hne(T a, T b) {                                                                  \
        return a < b || a > b;                                                                     \
    }                                                                                              \
    inline bool __hlt(T a, T b) {                                                                  \
        return a < b;                                                                              \
    }                                                                                              \
    inline bool __hle(T a, T b) {                                                                  \
        return a <= b;                                                                             \
    }                                                                                              \
    inline bool __hgt(T a, T b) {                                                                  \
        return a > b;                                                                              \
    }                                                                                              \
    inline bool __hge(T a, T b) {                                                                  \
        return a >= b;                                                                             \
    }                                                                                              \
    inline bool __hisnan(T a) {                                                                    \
        return isnan(float(a));                                                                    \
    }                                                                                              \
    inline int __hisinf(T a) {                                                                     \
        return isinf(float(a)) ? (a < 0 ? -1 : 1) : 0;                                             \
    }                                                                                              \
    inline T __hneg(T a) {                                                                         \
        return -a;                                                                                 \
    }                                                                                              \
    inline T __habs(T a) {                                                                         \
        return fabsf(a);                                                                           \
    }                                                                                              \
    inline T __hadd(T a, T b) {                                                                    \
        return double(a) + double(b);                                                              \
    }                                                                                              \
    inline T __hsub(T a, T b) {                                                                    \
        return double(a) - double(b);                                                              \
    }                                                                                              \
    inline T __hmul(T a, T b) {                                                                    \
        return double(a) * double(b);                                                              \
    }                                                                                              \
    inline T __hmin(T a, T b) {                                                                    \
        return fminf(a, b);                                                                        \
    }                                                                                              \
    inline T __hmax(T a, T b) {                                                                    \
        return fmaxf(a, b);                                                                        \
    }

#endif
