/* A bitonic network in one block, a key a thread, padded to a power of two. */
#ifndef SB_TESTS_BROKEN_NETWORK_CUH
#define SB_TESTS_BROKEN_NETWORK_CUH

#include "tests/broken/job.cuh"

namespace sb::SB_TARGET::broken::network {

enum Fault {
    none,
    pad_flt_max,        /* the pad is the largest finite float */
    pad_infinity,       /* the pad is infinity, which a NaN passes */
    pad_leaks_value,    /* the pad is right, but ties with a real key */
    pad_not_mirrored,   /* descending order pads with the largest key too */
    nan_stops_network,  /* a comparison with a NaN is false */
    flushes_subnormals, /* they compare as zeros */
    tie_overwrites,     /* both threads of a tie keep the same element */
    missing_comparator, /* one, of the network for eight keys */
    missing_barrier,
    trusts_lockstep, /* no barrier between neighbours, which a GPU nearly always forgives */
};

constexpr int most_keys = 256;

struct Slot {
    Item item;
    bool is_pad;
};

/* With `none`, a flag and not the key puts a pad last. */
SB_DEVICE Slot pad(const Job &job) {
    const bool downwards = is_descending(job) && job.fault != pad_not_mirrored;
    uint64_t key = job.infinity || job.is_signed ? job.sign - 1 : all_bits(job);
    if (job.infinity && (job.fault == pad_flt_max || job.fault == pad_infinity))
        key = job.infinity - (job.fault == pad_flt_max);
    if (downwards)
        key ^= job.infinity ? job.sign : all_bits(job);
    const bool by_key = job.fault == pad_leaks_value || job.fault == pad_not_mirrored ||
                        (job.infinity && (job.fault == pad_flt_max || job.fault == pad_infinity));
    return {{key, 0}, !by_key};
}

SB_DEVICE uint64_t compared_bits(const Job &job, uint64_t key) {
    const bool flushed = job.fault == flushes_subnormals && job.infinity && !(key & job.infinity);
    const uint64_t bits = ordered(job, flushed ? key & job.sign : key);
    return is_descending(job) ? ~bits : bits;
}

SB_DEVICE bool precedes(const Job &job, const Slot &a, const Slot &b) {
    if (a.is_pad || b.is_pad)
        return !a.is_pad;
    if (job.fault == nan_stops_network && (is_nan(job, a.item.key) || is_nan(job, b.item.key)))
        return false;
    return compared_bits(job, a.item.key) < compared_bits(job, b.item.key);
}

SB_DEVICE Slot exchange(const Job &job, const Slot &mine, int size, int stride) {
    Slot *slots = shared_memory<Slot>();
    const int thread = thread_index();
    slots[thread] = mine;
    if (job.fault == missing_barrier && stride == 64)
        sync_warp();
    else if (job.fault != trusts_lockstep || stride > 1)
        sync_block();
    const Slot other = slots[thread ^ stride];
    sync_block();
    const bool keeps_first = !(thread & stride) == !(thread & size);
    if (job.fault == missing_comparator && size == 8 && stride == 2 && (thread | 2) == 7 &&
        job.problem.count == 8)
        return mine;
    if (job.fault == tie_overwrites && !keeps_first)
        return precedes(job, other, mine) ? mine : other;
    return (keeps_first ? precedes(job, other, mine) : precedes(job, mine, other)) ? other : mine;
}

SB_KERNEL(most_keys, 1) void sort_block(Job job, int padded) {
    const uint64_t thread = uint64_t(thread_index());
    Slot mine = thread < job.problem.count ? Slot{load(job, thread), false} : pad(job);
    for (int size = 2; size <= padded; size *= 2)
        for (int stride = size / 2; stride > 0; stride /= 2)
            mine = exchange(job, mine, size, stride);
    if (thread < job.problem.count)
        store(job, thread, mine.item);
}

template <Fault fault>
sb_status run(const sb_problem *problem) {
    int padded = 1;
    while (uint64_t(padded) < problem->count)
        padded *= 2;
    const int threads = padded < max_warp_size ? max_warp_size : padded;
    return launch(sort_block, {problem->stream, 1, threads, size_t(threads) * sizeof(Slot)},
                  make_job(problem, fault), padded);
}

template <Fault fault>
constexpr sb_algo sort(const char *name) noexcept {
    sb_algo algo = describe(name, run<fault>);
    algo.max_length = most_keys;
    return algo;
}

} // namespace sb::SB_TARGET::broken::network

#endif
