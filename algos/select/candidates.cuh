/* The words among which a block chooses: a few units of eight consecutive ones for each thread.
 *
 * Threads hold their units in the order of their positions, so the order of the threads settles
 * ties. Missing words come after all others, and are the last word of all. */
#ifndef SB_ALGOS_SELECT_CANDIDATES_CUH
#define SB_ALGOS_SELECT_CANDIDATES_CUH

#include "algos/primitives/block_reduce.cuh"
#include "algos/primitives/item.cuh"
#include "algos/primitives/memory.cuh"

namespace sb::SB_TARGET {

constexpr int unit_log2 = 3;
constexpr int unit = 1 << unit_log2;

/* A row's keys, or words of the same width that are already encoded. */
struct WordArray {
    const void *start;
    Position count;
    bool encoded;
};

struct Row {
    uint64_t begin;
    Position length;

    template <class Key>
    SB_DEVICE WordArray keys(const SortArgs<Key> &args) const {
        return {static_cast<const char *>(args.in.keys) + begin * unsigned(args.codec.bytes),
                length, false};
    }
};

/* A problem's rows. A short one costs so little that it pays to find the plain ones quickly. */
struct RowFinder : Segments {
    uint32_t whole_rows = 0; /* the first rows, which the host knows to be of the full length */
    Position max_length;

    RowFinder(const sb_problem &problem, uint64_t limit)
        : Segments(problem), max_length(Position(limit)) {
        if (!begins && !rows.device_count && rows.keys > 0)
            whole_rows = uint32_t((rows.keys - rows.length) / rows.pitch + 1);
        if (begins)
            longest = lesser(longest, limit);
    }

    SB_DEVICE Row find(uint32_t row) const {
        if (row < whole_rows)
            return {row * rows.pitch, Position(rows.length)};
        const Extent extent = (*this)[row];
        if (extent.length > max_length)
            abort_kernel(); /* beyond the declared limit, which the host cannot check */
        return {extent.begin, Position(extent.length)};
    }
};

/* Writes one result, from its word as it compared. */
template <class Key>
SB_DEVICE void store_winner(const SortArgs<Key> &args, uint64_t place, Key word, uint64_t row_begin,
                            Position position) {
    Key key = args.codec.decode(word);
    if (args.codec.may_merge(word, word))
        key = load_key(args, row_begin + position);
    store_pair(args, place, key, position);
}

/* The `quota` lowest members of a set. */
SB_DEVICE uint32_t first_members(uint32_t set, int quota) {
    if (quota <= 0)
        return 0;
    while (count_ones(set) > quota)
        set ^= 1U << highest_member(set);
    return set;
}

/* A thread's units of an array that it shares with the threads before and after it. */
template <int Units>
SB_DEVICE Array<Position, Units> consecutive_units(int thread, Position first = 0) {
    return generate<Units>([&](int u) { return first + Position((thread * Units + u) * unit); });
}

/* `Once` says that the words will not be read again soon. */
template <class Key, int Units, bool Once = false>
struct Candidates {
    static constexpr int count = Units * unit;

    Array<Key, count> words = {}; /* as they compare */
    Array<Position, Units> firsts;
    int present = 0;

    /* `positions` are multiples of `unit`, and any that the array lacks come last. */
    SB_DEVICE Candidates(const WordArray &array, const KeyCodec<Key> &codec,
                         const Array<Position, Units> &positions)
        : firsts(positions) {
        repeat<Units>([&](int u) {
            present += int(lesser(array.count - lesser(firsts[u], array.count), unit));
        });
        if (present > 0) {
            with_stored_type<Key>(codec.bytes, [&](auto stored) {
                words = load(static_cast<const decltype(stored) *>(array.start), firsts, present);
            });
            if (!array.encoded)
                words = codec.encode(words);
            if (!array.encoded && codec.lossy)
                repeat<count>([&](int i) { words[i] = codec.compared(words[i]); });
        }
        if (present < count)
            repeat<count>([&](int i) { words[i] = i < present ? words[i] : ~Key{0}; });
    }

    SB_DEVICE Position position(int i) const {
        static_assert(Units <= 2);
        return firsts[0] + unsigned(i) + (i < unit ? 0 : firsts[Units - 1] - firsts[0] - unit);
    }

    SB_DEVICE Key least_of_unit(int u) const {
        Key least = words[u * unit];
        repeat<unit - 1>([&](int i) { least = lesser(least, words[u * unit + i + 1]); });
        return least;
    }

    SB_DEVICE Key least() const {
        Key least = ~Key{0};
        repeat<Units>([&](int u) { least = lesser(least, least_of_unit(u)); });
        return least;
    }

    SB_DEVICE Bounds<Key> bounds() const {
        Bounds<Key> bounds;
        if (present == count)
            repeat<count>([&](int i) { bounds.include(words[i]); });
        else if (present > 0)
            repeat<count>([&](int i) { bounds.include(i < present ? words[i] : words[0]); });
        return bounds;
    }

    /* The set of the thread's words that meet a bound. */
    SB_DEVICE uint32_t at_most(Key bound) const {
        const uint32_t all = (1U << present) - 1;
        if (present == 0 || bound == ~Key{0})
            return all;
        uint32_t set = 0;
        repeat<count>([&](int i) { set |= uint32_t{words[i] <= bound} << i; });
        return set & all;
    }

private:
    template <class Stored>
    struct alignas(lesser(unit * sizeof(Stored), sizeof(Vector))) StoredUnit {
        static constexpr int per_word = sizeof(Key) / sizeof(Stored);
        Key words[size_t{unit / per_word}];

        SB_DEVICE Key operator[](int i) const {
            constexpr int bits = 8 * sizeof(Stored);
            return words[i / per_word] << (per_word - 1 - i % per_word) * bits &
                   ~Key{0} << (per_word - 1) * bits;
        }
    };

    template <class Stored>
    SB_DEVICE static Array<Key, count> load(const Stored *start,
                                            const Array<Position, Units> &firsts, int present) {
        using Whole = StoredUnit<Stored>;
        start = in_global_memory(start);
        if (present < count || reinterpret_cast<uintptr_t>(start) % alignof(Whole) != 0)
            return generate<count>([&](int i) {
                return i < present ? widen<Key>((start + firsts[i / unit])[i % unit]) : 0;
            });
        const auto units = generate<Units>([&](int u) {
            const auto *whole = reinterpret_cast<const Whole *>(start + firsts[u]);
            return Once ? load_once(whole) : *whole;
        });
        return generate<count>([&](int i) { return units[i / unit][i % unit]; });
    }
};

} // namespace sb::SB_TARGET

#endif
