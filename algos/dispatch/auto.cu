/* Hands each problem to the sort that measured fastest for its shape. `scripts/tune` measures them
 * and rewrites the table; another GPU's table costs speed, never correctness. */
#include "algos/dispatch/dispatch_table.h"
#include "algos/primitives/sort_args.cuh"
#include "algos/refusal.h"
#include "algos/sorts.h"

#include <iterator>

namespace sb::SB_TARGET {

#define DECLARE(key, value, layout, longest, identifier, name) SB_SORT_DECLARATION(identifier);
SB_DISPATCH_TABLE(DECLARE)
SB_SORT_DECLARATION(radix);
SB_SORT_DECLARATION(segmented);

namespace {

#define ADDRESS(key, value, layout, longest, identifier, name) &SB_SORT_SYMBOL(identifier),
const sb_algo *const sorts[] = {SB_DISPATCH_TABLE(ADDRESS)};

/* Only a key's width matters, and keys that can tie cost what pairs do. */
int table_row(const sb_problem &problem) {
    const unsigned bytes = sb_key_bytes(problem.key);
    const sb_key key = bytes == 1 ? SB_U8 : bytes == 2 ? SB_U16 : bytes == 4 ? SB_U32 : SB_U64;
    const sb_value value = needs_tags(problem) ? SB_VALUE_U32 : SB_VALUE_NONE;
    return sb_dispatch_row(key, value, problem.layout, Rows(problem).length);
}

struct Choice {
    sb_problem problem;
    const sb_algo *sort;

    explicit Choice(const sb_problem &given) : problem(given) {
        if (problem.layout == SB_ROWS && problem.row_length >= problem.count)
            problem.layout = SB_ARRAY;
        sort = problem.layout == SB_ARRAY ? &SB_SORT_SYMBOL(radix) : &SB_SORT_SYMBOL(segmented);
        sb_reason reason;
        const int row = table_row(problem);
        if (row >= 0 && sorts[row]->stable && !sb_refusal(sorts[row], &problem, 0, &reason))
            sort = sorts[row];
    }
};

size_t scratch_bytes(const sb_problem *problem) {
    const Choice choice(*problem);
    return choice.sort->scratch_bytes ? choice.sort->scratch_bytes(&choice.problem) : 0;
}

sb_status run(const sb_problem *problem) {
    const Choice choice(*problem);
    return choice.sort->run(&choice.problem);
}

#define LIMIT(key, value, layout, longest, identifier, name) longest,
constexpr uint64_t row_limits[] = {SB_DISPATCH_TABLE(LIMIT)};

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
};

} // namespace sb::SB_TARGET
