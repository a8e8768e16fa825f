/* The shape of the tiles of the multi-pass radix sorts. */
#ifndef SB_ALGOS_RADIX_TUNING_CUH
#define SB_ALGOS_RADIX_TUNING_CUH

#include "algos/primitives/job.cuh"

#ifndef X_T
#define X_T 256
#endif
#ifndef X_B
#define X_B 2
#endif
#ifndef X_KB
#define X_KB 48
#endif
#ifndef X_BATCH
#define X_BATCH 4
#endif
#ifndef X_RUNS
#define X_RUNS 4
#endif
#ifndef X_L4
#define X_L4 3
#endif
#ifndef X_L8
#define X_L8 2
#endif
#ifndef X_ALIGN
#define X_ALIGN 128
#endif
#ifndef X_EARLYV
#define X_EARLYV 0
#endif
#ifndef X_W
#define X_W 8
#endif
#ifndef X_PF
#define X_PF 0
#endif

namespace sb::SB_TARGET {

constexpr int tile_threads = X_T;
constexpr int tile_blocks_per_sm = X_B;
constexpr int tile_bytes = X_KB * 1024;   /* of keys or of values, whichever are wider */
constexpr int tile_batch = X_BATCH;       /* a thread's keys come in multiples of this */
constexpr int least_tile_bytes = 16 * 1024;
constexpr int tiles_a_wave = 132 * tile_blocks_per_sm; /* what a large GPU runs at once */
constexpr int look_back_window = X_W;

SB_HOST_DEVICE constexpr int tile_items(size_t widest) {
    return int(tile_bytes / tile_threads / widest);
}

/* As large as can be, but even over the waves, so that the last is as full as the first. */
inline uint32_t tile_keys_for(const sb_problem &problem) {
    const size_t key_bytes = sb_key_bytes(problem.key);
    const size_t widest = greater(greater(key_bytes, sb_value_bytes(problem.value)), sizeof(uint32_t));
    const auto most = uint64_t(tile_threads * tile_items(widest));
    const uint64_t waves = greater(divide_up(problem.count, most * tiles_a_wave), 1);
    const uint64_t even = greater(divide_up(problem.count, waves * tiles_a_wave), least_tile_bytes / key_bytes);
    return uint32_t(lesser(round_up(even, uint64_t{tile_threads} * tile_batch), most));
}

} // namespace sb::SB_TARGET

#endif
