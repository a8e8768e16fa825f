/* A problem as kernels take it, and the choice of the word types that they are compiled for. */
#ifndef SB_ALGOS_PRIMITIVES_SORT_ARGS_CUH
#define SB_ALGOS_PRIMITIVES_SORT_ARGS_CUH

#include "algos/primitives/key_codec.cuh"

namespace sb::SB_TARGET {

struct NoValue {};

template <class Value>
constexpr bool is_value = !std::is_same_v<Value, NoValue>;

struct Source {
    const void *keys, *values;
};

struct Destination {
    void *keys, *values;

    SB_HOST_DEVICE Source as_source() const { return {keys, values}; }
};

template <class Key>
struct SortArgs {
    Source in;
    Destination out;
    int value_bytes;
    KeyCodec<Key> codec;

    explicit SortArgs(const sb_problem &problem)
        : in{problem.keys_in, problem.values_in}, out{problem.keys_out, problem.values_out},
          value_bytes(int(sb_value_bytes(problem.value))), codec(problem) {}
};

/* Keys [begin, begin + length), few enough for one block. */
struct Range {
    uint64_t begin;
    int length;
};

/* Equal ranges, the last of which may be short. One array is one row. */
struct Rows {
    uint64_t keys, length;

    static Rows of(const sb_problem &problem) {
        const bool divided = problem.layout == SB_ROWS && problem.row_length < problem.count;
        return {problem.count, divided ? problem.row_length : problem.count};
    }

    SB_HOST_DEVICE uint64_t count() const { return divide_up(keys, length); }

    /* A row past the last is empty. */
    SB_DEVICE uint64_t begin(uint64_t row) const { return lesser(row * length, keys); }
    SB_DEVICE uint64_t length_of(uint64_t row) const { return lesser(keys - begin(row), length); }
    SB_DEVICE Range range(uint64_t row) const { return {begin(row), int(length_of(row))}; }
};

/* Whether the order of ties shows in the output, so that a network must tag each key. */
inline bool needs_tags(const sb_problem &problem) {
    return problem.value != SB_VALUE_NONE || unlike_keys_tie(problem);
}

/* Calls sort(Key{}). */
template <class Sort>
auto with_key_word(const sb_problem &problem, Sort sort) {
    return sb_key_bytes(problem.key) == 8 ? sort(uint64_t{}) : sort(uint32_t{});
}

/* Calls sort(Key{}, Value{}). */
template <class Sort>
auto with_words(const sb_problem &problem, Sort sort) {
    return with_key_word(problem, [&](auto key) {
        if (problem.value == SB_VALUE_NONE)
            return sort(key, NoValue{});
        return problem.value == SB_VALUE_U32 ? sort(key, uint32_t{}) : sort(key, uint64_t{});
    });
}

} // namespace sb::SB_TARGET

#endif
