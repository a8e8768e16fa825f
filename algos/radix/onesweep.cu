/* A stable radix sort that reads and writes the keys once a digit (Adinets and Merrill, 2022).
 *
 * One launch counts all the digits. In each pass a tile then learns where its runs go from the
 * tiles before it: each publishes its own counts early and its running totals later, so a look
 * back ends after a few of them. Tiles are drawn by ticket, so whichever a block waits for is
 * already running. A digit that is the same throughout a span costs that span no pass. */
#include "algos/radix/sweep.cuh"
#include "algos/sorts.h"

#ifndef X_W
#define X_W (is_value<Value> ? 4 : 8)
#endif
#ifndef X_LATE
#define X_LATE 0
#endif
#ifndef X_PF
#define X_PF 0
#endif
#ifndef X_NAME
#define X_NAME "onesweep"
#endif
namespace sb::SB_TARGET {
namespace {

struct Tiles {
    Sweep sweep;
    uint32_t per_row = 0, in_all_rows = 0;

    explicit Tiles(const Sweep &spans) : sweep(spans) {
        if (!sweep.listed) {
            const Rows rows = sweep.rows;
            per_row = sweep.tiles_in(rows.length);
            in_all_rows =
                uint32_t(rows.keys / rows.length) * per_row + sweep.tiles_in(rows.keys % rows.length);
        }
    }

    SB_DEVICE uint32_t count() const { return sweep.listed ? *sweep.listed_count : in_all_rows; }

    SB_DEVICE SpanTile operator[](uint32_t tile) const {
        if (sweep.listed)
            return sweep.listed[tile];
        const uint32_t row = tile / per_row;
        return {sweep.rows.begin(row), uint32_t(sweep.rows.length_of(row)), row, tile % per_row};
    }

    SB_DEVICE Range range(const SpanTile &tile) const {
        const uint32_t first = tile.index * sweep.tile_keys;
        return {tile.span_begin + first, int(lesser(tile.span_length - first, sweep.tile_keys))};
    }

    SB_DEVICE uint32_t *progress(int step, uint32_t tile) const {
        return sweep.progress + (uint64_t(step % 2) * sweep.most_tiles + tile) * radix;
    }
};

constexpr int summary_threads = 1024;
constexpr int summary_items = 8;

template <class Key>
SB_DEVICE void count_all_digits(const Job<Key> &job, int passes, Range range, uint32_t *summary) {
    const auto share = warp_share_of<summary_items>(range);
    const auto keys = share.load_keys(job.in.keys, job.codec);
    SB_NO_UNROLL
    for (int pass = 0; pass < passes; pass++)
        tally(summary + pass * radix, Digit(job.codec, pass).of(keys, job.codec), share);
}

/* Adds a block's summary to the span's, and clears it. */
template <class Key>
SB_DEVICE void flush(const Job<Key> &job, const Sweep &sweep, SpanTile tile, uint32_t *summary) {
    const auto first_key =
        Share<1, warp_size>{{tile.span_begin, 1}, 0}.load_keys(job.in.keys, job.codec);
    const int counts = sweep.passes * radix;
    uint32_t *total = sweep.summary(tile.span);
    sync_block();
    for (int cell = thread_index(); cell < counts; cell += summary_threads) {
        const int pass = cell / radix;
        const uint32_t count = summary[cell];
        summary[cell] = 0;
        if (count)
            atomic_add(&total[cell], count);
        const uint32_t first_digit = Digit(job.codec, pass).of(first_key, job.codec)[0];
        if (ballot(count && uint32_t(cell % radix) != first_digit) && lane_index() == 0)
            atomic_or(&summary[counts], 1U << pass);
    }
    sync_block();
    if (thread_index() == 0) {
        atomic_or(&total[counts], summary[counts]);
        summary[counts] = 0;
    }
}

/* Each block takes a stretch of tiles, and so flushes once for each span that it meets. */
template <class Key>
SB_KERNEL(summary_threads, 2)
void summarise_spans(Job<Key> job, Tiles tiles) {
    const Sweep &sweep = tiles.sweep;
    uint32_t *summary = shared_memory<uint32_t>();
    for (int i = thread_index(); i < int(sweep.summary_words()); i += summary_threads)
        summary[i] = 0;
    sync_block();
    follow_previous_launch();
    const uint32_t stretch = divide_up(tiles.count(), block_count());
    const uint32_t end = lesser((block_index() + 1) * stretch, tiles.count());
    for (uint32_t next = block_index() * stretch; next < end;) {
        const SpanTile tile = tiles[next];
        const uint32_t taken = lesser(end - next, sweep.tiles_in(tile.span_length) - tile.index);
        const uint32_t stop = lesser((tile.index + taken) * sweep.tile_keys, tile.span_length);
        constexpr uint32_t step = summary_threads * summary_items;
        for (uint32_t first = tile.index * sweep.tile_keys; first < stop; first += step)
            count_all_digits(job, sweep.passes,
                             {tile.span_begin + first, int(lesser(stop - first, step))}, summary);
        for (auto i = uint32_t(thread_index()); i < taken * radix; i += summary_threads)
            tiles.progress(0, next)[i] = 0;
        flush(job, sweep, tile, summary);
        next += taken;
    }
}

/* A tile's word for a digit is 0, then own_mark + its count, then total_mark + the position after
 * its run. Mark and figure share one word, so no fence is needed. */
constexpr uint32_t own_mark = 1;
constexpr uint32_t total_mark = 1 << 16;

/* Where the run of the tile whose word this is begins. Several words are fetched at a time, as
 * each round trip to L2 lets a dozen more tiles start. */
template <int Window>
SB_DEVICE uint32_t look_back(const uint32_t *word, uint32_t earlier_tiles) {
    constexpr int patience = 1 << 26; /* round trips: most of a minute */
    uint32_t position = 0;
    for (int trips = 0; trips < patience; trips++) {
        const auto seen = generate<Window>([&](int i) {
            return uint32_t(i) < earlier_tiles ? load_relaxed(word - (i + 1) * radix) : 0;
        });
        uint32_t passed = 0;
        SB_UNROLL
        for (int i = 0; i < Window && seen[i] != 0; i++) {
            if (seen[i] >= total_mark)
                return position + seen[i] - total_mark;
            position += seen[i] - own_mark;
            passed++;
        }
        if (passed == 0)
            back_off();
        word -= passed * radix;
        earlier_tiles -= passed;
    }
    abort_kernel();
    return 0;
}

/* A tile that needs this pass, or none if `passes` is empty. */
struct Assignment {
    SpanTile tile;
    uint32_t number, passes;
};

SB_DEVICE Assignment draw_tile(const Tiles &tiles, int pass) {
    const Sweep &sweep = tiles.sweep;
    const uint32_t count = tiles.count();
    for (;;) {
        const uint32_t number = atomic_add(&sweep.tickets[pass], 1);
        if (number >= count)
            return {};
        const SpanTile tile = tiles[number];
        /* If no digit differs, the first pass serves as a copy. */
        const uint32_t passes = greater(sweep.summary(tile.span)[sweep.passes * radix], 1);
        if (passes >> pass & 1)
            return {tile, number, passes};
        if (tile.span_length == sweep.rows.keys)
            return {};
    }
}

template <class Key, class Value>
struct SweepShared {
    TilePass<Key, Value, uint32_t> pass;
    BlockScan<uint32_t, radix> scan;
    Assignment next;
};

template <class Key, class Value>
SB_DEVICE void sweep_tile(const Job<Key> &job, const Tiles &tiles, int pass,
                          SweepShared<Key, Value> &shared) {
    const Sweep &sweep = tiles.sweep;
    const Assignment own = shared.next;
    const int step = count_ones(own.passes & ((1U << pass) - 1));
    const Route route(job, sweep.spare, step, count_ones(own.passes));
    const int digit = thread_index();

    uint32_t position = 0;
    if (own.tile.index == 0)
        position = shared.scan.exclusive_sum(
            digit < radix ? sweep.summary(own.tile.span)[pass * radix + digit] : 0);
    const auto announce = [&](uint32_t count) {
        store_relaxed(tiles.progress(step, own.number) + digit,
                      count + (own.tile.index == 0 ? total_mark + position : own_mark));
        tiles.progress(step + 1, own.number)[digit] = 0;
    };
    const auto locate = [&](uint32_t count) {
        if (own.tile.index > 0) {
            uint32_t *word = tiles.progress(step, own.number) + digit;
            position = look_back<X_W>(word, own.tile.index);
            store_relaxed(word, total_mark + position + count);
        }
        return position;
    };
    const Range range = tiles.range(own.tile);
#if X_PF
    /* Whichever block draws the tile this far ahead will find it in L2. */
    const uint32_t ahead = own.tile.index + block_count() / X_PF;
    if (ahead < sweep.tiles_in(own.tile.span_length))
        prefetch_range(route.from.keys, job.codec.bytes,
                       tiles.range({own.tile.span_begin, own.tile.span_length, 0, ahead}),
                       thread_index(), block_size());
#endif
    shared.pass.scatter(route, job.codec, Digit(job.codec, pass), range, own.tile.span_begin,
                        announce, locate, [&] { if (!X_LATE) shared.next = draw_tile(tiles, pass); });
    if (X_LATE) {
        if (thread_index() == 0) shared.next = draw_tile(tiles, pass);
        sync_block();
    }
}

template <class Value, class Key, class Shape = TileShape<Key, Value>>
SB_KERNEL(Shape::threads, Shape::blocks_per_sm)
void sweep_tiles(Job<Key> job, Tiles tiles, int pass) {
    static_assert(own_mark + Shape::keys < total_mark);
    auto &shared = *shared_memory<SweepShared<Key, Value>>();
    follow_previous_launch();
    if (block_index() >= tiles.count())
        return;
    if (thread_index() == 0)
        shared.next = draw_tile(tiles, pass);
    sync_block();
    while (shared.next.passes)
        sweep_tile(job, tiles, pass, shared);
}

template <class Key, class Value>
sb_status sort(const sb_problem &problem, const Sweep &sweep) {
    using Shape = TileShape<Key, Value>;
    int sms = 0;
    SB_TRY(multiprocessor_count(&sms));
    if (TUNE(SKIP, 0)) return SB_OK;
    const uint32_t blocks = lesser(sweep.most_tiles, uint32_t(sms) * Shape::blocks_per_sm);
    const Job<Key> job(problem);
    const Tiles tiles(sweep);
    SB_TRY(launch(summarise_spans<Key>,
                  {problem.stream, lesser(sweep.most_tiles, 2 * uint32_t(sms)), summary_threads, sweep.summary_words() * sizeof(uint32_t), bool(TUNE(PDL, 1))},
                  job, tiles));
    for (int pass = 0; pass < sweep.passes; pass++)
        SB_TRY(launch(sweep_tiles<Value, Key>,
                      {problem.stream, blocks, Shape::threads, sizeof(SweepShared<Key, Value>), bool(TUNE(PDL, 1))},
                      job, tiles, pass));
    return SB_OK;
}

struct RowSweep : Sweep {
    RowSweep(const sb_problem &problem, Scratch &scratch)
        : Sweep(problem, scratch, Rows::of(problem).count()) {
        rows = Rows::of(problem);
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count ? Scratch::bytes_for<RowSweep>(*problem) : 0;
}

sb_status run(const sb_problem *problem) {
    if (problem->count == 0)
        return SB_OK;
    Scratch scratch(*problem);
    const RowSweep sweep(*problem, scratch);
    SB_TRY(scratch.check());
    SB_TRY(clear_words(sweep.tickets, sweep.progress, problem->stream));
    return sort_spans(*problem, sweep);
}

constexpr uint64_t path_limits[] = {TileShape<uint64_t, NoValue>::keys,
                                    TileShape<uint32_t, uint32_t>::keys,
                                    TileShape<uint32_t, NoValue>::keys, 0};

} // namespace

sb_status sort_spans(const sb_problem &problem, const Sweep &sweep) {
    return with_words(problem, [&](auto key, auto value) {
        return sort<decltype(key), decltype(value)>(problem, sweep);
    });
}

SB_SORT(onesweep) = {
    SB_SORT_HEADER,
    .name = X_NAME,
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
