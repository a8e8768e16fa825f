/* What the broken sorts share. Each family is one sound sort with a switch for each fault, read at
 * run time, so that a few kernels serve all of them and the sound ones can act as controls. */
#ifndef SB_TESTS_BROKEN_JOB_CUH
#define SB_TESTS_BROKEN_JOB_CUH

#include "algos/simt/simt.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET::broken {

struct Job {
    sb_problem problem;
    int fault;
    unsigned key_bytes;
    uint64_t sign;     /* the top bit of a key */
    uint64_t infinity; /* 0 for integer keys */
    bool is_signed;
};

inline Job make_job(const sb_problem *problem, int fault) {
    const unsigned bytes = sb_key_bytes(problem->key);
    const uint64_t infinity = problem->key == SB_F32   ? 0x7f800000
                              : problem->key == SB_F16 ? 0x7c00
                                                       : 0;
    return {*problem, fault,
            bytes,    uint64_t{1} << (8 * bytes - 1),
            infinity, sb_key_is_signed_integer(problem->key)};
}

struct Item {
    uint64_t key;
    uint32_t value;
};

SB_DEVICE Item load(const Job &job, uint64_t index) {
    const void *keys = job.problem.keys_in;
    const uint64_t key = job.key_bytes == 2   ? static_cast<const uint16_t *>(keys)[index]
                         : job.key_bytes == 4 ? static_cast<const uint32_t *>(keys)[index]
                                              : static_cast<const uint64_t *>(keys)[index];
    const auto *values = static_cast<const uint32_t *>(job.problem.values_in);
    return {key, values ? values[index] : 0};
}

SB_DEVICE void store(const Job &job, uint64_t index, Item item) {
    void *keys = job.problem.keys_out;
    if (job.key_bytes == 2)
        static_cast<uint16_t *>(keys)[index] = uint16_t(item.key);
    else if (job.key_bytes == 4)
        static_cast<uint32_t *>(keys)[index] = uint32_t(item.key);
    else
        static_cast<uint64_t *>(keys)[index] = item.key;
    if (job.problem.values_out)
        static_cast<uint32_t *>(job.problem.values_out)[index] = item.value;
}

SB_DEVICE uint64_t all_bits(const Job &job) {
    return job.sign | (job.sign - 1);
}

SB_DEVICE bool is_nan(const Job &job, uint64_t key) {
    return job.infinity && (key & ~job.sign) > job.infinity;
}

SB_DEVICE bool is_descending(const Job &job) {
    return job.problem.order == SB_DESCENDING;
}

/* Unsigned bits that ascend as the keys do, in the total order. */
SB_DEVICE uint64_t ordered(const Job &job, uint64_t key) {
    if (job.infinity)
        return key ^ (key & job.sign ? all_bits(job) : job.sign);
    return job.is_signed ? key ^ job.sign : key;
}

SB_KERNEL(max_warp_size, 1) void clear_words(uint32_t *words, size_t count) {
    for (size_t i = size_t(thread_index()); i < count; i += max_warp_size)
        words[i] = 0;
}

inline sb_status clear_scratch(const sb_problem *problem, size_t bytes) {
    return launch(clear_words, {problem->stream, 1, max_warp_size},
                  static_cast<uint32_t *>(problem->scratch), bytes / sizeof(uint32_t));
}

constexpr sb_algo describe(const char *name, sb_status (*run)(const sb_problem *)) {
    sb_algo algo = {SB_SORT_HEADER, .name = name};
    algo.keys = SB_BIT(SB_U32) | SB_BIT(SB_I32) | SB_BIT(SB_F32);
    algo.values = SB_BIT(SB_VALUE_NONE) | SB_BIT(SB_VALUE_U32);
    algo.float_orders = SB_BIT(SB_TOTAL);
    algo.layouts = SB_BIT(SB_ARRAY);
    algo.run = run;
    return algo;
}

} // namespace sb::SB_TARGET::broken

#endif
