/* A top-k of short rows for a small k, as in routing to experts: one warp a row, and no barrier.
 *
 * The k-th least of the lanes' minima is a bound that at least k words meet, and seldom many more.
 * Each of those goes to a lane, which ranks it by counting. If there are more than lanes, the warp
 * first finds the k-th word exactly. */
#include "algos/select/candidates.cuh"

namespace sb::SB_TARGET {
namespace {

constexpr int threads = 128;
constexpr uint32_t rows_a_block = threads / min_warp_size;
constexpr uint64_t largest_k = 16;
constexpr uint64_t max_length = uint64_t{2} * unit * min_warp_size;

template <class Key>
using Finalist = Tagged<Key, Position>;

/* The set of the lane's words that are among the warp's first k, of which it has more. */
template <class Key, int Units>
SB_DEVICE uint32_t exactly_first(const Candidates<Key, Units, true> &own, uint32_t k) {
    uint32_t below = 0;
    SB_NO_UNROLL
    for (uint32_t wanted = k;;) {
        Key least = ~Key{0};
        repeat<Units * unit>(
            [&](int i) { least = below >> i & 1 ? least : lesser(least, own.words[i]); });
        const uint32_t ties = own.at_most(warp_min(least)) ^ below;
        const auto count = uint32_t(count_ones(ties));
        const uint32_t all = warp_sum(count);
        if (all >= wanted)
            return below | first_members(ties, int(wanted + count - warp_inclusive_sum(count)));
        below |= ties;
        wanted -= all;
    }
}

template <int Units, class Key>
SB_DEVICE void select_row(const SortArgs<Key> &args, Row row, uint32_t k, uint64_t first_output) {
    const Candidates<Key, Units, true> own(row.keys(args), args.codec,
                                           consecutive_units<Units>(lane_index()));
    Key least = own.least(), bound = 0;
    for (uint32_t round = 0; round < k; round++) {
        bound = warp_min(least);
        least = least == bound ? ~Key{0} : least;
    }
    uint32_t chosen = own.at_most(bound);
    uint32_t count = warp_sum(uint32_t(count_ones(chosen)));
    if (count > warp_size) {
        chosen = exactly_first(own, k);
        count = k;
    }

    Finalist<Key> *finalists = shared_memory<Finalist<Key>>() + (thread_index() - lane_index());
    Finalist<Key> *next = finalists + warp_inclusive_sum(uint32_t(count_ones(chosen)));
    repeat<Units * unit>([&](int from_last) {
        const int i = Units * unit - 1 - from_last;
        if (chosen >> i & 1)
            *--next = {own.words[i], own.firsts[0] + unsigned(i)};
    });
    sync_warp();
    const auto lane = uint32_t(lane_index());
    if (lane >= count) {
        if (lane < k)
            store_pair(args, first_output + lane, Key{0}, ~uint64_t{0});
        return;
    }
    const Finalist<Key> finalist = finalists[lane];
    uint32_t rank = 0;
    for (uint32_t rival = 0; rival < count; rival++)
        rank += finalists[rival] < finalist;
    if (rank < k)
        store_winner(args, first_output + rank, finalist.key, row.begin, finalist.tag);
}

/* A block takes a row for every min_warp_size threads, so a wide warp takes two in turn. */
template <int Units, class Key>
SB_KERNEL(threads, sizeof(Key) == sizeof(uint32_t) ? 12 : 6)
void select_rows(SortArgs<Key> args, RowFinder rows, uint32_t k) {
    constexpr int turns = warp_size / min_warp_size;
    const uint32_t first =
        block_index() * rows_a_block + unsigned(shuffle(warp_index(), 0) * turns);
    repeat<turns>([&](int turn) {
        const uint32_t number = first + unsigned(turn);
        if (turn > 0)
            sync_warp();
        if (number < rows.count)
            select_row<Units>(args, rows.find(number), k, uint64_t{number} * k);
    });
}

sb_status run(const sb_problem *problem) {
    const RowFinder rows(*problem, max_length);
    if (problem->k > largest_k || rows.longest > max_length || rows.count > max_blocks)
        return SB_UNSUPPORTED;
    if (rows.count == 0)
        return SB_OK;
    return with_key_word(*problem, [&](auto key) {
        using Key = decltype(key);
        const Launch shape = {problem->stream, divide_up(rows.count, rows_a_block), threads,
                              threads * sizeof(Finalist<Key>)};
        const SortArgs<Key> args(*problem);
        const auto k = uint32_t(problem->k);
        return rows.longest <= max_length / 2 ? launch<select_rows<1, Key>>(shape, args, rows, k)
                                              : launch<select_rows<2, Key>>(shape, args, rows, k);
    });
}

constexpr uint64_t path_limits[] = {max_length / 2, 0};

} // namespace

SB_SORT(warp_topk) = {
    SB_SORT_HEADER,
    .name = "warp-topk",
    .summary = "A top-k of each short row in one warp's registers, for a small K",
    .keys = SB_ALL_KEYS,
    .values = SB_BIT(SB_VALUE_U32) | SB_BIT(SB_VALUE_U64),
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_ALL_LAYOUTS,
    .max_length = max_length,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    SB_TAKES_TOPK_UP_TO(largest_k),
};

} // namespace sb::SB_TARGET
