/* Sorts by counting, for each key, the keys that go before it.
 *
 * That is n^2 comparisons, but none depends on another. So a few thousand keys can use every SM in
 * one launch, where a network would keep one SM busy for dozens of stages. Each block ranks 32
 * keys: it holds the whole array in shared memory and its groups of 32 threads divide the rivals.
 */
#include "algos/primitives/memory.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {
namespace {

constexpr int group = 32;
constexpr int max_threads = 1024;
constexpr int loads = 6;
constexpr uint64_t path_limits[] = {group, max_threads, 0};

template <class Key>
struct alignas(Vector) Group {
    Key keys[group];

    template <class Precedes>
    SB_DEVICE uint32_t count_if(Precedes precedes) const {
        uint32_t count = 0;
        repeat<group>([&](int i) { count += precedes(keys[i], i); });
        return count;
    }
};

template <class Key>
SB_DEVICE void load_all(const SortArgs<Key> &args, int count, Key *compared) {
    const Share<loads, max_threads> share = {{0, count}, thread_index()};
    const auto keys = share.load_keys(args.in.keys, args.codec);
    repeat<loads>([&](int i) {
        if (share.position(i) < round_up(count, group))
            compared[share.position(i)] = share.has(i) ? args.codec.compared(keys[i]) : ~Key{0};
    });
}

/* Ties go to the earlier key, which within one group of rivals is all of them or none. */
template <class Key>
SB_DEVICE uint32_t count_predecessors(const Group<Key> *groups, int count) {
    const int own = int(block_index());
    const int member = thread_index() % group;
    const Key mine = groups[own].keys[member];
    uint32_t before = 0;
    SB_NO_UNROLL
    for (int g = thread_index() / group; g * group < count; g += max_threads / group) {
        if (g < own)
            before += groups[g].count_if([&](Key key, int) { return key <= mine; });
        else if (g > own)
            before += groups[g].count_if([&](Key key, int) { return key < mine; });
        else
            before += groups[g].count_if(
                [&](Key key, int i) { return i < member ? key <= mine : key < mine; });
    }
    return before;
}

template <class Key>
SB_KERNEL(max_threads, 1)
void rank_keys(SortArgs<Key> args, Rows array) {
    const auto count = int(array.end());
    if (int(block_index()) * group >= count)
        return;
    uint32_t *ranks = shared_memory<uint32_t>();
    auto *groups = reinterpret_cast<Group<Key> *>(ranks + group);
    const int own = int(block_index()) * group + thread_index();
    const bool moves = thread_index() < group && own < count;
    const Key key = moves ? load_key(args, unsigned(own)) : 0;
    const uint64_t value = moves ? load_value(args, unsigned(own)) : 0;
    if (thread_index() < group)
        ranks[thread_index()] = 0;
    load_all(args, count, reinterpret_cast<Key *>(groups));
    sync_block();

    atomic_add(&ranks[thread_index() % group], count_predecessors(groups, count));
    sync_block();
    if (moves)
        store_pair(args, ranks[thread_index()], key, value);
}

sb_status run(const sb_problem *problem) {
    sb_report_result(problem, false);
    if (problem->count == 0)
        return SB_OK;
    if (problem->count > uint64_t{loads} * max_threads)
        return SB_UNSUPPORTED;
    const int count = int(problem->count);
    const auto groups = uint64_t(divide_up(count, group));
    return with_key_word(*problem, [&](auto key) {
        using Key = decltype(key);
        return launch<rank_keys<Key>>({problem->stream, groups,
                                       lesser(round_up(count, group), max_threads),
                                       group * sizeof(uint32_t) + groups * sizeof(Group<Key>)},
                                      SortArgs<Key>(*problem), Rows(*problem));
    });
}

} // namespace

SB_SORT(rank) = {
    SB_SORT_HEADER,
    .name = "rank",
    .summary = "Counts the keys before each key, on every SM at once; quadratic",
    .keys = SB_ALL_KEYS,
    .values = SB_ALL_VALUES,
    .float_orders = SB_ALL_FLOAT_ORDERS,
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = loads * max_threads,
    .stable = true,
    .bit_ranges = true,
    .path_limits = path_limits,
    .run = run,
    .ops = SB_FULL_SORT_OPS,
    .buffers = SB_BIT(SB_BUFFERS_KEEP) |
               SB_BIT(SB_BUFFERS_DOUBLE), /* every block reads every key */
    .key_output = SB_KEYS_OPTIONAL,
    .device_counts = true,
};

} // namespace sb::SB_TARGET
