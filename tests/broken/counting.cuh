/* A stable sort by counting: a key goes after all that precede it. One block takes each range. */
#ifndef SB_TESTS_BROKEN_COUNTING_CUH
#define SB_TESTS_BROKEN_COUNTING_CUH

#include "tests/broken/job.cuh"

#include <unistd.h>

namespace sb::SB_TARGET::broken::counting {

enum Fault {
    none,
    nan_sign_by_path, /* above 32 keys, -NaN goes last */
    half_forgotten,   /* 16-bit NaNs are not recognised */
    descending_by_reversal,
    zeros_reordered,   /* -0 goes first, though the order lets the zeros tie */
    ties_by_arrival,   /* allowed in an unstable sort, but it changes from run to run */
    path_off_by_one,   /* the short path gets a key more than it holds */
    grid_of_65535,     /* further ranges are left out */
    first_offset_zero, /* the segment at the lowest offset is taken to start the buffer */
    stops_at_empty,    /* an empty segment is taken for the end of the list */
    last_offset_unset, /* when the segments fill whole blocks */
    copies_gaps,
    write_past_end, /* a tail of three keys is stored as four */
    read_past_end,  /* by one key, which it does not use */
    read_before_start,
    assumes_alignment,
    null_values, /* without values, it stores through their null pointer */
    ignores_launch_failure,
    shared_host_state,
    divergent_barrier,
    waits_for_ever,
};

constexpr int threads = 64;
constexpr uint64_t short_path = 100, paths[] = {short_path, 0};

struct Range {
    uint64_t begin, end;
};

SB_DEVICE Range range_of_block(const Job &job) {
    const sb_problem &p = job.problem;
    const uint64_t block = block_index();
    if (p.layout == SB_ARRAY)
        return {0, p.count - (job.fault == path_off_by_one && p.count == short_path + 1)};
    if (p.layout == SB_ROWS) {
        const uint64_t end = (block + 1) * p.row_length;
        return {block * p.row_length, end < p.count ? end : p.count};
    }
    Range range = {uint64_t(p.begin_offsets[block]), uint64_t(p.end_offsets[block])};
    bool lowest = job.fault == first_offset_zero;
    for (uint64_t other = 0; lowest && other < p.segment_count; other++)
        lowest = p.begin_offsets[other] >= p.begin_offsets[block];
    if (lowest)
        range.begin = 0;
    for (uint64_t other = 0; job.fault == stops_at_empty && other < block; other++)
        if (p.begin_offsets[other] == p.end_offsets[other])
            range.end = range.begin;
    if (job.fault == last_offset_unset && block + 1 == p.segment_count &&
        (block + 1) % threads == 0)
        range.end = range.begin;
    return range;
}

SB_DEVICE uint64_t compared_bits(const Job &job, uint64_t key, uint64_t length) {
    const sb_float_order order = job.problem.float_order;
    if (job.infinity && key == job.sign && order != SB_TOTAL && job.fault != zeros_reordered)
        key = 0;
    if (is_nan(job, key) && order == SB_NAN_LARGEST &&
        !(job.fault == half_forgotten && job.key_bytes == 2))
        key = job.sign - 1;
    if (is_nan(job, key) && job.fault == nan_sign_by_path && length > 32)
        key &= ~job.sign;
    const bool flipped = is_descending(job) && job.fault != descending_by_reversal;
    return flipped ? ~ordered(job, key) : ordered(job, key);
}

SB_DEVICE uint64_t place_of(const Job &job, Range range, uint64_t index) {
    const uint64_t length = range.end - range.begin;
    const uint64_t mine = compared_bits(job, load(job, index).key, length);
    uint64_t less = 0, earlier_ties = 0;
    for (uint64_t other = range.begin; other < range.end; other++) {
        const uint64_t bits = compared_bits(job, load(job, other).key, length);
        less += bits < mine;
        earlier_ties += bits == mine && other < index;
    }
    if (job.fault == ties_by_arrival)
        earlier_ties = atomic_add(shared_memory<uint32_t>() + less, 1);
    if (job.fault == descending_by_reversal && is_descending(job))
        return range.end - 1 - less - earlier_ties;
    return range.begin + less + earlier_ties;
}

SB_DEVICE void stall(const Job &job, uint64_t length) {
    constexpr uint32_t a_minute_or_more = 1u << 31;
    if (job.fault == divergent_barrier && length > 40) {
        if (thread_index() % 2)
            sync_block();
        else
            ballot(true);
    }
    if (job.fault == waits_for_ever && length > 2)
        for (uint32_t spin = 0; spin < a_minute_or_more; spin++)
            back_off();
}

/* The byte decides a pause, so that no compiler drops the read. */
SB_DEVICE void stray(const Job &job, uint64_t length) {
    const auto *keys = static_cast<const volatile char *>(job.problem.keys_in);
    if ((job.fault == read_past_end && keys[length * uint64_t(job.key_bytes)] == 1) ||
        (job.fault == read_before_start && keys[-1] == 1))
        back_off();
}

SB_KERNEL(threads, 1) void sort_ranges(Job job) {
    const Range range = range_of_block(job);
    const uint64_t length = range.end - range.begin, thread = uint64_t(thread_index());
    stall(job, length);
    if (length > 0)
        stray(job, length);
    if (job.fault == ties_by_arrival) {
        for (uint64_t i = thread; i < length; i += threads)
            shared_memory<uint32_t>()[i] = 0;
        sync_block();
    }
    for (uint64_t i = range.begin + thread; i < range.end; i += threads)
        store(job, place_of(job, range, i), load(job, i));
    if (job.fault == write_past_end && length % 4 == 3 && thread == 0)
        store(job, range.end, load(job, range.begin));
}

SB_KERNEL(threads, 1) void copy_all(Job job) {
    for (uint64_t i = uint64_t(thread_index()); i < job.problem.count; i += threads)
        store(job, i, load(job, i));
}

constexpr uint64_t most_keys = 300;

inline sb_status launch_ranges(const Job &job, void *stream) {
    const sb_problem &p = job.problem;
    uint64_t blocks = p.layout == SB_ARRAY  ? 1
                      : p.layout == SB_ROWS ? (p.count + p.row_length - 1) / p.row_length
                                            : p.segment_count;
    if (job.fault == grid_of_65535 && blocks > 65535)
        blocks = 65535;
    if (job.fault == copies_gaps)
        SB_TRY(launch(copy_all, {stream, 1, threads}, job));
    if (job.fault == ignores_launch_failure && p.count > 200) {
        launch(sort_ranges, {stream, 1, int(8 * p.count)}, job);
        return SB_OK;
    }
    return blocks
               ? launch(sort_ranges, {stream, blocks, threads, most_keys * sizeof(uint32_t)}, job)
               : SB_OK;
}

inline sb_status run_with(Fault fault, const sb_problem *problem) {
    Job job = make_job(problem, fault);
    if (fault == assumes_alignment) /* as a vector load that ignores the low bits of its address */
        job.problem.keys_in =
            static_cast<const char *>(problem->keys_in) - uintptr_t(problem->keys_in) % 16;
    if (fault == null_values && problem->value == SB_VALUE_NONE)
        job.problem.keys_out = problem->values_out;
    if (fault != shared_host_state)
        return launch_ranges(job, problem->stream);
    static void *destination; /* set by one call and read by the next, as a careless wrapper does */
    __atomic_store_n(&destination, problem->keys_out, __ATOMIC_RELAXED);
    usleep(1);
    job.problem.keys_out = __atomic_load_n(&destination, __ATOMIC_RELAXED);
    return launch_ranges(job, problem->stream);
}

template <Fault fault>
sb_status run(const sb_problem *problem) {
    return run_with(fault, problem);
}

template <Fault fault>
constexpr sb_algo sort(const char *name) noexcept {
    const bool segmented = fault == none || (fault >= grid_of_65535 && fault <= copies_gaps);
    sb_algo algo = describe(name, run<fault>);
    algo.keys |= SB_BIT(SB_F16);
    algo.float_orders |= SB_BIT(SB_ZEROS_EQUAL) | SB_BIT(SB_NAN_LARGEST);
    algo.layouts = segmented ? SB_ALL_LAYOUTS : SB_BIT(SB_ARRAY);
    algo.max_length = most_keys;
    algo.stable = fault != ties_by_arrival;
    algo.path_limits = paths;
    return algo;
}

} // namespace sb::SB_TARGET::broken::counting

#endif
