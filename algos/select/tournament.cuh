/* A top-k of a long row that reads the keys once, and then about k small groups of them again.
 *
 * Playing the tournament keeps the least word of each group of 8 to 32 keys, and of each group of
 * those, level upon level. Order the groups of a level by their least words, ties by position. Each
 * group ahead of a key's own holds a key that goes ahead of it, so the first k keys lie in the
 * first k groups. One block chooses those at the top level, then among their members at the next,
 * and so on down to the keys. Nothing is guessed, so the cost hardly depends on the keys. */
#ifndef SB_ALGOS_SELECT_TOURNAMENT_CUH
#define SB_ALGOS_SELECT_TOURNAMENT_CUH

#include "algos/primitives/scratch.cuh"
#include "algos/select/finalists.cuh"

namespace sb::SB_TARGET {

constexpr uint64_t longest_tournament_row = 4'000'000'000;
constexpr int select_units = 2;
constexpr int tile_log2 = 10; /* what a warp plays at a time */

/* The lengths at which a row gains a level, for some k. */
constexpr uint64_t tournament_limits[] = {1 << 14, 1 << 17, 1 << 19, 0};

/* Level s has the least word of every 2^s keys of a row, as wide as a key. Level 0 is the keys. */
struct Tournament {
    uint32_t levels;  /* a set, without 0 */
    uint32_t fitting; /* the words that a block can choose among */
    int region_shift; /* a row's levels lie at its own place in the keys, scaled down by this */
    char *minima = nullptr;

    /* Of a row that is not empty. */
    SB_HOST_DEVICE static Position count_at(int level, Position length) {
        return ((length - 1) >> level) + 1;
    }

    SB_DEVICE int below(int level) const { return highest_member(levels % (1U << level) | 1); }

    SB_DEVICE char *region_of(Row row, int bytes) const {
        return minima + round_up(row.begin >> region_shift, unit) * unsigned(bytes);
    }

    /* As in a heap, a level of c words begins at word c, which leaves room for all above it. */
    SB_DEVICE static Position start_of(int level, Row row) {
        return ((row.length - 1) >> level | (unit - 1)) + 1;
    }

    SB_DEVICE WordArray words_at(int level, Row row, int bytes) const {
        return {region_of(row, bytes) + uint64_t{start_of(level, row)} * unsigned(bytes),
                count_at(level, row.length), true};
    }
};

/* The warp writes one tile's part of every level up to the tile's own. */
template <class Key>
SB_DEVICE void play_tile(const SortArgs<Key> &args, const Tournament &tournament, Row row,
                         Position tile) {
    constexpr int units = (1 << tile_log2) / unit / warp_size;
    const Position first = (tile << tile_log2) + Position(lane_index() * unit);
    const auto firsts =
        generate<units>([&](int u) { return first + Position(u * warp_size * unit); });
    const Candidates<Key, units, true> own(row.keys(args), args.codec, firsts);
    auto least = generate<units>([&](int u) { return own.least_of_unit(u); });
    with_stored_type<Key>(args.codec.bytes, [&](auto stored) {
        using Stored = decltype(stored);
        Stored *region =
            settled(reinterpret_cast<Stored *>(tournament.region_of(row, sizeof stored)));
        SB_UNROLL
        for (int level = unit_log2; level <= tile_log2 && tournament.levels >> level; level++) {
            const int group = 1 << (level - unit_log2);
            repeat<units>([&](int u) {
                if (group > warp_size)
                    least[u] = lesser(least[u], least[u | group / warp_size / 2]);
                else if (group > 1)
                    least[u] = lesser(least[u], shuffle_xor(least[u], group / 2));
            });
            if (!(tournament.levels >> level & 1))
                continue;
            Stored *words = region + (Tournament::start_of(level, row) + (first >> level));
            repeat<units>([&](int u) {
                if (u * warp_size % group == 0 && lane_index() % group == 0 &&
                    firsts[u] < row.length)
                    words[u * warp_size / group] = narrow<Stored>(least[u]);
            });
        }
    });
}

/* The lowest level that fits in the block. Those above a tile's are so small that it plays them. */
template <class Key>
SB_DEVICE int play_to_top(const KeyCodec<Key> &codec, const Tournament &tournament, Row row) {
    int level = 0;
    SB_NO_UNROLL
    for (Position count = row.length; count > tournament.fitting;
         count = Tournament::count_at(level, row.length)) {
        const int players_level = level;
        level = lowest_member(tournament.levels & ~1U << level);
        if (level <= tile_log2)
            continue;
        const WordArray players = tournament.words_at(players_level, row, codec.bytes);
        for (auto group = Position(thread_index()); group * unit < count;
             group += unsigned(block_size())) {
            const Key least = Candidates<Key, 1>(players, codec, {group * unit}).least();
            with_stored_type<Key>(codec.bytes, [&](auto stored) {
                auto *region =
                    reinterpret_cast<decltype(stored) *>(tournament.region_of(row, sizeof stored));
                region[Tournament::start_of(level, row) + group] = narrow<decltype(stored)>(least);
            });
        }
        sync_block();
    }
    return level;
}

/* Once the row's tiles are played, lists its finalists and returns how many. */
template <class Key>
SB_DEVICE uint32_t descend(const SortArgs<Key> &args, SelectMemory<Key> &memory,
                           const SelectShape &shape, const Tournament &tournament, Row row) {
    const BlockSelect<Key> select = {memory, args.codec, shape.k};
    const auto places = consecutive_units<select_units>(thread_index());
    const int top = play_to_top(args.codec, tournament, row);
    auto firsts = places;
    Key bound = ~Key{0};
    SB_NO_UNROLL
    for (int level = top;;) {
        const WordArray words =
            level ? tournament.words_at(level, row, args.codec.bytes) : row.keys(args);
        const Candidates<Key, select_units> own(words, args.codec, firsts);
        if (level == top)
            bound = select.cheap_bound(own, words.count);
        const int group_log2 = level - tournament.below(level);
        const uint32_t listed = select.list_first(
            own, level ? tournament.fitting >> group_log2 : shape.finalists, bound);
        if (level == 0)
            return listed;
        level -= group_log2;
        firsts = generate<select_units>([&](int u) {
            const uint32_t slot = places[u] >> group_log2;
            return slot < listed ? memory.list[slot] << group_log2 | places[u] % (1U << group_log2)
                                 : Position(longest_tournament_row);
        });
    }
}

struct TournamentPlan {
    RowFinder rows;
    Tournament tournament;
    SelectShape shape;

    TournamentPlan(const sb_problem &problem, Scratch &scratch, int least_threads = 0)
        : rows(problem, longest_tournament_row), tournament{choose_levels(problem.k), 0, 0},
          shape(problem, greater(choose_threads(problem), least_threads)) {
        tournament.fitting = uint32_t(shape.threads * select_units * unit);
        tournament.region_shift = first_level() - 2;
        tournament.levels &= (2U << top_level(rows.longest, tournament.fitting)) - 1;
        if (tournament.levels)
            tournament.minima = scratch.take<char>((problem.count >> tournament.region_shift) *
                                                   sb_key_bytes(problem.key));
    }

private:
    static constexpr uint64_t words_a_thread = uint64_t{select_units} * unit;
    static constexpr uint64_t most_words = words_a_thread * max_block_threads;

    int first_level() const { return __builtin_ctz(tournament.levels); }

    /* The k groups that a level hands down must fit in a block, so a large k takes small groups.
     * They choose sooner with room to spare, but larger ones can save a very long row a level. */
    uint32_t choose_levels(uint64_t k) const {
        uint32_t levels = k <= 512                                      ? 1 << 5 | 1 << 10
                          : k <= 1024 && rows.longest > most_words << 9 ? 1 << 4 | 1 << 7 | 1 << 10
                                                                        : 1 << 3 | 1 << 6 | 1 << 9;
        for (int level = log2_up(levels) - 1 + unit_log2; level < 32; level += unit_log2)
            levels |= 1U << level;
        return levels;
    }

    int top_level(uint64_t length, uint64_t fitting) const {
        int level = 0;
        while (divide_up(lesser(length, longest_tournament_row), uint64_t{1} << level) > fitting)
            level = __builtin_ctz(tournament.levels & ~1U << level);
        return level;
    }

    /* Enough for the groups of twice k, and to start as low as a row of the mean length can. */
    int choose_threads(const sb_problem &problem) const {
        const uint64_t mean = lesser(problem.count / greater(rows.count, 1), rows.longest);
        const uint64_t top = divide_up(mean, uint64_t{1} << top_level(mean, most_words));
        const uint64_t handed_down = (2 * problem.k + 16) << first_level();
        return int(divide_up(lesser(greater(top, handed_down), most_words), words_a_thread));
    }
};

/* The host's side of a top-k by tournament. A Plan is a TournamentPlan. */
template <class Plan>
size_t tournament_scratch_bytes(const sb_problem *problem) {
    return problem->k <= largest_block_k ? Scratch::bytes_for<Plan>(*problem) : 0;
}

/* Calls select(Key{}, plan), if there are rows. */
template <class Plan, class Select>
sb_status with_tournament(const sb_problem &problem, Select select) {
    if (problem.k > largest_block_k || sb_row_count(&problem) > max_blocks)
        return SB_UNSUPPORTED;
    Scratch scratch(problem);
    const Plan plan(problem, scratch);
    SB_TRY(scratch.check());
    if (plan.rows.count == 0)
        return SB_OK;
    return with_key_word(problem, [&](auto key) { return select(key, plan); });
}

} // namespace sb::SB_TARGET

#endif
