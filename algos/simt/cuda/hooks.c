/* A .cu file is compiled with -fsanitize=thread,alignment but linked without those runtimes, so the
 * compiler's call before every memory access comes here. That shows us races and overruns in shared
 * memory, and lets us preempt a thread anywhere, which a spinning one needs. */
#include "algos/simt/cuda/shared_memory.h"

#include <math.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compiler's names

/* A thread is preempted at random, after accesses that cost half of MOST_CREDIT on average. Atomics
 * cost more, since threads spin on them. */
enum { LEAST_CREDIT = 8, MOST_CREDIT = 2048, ATOMIC_COST = 16 };

static SB_FAST_THREAD_LOCAL int credit;

void sb_put_off_preemption(void) {
    credit = LEAST_CREDIT + (int)sb_emu_random_below(MOST_CREDIT - LEAST_CREDIT);
}

static inline void observe(const volatile void *address, size_t bytes, sb_access_kind kind,
                           const void *caller) {
    if (!sb_running_kernel || bytes == 0)
        return;
    if ((credit -= kind == SB_ATOMIC ? ATOMIC_COST : 1) < 0) {
        sb_put_off_preemption();
        sb_emu_pause();
    }
    if ((uintptr_t)address - (uintptr_t)sb_shared_base < SB_SHARED_RANGE)
        sb_shared_access(&(sb_access){(const char *)address, bytes, kind, caller});
}

#define ACCESS_HOOK(name, bytes, kind)                                                             \
    void __tsan_##name##bytes(const void *address) {                                               \
        observe(address, bytes, kind, SB_CALLER);                                                  \
    }
#define ACCESS_HOOKS(bytes)                                                                        \
    ACCESS_HOOK(read, bytes, SB_READ)                                                              \
    ACCESS_HOOK(write, bytes, SB_WRITE)                                                            \
    ACCESS_HOOK(unaligned_read, bytes, SB_READ)                                                    \
    ACCESS_HOOK(unaligned_write, bytes, SB_WRITE)
ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

void __tsan_read_range(const void *address, size_t bytes) {
    observe(address, bytes, SB_READ, SB_CALLER);
}

void __tsan_write_range(const void *address, size_t bytes) {
    observe(address, bytes, SB_WRITE, SB_CALLER);
}

/* The compiler leaves these to the runtime, so the link redirects them. */
void *__wrap_memmove(void *to, const void *from, size_t bytes) {
    observe(from, bytes, SB_READ, SB_CALLER);
    observe(to, bytes, SB_WRITE, SB_CALLER);
    return memmove(to, from, bytes);
}

void *__wrap_memset(void *to, int byte, size_t bytes) {
    observe(to, bytes, SB_WRITE, SB_CALLER);
    return memset(to, byte, bytes);
}

__attribute__((alias("__wrap_memmove"))) __typeof__(__wrap_memmove) __wrap_memcpy, __tsan_memcpy,
    __tsan_memmove;
__attribute__((alias("__wrap_memset"))) __typeof__(__wrap_memset) __tsan_memset;

/* Host threads may share the target, so the operation is still atomic. */
#define UPDATE_HOOK(bits, name, builtin)                                                           \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *target, uint##bits##_t value) {    \
        observe(target, bits / 8, SB_ATOMIC, SB_CALLER);                                           \
        return builtin(target, value, __ATOMIC_SEQ_CST);                                           \
    }
#define SWAP_HOOK(bits, name)                                                                      \
    bool __tsan_atomic##bits##_compare_exchange_##name(                                            \
        uint##bits##_t *target, uint##bits##_t *old, uint##bits##_t value) {                       \
        observe(target, bits / 8, SB_ATOMIC, SB_CALLER);                                           \
        return __atomic_compare_exchange_n(target, old, value, false, __ATOMIC_SEQ_CST,            \
                                           __ATOMIC_SEQ_CST);                                      \
    }
#define ATOMIC_HOOKS(bits)                                                                         \
    UPDATE_HOOK(bits, store, __atomic_exchange_n)                                                  \
    UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                               \
    UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                               \
    UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                               \
    UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                               \
    UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                                 \
    UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                               \
    SWAP_HOOK(bits, strong)                                                                        \
    SWAP_HOOK(bits, weak)                                                                          \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                     \
        uint##bits##_t *target, uint##bits##_t old, uint##bits##_t value) {                        \
        observe(target, bits / 8, SB_ATOMIC, SB_CALLER);                                           \
        return __sync_val_compare_and_swap(target, old, value);                                    \
    }                                                                                              \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *target) {                      \
        observe(target, bits / 8, SB_ATOMIC, SB_CALLER);                                           \
        return __atomic_load_n(target, __ATOMIC_SEQ_CST);                                          \
    }
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

void __tsan_atomic_thread_fence(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_init(void) {}

__attribute__((alias("__tsan_init"))) void __tsan_func_entry(void), __tsan_func_exit(void),
    __tsan_vptr_read(void), __tsan_vptr_update(void), __tsan_atomic_signal_fence(void);

/* The host forgives a misaligned access, and a GPU does not. This is redirected too, since the
 * program may have the real sanitizer. */
void __wrap___ubsan_handle_type_mismatch_v1(void) {
    if (!sb_running_kernel)
        return;
    sb_kernel_fail("thread %d used a misaligned address at %s", sb_emu_here.thread,
                   sb_source_line_of(SB_CALLER).text);
    sb_kernel_stop();
}

/* The C library may return either zero. */
double __wrap_fmin(double a, double b) {
    return a == b ? (signbit(a) ? a : b) : isnan(a) || b < a ? b : a;
}

double __wrap_fmax(double a, double b) {
    return -__wrap_fmin(-a, -b);
}

float __wrap_fminf(float a, float b) {
    return (float)__wrap_fmin(a, b);
}

float __wrap_fmaxf(float a, float b) {
    return (float)__wrap_fmax(a, b);
}

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
