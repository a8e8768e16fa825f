/* simt.cuh for the host compiler. One fiber runs at a time, so plain accesses are atomic. */
#ifndef SB_ALGOS_SIMT_ON_EMULATOR_CUH
#define SB_ALGOS_SIMT_ON_EMULATOR_CUH

#include "algos/simt/scheduler.h"

#define SB_KERNEL(threads, blocks) static
#define SB_DEVICE inline
#define SB_HOST_DEVICE inline
#define SB_UNROLL
#define SB_NO_UNROLL

namespace sb::SB_TARGET {

#ifdef SB_FOR_EMU64
using LaneMask = uint64_t;
#else
using LaneMask = uint32_t;
#endif
constexpr int warp_size = 8 * sizeof(LaneMask);

inline int thread_index() {
    return sb_emu_here()->thread;
}

inline int block_size() {
    return sb_emu_here()->grid->threads;
}

inline uint32_t block_index() {
    return sb_emu_here()->block;
}

inline uint32_t block_count() {
    return sb_emu_here()->grid->blocks;
}

template <class T>
T *shared_memory() {
    return static_cast<T *>(sb_emu_here()->shared);
}

inline void sync_block() {
    sb_emu_sync_block();
}

inline void sync_warp() {
    sb_emu_sync_warp();
}

inline LaneMask ballot(bool vote) {
    return LaneMask(sb_emu_ballot(vote));
}

template <class T>
T shuffle(const T &value, int lane) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0 && sizeof(T) <= SB_EMU_MAX_EXCHANGE);
    const auto *lanes = static_cast<const char *>(sb_emu_exchange(&value, sizeof value));
    T moved;
    memcpy(&moved, lanes + size_t(lane & (warp_size - 1)) * sizeof moved, sizeof moved);
    return moved;
}

template <class T>
T shuffle_xor(const T &value, int mask) {
    return shuffle(value, thread_index() ^ mask);
}

inline int count_ones(uint64_t bits) {
    return __builtin_popcountll(bits);
}

inline int leading_zeros(uint32_t bits) {
    return bits ? __builtin_clz(bits) : 32;
}

template <class T>
T atomic_add(T *target, std::common_type_t<T> amount) {
    *target += amount;
    return *target - amount;
}

inline void atomic_or(uint32_t *target, uint32_t bits) {
    *target |= bits;
}

template <class T>
T load_relaxed(const T *source) {
    return *source;
}

template <class T>
void store_relaxed(T *target, T value) {
    *target = value;
}

inline void fence_device() {}

inline void back_off() {
    sb_emu_yield();
}

inline void abort_kernel() {
    sb_emu_abort("the kernel gave up");
}

inline void prefetch(const void * /*address*/) {}

inline void follow_previous_launch() {}

/* So few SMs that the paths for large inputs begin at sizes that tests can afford. */
inline Gpu current_gpu() {
    return {.sms = 1, .shared_bytes = 99 * 1024};
}

template <class... Parameters, class... Arguments>
sb_status launch(void (*kernel)(Parameters...), const Launch &shape, Arguments... arguments) {
    if (shape.blocks > max_blocks || shape.shared_bytes > size_t(current_gpu().shared_bytes))
        return SB_UNSUPPORTED;
    auto body = [&] { kernel(arguments...); };
    const sb_emu_grid grid = {
        .blocks = uint32_t(shape.blocks),
        .threads = shape.threads,
        .warp_size = warp_size,
        .shared_bytes = shape.shared_bytes,
        .body = [](void *closure) { (*static_cast<decltype(body) *>(closure))(); },
        .closure = &body,
    };
    return sb_emu_launch(&grid) ? SB_OK : SB_DEVICE_ERROR;
}

} // namespace sb::SB_TARGET

#endif
