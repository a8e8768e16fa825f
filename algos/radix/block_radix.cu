/* A least-significant-digit radix sort in one block. Keys and values stay in registers, and cross
 * shared memory once a digit. The ranker's counters and that exchange take turns in one buffer. */
#include "algos/radix/digits.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int max_threads = 512;
constexpr uint64_t path_limits[] = {2 * max_threads, 8 * max_threads, 0};

using Ranker = DigitRanker<max_threads>;

template <class Value, int Count, class Key>
SB_KERNEL(max_threads, 1)
void sort_rows(SortArgs<Key> args, Rows rows) {
    Ranker &ranker = *shared_memory<Ranker>();
    const auto share = warp_share_of<Count>(rows.range(block_index()));
    auto keys = share.load_keys(args.in.keys, args.codec);
    [[maybe_unused]] Array<Value, Count> values;
    if constexpr (is_value<Value>)
        values = share.template load_values_or_indices<Value>(args.in.values, share.range.begin);

    SB_NO_UNROLL
    for (int pass = 0; pass < passes_for(args.codec); pass++) {
        auto digits = Digit(args.codec, pass).of(keys, args.codec);
        send_missing_last(digits, share);
        const auto slots = ranker.rank(digits, block_size());
        const auto to = [&](int i) { return slots[i]; };
        const auto from = [&](int i) { return share.position(i); };
        permute(keys, shared_memory<Key>(), to, from);
        if constexpr (is_value<Value>)
            permute(values, shared_memory<Value>(), to, from);
        sync_block();
    }

    if (args.out.keys)
        share.store_keys(args.out.keys, args.codec, keys);
    if constexpr (is_value<Value>)
        share.store(args.out.values, sizeof(Value), values);
}

template <int Count>
sb_status launch_rows(const sb_problem &problem, Rows rows) {
    const int threads = greater(round_up(divide_up(int(rows.length), Count), max_warp_size), radix);
    return with_words(problem, [&](auto key, auto value) {
        const size_t exchange = size_t(threads) * Count * greater(sizeof key, sizeof value);
        return launch<sort_rows<decltype(value), Count, decltype(key)>>(
            {problem.stream, rows.count(), threads, greater(exchange, Ranker::bytes_for(threads))},
            SortArgs<decltype(key)>(problem), rows);
    });
}

sb_status run(const sb_problem *problem) {
    const Rows rows(*problem);
    sb_report_result(problem, false);
    if (rows.keys == 0)
        return SB_OK;
    if (rows.length <= path_limits[0])
        return launch_rows<2>(*problem, rows);
    /* Many rows finish soonest with the fewest warps, whose counters are a fixed cost; but a block
     * has at least `radix` threads, and they should be well used. */
    const bool many = rows.count() >= uint64_t(current_gpu().sms) * 2;
    if (rows.length <= (many ? 12 * radix : path_limits[1]))
        return launch_rows<8>(*problem, rows);
    return rows.length <= 16 * max_threads ? launch_rows<16>(*problem, rows) : SB_UNSUPPORTED;
}

} // namespace

SB_SORT(block_radix) = {
    SB_SORT_HEADER,
    .name = "block-radix",
    .summary = "A radix sort in one block's shared memory",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = 16 * max_threads,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    SB_TAKES_ANY(SB_FULL_SORT_OPS),
};

} // namespace sb::SB_TARGET
