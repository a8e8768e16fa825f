/* A top-k of rows that fit in one block's registers. It reads each key once, in one launch. */
#include "algos/select/finalists.cuh"

namespace sb::SB_TARGET {
namespace {

constexpr uint64_t max_length = uint64_t{2} * unit * max_block_threads;

/* A block asks L2 for the row `ahead` rows on, which its SM will soon want. */
template <int Units, class Key>
SB_KERNEL(max_block_threads, 1)
void select_rows(SortArgs<Key> args, RowFinder rows, SelectShape shape, uint32_t ahead) {
    SelectMemory<Key> memory(shape);
    const BlockSelect<Key> select = {memory, args.codec, shape.k};
    const Row row = rows.find(block_index());
    const Candidates<Key, Units> own(row.keys(args), args.codec,
                                     consecutive_units<Units>(thread_index()));
    if (Units > 1 && warp_index() == 0 && block_index() + ahead < rows.whole_rows)
        prefetch_range(args.in.keys, args.codec.bytes,
                       {row.begin + ahead * rows.rows.pitch, int(row.length)});
    Key bound = select.cheap_bound(own, row.length);
    const uint32_t listed = select.list_first(own, shape.finalists, bound);
    Finalists(args, memory, row.begin, listed).write_first(shape, block_index());
}

template <int Units, class Key>
sb_status launch_rows(const sb_problem &problem, const RowFinder &rows, int sms) {
    const SelectShape shape(problem, int(divide_up(rows.longest, uint64_t{Units} * unit)));
    return launch<select_rows<Units, Key>>(
        {problem.stream, rows.count, shape.threads, SelectMemory<Key>::bytes(shape)},
        SortArgs<Key>(problem), rows, shape, uint32_t(sms * (max_block_threads / shape.threads)));
}

sb_status run(const sb_problem *problem) {
    const RowFinder rows(*problem, max_length);
    if (problem->k > largest_block_k || rows.longest > max_length || rows.count > max_blocks)
        return SB_UNSUPPORTED;
    if (rows.count == 0)
        return SB_OK;
    const int sms = current_gpu().sms;
    /* Two units a thread halve the cost of scans. One is for a lone warp, or to answer sooner. */
    const bool one_unit = rows.longest <= uint64_t{unit} * whole_warp_threads ||
                          (rows.longest <= max_length / 2 && rows.count <= uint64_t(sms));
    return with_key_word(*problem, [&](auto key) {
        return one_unit ? launch_rows<1, decltype(key)>(*problem, rows, sms)
                        : launch_rows<2, decltype(key)>(*problem, rows, sms);
    });
}

constexpr uint64_t path_limits[] = {uint64_t{unit} * min_warp_size, max_length / 2, 0};

} // namespace

SB_SORT(block_topk) = {
    SB_SORT_HEADER,
    .name = "block-topk",
    .summary = "A top-k of each row in one block's registers",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .max_length = max_length,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    SB_TAKES_TOPK_UP_TO(largest_block_k),
};

} // namespace sb::SB_TARGET
