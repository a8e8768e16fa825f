/* Sorts ranges with any sorting network: one team a range, all in registers.
 *
 * Bare keys go through the network as they are. When there are values, or unlike keys can tie,
 * each key is tagged with its position instead and the rest is gathered afterwards. That makes
 * every network stable, and puts the pads, whose positions are the highest, after every key. */
#ifndef SB_ALGOS_PRIMITIVES_NETWORK_SORT_CUH
#define SB_ALGOS_PRIMITIVES_NETWORK_SORT_CUH

#include "algos/primitives/item.cuh"
#include "algos/primitives/team.cuh"

namespace sb::SB_TARGET {

using Position = uint32_t;

/* Calls sort(Key{}, Tag{}). */
template <class Sort>
sb_status with_network_words(const sb_problem &problem, Sort sort) {
    const bool tagged = problem.value != SB_VALUE_NONE || unlike_keys_tie(problem);
    return with_key_word(
        problem, [&](auto key) { return tagged ? sort(key, Position{}) : sort(key, NoValue{}); });
}

template <class Network, class Tag, class Key, class Team>
SB_DEVICE void sort_range(const Job<Key> &job, const Team &team, Range range) {
    const KeyCodec<Key> &codec = job.codec;
    const auto share = team.share_of(range);
    auto keys = share.load_keys(job.in.keys, codec);
    if constexpr (!is_value<Tag>) {
        Network::sort(keys, team);
        share.store_keys(job.out.keys, codec, team.transpose(keys));
    } else {
        constexpr int count = Team::items;
        prefetch_range(job.in.values, job.value_bytes, range, team.rank, team.size);
        if (codec.lossy)
            keys = generate<count>(
                [&](int i) { return share.has(i) ? codec.compared(keys[i]) : ~Key{0}; });
        auto items = with_tags(keys, generate<count>([&](int i) { return Position(share.position(i)); }));
        Network::sort(items, team);

        const auto origins = team.transpose(tags_of(items));
        if (codec.lossy)
            with_stored_type<Key>(codec.bytes, [&](auto stored) {
                share.template gather<decltype(stored)>(job.in.keys, job.out.keys, origins);
            });
        else
            share.store_keys(job.out.keys, codec, team.transpose(keys_of(items)));
        if (job.value_bytes == sizeof(uint32_t))
            share.template gather<uint32_t>(job.in.values, job.out.values, origins);
        else if (job.value_bytes == sizeof(uint64_t))
            share.template gather<uint64_t>(job.in.values, job.out.values, origins);
    }
}

/* Short rows share a block of this many threads. */
constexpr int shared_block_threads = 128;

template <class Network, class Tag, int Count, int MaxSize, class Key>
SB_KERNEL(greater(MaxSize, shared_block_threads), 1)
void sort_rows(Job<Key> job, Rows rows, int size_log2) {
    const uint64_t thread = uint64_t{block_index()} * unsigned(block_size()) + unsigned(thread_index());
    sort_range<Network, Tag>(job, Team<Count, MaxSize>(1 << size_log2),
                             rows.range(thread >> size_log2));
}

/* Sorts an array or rows with Count keys a thread, in teams of at most MaxSize. */
template <class Network, int Count, int MaxSize>
sb_status launch_network(const sb_problem &problem) {
    using Sorter = Team<Count, MaxSize>;
    const Rows rows = Rows::of(problem);
    if (rows.keys == 0)
        return SB_OK;
    if (rows.length > uint64_t{Count} * MaxSize)
        return SB_UNSUPPORTED;
    const int size_log2 = Sorter::size_log2_for(rows.length);
    const uint64_t all_threads = round_up(rows.count() << size_log2, min_warp_size);
    const int threads = greater(1 << size_log2, int(lesser(all_threads, shared_block_threads)));
    return with_network_words(problem, [&](auto key, auto tag) {
        using Key = decltype(key);
        using Tag = decltype(tag);
        return launch(sort_rows<Network, Tag, Count, MaxSize, Key>,
                      {problem.stream, divide_up(all_threads, unsigned(threads)), threads,
                       Sorter::template shared_bytes<Item<Key, Tag>>(threads)},
                      Job<Key>(problem), rows, size_log2);
    });
}

} // namespace sb::SB_TARGET

#endif
