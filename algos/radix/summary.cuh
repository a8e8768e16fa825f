/* The kernel that reads each span once, to count all its digits and see which of them vary. */
#ifndef SB_ALGOS_RADIX_SUMMARY_CUH
#define SB_ALGOS_RADIX_SUMMARY_CUH

#include "algos/radix/sweep.cuh"

namespace sb::SB_TARGET {

constexpr int most_summary_threads = 1024;
constexpr int summary_threads_per_sm = 2048;

/* Adds a block's summary to the span's, and clears it. */
template <class Key>
SB_DEVICE void flush_summary(const Job<Key> &job, const Sweep &sweep, uint32_t span, Key any_key,
                             uint32_t *summary) {
    const int counts = sweep.passes * radix;
    uint32_t *total = sweep.summary(span);
    sync_block();
    for (int cell = thread_index(); cell < counts; cell += block_size()) {
        const int pass = cell / radix;
        const uint32_t count = summary[cell];
        summary[cell] = 0;
        if (count)
            atomic_add(&total[cell], count);
        const bool differs = uint32_t(cell % radix) != Digit(job.codec, pass).of(any_key);
        if (ballot(count && differs) && lane_index() == 0)
            atomic_or(&summary[counts], 1U << pass);
    }
    sync_block();
    if (thread_index() == 0) {
        atomic_or(&total[counts], summary[counts]);
        atomic_or(&sweep.counters->varying, summary[counts]);
        summary[counts] = 0;
    }
}

template <class Key>
SB_DEVICE void count_all_digits(const Job<Key> &job, int passes, uint64_t begin, uint64_t end,
                                uint32_t *summary) {
    constexpr int items = 32 / sizeof(Key);
    const auto step = unsigned(block_size() * items);
    for (; begin < end; begin += step) {
        const auto share = warp_share_of<items>({begin, int(lesser(end - begin, step))});
        const auto keys = share.load_keys(job.in.keys, job.codec);
        SB_NO_UNROLL
        for (int pass = 0; pass < passes; pass++)
            tally(summary + pass * radix, Digit(job.codec, pass).of(keys, job.codec), share);
    }
}

/* Each block takes a stretch of tiles, and so flushes once for each span that it meets. It also
 * clears their progress for the first step. */
template <class Key>
SB_KERNEL(most_summary_threads, summary_threads_per_sm / most_summary_threads)
void summarise(Job<Key> job, Sweep sweep) {
    uint32_t *summary = shared_memory<uint32_t>();
    for (int i = thread_index(); i < sweep.summary_words(); i += block_size())
        summary[i] = 0;
    sync_block();
    follow_previous_launch();
    int passes = sweep.passes;
    if (sweep.resumes() && sweep.split->rest) {
        job.in = sweep.split->between(job, sweep.buffers.spare);
        passes = highest_member(sweep.split->rest) + 1; /* a constant digit needs no counts */
    }
    const uint32_t stretch = divide_up(sweep.tile_count(), block_count());
    const uint32_t end = lesser((block_index() + 1) * stretch, sweep.tile_count());
    for (uint32_t next = block_index() * stretch; next < end;) {
        const SpanTile tile = sweep.tile(next);
        const uint32_t left = sweep.tiles_in(tile.span_length) - tile.index;
        const uint32_t taken = lesser(end - next, left);
        const Key first_key = load_key(job, tile.span_begin);
        const uint32_t with_progress = lesser(taken, left - 1);
        for (auto i = uint32_t(thread_index()); i < with_progress * radix; i += block_size())
            sweep.progress_of(0, next, tile)[i] = 0;
        const Rows tiles = {tile.span_length, sweep.tiling.keys};
        count_all_digits(job, passes, tile.span_begin + tiles.begin(tile.index),
                         tile.span_begin + tiles.begin(tile.index + taken), summary);
        flush_summary(job, sweep, tile.span, job.codec.compared(job.codec.encode(first_key)),
                      summary);
        next += taken;
    }
}

/* Large blocks flush least. But listed spans may be short, and then the time goes in waiting for
 * memory, which many small blocks do side by side. */
template <class Key>
sb_status launch_summary(const Job<Key> &job, const Sweep &sweep, void *stream) {
    const int threads = sweep.listed ? radix : most_summary_threads;
    const uint32_t blocks = sweep.blocks(summary_threads_per_sm / threads);
    const size_t shared = size_t(sweep.summary_words()) * sizeof(uint32_t);
    return launch(summarise<Key>, {stream, blocks, threads, shared, chained}, job, sweep);
}

} // namespace sb::SB_TARGET

#endif
