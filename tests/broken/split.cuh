/* A stable radix sort in one warp. It splits a list of indices, kept in the scratch, on one bit of
 * the key after another, ranking by ballot; then it gathers the keys. */
#ifndef SB_TESTS_BROKEN_SPLIT_CUH
#define SB_TESTS_BROKEN_SPLIT_CUH

#include "tests/broken/job.cuh"

namespace sb::SB_TARGET::broken::split {

enum Fault {
    none,
    mask_overflows,   /* 1 << end_bit, when the range ends with the key but starts later */
    empty_range,      /* above one tile, no pass means no output */
    digit_passes_end, /* the last digit of four bits is not cut off at end_bit */
    places_of_12_bits,
    ballot_of_32_bits,
    partial_warp_dropped,
    scratch_assumed_zero,
    scratch_unchecked,
    scratch_understated,
    changes_input, /* it leaves the keys of a signed type with their top bit flipped */
};

constexpr uint32_t tile = 256;

/* The scratch holds a count of zeros for each bit, and then two lists of indices. */
constexpr uint32_t counters = 64;

SB_DEVICE bool goes_last(const Job &job, uint32_t index, uint32_t bit) {
    return (ordered(job, load(job, index).key) >> bit & 1) != is_descending(job);
}

SB_DEVICE LaneMask vote(const Job &job, bool yes) {
    return job.fault == ballot_of_32_bits ? uint32_t(ballot(yes)) : ballot(yes);
}

SB_DEVICE void split_on(const Job &job, uint32_t bit, const uint32_t *from, uint32_t *to) {
    uint32_t *zeros = static_cast<uint32_t *>(job.problem.scratch) + bit;
    const uint32_t n = uint32_t(job.problem.count), lane = uint32_t(lane_index());
    uint32_t own_zeros = 0;
    for (uint32_t i = lane; i < n; i += warp_size)
        own_zeros += !goes_last(job, i, bit);
    atomic_add(zeros, own_zeros);
    sync_warp();
    uint32_t next_first = 0, next_last = load_relaxed(zeros);
    for (uint32_t i = lane; i - lane < n; i += warp_size) {
        const uint32_t index = i < n ? from[i] % n : 0;
        const bool last = goes_last(job, index, bit);
        const LaneMask lasts = vote(job, i < n && last), firsts = vote(job, i < n && !last);
        const uint32_t place = (last ? next_last : next_first) +
                               uint32_t(count_ones((last ? lasts : firsts) & lanes_below()));
        if (i < n)
            to[place % n] = index;
        next_first += uint32_t(count_ones(firsts));
        next_last += uint32_t(count_ones(lasts));
    }
    sync_warp();
}

SB_DEVICE void gather(const Job &job, const uint32_t *list) {
    const uint32_t n = uint32_t(job.problem.count);
    const uint32_t stored = job.fault == partial_warp_dropped && n > 64 ? n - n % warp_size : n;
    for (uint32_t i = uint32_t(lane_index()); i < stored; i += warp_size)
        store(job, i, load(job, list[job.fault == places_of_12_bits ? i % 4096 : i] % n));
    sync_warp();
    if (job.fault == changes_input && job.is_signed && n > 0 && lane_index() == 0)
        *static_cast<uint32_t *>(const_cast<void *>(job.problem.keys_in)) ^= uint32_t(job.sign);
}

SB_KERNEL(max_warp_size, 1) void sort_warp(Job job, uint32_t begin_bit, uint32_t end_bit) {
    const uint32_t n = uint32_t(job.problem.count);
    if (warp_index() > 0)
        return;
    uint32_t *from = static_cast<uint32_t *>(job.problem.scratch) + counters, *to = from + n;
    for (uint32_t i = uint32_t(lane_index()); i < n; i += warp_size)
        from[i] = i;
    sync_warp();
    for (uint32_t bit = begin_bit; bit < end_bit; bit++) {
        split_on(job, bit, from, to);
        uint32_t *const done = to;
        to = from;
        from = done;
    }
    gather(job, from);
}

template <Fault fault>
size_t scratch_bytes(const sb_problem *problem) {
    const uint64_t n = problem->count;
    const uint64_t listed = fault == scratch_understated && n > tile ? n / tile * tile : n;
    return (counters + n + listed) * sizeof(uint32_t);
}

inline sb_status run_with(Fault fault, const sb_problem *problem) {
    const Job job = make_job(problem, fault);
    const uint32_t width = 8 * job.key_bytes, begin = problem->use_bits ? problem->begin_bit : 0;
    uint32_t end = problem->use_bits ? problem->end_bit : width;
    if (fault == mask_overflows && begin > 0 && end == width)
        end = begin;
    if (fault == digit_passes_end)
        end += (begin - end) % 4;
    if (fault == empty_range && begin == end && problem->count > tile)
        return SB_OK;
    if (fault != scratch_assumed_zero)
        SB_TRY(clear_scratch(problem, counters * sizeof(uint32_t)));
    return launch(sort_warp, {problem->stream, 1, max_warp_size}, job, begin,
                  end < width ? end : width);
}

template <Fault fault>
sb_status run(const sb_problem *problem) {
    if (fault != scratch_unchecked && problem->scratch_bytes < scratch_bytes<fault>(problem))
        return SB_SHORT_SCRATCH;
    return run_with(fault, problem);
}

template <Fault fault>
constexpr sb_algo sort(const char *name) noexcept {
    sb_algo algo = describe(name, run<fault>);
    algo.keys = SB_BIT(SB_U32) | SB_BIT(SB_I32) | (fault == mask_overflows ? SB_BIT(SB_U64) : 0);
    algo.max_length = fault == places_of_12_bits ? 1 << 13 : 1 << 9;
    algo.stable = true;
    algo.bit_ranges = true;
    algo.scratch_bytes = scratch_bytes<fault>;
    return algo;
}

} // namespace sb::SB_TARGET::broken::split

#endif
