/* Sorts ranges with any sorting network: one team a range, all in registers.
 *
 * Bare keys go through the network as they are. When there are values, or unlike keys can tie,
 * each key is tagged with its position instead and the rest is gathered afterwards. That makes
 * every network stable, and puts the pads, whose positions are the highest, after every key. */
#ifndef SB_ALGOS_PRIMITIVES_NETWORK_SORT_CUH
#define SB_ALGOS_PRIMITIVES_NETWORK_SORT_CUH

#include "algos/primitives/item.cuh"
#include "algos/primitives/team.cuh"

#include <sortbench/device/bitonic.cuh>

namespace sb::SB_TARGET {

/* A thread's share of the input as items, whose tags count from key `origin`. */
template <class Tag, class Key, class Team>
SB_DEVICE auto load_items(const SortArgs<Key> &args, const Team &team, Range range,
                          uint64_t origin) {
    constexpr int count = Team::items;
    const auto share = team.share_of(range);
    auto keys = share.load_keys(args.in.keys, args.codec);
    if constexpr (is_value<Tag>) {
        if (args.in.values)
            prefetch_range(args.in.values, args.value_bytes, range, team.rank, team.size);
        if (args.codec.lossy)
            keys = generate<count>(
                [&](int i) { return share.has(i) ? args.codec.compared(keys[i]) : ~Key{0}; });
        const auto first = Position(range.begin - origin);
        return with_tags(
            keys, generate<count>([&](int i) { return first + Position(share.position(i)); }));
    } else {
        return keys;
    }
}

/* Writes a team's sorted items to a range of the output, which may be its own input. */
template <class Key, class Team, class T, int Count>
SB_DEVICE void store_items(const SortArgs<Key> &args, const Team &team, Range range,
                           uint64_t origin, const Array<T, Count> &items) {
    const auto share = team.share_of(range);
    if constexpr (std::is_same_v<T, Key>) {
        share.store_keys(args.out.keys, args.codec, team.transpose(items));
    } else {
        const auto tags = team.transpose(tags_of(items));
        const auto gather = [&](auto element, const void *from, void *to) {
            const auto words =
                share.gather(static_cast<const decltype(element) *>(from) + origin, tags);
            if (from == to)
                team.sync();
            share.store(to, sizeof element, words);
        };
        if (args.out.keys && args.codec.lossy)
            with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
                gather(stored, args.in.keys, args.out.keys);
            });
        else if (args.out.keys)
            share.store_keys(args.out.keys, args.codec, team.transpose(keys_of(items)));
        if (args.in.values)
            with_value_type(args.value_bytes,
                            [&](auto value) { gather(value, args.in.values, args.out.values); });
        else if (args.value_bytes)
            share.store_indices(args.out.values, args.value_bytes, tags);
    }
}

template <class Network, class Tag, class Key, class Team>
SB_DEVICE void sort_range(const SortArgs<Key> &args, const Team &team, Range range) {
    auto items = load_items<Tag>(args, team, range, range.begin);
    Network::sort(items, team);
    store_items(args, team, range, range.begin, items);
}

/* Short rows share a block of this many threads. */
constexpr int shared_block_threads = 128;

template <class Network, class Tag, int Count, int MaxSize, class Key>
SB_KERNEL(greater(MaxSize, shared_block_threads), 1)
void sort_rows(SortArgs<Key> args, Rows rows, int size_log2) {
    const uint64_t thread =
        uint64_t{block_index()} * unsigned(block_size()) + unsigned(thread_index());
    sort_range<Network, Tag>(args, Team<Count, MaxSize>(1 << size_log2),
                             rows.range(thread >> size_log2));
}

/* Sorts an array or rows with Count keys a thread, in teams of at most MaxSize. */
template <class Network, int Count, int MaxSize, class Key, class Tag>
sb_status launch_network(const sb_problem &problem, Key /*word*/, Tag /*word*/) {
    using Sorter = Team<Count, MaxSize>;
    const Rows rows(problem);
    sb_report_result(&problem, false);
    if (rows.keys == 0)
        return SB_OK;
    if (rows.length > uint64_t{Count} * MaxSize)
        return SB_UNSUPPORTED;
    const int size_log2 = Sorter::size_log2_for(rows.length);
    const uint64_t all_threads = round_up(rows.count() << size_log2, min_warp_size);
    const int threads = greater(1 << size_log2, int(lesser(all_threads, shared_block_threads)));
    return launch<sort_rows<Network, Tag, Count, MaxSize, Key>>(
        {problem.stream, divide_up(all_threads, unsigned(threads)), threads,
         Sorter::shared_bytes(threads)},
        SortArgs<Key>(problem), rows, size_log2);
}

template <class Network, int Count, int MaxSize>
sb_status launch_network(const sb_problem &problem) {
    return with_item_words(problem, [&](auto key, auto tag) {
        return launch_network<Network, Count, MaxSize>(problem, key, tag);
    });
}

} // namespace sb::SB_TARGET

#endif
