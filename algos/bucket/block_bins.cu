/* Sorts each row with one block's counting sort: see bin_sort.cuh. */
#include "algos/bucket/block_bins.cuh"

#include "algos/bucket/bin_sort.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(partition);

namespace {

struct RowSource {
    static constexpr bool encoded = false;

    uint64_t begin;
    int value_bytes;

    template <class Element, class Slots>
    SB_DEVICE auto load(const void *buffer, const Slots &slots) const {
        return slots.load(static_cast<const Element *>(buffer) + begin);
    }

    template <class Key>
    SB_DEVICE void look_ahead(const SortArgs<Key> &, int) const {}
    SB_DEVICE void prefetch_next(const void *) const {}
};

/* Sorts the rows, or else the listed ranges. A block also asks L2 for the range `ahead` on, which
 * its SM is likely to sort next. */
template <class Tag, class Key>
SB_KERNEL((BinSortShape<Key, Tag>::most_threads), 1)
void sort_ranges(SortArgs<Key> args, Rows rows, RangeList list, BinSortShape<Key, Tag> shape,
                 uint32_t ahead) {
    follow_previous_launch();
    const auto range_at = [&](uint64_t i) {
        return !list.ranges      ? rows.range(i)
               : i < *list.count ? list.ranges[i].range()
                                 : Range{0, 0};
    };
    SB_NO_UNROLL
    for (uint32_t i = block_index();; i += block_count()) {
        const Range range = range_at(i);
        if (range.length == 0)
            return;
        if (warp_index() == 0)
            prefetch_range(args.in.keys, sizeof(Key), range_at(uint64_t{i} + ahead));
        if (warp_index() == 1 && args.in.values)
            prefetch_range(args.in.values, args.value_bytes, range);
        BinSort<Key, Tag>(shape, shared_memory<char>())
            .sort(args, RowSource{range.begin, args.value_bytes}, range);
        if (!list.ranges)
            return;
        sync_block();
    }
}

/* The fewest threads that hold `length` keys, so that several blocks share an SM. */
template <class Key, class Tag>
BinSortShape<Key, Tag> shape_for(const sb_problem &problem, uint64_t length = UINT64_MAX) {
    using Shape = BinSortShape<Key, Tag>;
    int threads = radix;
    while (threads < Shape::most_threads && uint64_t(threads) * Shape::items < length)
        threads *= 2;
    const int value_bytes = problem.op == SB_OP_SORT ? int(sb_value_bytes(problem.value)) : 0;
    return {threads, current_gpu().shared_bytes, value_bytes};
}

const sb_algo *delegate(const sb_problem *problem) {
    if (Rows(*problem).length <= block_bins_capacity(*problem))
        return nullptr;
    return &SB_SORT_SYMBOL(partition);
}

size_t scratch_bytes(const sb_problem *problem) {
    const sb_algo *other = delegate(problem);
    return other ? other->scratch_bytes(problem) : 0;
}

sb_status run(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->run(problem);
    sb_report_result(problem, false);
    const Rows rows(*problem);
    if (rows.keys == 0 || rows.count() > max_blocks)
        return rows.keys ? SB_UNSUPPORTED : SB_OK;
    const int sms = current_gpu().sms;
    return with_item_words(*problem, [&](auto key, auto tag) {
        using Key = decltype(key);
        using Tag = decltype(tag);
        const bool shares_sms = rows.count() > uint64_t(sms);
        const auto shape = shape_for<Key, Tag>(*problem, shares_sms ? rows.length : UINT64_MAX);
        return launch<sort_ranges<Tag, Key>>(
            {problem->stream, rows.count(), shape.threads, shape.shared_bytes()},
            SortArgs<Key>(*problem), rows, RangeList{}, shape,
            uint32_t(sms * (shape.most_threads / shape.threads)));
    });
}

template <class Key, class Tag>
constexpr uint64_t keys_in_registers =
    uint64_t{BinSortShape<Key, Tag>::most_threads} * BinSortShape<Key, Tag>::items;

static_assert(most_bare_keys == keys_in_registers<uint32_t, NoValue>);
static_assert(most_tagged_keys == keys_in_registers<uint32_t, Position>);
static_assert(most_wide_keys == keys_in_registers<uint64_t, Position>);

/* A block of a quarter and of half the threads, and then a whole one. */
constexpr uint64_t path_limits[] = {
    most_tagged_keys / 4, most_bare_keys / 4, most_wide_keys / 2, most_tagged_keys / 2,
    most_bare_keys / 2,   most_wide_keys,     most_tagged_keys,   0};

} // namespace

uint64_t block_bins_capacity(const sb_problem &problem) {
    if (SB_NARROW_KEYS & SB_BIT(problem.key))
        return 0;
    return with_item_words(problem, [&](auto key, auto tag) {
        const auto shape = shape_for<decltype(key), decltype(tag)>(problem);
        return shape.is_usable() ? uint64_t(shape.capacity) : 0;
    });
}

sb_status launch_block_bins(const sb_problem &problem, Destination out, RangeList list) {
    const uint64_t blocks = lesser(list.most, uint64_t(current_gpu().sms));
    if (blocks == 0)
        return SB_OK;
    return with_item_words(problem, [&](auto key, auto tag) {
        using Key = decltype(key);
        const auto shape = shape_for<Key, decltype(tag)>(problem);
        return launch<sort_ranges<decltype(tag), Key>>(
            {problem.stream, blocks, shape.threads, shape.shared_bytes(), chained},
            SortArgs<Key>(problem, input_of(problem), out), Rows(problem), list, shape,
            uint32_t(blocks));
    });
}

SB_SORT(block_bins) = {
    SB_SORT_HEADER,
    .name = "block-bins",
    .summary = "A counting sort with a bin for each key, in one block's shared memory",
    .keys = SB_ALL_KEYS & ~SB_NARROW_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = most_bare_keys,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
