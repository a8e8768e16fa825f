/* A stable radix sort that reads and writes the keys once a digit (Adinets and Merrill, 2022).
 *
 * One launch counts all the digits, and another makes all the passes. In each pass a tile learns
 * where its bins go from the tiles before it: each publishes its own counts early and its running
 * totals later, so a look back ends after a few of them. Blocks take tiles from a queue, so
 * whichever a block waits for, in this pass or the last, is already running. A digit that is the
 * same throughout a segment costs that segment no pass. */
#include "algos/radix/onesweep.cuh"
#include "algos/radix/scatter.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int most_counting_threads = 1024;
constexpr int counting_threads_per_sm = 2048;

/* Adds a block's histograms to the segment's, and clears it. */
template <class Key>
SB_DEVICE void flush_histograms(const SortArgs<Key> &args, const Onesweep &onesweep,
                                uint32_t segment, Key any_key, uint32_t *histograms) {
    const int counts = onesweep.passes * radix;
    uint32_t *total = onesweep.histograms_of(segment);
    sync_block();
    for (int cell = thread_index(); cell < counts; cell += block_size()) {
        const int pass = cell / radix;
        const uint32_t count = histograms[cell];
        histograms[cell] = 0;
        if (count)
            atomic_add(&total[cell], count);
        const bool differs = uint32_t(cell % radix) != Digit(args.codec, pass).of(any_key);
        if (ballot(count && differs) && lane_index() == 0)
            atomic_or(&histograms[counts], 1U << pass);
    }
    sync_block();
    if (thread_index() == 0) {
        atomic_or(&total[counts], histograms[counts]);
        atomic_or(&onesweep.counters->varying, histograms[counts]);
        histograms[counts] = 0;
    }
}

template <class Key>
SB_DEVICE void count_all_digits(const SortArgs<Key> &args, int passes, uint64_t begin, uint64_t end,
                                uint32_t *histograms) {
    constexpr int items = 32 / sizeof(Key);
    const auto step = unsigned(block_size() * items);
    for (; begin < end; begin += step) {
        const auto share = warp_share_of<items>({begin, int(lesser(end - begin, step))});
        const auto keys = share.load_keys(args.in.keys, args.codec);
        SB_NO_UNROLL
        for (int pass = 0; pass < passes; pass++)
            tally(histograms + pass * radix, Digit(args.codec, pass).of(keys, args.codec), share);
    }
}

/* Each block takes a stretch of tiles, and so flushes once for each segment that it meets. It also
 * clears their look-back rows for the first step. */
template <class Key>
SB_KERNEL(most_counting_threads, counting_threads_per_sm / most_counting_threads)
void count_digits(SortArgs<Key> args, Onesweep onesweep) {
    uint32_t *histograms = shared_memory<uint32_t>();
    for (int i = thread_index(); i < onesweep.histogram_words(); i += block_size())
        histograms[i] = 0;
    sync_block();
    follow_previous_launch();
    int passes = onesweep.passes;
    if (onesweep.resumes() && onesweep.split->rest) {
        args.in = onesweep.split->between(args, onesweep.buffers.spare);
        passes = highest_member(onesweep.split->rest) + 1; /* a constant digit needs no counts */
    }
    const uint32_t stretch = divide_up(onesweep.tile_count(), block_count());
    const uint32_t end = lesser((block_index() + 1) * stretch, onesweep.tile_count());
    for (uint32_t next = block_index() * stretch; next < end;) {
        const SegmentTile tile = onesweep.tile(next);
        const uint32_t left = onesweep.tiles_in(tile.segment_length) - tile.index;
        const uint32_t taken = lesser(end - next, left);
        const Key first_key = load_key(args, tile.segment_begin);
        const uint32_t with_rows = lesser(taken, left - 1);
        for (auto i = uint32_t(thread_index()); i < with_rows * radix; i += block_size())
            onesweep.look_back_row(0, next, tile)[i] = 0;
        const Tiles tiles = {tile.segment_length, onesweep.tiling.keys};
        count_all_digits(args, passes, tile.segment_begin + tiles.begin(tile.index),
                         tile.segment_begin + tiles.begin(tile.index + taken), histograms);
        flush_histograms(args, onesweep, tile.segment,
                         args.codec.compared(args.codec.encode(first_key)), histograms);
        next += taken;
    }
}

/* Large blocks flush least. But listed segments may be short, and then the time goes in waiting for
 * memory, which many small blocks do side by side. */
template <class Key>
sb_status launch_counting(const SortArgs<Key> &args, const Onesweep &onesweep, void *stream) {
    const int threads = onesweep.listed ? radix : most_counting_threads;
    const uint32_t blocks = onesweep.blocks(counting_threads_per_sm / threads);
    const size_t shared = size_t(onesweep.histogram_words()) * sizeof(uint32_t);
    return launch(count_digits<Key>, {stream, blocks, threads, shared, chained}, args, onesweep);
}

constexpr int patience = 1 << 26; /* round trips to L2: most of a minute */

/* In step number s, a tile makes the s-th member of its segment's set of passes, if there is one.
 */
struct Assignment {
    SegmentTile tile;
    uint32_t number, passes;
    int step, later_passes;
    bool begins_step, ends_work;

    SB_DEVICE int pass() const {
        uint32_t rest = passes;
        for (int i = 0; i < step; i++)
            rest &= rest - 1;
        return lowest_member(rest);
    }
};

/* Hands out the tiles of each step in turn; a step begins when the one before it is done. Only a
 * running block holds a tile, so no wait is in vain. It lives in shared memory, where the block's
 * first thread alone uses it. */
class TileQueue {
public:
    SB_DEVICE void open(const Onesweep &onesweep) {
        tiles = onesweep.tile_count();
        steps = count_ones(onesweep.passes_to_run(onesweep.counters->varying));
        later_passes = onesweep.split && !onesweep.listed ? count_ones(onesweep.split->rest) : 0;
        step = 0;
        done = 0;
    }

    SB_DEVICE Assignment take(const Onesweep &onesweep) {
        const uint32_t turn = atomic_add(&onesweep.counters->taken, 1);
        const int own_step = int(turn / tiles);
        const SegmentTile tile = onesweep.tile(turn % tiles);
        const bool begins_step = own_step > step && step + 1 < steps;
        done += !begins_step;
        return {tile,
                turn % tiles,
                onesweep.passes_to_run(onesweep.varying(tile.segment)),
                own_step,
                later_passes,
                begins_step,
                own_step >= steps};
    }

    /* Reports the block's tiles of the step before, and waits for those of all other blocks. */
    SB_DEVICE void begin_step(const Onesweep &onesweep, int next) {
        fence_device();
        atomic_add(&onesweep.counters->done, done);
        step = next;
        done = 1;
        const uint32_t awaited = step < steps ? unsigned(step) * tiles : 0;
        for (int trips = 0; load_relaxed(&onesweep.counters->done) < awaited; trips++) {
            if (trips == patience)
                abort_kernel();
            back_off();
        }
        fence_device();
    }

private:
    uint32_t tiles;
    int steps, later_passes;
    int step;
    uint32_t done; /* the block's tiles of that step */
};

/* A tile's word for a digit is 0, then own_mark + its count, then total_mark + the position after
 * its bin. Mark and figure share one word, so no fence is needed. */
constexpr uint32_t own_mark = 1;
constexpr uint32_t total_mark = 1 << 16;
static_assert(own_mark + largest_tile_bytes / sizeof(uint32_t) < total_mark);

/* Where the bin of the tile whose word this is begins. Several words are fetched at a time, as
 * each round trip to L2 lets several more tiles start. */
SB_DEVICE uint32_t look_back(const uint32_t *word, uint32_t earlier_tiles) {
    uint32_t position = 0;
    for (int trips = 0; trips < patience; trips++) {
        const auto seen = generate<SB_LOOK_BACK_TILES>([&](int i) {
            return uint32_t(i) < earlier_tiles ? load_relaxed(word - ptrdiff_t{i + 1} * radix) : 0;
        });
        uint32_t passed = 0;
        SB_UNROLL
        for (int i = 0; i < SB_LOOK_BACK_TILES && seen[i] != 0; i++) {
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
struct PassShared {
    TilePass<Key, Value, Shape> pass;
    BlockScan<uint32_t, radix> scan;
    TileQueue queue;
    Assignment assignment;
};

template <class Key, class Shared>
SB_DEVICE void pass_tile(const SortArgs<Key> &args, const Onesweep &onesweep, const Assignment &own,
                         Shared &shared) {
    const SegmentTile &tile = own.tile;
    const int pass = own.pass();
    const int digit = thread_index();
    const Tiles tiles = {tile.segment_length, onesweep.tiling.keys};
    const Range range = {tile.segment_begin + tiles.begin(tile.index),
                         int(tiles.length_of(tile.index))};
    const bool followed = tiles.length_of(tile.index + 1) > 0;
    uint32_t position = 0;
    if (tile.index == 0 && followed)
        position = shared.scan.exclusive_sum(
            digit < radix ? onesweep.histograms_of(tile.segment)[pass * radix + digit] : 0);

    const auto announce = [&](uint32_t count) {
        if (!followed)
            return;
        store_relaxed(onesweep.look_back_row(own.step, own.number, tile) + digit,
                      count + (tile.index == 0 ? total_mark + position : own_mark));
        onesweep.look_back_row(own.step + 1, own.number, tile)[digit] = 0;
    };
    const auto locate = [&](Bin bin) {
        if (tile.index == 0 && !followed) {
            position = bin.start;
        } else if (tile.index > 0) {
            uint32_t *word = onesweep.look_back_row(own.step, own.number, tile) + digit;
            position = look_back(word, tile.index);
            if (followed)
                store_relaxed(word, total_mark + position + bin.count);
        }
        return tile.segment_begin + position;
    };
    const PassBuffers buffers(args, onesweep.buffers.spare, own.step, count_ones(own.passes),
                              own.later_passes, onesweep.resumes());
    shared.pass.scatter(buffers, args.codec, Digit(args.codec, pass), range, announce, locate);
}

template <class Value, class Shape, class Key>
SB_KERNEL(Shape::threads, tile_blocks_per_sm)
void make_passes(SortArgs<Key> args, Onesweep onesweep) {
    auto &shared = *shared_memory<PassShared<Key, Value, Shape>>();
    follow_previous_launch();
    if (block_index() >= onesweep.tile_count())
        return;
    if (thread_index() == 0)
        shared.queue.open(onesweep);
    for (;;) {
        /* A tile is taken only when it can start, since later tiles wait for its counts. */
        if (thread_index() == 0)
            shared.assignment = shared.queue.take(onesweep);
        sync_block();
        const Assignment own = shared.assignment;
        if (own.begins_step) {
            if (thread_index() == 0)
                shared.queue.begin_step(onesweep, own.step);
            sync_block();
        }
        if (own.ends_work)
            return;
        if (own.step < count_ones(own.passes))
            pass_tile(args, onesweep, own, shared);
        else
            sync_block(); /* before the next assignment overwrites this one */
    }
}

struct Layout {
    Onesweep onesweep;

    Layout(const sb_problem &problem, Scratch &scratch) : onesweep(problem, scratch) {
        onesweep.take_buffers(problem, scratch);
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count ? Scratch::bytes_for<Layout>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    if (problem->count == 0)
        return SB_OK;
    Scratch scratch(*problem);
    const Onesweep onesweep = Layout(*problem, scratch).onesweep;
    SB_TRY(scratch.check());
    SB_TRY(clear_words(onesweep.counters, onesweep.buffers.look_back, problem->stream));
    return launch_onesweep(*problem, onesweep);
}

constexpr uint64_t path_limits[] = {SmallTile::bytes / sizeof(uint64_t),
                                    SmallTile::bytes / sizeof(uint32_t), 0};

} // namespace

sb_status launch_histograms(const sb_problem &problem, const Onesweep &onesweep) {
    return with_key_word(problem, [&](auto key) {
        return launch_counting(SortArgs<decltype(key)>(problem), onesweep, problem.stream);
    });
}

sb_status launch_passes(const sb_problem &problem, const Onesweep &onesweep) {
    const uint64_t blocks = onesweep.blocks(tile_blocks_per_sm);
    return onesweep.tiling.with_types(problem, [&](auto key, auto value, auto shape) {
        using Shape = decltype(shape);
        using Key = decltype(key);
        using Value = decltype(value);
        return launch(make_passes<Value, Shape, Key>,
                      {problem.stream, blocks, Shape::threads,
                       sizeof(PassShared<Key, Value, Shape>), chained},
                      SortArgs<Key>(problem), onesweep);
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
    .max_length = longest_segment,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

} // namespace sb::SB_TARGET
