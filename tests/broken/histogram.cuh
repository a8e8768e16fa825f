/* A sort of one-byte keys, of any number: it counts each key, and then writes the runs. */
#ifndef SB_TESTS_BROKEN_HISTOGRAM_CUH
#define SB_TESTS_BROKEN_HISTOGRAM_CUH

#include "tests/broken/job.cuh"

namespace sb::SB_TARGET::broken::histogram {

enum Fault { none, offsets_of_32_bits };

constexpr int digits = 256;
constexpr uint64_t keys_a_block = 1 << 16;

SB_KERNEL(digits, 1) void count_keys(const uint8_t *keys, uint64_t n, uint64_t *totals) {
    uint32_t *counts = shared_memory<uint32_t>();
    const uint64_t begin = block_index() * keys_a_block;
    counts[thread_index()] = 0;
    sync_block();
    for (uint64_t i = begin + uint64_t(thread_index()); i < begin + keys_a_block && i < n;
         i += digits)
        atomic_add(counts + keys[i], 1);
    sync_block();
    atomic_add(totals + thread_index(), counts[thread_index()]);
}

SB_KERNEL(digits, 1) void write_runs(uint8_t *keys, const uint64_t *totals, uint64_t offset_mask) {
    uint64_t begin = 0;
    for (uint32_t digit = 0; digit < block_index(); digit++)
        begin += totals[digit];
    for (uint64_t i = uint64_t(thread_index()); i < totals[block_index()]; i += digits)
        keys[(begin + i) & offset_mask] = uint8_t(block_index());
}

inline size_t scratch_bytes(const sb_problem * /*problem*/) {
    return digits * sizeof(uint64_t);
}

template <Fault fault>
sb_status run(const sb_problem *problem) {
    if (problem->scratch_bytes < scratch_bytes(problem))
        return SB_SHORT_SCRATCH;
    auto *totals = static_cast<uint64_t *>(problem->scratch);
    const uint64_t blocks = problem->count / keys_a_block + 1;
    SB_TRY(clear_scratch(problem, scratch_bytes(problem)));
    SB_TRY(launch(count_keys, {problem->stream, blocks, digits, digits * sizeof(uint32_t)},
                  static_cast<const uint8_t *>(problem->keys_in), problem->count, totals));
    return launch(write_runs, {problem->stream, digits, digits},
                  static_cast<uint8_t *>(problem->keys_out), static_cast<const uint64_t *>(totals),
                  fault == offsets_of_32_bits ? uint64_t{UINT32_MAX} : uint64_t{UINT64_MAX});
}

template <Fault fault>
constexpr sb_algo sort(const char *name) noexcept {
    sb_algo algo = describe(name, run<fault>);
    algo.keys = SB_BIT(SB_U8);
    algo.values = SB_BIT(SB_VALUE_NONE);
    algo.ascending_only = true;
    algo.scratch_bytes = scratch_bytes;
    return algo;
}

} // namespace sb::SB_TARGET::broken::histogram

#endif
