/* A top-k of long rows for a k that is too large for one block: a tournament of one level, in which
 * sorts do the choosing. The first k keys lie in the first k groups (see tournament.cuh), so it
 * finds each group's least word, chooses k groups by those, and then chooses among their members.
 * With groups of about sqrt(length / k), each sort has about sqrt(length * k) keys. */
#include "algos/primitives/scratch.cuh"
#include "algos/select/candidates.cuh"

#include <initializer_list>

namespace sb::SB_TARGET {

SB_SORT_DECLARATION(auto);
SB_SORT_DECLARATION(sort_topk);

namespace {

constexpr int threads = 256;
constexpr uint64_t max_length = 4'000'000'000;

/* Every row is padded with the last word of all, to the same number of groups. */
struct Groups {
    uint64_t k;
    int size_log2;
    Position count; /* in a row */

    explicit Groups(const sb_problem &problem) : k(problem.k) {
        const uint64_t length = Rows(problem).length;
        const int lanes_log2 = log2_up(length / greater(k, 1)) / 2 - unit_log2;
        size_log2 = unit_log2 + greater(lesser(lanes_log2, log2_up(min_warp_size)), 0);
        count = Position(divide_up(length, uint64_t{1} << size_log2));
    }

    SB_HOST_DEVICE uint64_t members() const { return k << size_log2; }
};

template <class Key>
struct Tables {
    Key *minima, *members;
    Position *winners, *winners_in_order, *places;
};

SB_DEVICE uint64_t grid_thread() {
    return uint64_t{block_index()} * threads + unsigned(thread_index());
}

/* A thread for each unit of each row. */
template <class Key>
SB_KERNEL(threads, 4)
void find_minima(SortArgs<Key> args, RowFinder rows, Groups groups, Key *minima,
                 uint32_t blocks_a_row) {
    const uint32_t row = block_index() / blocks_a_row;
    const Position first =
        (block_index() % blocks_a_row * threads + unsigned(thread_index())) * unit;
    Key least = Candidates<Key, 1, true>(rows.find(row).keys(args), args.codec, {first}).least();
    for (int lanes = 1; lanes * unit < 1 << groups.size_log2; lanes *= 2)
        least = lesser(least, shuffle_xor(least, lanes));
    const Position group = first >> groups.size_log2;
    if (group << groups.size_log2 == first && group < groups.count)
        minima[uint64_t{row} * groups.count + group] = least;
}

/* Where in its row lies the key at some place among the members of the row's winners. */
SB_DEVICE Position position_of(const Groups &groups, const Position *winners, uint64_t row,
                               uint64_t place) {
    return winners[row * groups.k + (place >> groups.size_log2)] << groups.size_log2 |
           Position(place) % (1U << groups.size_log2);
}

template <class Key>
SB_KERNEL(threads, 4)
void gather_members(SortArgs<Key> args, RowFinder rows, Groups groups, Tables<Key> tables) {
    follow_previous_launch();
    const uint64_t first = grid_thread() * unit, row = first / groups.members();
    if (row >= rows.count)
        return;
    const Position position =
        position_of(groups, tables.winners_in_order, row, first % groups.members());
    const Candidates<Key, 1> own(rows.find(uint32_t(row)).keys(args), args.codec, {position});
    Share<unit, 1>{{first, unit}, 0}.store(tables.members, sizeof(Key), own.words);
}

template <class Key>
SB_KERNEL(threads, 4)
void fetch_first(SortArgs<Key> args, RowFinder rows, Groups groups, Tables<Key> tables) {
    follow_previous_launch();
    const uint64_t own = grid_thread(), number = own / groups.k;
    if (number >= rows.count)
        return;
    const Row row = rows.find(uint32_t(number));
    const Position position =
        position_of(groups, tables.winners_in_order, number, tables.places[own]);
    if (position < row.length)
        store_pair(args, own, load_key(args, row.begin + position), position);
    else
        store_pair(args, own, Key{0}, ~uint64_t{0});
}

template <class Key>
struct Plan {
    RowFinder rows;
    Groups groups;
    Tables<Key> tables;
    sb_problem choose_groups, order_groups, choose_members;

    Plan(const sb_problem &problem, Scratch &scratch)
        : rows(problem, max_length),
          groups(problem), tables{scratch.take<Key>(rows.count * groups.count),
                                  scratch.take<Key>(rows.count * groups.members()),
                                  scratch.take<Position>(rows.count * groups.k),
                                  scratch.take<Position>(rows.count * groups.k),
                                  scratch.take<Position>(rows.count * groups.k)},
          choose_groups(topk_of(problem, tables.minima, groups.count, tables.winners)),
          order_groups(sort_of_words(tables.winners, tables.winners_in_order, rows.count, groups.k,
                                     problem.stream)),
          choose_members(topk_of(problem, tables.members, groups.members(), tables.places)) {
        for (sb_problem *step : {&choose_groups, &order_groups, &choose_members})
            scratch.borrow([&] { scratch.take_for(*step, sort_for(*step)); });
    }

    static const sb_algo &sort_for(const sb_problem &step) {
        return step.op == SB_OP_SORT ? SB_SORT_SYMBOL(auto) : SB_SORT_SYMBOL(sort_topk);
    }

private:
    sb_problem topk_of(const sb_problem &problem, const Key *words, uint64_t length,
                       Position *indices) const {
        sb_problem topk = sort_of_words<Key>(words, nullptr, rows.count, length, problem.stream);
        topk.op = SB_OP_TOPK;
        topk.k = groups.k;
        topk.value = SB_VALUE_U32;
        topk.values_out = indices;
        topk.indices_only = true;
        return topk;
    }
};

template <class Key>
sb_status select(const sb_problem &problem) {
    Scratch scratch(problem);
    const Plan<Key> plan(problem, scratch);
    SB_TRY(scratch.check());
    const SortArgs<Key> args(problem);
    const auto run_step = [&](const sb_problem &step) { return plan.sort_for(step).run(&step); };
    const auto for_each = [&](uint64_t count) {
        return Launch{problem.stream, divide_up(plan.rows.count * count, threads), threads, 0,
                      chained};
    };
    const uint64_t blocks_a_row = divide_up(plan.rows.longest, uint64_t{threads} * unit);
    SB_TRY(launch<find_minima<Key>>({problem.stream, plan.rows.count * blocks_a_row, threads}, args,
                                    plan.rows, plan.groups, plan.tables.minima,
                                    uint32_t(blocks_a_row)));
    SB_TRY(run_step(plan.choose_groups));
    SB_TRY(run_step(plan.order_groups));
    SB_TRY(launch<gather_members<Key>>(for_each(plan.groups.members() / unit), args, plan.rows,
                                       plan.groups, plan.tables));
    SB_TRY(run_step(plan.choose_members));
    return launch<fetch_first<Key>>(for_each(plan.groups.k), args, plan.rows, plan.groups,
                                    plan.tables);
}

/* Sorting wins unless the two sorts have well under half of the keys between them. */
const sb_algo *delegate(const sb_problem *problem) {
    const Groups groups(*problem);
    const uint64_t length = Rows(*problem).length;
    const bool prunes =
        problem->k <= groups.count && 5 * (groups.count + groups.members()) <= 2 * length;
    return prunes ? nullptr : &SB_SORT_SYMBOL(sort_topk);
}

size_t scratch_bytes(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->scratch_bytes(problem);
    return with_key_word(
        *problem, [&](auto key) { return Scratch::bytes_for<Plan<decltype(key)>>(*problem); });
}

sb_status run(const sb_problem *problem) {
    if (const sb_algo *other = delegate(problem))
        return other->run(problem);
    return with_key_word(*problem, [&](auto key) { return select<decltype(key)>(*problem); });
}

} // namespace

SB_SORT(prune_topk) = {
    SB_SORT_HEADER,
    .name = "prune-topk",
    .summary = "A top-k for a large K: sorts the least keys of groups, then the best K groups",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS),
    .max_length = max_length,
    .stable = true,
    .bit_ranges = true,
    .scratch_bytes = scratch_bytes,
    .run = run,
    SB_TAKES_TOPK_UP_TO(0),
    .delegate = delegate,
};

} // namespace sb::SB_TARGET
