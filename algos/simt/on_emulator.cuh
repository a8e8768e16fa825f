/* simt.cuh for the host compiler. One fiber runs at a time, so plain accesses are atomic. */
#ifndef SB_ALGOS_SIMT_ON_EMULATOR_CUH
#define SB_ALGOS_SIMT_ON_EMULATOR_CUH

#include "algos/simt/scheduler.h"

/* As on a GPU, a kernel is one function: a return that follows a switch is mispredicted. With the
 * sanitizers' checks in it, such a function would take most of a minute to compile. */
#ifdef __SANITIZE_ADDRESS__
#define SB_KERNEL(threads, blocks) static
#else
#define SB_KERNEL(threads, blocks) static __attribute__((flatten))
#endif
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

SB_DEVICE int thread_index() {
    return sb_emu_here.thread;
}

SB_DEVICE int block_size() {
    return sb_emu_here.threads;
}

SB_DEVICE uint32_t block_index() {
    return sb_emu_here.block;
}

SB_DEVICE uint32_t block_count() {
    return sb_emu_here.blocks;
}

template <class T>
SB_DEVICE T *shared_memory() {
    return static_cast<T *>(sb_emu_here.shared);
}

SB_DEVICE void sync_block() {
    sb_emu_switch(sb_emu_meet_block());
}

SB_DEVICE void sync_warp() {
    sb_emu_switch(sb_emu_meet_warp(SB_EMU_SYNC, 0));
}

/* Folds every lane's part into one word, which starts as zero. */
template <class Fold>
SB_DEVICE uint64_t combine_lanes(sb_emu_exchange kind, Fold fold) {
    uint64_t &combined = sb_emu_here.mailbox->combined[0];
    combined = fold(combined);
    sb_emu_switch(sb_emu_meet_warp(kind, 1));
    return combined;
}

SB_DEVICE LaneMask ballot(bool vote) {
    const uint64_t mine = uint64_t{vote} << (thread_index() & (warp_size - 1));
    return LaneMask(combine_lanes(SB_EMU_BALLOT, [=](uint64_t votes) { return votes | mine; }));
}

SB_DEVICE uint32_t warp_sum(uint32_t value) {
    return uint32_t(combine_lanes(SB_EMU_SUM, [=](uint64_t sum) { return sum + value; }));
}

SB_DEVICE uint32_t warp_max(uint32_t value) {
    return uint32_t(
        combine_lanes(SB_EMU_MAX, [=](uint64_t most) { return most > value ? most : value; }));
}

SB_DEVICE uint32_t warp_min(uint32_t value) {
    const uint32_t flipped = ~value;
    return ~uint32_t(
        combine_lanes(SB_EMU_MIN, [=](uint64_t most) { return most > flipped ? most : flipped; }));
}

/* A ballot for each bit, as on a GPU, but all in one switch. */
template <int Bits>
SB_DEVICE LaneMask match_low_bits(uint32_t word) {
    static_assert(Bits <= SB_EMU_MAX_BALLOTS);
    uint64_t *votes = sb_emu_here.mailbox->combined;
    const int lane = thread_index() & (warp_size - 1);
    for (int bit = 0; bit < Bits; bit++)
        votes[bit] |= uint64_t{word >> bit & 1} << lane;
    sb_emu_switch(sb_emu_meet_warp(SB_EMU_BALLOT, Bits));
    uint64_t same = ~uint64_t{0};
    for (int bit = 0; bit < Bits; bit++)
        same &= votes[bit] ^ (uint64_t{word >> bit & 1} - 1);
    return LaneMask(same);
}

template <class T>
SB_DEVICE T shuffle(const T &value, int lane) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0 && sizeof(T) <= SB_EMU_MAX_SHUFFLE);
    unsigned char *lanes = sb_emu_here.mailbox->shuffled;
    memcpy(lanes + size_t(thread_index() & (warp_size - 1)) * sizeof value, &value, sizeof value);
    sb_emu_switch(sb_emu_meet_warp(SB_EMU_SHUFFLE, sizeof value));
    T moved;
    memcpy(&moved, lanes + size_t(lane & (warp_size - 1)) * sizeof moved, sizeof moved);
    return moved;
}

template <class T>
SB_DEVICE T shuffle_xor(const T &value, int mask) {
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

inline uint32_t atomic_max(uint32_t *target, uint32_t value) {
    const uint32_t old = *target;
    *target = value > old ? value : old;
    return old;
}

inline uint32_t atomic_min(uint32_t *target, uint32_t value) {
    const uint32_t old = *target;
    *target = value < old ? value : old;
    return old;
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

/* Time stands still, so that the emulator's counts and failures repeat. */
inline uint32_t cycle_count() {
    return 0;
}

inline void back_off() {
    sb_emu_switch(sb_emu_yield());
}

inline void abort_kernel() {
    sb_emu_switch(sb_emu_abort("the kernel gave up"));
}

inline void prefetch(const void * /*address*/) {}

inline void follow_previous_launch() {}

inline Gpu current_gpu() {
    return {.sms = sb_emu_sms(), .shared_bytes = sb_emu_shared_bytes()};
}

template <class... Parameters, class... Arguments>
sb_status launch(void (*kernel)(Parameters...), const Launch &shape, Arguments... arguments) {
    if (shape.blocks > max_blocks)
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
