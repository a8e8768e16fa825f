/* A stable radix sort that reads and writes the keys once a digit (Adinets and Merrill, 2022).
 *
 * One launch counts all the digits, and another makes all the passes. In each pass a tile learns
 * where its runs go from the tiles before it: each publishes its own counts early and its running
 * totals later, so a look back ends after a few of them. Tiles are drawn by ticket, so whichever a
 * block waits for, in this pass or the last, is already running. A digit that is the same
 * throughout a span costs that span no pass. */
#include "algos/radix/summary.cuh"
#include "algos/radix/tickets.cuh"
#include "algos/radix/tile_pass.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

/* A tile's word for a digit is 0, then own_mark + its count, then total_mark + the position after
 * its run. Mark and figure share one word, so no fence is needed. */
constexpr uint32_t own_mark = 1;
constexpr uint32_t total_mark = 1 << 16;
static_assert(own_mark + largest_tile_bytes / sizeof(uint32_t) < total_mark);

/* Where the run of the tile whose word this is begins. Several words are fetched at a time, as
 * each round trip to L2 lets several more tiles start. */
SB_DEVICE uint32_t look_back(const uint32_t *word, uint32_t earlier_tiles) {
    uint32_t position = 0;
    for (int trips = 0; trips < patience; trips++) {
        const auto seen = generate<SB_LOOK_BACK_WINDOW>([&](int i) {
            return uint32_t(i) < earlier_tiles ? load_relaxed(word - ptrdiff_t{i + 1} * radix) : 0;
        });
        uint32_t passed = 0;
        SB_UNROLL
        for (int i = 0; i < SB_LOOK_BACK_WINDOW && seen[i] != 0; i++) {
            if (seen[i] >= total_mark)
                return position + seen[i] - total_mark;
            position += seen[i] - own_mark;
            passed++;
        }
        if (passed == 0)
            back_off();
        word -= size_t{passed} * radix;
        earlier_tiles -= passed;
    }
    abort_kernel();
    return 0;
}

template <class Key, class Value, class Shape>
struct SweepShared {
    TilePass<Key, Value, Shape> pass;
    BlockScan<uint32_t, radix> scan;
    Tickets tickets;
    Assignment assignment;
};

template <class Key, class Shared>
SB_DEVICE void sweep_tile(const Job<Key> &job, const Sweep &sweep, const Assignment &own,
                          Shared &shared) {
    const SpanTile &tile = own.tile;
    const int pass = own.pass();
    const int digit = thread_index();
    const Rows tiles = {tile.span_length, sweep.tiling.keys};
    const Range range = {tile.span_begin + tiles.begin(tile.index),
                         int(tiles.length_of(tile.index))};
    const bool followed = tiles.length_of(tile.index + 1) > 0;
    uint32_t position = 0;
    if (tile.index == 0 && followed)
        position = shared.scan.exclusive_sum(
            digit < radix ? sweep.summary(tile.span)[pass * radix + digit] : 0);

    const auto announce = [&](uint32_t count) {
        if (!followed)
            return;
        store_relaxed(sweep.progress_of(own.step, own.number, tile) + digit,
                      count + (tile.index == 0 ? total_mark + position : own_mark));
        sweep.progress_of(own.step + 1, own.number, tile)[digit] = 0;
    };
    const auto locate = [&](DigitRun run) {
        if (tile.index == 0 && !followed) {
            position = run.start;
        } else if (tile.index > 0) {
            uint32_t *word = sweep.progress_of(own.step, own.number, tile) + digit;
            position = look_back(word, tile.index);
            if (followed)
                store_relaxed(word, total_mark + position + run.count);
        }
        return tile.span_begin + position;
    };
    const Route route(job, sweep.buffers.spare, own.step, count_ones(own.passes), own.later_passes,
                      sweep.resumes());
    shared.pass.scatter(route, job.codec, Digit(job.codec, pass), range, announce, locate);
}

template <class Value, class Shape, class Key>
SB_KERNEL(Shape::threads, tile_blocks_per_sm)
void sweep_tiles(Job<Key> job, Sweep sweep) {
    auto &shared = *shared_memory<SweepShared<Key, Value, Shape>>();
    follow_previous_launch();
    if (block_index() >= sweep.tile_count())
        return;
    if (thread_index() == 0)
        shared.tickets.open(sweep);
    for (;;) {
        /* A ticket is drawn only when its tile can start, since later tiles wait for its counts. */
        if (thread_index() == 0)
            shared.assignment = shared.tickets.draw(sweep);
        sync_block();
        const Assignment own = shared.assignment;
        if (own.begins_step) {
            if (thread_index() == 0)
                shared.tickets.begin_step(sweep, own.step);
            sync_block();
        }
        if (own.ends_work)
            return;
        if (own.step < count_ones(own.passes))
            sweep_tile(job, sweep, own, shared);
        else
            sync_block(); /* before the next assignment overwrites this one */
    }
}

struct Layout {
    Sweep sweep;

    Layout(const sb_problem &problem, Scratch &scratch) : sweep(problem, scratch) {
        sweep.take_buffers(problem, scratch);
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count ? Scratch::bytes_for<Layout>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    if (problem->count == 0)
        return SB_OK;
    Scratch scratch(*problem);
    const Sweep sweep = Layout(*problem, scratch).sweep;
    SB_TRY(scratch.check());
    SB_TRY(clear_words(sweep.counters, sweep.buffers.progress, problem->stream));
    return sort_spans(*problem, sweep);
}

constexpr uint64_t path_limits[] = {SmallTile::bytes / sizeof(uint64_t),
                                    SmallTile::bytes / sizeof(uint32_t), 0};

} // namespace

sb_status summarise_spans(const sb_problem &problem, const Sweep &sweep) {
    return with_key_word(problem, [&](auto key) {
        return launch_summary(Job<decltype(key)>(problem), sweep, problem.stream);
    });
}

sb_status sweep_spans(const sb_problem &problem, const Sweep &sweep) {
    const uint64_t blocks = sweep.blocks(tile_blocks_per_sm);
    return sweep.tiling.with_types(problem, [&](auto key, auto value, auto shape) {
        using Shape = decltype(shape);
        using Key = decltype(key);
        using Value = decltype(value);
        return launch(sweep_tiles<Value, Shape, Key>,
                      {problem.stream, blocks, Shape::threads,
                       sizeof(SweepShared<Key, Value, Shape>), chained},
                      Job<Key>(problem), sweep);
    });
}

SB_SORT(onesweep) = {
    SB_SORT_HEADER,
    .name = "onesweep",
    .summary = "A radix sort that moves the keys once a digit, skipping constant digits",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = longest_span,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

} // namespace sb::SB_TARGET
