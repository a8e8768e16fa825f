/* A stable radix sort in which no block ever waits for another (Satish, Harris and Garland, 2009).
 *
 * Each block of a persistent grid owns one stretch of tiles. For each digit, the blocks count
 * their stretches, a scan turns the counts into destinations, and the blocks scatter their tiles.
 * With few blocks the counts are tiny, whatever the input's size; the price is reading the keys
 * twice a pass. */
#include "algos/primitives/scratch.cuh"
#include "algos/radix/tile_pass.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(warp_bitonic);
SB_SORT_DECLARATION(block_radix);

namespace {

constexpr int most_stretches = 512;
constexpr uint64_t longest_for_a_warp = 256;
constexpr uint64_t longest_for_a_block = 8192;
constexpr uint64_t path_limits[] = {longest_for_a_warp, longest_for_a_block, 0};

/* A row for each digit, a column for each stretch, and a last column for the digit's total. */
struct Counts {
    uint64_t *cells;
    uint32_t stretches;

    SB_DEVICE uint64_t &at(uint32_t digit, uint32_t stretch) const {
        return cells[digit * (stretches + 1) + stretch];
    }
};

template <int TileKeys, class Visit>
SB_DEVICE void for_each_own_tile(Rows stretches, Visit visit) {
    const uint64_t begin = stretches.begin(block_index());
    const uint64_t end = begin + stretches.length_of(block_index());
    const auto tile_at = [&](uint64_t first) {
        return Range{lesser(first, end), int(lesser(end - lesser(first, end), TileKeys))};
    };
    for (uint64_t first = begin; first < end; first += TileKeys)
        visit(tile_at(first), tile_at(first + TileKeys));
}

constexpr int count_threads = 1024;
constexpr int count_items = 8;

template <class Key>
SB_KERNEL(count_threads, 2)
void count_digits(KeyCodec<Key> codec, Route route, int pass, Rows stretches, Counts counts) {
    uint32_t *histogram = shared_memory<uint32_t>();
    if (thread_index() < radix)
        histogram[thread_index()] = 0;
    sync_block();
    follow_previous_launch();
    for_each_own_tile<count_threads * count_items>(stretches, [&](Range tile, Range /*next*/) {
        const auto share = warp_share_of<count_items>(tile);
        tally(histogram, Digit(codec, pass).of(route.load_keys(share, codec), codec), share);
    });
    sync_block();
    if (thread_index() < radix)
        counts.at(uint32_t(thread_index()), block_index()) = histogram[thread_index()];
}

using StretchScan = BlockScan<uint64_t, most_stretches>;

/* One block a digit. */
SB_KERNEL(most_stretches, 1) void scan_counts(Counts counts) {
    follow_previous_launch();
    const auto stretch = uint32_t(thread_index());
    const uint64_t count = stretch < counts.stretches ? counts.at(block_index(), stretch) : 0;
    const uint64_t before = shared_memory<StretchScan>()->exclusive_sum(count);
    if (stretch < counts.stretches)
        counts.at(block_index(), stretch) = before;
    if (stretch == counts.stretches - 1)
        counts.at(block_index(), counts.stretches) = before + count;
}

template <class Key, class Value>
struct ScatterShared {
    TilePass<Key, Value, uint64_t> pass;
    BlockScan<uint64_t, radix> scan;
};

template <class Value, class Key, class Shape = TileShape<Key, Value>>
SB_KERNEL(Shape::threads, Shape::blocks_per_sm)
void scatter_tiles(KeyCodec<Key> codec, Route route, int pass, Rows stretches, Counts counts) {
    auto &shared = *shared_memory<ScatterShared<Key, Value>>();
    follow_previous_launch();
    const auto digit = uint32_t(thread_index());
    const uint64_t total = digit < radix ? counts.at(digit, counts.stretches) : 0;
    uint64_t destination = digit < radix ? counts.at(digit, block_index()) : 0;
    destination += shared.scan.exclusive_sum(total);

    for_each_own_tile<Shape::keys>(stretches, [&](Range tile, Range next) {
        prefetch_range(route.from.keys, codec.bytes, next, thread_index(), Shape::threads);
        shared.pass.scatter(
            route, codec, Digit(codec, pass), tile, 0, [](uint32_t) {},
            [&](uint32_t count) { return (destination += count) - count; });
    });
}

struct Layout {
    uint64_t stretch_limit;
    Destination spare = {};
    uint64_t *cells;

    /* The counts take at most an eighth of the input's size, or two columns. */
    Layout(const sb_problem &problem, Scratch &scratch) {
        const uint64_t key_bytes = problem.count * sb_key_bytes(problem.key);
        stretch_limit = lesser(greater(key_bytes / 8 / (radix * sizeof *cells), 1), most_stretches);
        cells = scratch.take<uint64_t>((stretch_limit + 1) * radix);
        if (passes_for(compared_bit_count(problem)) > 1)
            spare = scratch.take_copy(problem);
    }
};

template <class Key, class Value>
sb_status sort(const sb_problem &problem, const Layout &layout) {
    using Shape = TileShape<Key, Value>;
    int sms = 0;
    SB_TRY(multiprocessor_count(&sms));
    const uint64_t wanted = lesser(layout.stretch_limit, uint64_t(sms) * Shape::blocks_per_sm);
    const Rows stretches = {problem.count, round_up(divide_up(problem.count, wanted), Shape::keys)};
    const Counts counts = {layout.cells, uint32_t(stretches.count())};
    const Job<Key> job(problem);
    const int passes = passes_for(job.codec);
    for (int pass = 0; pass < passes; pass++) {
        const Route route(job, layout.spare, pass, passes);
        const bool pdl = TUNE(PDL, 1);
        SB_TRY(launch(count_digits<Key>,
                      {problem.stream, counts.stretches, count_threads, radix * sizeof(uint32_t), pdl && pass > 0},
                      job.codec, route, pass, stretches, counts));
        SB_TRY(launch(scan_counts, {problem.stream, radix, most_stretches, sizeof(StretchScan), pdl},
                      counts));
        SB_TRY(launch(scatter_tiles<Value, Key>,
                      {problem.stream, counts.stretches, Shape::threads,
                       sizeof(ScatterShared<Key, Value>), pdl},
                      job.codec, route, pass, stretches, counts));
    }
    return SB_OK;
}

size_t scratch_bytes(const sb_problem *problem) {
    return problem->count <= longest_for_a_block ? 0 : Scratch::bytes_for<Layout>(*problem);
}

sb_status run(const sb_problem *problem) {
    if (problem->count <= longest_for_a_warp)
        return SB_SORT_SYMBOL(warp_bitonic).run(problem);
    if (problem->count <= longest_for_a_block)
        return SB_SORT_SYMBOL(block_radix).run(problem);
    Scratch scratch(*problem);
    const Layout layout(*problem, scratch);
    SB_TRY(scratch.check());
    return with_words(*problem, [&](auto key, auto value) {
        return sort<decltype(key), decltype(value)>(*problem, layout);
    });
}

} // namespace

SB_SORT(radix) = {
    SB_SORT_HEADER,
    .name = "radix",
    .summary = "A radix sort that counts, scans and scatters for each digit",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
};

} // namespace sb::SB_TARGET
