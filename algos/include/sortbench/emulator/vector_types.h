/* CUDA's vector types, with the alignment that they have on a GPU. */
#ifndef SORTBENCH_EMULATOR_VECTOR_TYPES_H
#define SORTBENCH_EMULATOR_VECTOR_TYPES_H

#define SB_VECTORS(name, T)                                                                        \
    struct name##1 {                                                                               \
        T x;                                                                                       \
    };                                                                                             \
    struct alignas(2 * sizeof(T)) name##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3 {                                                                               \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                                   \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    constexpr name##1 make_##name##1(T x) {                                                        \
        return {x};                                                                                \
    }                                                                                              \
    constexpr name##2 make_##name##2(T x, T y) {                                                   \
        return {x, y};                                                                             \
    }                                                                                              \
    constexpr name##3 make_##name##3(T x, T y, T z) {                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) {                                         \
        return {x, y, z, w};                                                                       \
    }

SB_VECTORS(char, signed char)
SB_VECTORS(uchar, unsigned char)
SB_VECTORS(short, short)
SB_VECTORS(ushort, unsigned short)
SB_VECTORS(int, int)
SB_VECTORS(uint, unsigned)
SB_VECTORS(long, long)
SB_VECTORS(ulong, unsigned long)
SB_VECTORS(longlong, long long)
SB_VECTORS(ulonglong, unsigned long long)
SB_VECTORS(float, float)
SB_VECTORS(double, double)
#undef SB_VECTORS

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

#endif
