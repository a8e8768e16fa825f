/* A problem as kernels take it, and the choice of the word types that they are compiled for. */
#ifndef SB_ALGOS_PRIMITIVES_SORT_ARGS_CUH
#define SB_ALGOS_PRIMITIVES_SORT_ARGS_CUH

#include "algos/primitives/key_codec.cuh"
#include "algos/primitives/launch.cuh"
#include "algos/primitives/ranges.cuh"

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

/* With no values, a kernel makes them: each key's index within its own row. */
inline Source input_of(const sb_problem &problem) {
    const bool has_values = problem.op == SB_OP_SORT && problem.value != SB_VALUE_NONE;
    return {problem.keys_in, has_values ? problem.values_in : nullptr};
}

/* With no keys, a kernel writes the indices alone. */
inline Destination output_of(const sb_problem &problem) {
    return {sb_wants_keys(&problem) ? problem.keys_out : nullptr, problem.values_out};
}

template <class Key>
struct SortArgs {
    Source in;
    Destination out;
    int value_bytes;
    KeyCodec<Key> codec;

    SortArgs(const sb_problem &problem, Source from, Destination to)
        : in(from), out(to), value_bytes(int(sb_value_bytes(problem.value))), codec(problem) {}

    explicit SortArgs(const sb_problem &problem)
        : SortArgs(problem, input_of(problem), output_of(problem)) {}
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
