/* A stable radix sort in which no block ever waits for another (Satish, Harris and Garland, 2009).
 *
 * For each digit, a persistent grid counts it, each block in one stretch of tiles; a scan over the
 * few stretches turns the counts into destinations; and a block for each tile scatters it. As
 * neighbouring tiles scatter at the same time, the ends of their bins meet in L2. The price of
 * never waiting is to read the keys twice a pass. */
#include "algos/primitives/scratch.cuh"
#include "algos/radix/narrow_pass.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(warp_bitonic);
SB_SORT_DECLARATION(block_radix);

namespace {

constexpr int most_stretches = 512;
constexpr uint64_t longest_for_a_warp = 256;
constexpr uint64_t longest_for_a_block = 8192;
constexpr uint64_t path_limits[] = {longest_for_a_warp, longest_for_a_block, 0};

/* Each table has a row of `radix` cells for each stretch or tile. */
struct Counts {
    Rows array;
    uint32_t tile_keys;
    uint32_t stretches = 0, tiles_a_stretch = 0;
    uint64_t *by_stretch = nullptr;     /* after the scan: in this stretch and those before it */
    uint32_t *within_stretch = nullptr; /* in this tile and those before it in its stretch */

    uint64_t most_tiles() const { return divide_up(array.keys, tile_keys); }
    SB_DEVICE Tiles tiles() const { return {array.end(), tile_keys}; }

    SB_DEVICE uint64_t total(int digit) const {
        return by_stretch[(stretches - 1) * radix + unsigned(digit)];
    }

    SB_DEVICE uint64_t before(uint32_t tile, int digit) const {
        const uint32_t stretch = tile / tiles_a_stretch;
        return (stretch ? by_stretch[(stretch - 1) * radix + unsigned(digit)] : 0) +
               (tile % tiles_a_stretch
                    ? within_stretch[uint64_t{tile - 1} * radix + unsigned(digit)]
                    : 0);
    }
};

constexpr int count_threads = 512;

template <class Key>
SB_KERNEL(count_threads, 2)
void count_digits(KeyCodec<Key> codec, const void *from, bool encodes, int pass, Counts counts) {
    constexpr int items = largest_tile_bytes / sizeof(Key) / count_threads;
    static_assert(NarrowTile::most_keys<uint32_t> <= largest_tile_bytes / sizeof(uint32_t));
    uint32_t *histogram = shared_memory<uint32_t>();
    const auto digit = unsigned(thread_index());
    if (digit < radix)
        histogram[digit] = 0;
    follow_previous_launch();
    const Tiles tiles = counts.tiles();
    const uint64_t first = uint64_t{block_index()} * counts.tiles_a_stretch;
    for (uint64_t tile = first; tile < first + counts.tiles_a_stretch; tile++) {
        const auto share = warp_share_of<items>(tiles.range(tile));
        if (share.range.length == 0)
            break;
        auto keys = share.load(from, codec.bytes, Key{0});
        if (encodes)
            keys = codec.encode(keys);
        if (digit < radix && tile > first)
            counts.within_stretch[(tile - 1) * radix + digit] = histogram[digit];
        sync_block();
        tally(histogram, Digit(codec, pass).of(keys, codec), share);
        sync_block();
    }
    if (digit < radix)
        counts.by_stretch[block_index() * radix + digit] = histogram[digit];
}

using StretchScan = BlockScan<uint64_t, most_stretches>;

/* One block a digit. */
SB_KERNEL(most_stretches, 1) void scan_counts(Counts counts) {
    follow_previous_launch();
    const auto stretch = uint32_t(thread_index());
    const uint32_t cell = stretch * radix + block_index();
    const uint64_t count = stretch < counts.stretches ? counts.by_stretch[cell] : 0;
    const uint64_t before = shared_memory<StretchScan>()->exclusive_sum(count);
    if (stretch < counts.stretches)
        counts.by_stretch[cell] = before + count;
}

template <class Key, class Value, class Shape>
struct ScatterShared {
    BlockScan<uint64_t, radix> scan;
    PassOver<Shape, Key, Value> pass;
};

template <class Value, class Shape, class Key>
SB_KERNEL(Shape::threads, tile_blocks_per_sm)
void scatter_tiles(KeyCodec<Key> codec, PassBuffers buffers, int pass, Counts counts) {
    auto &shared = *shared_memory<ScatterShared<Key, Value, Shape>>();
    follow_previous_launch();
    /* Backwards, since the keys counted last are the likeliest to be in L2 still. */
    const uint32_t number = block_count() - 1 - block_index();
    const Range tile = counts.tiles().range(number);
    if (tile.length == 0)
        return;
    prefetch_range(buffers.from.keys, codec.bytes, tile, thread_index(), Shape::threads);
    const int digit = thread_index();
    const uint64_t total = digit < radix ? counts.total(digit) : 0;
    uint64_t destination = digit < radix ? counts.before(number, digit) : 0;
    destination += shared.scan.exclusive_sum(total);
    shared.pass.scatter(
        buffers, codec, Digit(codec, pass), tile, 0, [](uint32_t) {},
        [&](Bin) { return destination; });
}

struct Layout {
    Tiling tiling;
    int passes;
    Buffers buffers;
    Counts counts;

    /* The stretches' table takes at most a sixteenth of the keys' size, or one row. */
    Layout(const sb_problem &problem, Scratch &scratch)
        : tiling(problem, current_gpu()), passes(passes_for(compared_bit_count(problem))),
          buffers(problem, scratch, passes), counts{Rows(problem), tiling.keys} {
        passes += buffers.ends_in_spare(passes); /* one on no bits at all, which is a copy */
        const uint64_t affordable =
            problem.count * sb_key_bytes(problem.key) / 16 / (radix * sizeof(uint64_t));
        counts.stretches = uint32_t(lesser(greater(affordable, 1), most_stretches));
        counts.by_stretch = scratch.take<uint64_t>(uint64_t{counts.stretches} * radix);
        counts.within_stretch = scratch.take<uint32_t>((counts.most_tiles() - 1) * radix);
    }
};

template <class Key, class Value, class Shape>
sb_status sort(const sb_problem &problem, const Layout &layout) {
    Counts counts = layout.counts;
    const uint64_t tiles = counts.most_tiles();
    counts.tiles_a_stretch =
        uint32_t(divide_up(tiles, lesser(counts.stretches, 2 * unsigned(layout.tiling.gpu.sms))));
    counts.stretches = uint32_t(divide_up(tiles, counts.tiles_a_stretch));

    const auto args = layout.buffers.args<Key>(problem);
    const size_t shared = layout.tiling.shared_bytes<ScatterShared<Key, Value, Shape>, Shape>();
    for (int pass = 0; pass < layout.passes; pass++) {
        const PassBuffers buffers(args, layout.buffers.spare, pass, layout.passes);
        SB_TRY(launch<count_digits<Key>>(
            {problem.stream, counts.stretches, count_threads, radix * sizeof(uint32_t), pass > 0},
            args.codec, buffers.from.keys, buffers.first || layout.tiling.narrow, pass, counts));
        SB_TRY(launch<scan_counts>(
            {problem.stream, radix, most_stretches, sizeof(StretchScan), chained}, counts));
        SB_TRY(launch<scatter_tiles<Value, Shape, Key>>(
            {problem.stream, tiles, Shape::threads, shared, chained}, args.codec, buffers, pass,
            counts));
    }
    return SB_OK;
}

const sb_algo *delegate(const sb_problem *problem) {
    if (problem->count <= longest_for_a_warp)
        return &SB_SORT_SYMBOL(warp_bitonic);
    return problem->count <= longest_for_a_block ? &SB_SORT_SYMBOL(block_radix) : nullptr;
}

size_t scratch_bytes(const sb_problem *problem) {
    return delegate(problem) ? 0 : Scratch::bytes_for<Layout>(*problem);
}

sb_status run(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->run(problem);
    Scratch scratch(*problem);
    const Layout layout(*problem, scratch);
    SB_TRY(scratch.check());
    layout.buffers.report_result(*problem);
    return layout.tiling.with_types(*problem, [&](auto key, auto value, auto shape) {
        return sort<decltype(key), decltype(value), decltype(shape)>(*problem, layout);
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
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
