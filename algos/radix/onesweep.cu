/* A stable radix sort that reads and writes the keys once a digit (Adinets and Merrill, 2022).
 *
 * One launch counts all the digits, and another makes all the passes. In each pass a tile learns
 * where its bins go from the tiles before it: each publishes its own counts early and its running
 * totals later, so a look back ends after a few of them. Blocks take tiles from a queue, so
 * whichever a block waits for, in this pass or the last, is already running. A digit that is the
 * same throughout a segment costs that segment no pass. */
#include "algos/radix/narrow_pass.cuh"
#include "algos/radix/onesweep.cuh"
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

/* Counts 8- or 16-bit keys a few vectors at a time, which keeps more bytes in flight for fewer
 * instructions. Returns how many of the first keys it took. */
SB_DEVICE uint64_t count_narrow_keys(const KeyCodec<uint32_t> &codec, int passes, const void *keys,
                                     uint64_t length, uint32_t *histograms) {
    constexpr int items = 8;
    struct alignas(Vector) Words : Array<uint32_t, items> {};
    const int bits = 8 * codec.bytes;
    const auto count = uint32_t(length * unsigned(codec.bytes) / sizeof(Words));
    for (auto next = uint32_t(thread_index()); next < count; next += unsigned(block_size())) {
        const Words words = in_global_memory(static_cast<const Words *>(keys))[next];
        SB_NO_UNROLL
        for (int shift = 0; shift < 32; shift += bits) {
            const auto some = codec.encode(
                generate<items>([&](int i) { return words[i] << shift & ~(~0U >> bits); }));
            SB_NO_UNROLL
            for (int pass = 0; pass < passes; pass++) {
                const auto digits = Digit(codec, pass).of(some, codec);
                repeat<items>([&](int i) { atomic_add(histograms + pass * radix + digits[i], 1); });
            }
        }
    }
    return count * (sizeof(Words) >> codec.bytes / 2);
}

template <class Key>
SB_DEVICE void count_all_digits(const SortArgs<Key> &args, int passes, uint64_t begin, uint64_t end,
                                uint32_t *histograms) {
    constexpr int items = 32 / sizeof(Key);
    const auto step = unsigned(block_size() * items);
    if constexpr (sizeof(Key) == sizeof(uint32_t)) {
        const char *first =
            static_cast<const char *>(args.in.keys) + begin * unsigned(args.codec.bytes);
        if (args.codec.bytes < int{sizeof(Key)} && is_vector_aligned(first))
            begin += count_narrow_keys(args.codec, passes, first, end - begin, histograms);
    }
    for (; begin < end; begin += step) {
        const auto share = warp_share_of<items>({begin, int(lesser(end - begin, step))});
        const auto keys = share.load_keys(args.in.keys, args.codec);
        SB_NO_UNROLL
        for (int pass = 0; pass < passes; pass++)
            tally(histograms + pass * radix, Digit(args.codec, pass).of(keys, args.codec), share);
    }
}

/* Each block takes a stretch of tiles, and so flushes once for each segment that it meets. The grid
 * also clears the first look-back table. */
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
        args.in = onesweep.split->between(args.out, onesweep.buffers.spare);
        passes = highest_member(onesweep.split->rest) + 1; /* a constant digit needs no counts */
    }
    const uint32_t tile_count = onesweep.tile_count();
    const uint32_t stretch = divide_up(tile_count, block_count());
    const uint32_t end = lesser((block_index() + 1) * stretch, tile_count);
    if (thread_index() < radix) {
        for (uint32_t row = block_index(); row < lesser(tile_count + 1, onesweep.table_rows);
             row += block_count())
            onesweep.look_back_row(0, row)[thread_index()] = 0;
    }
    for (uint32_t next = block_index() * stretch; next < end;) {
        const SegmentTile tile = onesweep.tile(next);
        const uint32_t left = onesweep.tiles_in(tile.segment_length) - tile.index;
        const uint32_t taken = lesser(end - next, left);
        const Key first_key = load_key(args, tile.segment_begin);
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
    return launch<count_digits<Key>>({stream, blocks, threads, shared, chained}, args, onesweep);
}

constexpr int patience = 1 << 26; /* round trips to L2: most of a minute */

/* In step number s, a tile makes the s-th of its segment's passes, if there is one. A phase is a
 * step, or one portion of it. */
struct Assignment {
    enum Work { pass, copy, none, stop };

    SegmentTile tile;
    Work work;
    uint32_t row, phase;
    int digit_index; /* of the pass */
    int step, steps; /* of the segment's passes */
    bool ends_in_spare, begins_phase;
};

/* Hands out the tiles of each phase in turn; a phase begins when the one before it is done. Only a
 * running block holds a tile, so no wait is in vain. It lives in shared memory, where the block's
 * first thread alone uses it. */
class TileQueue {
public:
    SB_DEVICE void open(const Onesweep &onesweep) {
        tiles = onesweep.tile_count();
        turns = lesser(tiles, onesweep.portion);
        portions = onesweep.in_portions() ? divide_up(tiles, turns) : 1;
        longest = onesweep.schedule(onesweep.counters->varying);
        phases = portions * unsigned(longest.steps());
        phase = 0;
        done = 0;
    }

    SB_DEVICE Assignment take(const Onesweep &onesweep) {
        const uint32_t turn = atomic_add(&onesweep.counters->taken, 1);
        const uint32_t own_phase = turn / turns;
        uint32_t step = own_phase, number = turn % turns;
        if (portions > 1) {
            step = own_phase / portions;
            number += own_phase % portions * turns;
        }
        const SegmentTile tile = onesweep.tile(lesser(number, tiles - 1));
        const Schedule schedule =
            onesweep.listed ? onesweep.schedule(onesweep.varying(tile.segment)) : longest;
        const int passes = count_ones(schedule.passes);
        const auto work = own_phase >= phases                                ? Assignment::stop
                          : number >= tiles || int(step) >= schedule.steps() ? Assignment::none
                          : int(step) < passes                               ? Assignment::pass
                                                                             : Assignment::copy;
        uint32_t later = schedule.passes;
        SB_NO_UNROLL
        for (uint32_t i = 0; i < step && later; i++)
            later &= later - 1;
        const bool begins_phase = own_phase > phase && phase + 1 < phases;
        done += !begins_phase;
        return {tile,      work,   onesweep.row_of(number, tile), own_phase,   lowest_member(later),
                int(step), passes, schedule.ends_in_spare,        begins_phase};
    }

    /* Reports the block's tiles of the phase before, and waits for those of all other blocks. */
    SB_DEVICE void begin_phase(const Onesweep &onesweep, uint32_t next) {
        fence_device();
        uint32_t all_done = atomic_add(&onesweep.counters->done, done) + done;
        phase = next;
        done = 1;
        const uint32_t awaited = phase < phases ? phase * turns : 0;
        for (int trips = 0; all_done < awaited; trips++) {
            if (trips == patience)
                abort_kernel();
            if (trips > 0)
                back_off();
            all_done = load_relaxed(&onesweep.counters->done);
        }
        fence_device();
    }

private:
    uint32_t tiles, turns; /* the latter: in a phase */
    uint32_t portions, phases;
    Schedule longest; /* which is that of a lone segment */
    uint32_t phase;
    uint32_t done; /* the block's turns in that phase */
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
    BlockScan<uint32_t, radix> scan;
    TileQueue queue;
    Assignment assignment;
    PassOver<Shape, Key, Value> pass;
};

SB_DEVICE Range range_of(const SegmentTile &tile, const Onesweep &onesweep) {
    const Tiles tiles = {tile.segment_length, onesweep.tiling.keys};
    return {tile.segment_begin + tiles.begin(tile.index), int(tiles.length_of(tile.index))};
}

template <class Key, class Shared>
SB_DEVICE void pass_tile(const SortArgs<Key> &args, const Onesweep &onesweep, const Assignment &own,
                         Shared &shared) {
    const SegmentTile &tile = own.tile;
    const int digit = thread_index();
    const bool followed = uint64_t{tile.index + 1} * onesweep.tiling.keys < tile.segment_length;
    uint32_t position = 0;
    if (tile.index == 0 && followed)
        position = shared.scan.exclusive_sum(
            digit < radix ? onesweep.histograms_of(tile.segment)[own.digit_index * radix + digit]
                          : 0);

    const auto announce = [&](uint32_t count) {
        if (!followed)
            return;
        store_relaxed(onesweep.look_back_row(own.phase, own.row) + digit,
                      count + (tile.index == 0 ? total_mark + position : own_mark));
        onesweep.look_back_row(own.phase + 1, own.row)[digit] = 0;
    };
    const auto locate = [&](Bin bin) {
        if (tile.index == 0 && !followed) {
            position = bin.start;
        } else if (tile.index > 0) {
            uint32_t *word = onesweep.look_back_row(own.phase, own.row) + digit;
            position = look_back(word, lesser(tile.index, own.row));
            if (followed)
                store_relaxed(word, total_mark + position + bin.count);
        }
        if (own.row == onesweep.portion)
            onesweep.look_back_row(own.phase + 1, 0)[digit] = total_mark + position + bin.count;
        return tile.segment_begin + position;
    };
    const PassBuffers buffers(args, onesweep.buffers.spare, own.step, own.steps, own.ends_in_spare,
                              onesweep.resumes());
    shared.pass.scatter(buffers, args.codec, Digit(args.codec, own.digit_index),
                        range_of(tile, onesweep), tile.segment_begin, announce, locate);
}

template <class Value, class Shape, class Key>
SB_DEVICE void copy_back(const SortArgs<Key> &args, Destination spare, Range range) {
    constexpr int bytes_in_flight = 32 * 1024 / Shape::threads;
    copy_range<Key, bytes_in_flight / sizeof(Key)>(
        spare.keys, args.out.keys, Shape::by_bins ? int{sizeof(Key)} : args.codec.bytes, range);
    if constexpr (is_value<Value>)
        copy_range<Value, bytes_in_flight / sizeof(Value)>(spare.values, args.out.values,
                                                           sizeof(Value), range);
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
        if (own.begins_phase) {
            if (thread_index() == 0)
                shared.queue.begin_phase(onesweep, own.phase);
            sync_block();
        }
        if (own.work == Assignment::stop)
            return;
        /* In the next portion this row is another tile's. */
        if (onesweep.in_portions() && thread_index() < radix)
            onesweep.look_back_row(own.phase + 1, own.row)[thread_index()] = 0;
        if (own.work == Assignment::pass) {
            pass_tile(args, onesweep, own, shared);
            continue;
        }
        if (own.work == Assignment::copy)
            copy_back<Value, Shape>(args, onesweep.buffers.spare, range_of(own.tile, onesweep));
        sync_block(); /* before the next assignment overwrites this one */
    }
}

struct Layout {
    Onesweep onesweep;

    Layout(const sb_problem &problem, Scratch &scratch) : onesweep(problem, scratch) {
        onesweep.take_tables(scratch, Buffers(problem, scratch, onesweep.passes));
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count ? Scratch::bytes_for<Layout>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (problem->count == 0)
        return SB_OK;
    Scratch scratch(*problem);
    const Onesweep onesweep = Layout(*problem, scratch).onesweep;
    SB_TRY(scratch.check());
    onesweep.buffers.report_result(*problem);
    SB_TRY(clear_words(onesweep.counters, onesweep.histograms_end(), problem->stream));
    return launch_onesweep(*problem, onesweep);
}

constexpr uint64_t path_limits[] = {SmallTile::bytes / sizeof(uint64_t),
                                    SmallTile::bytes / sizeof(uint32_t), 0};

} // namespace

sb_status launch_histograms(const sb_problem &problem, const Onesweep &onesweep) {
    return with_key_word(problem, [&](auto key) {
        return launch_counting(onesweep.buffers.args<decltype(key)>(problem), onesweep,
                               problem.stream);
    });
}

sb_status launch_passes(const sb_problem &problem, const Onesweep &onesweep) {
    const uint64_t blocks = onesweep.blocks(tile_blocks_per_sm);
    return onesweep.tiling.with_types(problem, [&](auto key, auto value, auto shape) {
        using Shape = decltype(shape);
        using Key = decltype(key);
        using Value = decltype(value);
        const size_t shared = onesweep.tiling.shared_bytes<PassShared<Key, Value, Shape>, Shape>();
        return launch<make_passes<Value, Shape, Key>>(
            {problem.stream, blocks, Shape::threads, shared, chained},
            onesweep.buffers.args<Key>(problem), onesweep);
    });
}

sb_status launch_onesweep(const sb_problem &problem, const Onesweep &onesweep) {
    Onesweep own = onesweep;
    for (uint32_t round = 0; round < own.rounds && own.most_tiles > 0; round++) {
        if (round > 0) {
            own.counters++;
            own.listed += own.most_tiles;
            SB_TRY(clear_words(own.histograms, own.histograms_end(), problem.stream, chained));
        }
        SB_TRY(launch_histograms(problem, own));
        SB_TRY(launch_passes(problem, own));
    }
    return SB_OK;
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
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
