/* Hands each problem to the sort that measured fastest for its shape. `scripts/tune` measures them
 * and rewrites the table; another GPU's table costs speed, never correctness. */
#include "algos/dispatch/dispatch_table.h"
#include "algos/primitives/sort_args.cuh"
#include "algos/refusal.h"
#include "algos/sorts.h"
#include "algos/tuning.h"

#include <iterator>
#include <utility>

namespace sb::SB_TARGET {

#define DECLARE(key, value, layout, longest, identifier, name) SB_SORT_DECLARATION(identifier);
SB_DISPATCH_TABLE(DECLARE)
SB_SORT_DECLARATION(radix);
SB_SORT_DECLARATION(prefix_radix);
SB_SORT_DECLARATION(segmented);
SB_SORT_DECLARATION(warp_topk);
SB_SORT_DECLARATION(block_topk);
SB_SORT_DECLARATION(fused_topk);
SB_SORT_DECLARATION(tournament_topk);
SB_SORT_DECLARATION(prune_topk);
SB_SORT_DECLARATION(sort_topk);

namespace {

#define ADDRESS(key, value, layout, longest, identifier, name) &SB_SORT_SYMBOL(identifier),
const sb_algo *const sorts[] = {SB_DISPATCH_TABLE(ADDRESS)};

#define LIMIT(key, value, layout, longest, identifier, name) longest,
constexpr uint64_t row_limits[] = {SB_DISPATCH_TABLE(LIMIT)};

bool takes(const sb_algo &sort, const sb_problem &problem, uint64_t longest_segment = 0) {
    sb_reason reason;
    return sort.stable && !sb_refusal(&sort, &problem, longest_segment, &reason);
}

/* Only a key's width matters, and indices and keys that can tie cost what pairs do. */
int table_row(const sb_problem &problem, uint64_t length) {
    const unsigned bytes = sb_key_bytes(problem.key);
    const sb_key key = bytes == 1 ? SB_U8 : bytes == 2 ? SB_U16 : bytes == 4 ? SB_U32 : SB_U64;
    const sb_value value = needs_tags(problem) ? SB_VALUE_U32 : SB_VALUE_NONE;
    return sb_dispatch_row(key, value, problem.layout, length);
}

/* The table is measured on integers. The top digits of floats are never flat, which costs
 * `prefix-radix` its lead, so they take the next row. */
bool suits(const sb_algo &sort, const sb_problem &problem) {
    return &sort != &SB_SORT_SYMBOL(prefix_radix) || !sb_key_is_float(problem.key);
}

/* If the table's sort does not take the problem, its sort for the next longer ones may. */
const sb_algo *full_sort(const sb_problem &problem) {
    for (int row = table_row(problem, Rows(problem).length), tried = -1; row != tried;
         tried = row, row = table_row(problem, row_limits[row] + 1)) {
        if (suits(*sorts[row], problem) && takes(*sorts[row], problem))
            return sorts[row];
    }
    return problem.layout == SB_ARRAY ? &SB_SORT_SYMBOL(radix) : &SB_SORT_SYMBOL(segmented);
}

/* The first that suits the problem and takes it. Only the device knows the lengths of segments. */
const sb_algo *topk_sort(const sb_problem &problem) {
    const Segments rows(problem);
    const auto sms = uint64_t(current_gpu().sms);
    const bool sorting_wins = problem.op == SB_OP_TOPK && problem.k > SB_SORTING_ABOVE_K &&
                              problem.k > rows.longest * SB_SORTING_ABOVE_PERCENT / 100;
    const bool fusing_wins =
        !rows.begins && problem.k > SB_FUSED_ABOVE_K && rows.count * SB_FUSED_SMS_A_ROW >= sms;
    /* It makes two sorts of about sqrt(length * k) keys a row, at half the speed of one large sort.
     */
    const double pruned = double(rows.count) *
                          double(uint64_t{1} << (log2_up(rows.longest) + log2_up(problem.k)) / 2);
    const bool pruning_wins =
        4 * pruned + double(SB_PRUNING_KEYS_AN_SM * sms) <= double(problem.count);
    const std::pair<const sb_algo &, bool> choices[] = {
        {SB_SORT_SYMBOL(sort_topk), sorting_wins},
        {SB_SORT_SYMBOL(warp_topk), problem.k <= rows.longest / SB_WARP_TOPK_KEYS_A_WINNER},
        {SB_SORT_SYMBOL(block_topk), true},
        {SB_SORT_SYMBOL(fused_topk), fusing_wins},
        {SB_SORT_SYMBOL(tournament_topk), true},
        {SB_SORT_SYMBOL(prune_topk), pruning_wins},
    };
    for (const auto &[sort, wins] : choices) {
        if (wins && takes(sort, problem, rows.longest))
            return &sort;
    }
    return &SB_SORT_SYMBOL(sort_topk);
}

struct Choice {
    sb_problem problem;
    const sb_algo *sort;

    explicit Choice(const sb_problem &given) : problem(given) {
        if (problem.layout == SB_ROWS && problem.row_length >= problem.count && problem.count > 0) {
            problem.layout = SB_ARRAY;
            problem.use_device_count = false;
        }
        sort = sb_op_is_topk(problem.op) ? topk_sort(problem) : full_sort(problem);
    }
};

const sb_algo *delegate(const sb_problem *problem) {
    const Choice choice(*problem);
    const sb_algo *last = nullptr;
    for (const sb_algo *next = choice.sort; next;
         next = next->delegate ? next->delegate(&choice.problem) : nullptr)
        last = next;
    return last;
}

size_t scratch_bytes(const sb_problem *problem) {
    const Choice choice(*problem);
    return choice.sort->scratch_bytes ? choice.sort->scratch_bytes(&choice.problem) : 0;
}

sb_status run(const sb_problem *problem) {
    const Choice choice(*problem);
    return choice.sort->run(&choice.problem);
}

/* The limits of the rows that hand over to another of their kind. */
struct PathLimits {
    uint64_t lengths[std::size(row_limits)] = {};

    constexpr PathLimits() {
        size_t count = 0;
        for (size_t row = 0; row + 1 < std::size(row_limits); row++) {
            if (row_limits[row] < row_limits[row + 1])
                lengths[count++] = row_limits[row];
        }
    }
};

constexpr PathLimits path_limits;

} // namespace

SB_SORT(auto) = {
    SB_SORT_HEADER,
    .name = "auto",
    .summary = "Whichever of our stable sorts is fastest for the problem",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits.lengths,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_ANY(SB_ALL_OPS),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
