/* What a kernel calls: barriers, warp functions, atomics and intrinsics. */
#ifndef SORTBENCH_EMULATOR_DEVICE_FUNCTIONS_H
#define SORTBENCH_EMULATOR_DEVICE_FUNCTIONS_H

#include "emulator_calls.h"
#include "vector_types.h"

/* Inlined, so that a fault is traced to the caller's line. */
#define SB_INTRINSIC inline __attribute__((always_inline))

/* The parameters by which a barrier knows where it was called. */
#define SB_HERE const char *file = __builtin_FILE(), int line = __builtin_LINE()

/* The scheduler sets them at each switch, so to any one thread they are constant. */
#define SB_BUILT_IN(type, name, symbol)                                                            \
    extern __thread const type name __asm__(symbol) __attribute__((tls_model("initial-exec")))
SB_BUILT_IN(uint3, threadIdx, "sb_emu_thread_idx");
SB_BUILT_IN(uint3, blockIdx, "sb_emu_block_idx");
SB_BUILT_IN(uint3, blockDim, "sb_emu_block_dim");
SB_BUILT_IN(uint3, gridDim, "sb_emu_grid_dim");
#undef SB_BUILT_IN
constexpr int warpSize = SB_EMU_WARP_SIZE;

namespace sb_cuda {

/* For a parameter that must not take part in deduction. */
template <class T>
using Same = std::common_type_t<T>;

/* The low bytes of `from`, or all of them followed by zeros. */
template <class To, class From>
SB_INTRINSIC To bits_as(const From &from) {
    To to{};
    __builtin_memcpy((void *)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

template <class T>
SB_INTRINSIC int64_t exchange(sb_emu_warp_op op, unsigned mask, T value, unsigned source = 0) {
    static_assert(sizeof(T) <= 8, "a warp function takes at most 8 bytes");
    return sb_emu_warp(op, mask, bits_as<int64_t>(value), source);
}

/* `choose` maps a lane to its source, both counted within their group of `width` lanes. */
template <class T, class Choose>
SB_INTRINSIC T shuffle(unsigned mask, T value, int width, Choose choose) {
    if (width < 1 || width > warpSize || (width & (width - 1)))
        sb_emu_refuse("a shuffle's width must be a power of two, up to 32");
    const int lane = int(sb_emu_thread_rank() % warpSize), first = lane & -width;
    const int source = first + choose(lane - first, first);
    return bits_as<T>(exchange(SB_WARP_SHUFFLE, mask, value, unsigned(source)));
}

template <class T, class Update>
SB_INTRINSIC T atomically(T *target, Update update) {
    T old, updated;
    __atomic_load(target, &old, __ATOMIC_RELAXED);
    do
        updated = update(old);
    while (!__atomic_compare_exchange(target, &old, &updated, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
    return old;
}

} // namespace sb_cuda

SB_INTRINSIC void __syncthreads(SB_HERE) {
    sb_emu_barrier(false, file, line);
}

SB_INTRINSIC int __syncthreads_count(int vote, SB_HERE) {
    return sb_emu_barrier(vote, file, line).yes;
}

SB_INTRINSIC int __syncthreads_or(int vote, SB_HERE) {
    return sb_emu_barrier(vote, file, line).yes != 0;
}

SB_INTRINSIC int __syncthreads_and(int vote, SB_HERE) {
    const sb_emu_votes votes = sb_emu_barrier(vote, file, line);
    return votes.yes == votes.all;
}

SB_INTRINSIC void __syncwarp(unsigned mask = ~0U) {
    sb_emu_warp(SB_WARP_SYNC, mask, 0, 0);
}

/* Memory is sequentially consistent here, so a fence is only a good place to switch threads. */
SB_INTRINSIC void __threadfence() {
    sb_emu_pause();
}
SB_INTRINSIC void __threadfence_block() {
    sb_emu_pause();
}
SB_INTRINSIC void __threadfence_system() {
    sb_emu_pause();
}
SB_INTRINSIC void __nanosleep(unsigned /*nanoseconds*/) {
    sb_emu_pause();
}
SB_INTRINSIC void __trap() {
    sb_emu_refuse("the kernel called __trap()");
}

template <class T>
SB_INTRINSIC T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
    return sb_cuda::shuffle(mask, value, width, [=](int, int) { return source & (width - 1); });
}

template <class T>
SB_INTRINSIC T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
    return sb_cuda::shuffle(mask, value, width, [by = int(delta % warpSize)](int own, int) {
        return own >= by ? own - by : own;
    });
}

template <class T>
SB_INTRINSIC T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
    return sb_cuda::shuffle(mask, value, width, [=, by = int(delta % warpSize)](int own, int) {
        return own + by < width ? own + by : own;
    });
}

/* A group can read from earlier groups, but not from later ones. */
template <class T>
SB_INTRINSIC T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
    return sb_cuda::shuffle(mask, value, width, [=](int own, int first) {
        const int other = ((first + own) ^ (bits & (warpSize - 1))) - first;
        return other < width ? other : own;
    });
}

SB_INTRINSIC unsigned __activemask(int line = __builtin_LINE()) {
    return unsigned(sb_emu_warp(SB_WARP_ACTIVE, ~0U, line, 0));
}

SB_INTRINSIC unsigned __ballot_sync(unsigned mask, int vote) {
    return unsigned(sb_emu_warp(SB_WARP_BALLOT, mask, vote != 0, 0));
}

SB_INTRINSIC int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
SB_INTRINSIC int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}

template <class T>
SB_INTRINSIC unsigned __match_any_sync(unsigned mask, T value) {
    return unsigned(sb_cuda::exchange(SB_WARP_MATCH_ANY, mask, value));
}

template <class T>
SB_INTRINSIC unsigned __match_all_sync(unsigned mask, T value, int *same) {
    const unsigned lanes = unsigned(sb_cuda::exchange(SB_WARP_MATCH_ALL, mask, value));
    *same = lanes != 0;
    return lanes;
}

#define SB_REDUCE(name, op, T)                                                                     \
    SB_INTRINSIC T __reduce_##name##_sync(unsigned mask, T value) {                                \
        return T(sb_emu_warp(op, mask, value, 0));                                                 \
    }
SB_REDUCE(add, SB_WARP_ADD, int)
SB_REDUCE(min, SB_WARP_MIN, int)
SB_REDUCE(max, SB_WARP_MAX, int)
SB_REDUCE(add, SB_WARP_ADD, unsigned)
SB_REDUCE(min, SB_WARP_MIN, unsigned)
SB_REDUCE(max, SB_WARP_MAX, unsigned)
SB_REDUCE(and, SB_WARP_AND, unsigned)
SB_REDUCE(or, SB_WARP_OR, unsigned)
SB_REDUCE(xor, SB_WARP_XOR, unsigned)
#undef SB_REDUCE

#define SB_ATOMIC_IN_SCOPE(name, result)                                                           \
    template <class T>                                                                             \
    SB_INTRINSIC T name(T *target, sb_cuda::Same<T> value) {                                       \
        return sb_cuda::atomically(target, [=]([[maybe_unused]] T old) { return T(result); });     \
    }
#define SB_ATOMIC(name, result)                                                                    \
    SB_ATOMIC_IN_SCOPE(name, result)                                                               \
    SB_ATOMIC_IN_SCOPE(name##_block, result)                                                       \
    SB_ATOMIC_IN_SCOPE(name##_system, result)
SB_ATOMIC(atomicAdd, (old + value))
SB_ATOMIC(atomicSub, (old - value))
SB_ATOMIC(atomicExch, (value))
SB_ATOMIC(atomicMin, (value < old ? value : old))
SB_ATOMIC(atomicMax, (old < value ? value : old))
SB_ATOMIC(atomicInc, (old >= value ? 0 : old + 1))
SB_ATOMIC(atomicDec, (old == 0 || old > value ? value : old - 1))
SB_ATOMIC(atomicAnd, (old & value))
SB_ATOMIC(atomicOr, (old | value))
SB_ATOMIC(atomicXor, (old ^ value))
#undef SB_ATOMIC
#undef SB_ATOMIC_IN_SCOPE

template <class T>
SB_INTRINSIC T atomicCAS(T *target, sb_cuda::Same<T> expected, sb_cuda::Same<T> value) {
    return sb_cuda::atomically(target, [=](T old) { return old == expected ? value : old; });
}
#define atomicCAS_block atomicCAS
#define atomicCAS_system atomicCAS

#define SB_CACHE_HINTS(load, store)                                                                \
    template <class T>                                                                             \
    SB_INTRINSIC T load(const T *from) {                                                           \
        return *from;                                                                              \
    }                                                                                              \
    template <class T>                                                                             \
    SB_INTRINSIC void store(T *to, sb_cuda::Same<T> value) {                                       \
        *to = value;                                                                               \
    }
SB_CACHE_HINTS(__ldca, __stwb)
SB_CACHE_HINTS(__ldcs, __stcs)
#undef SB_CACHE_HINTS
#define __ldg __ldca
#define __ldlu __ldca
#define __stcg __stwb
#define __stwt __stwb

/* Kernels poll with these two, so the compiler must not keep the result. */
template <class T>
SB_INTRINSIC T __ldcg(const T *from) {
    __asm__ volatile("" ::: "memory");
    return *from;
}
#define __ldcv __ldcg

inline int __popc(unsigned bits) {
    return __builtin_popcount(bits);
}
inline int __popcll(unsigned long long bits) {
    return __builtin_popcountll(bits);
}
inline int __clz(int bits) {
    return bits ? __builtin_clz(unsigned(bits)) : 32;
}
inline int __clzll(long long bits) {
    return bits ? __builtin_clzll(uint64_t(bits)) : 64;
}
inline int __ffs(int bits) {
    return __builtin_ffs(bits);
}
inline int __ffsll(long long bits) {
    return __builtin_ffsll(bits);
}

inline unsigned long long __brevll(unsigned long long bits) {
    unsigned long long reversed = 0;
    for (int i = 0; i < 64; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

inline unsigned __brev(unsigned bits) {
    return unsigned(__brevll(bits) >> 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const uint64_t bytes = uint64_t{high} << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
    return unsigned((uint64_t{high} << 32 | low) << (by < 32 ? by : 32) >> 32);
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
    return unsigned((uint64_t{high} << 32 | low) >> (by < 32 ? by : 32));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return __funnelshift_lc(low, high, by % 32);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return __funnelshift_rc(low, high, by % 32);
}

inline int __mulhi(int a, int b) {
    return int(int64_t{a} * b >> 32);
}
inline unsigned __umulhi(unsigned a, unsigned b) {
    return unsigned(uint64_t{a} * b >> 32);
}
inline unsigned __umul24(unsigned a, unsigned b) {
    return (a & 0xffffff) * (b & 0xffffff);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return uint64_t(__uint128_t{a} * b >> 64);
}

#define SB_SAME_BITS(a, A, b, B)                                                                   \
    inline B __##a##_as_##b(A value) {                                                             \
        return sb_cuda::bits_as<B>(value);                                                         \
    }                                                                                              \
    inline A __##b##_as_##a(B value) {                                                             \
        return sb_cuda::bits_as<A>(value);                                                         \
    }
SB_SAME_BITS(float, float, int, int)
SB_SAME_BITS(float, float, uint, unsigned)
SB_SAME_BITS(double, double, longlong, long long)

#define SB_MIN_MAX(T, A, B)                                                                        \
    inline T min(A a, B b) {                                                                       \
        return (T)a < (T)b ? (T)a : (T)b;                                                          \
    }                                                                                              \
    inline T max(A a, B b) {                                                                       \
        return (T)a < (T)b ? (T)b : (T)a;                                                          \
    }
#define SB_INTEGER_MIN_MAX(T)                                                                      \
    SB_MIN_MAX(T, T, T)                                                                            \
    SB_MIN_MAX(unsigned T, unsigned T, unsigned T)                                                 \
    SB_MIN_MAX(unsigned T, unsigned T, T)                                                          \
    SB_MIN_MAX(unsigned T, T, unsigned T)
SB_INTEGER_MIN_MAX(int)
SB_INTEGER_MIN_MAX(long)
SB_INTEGER_MIN_MAX(long long)
#undef SB_INTEGER_MIN_MAX
#undef SB_MIN_MAX

inline unsigned umin(unsigned a, unsigned b) {
    return min(a, b);
}
inline unsigned umax(unsigned a, unsigned b) {
    return max(a, b);
}

/* The link binds fmin() and its kin to forms that, like a GPU's, put -0 below +0. */
inline float min(float a, float b) {
    return fminf(a, b);
}
inline float max(float a, float b) {
    return fmaxf(a, b);
}
inline double min(double a, double b) {
    return fmin(a, b);
}
inline double max(double a, double b) {
    return fmax(a, b);
}

#endif
