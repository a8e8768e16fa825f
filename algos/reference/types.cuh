/* Turns a problem's run-time key and value types into the C++ types that other people's templates
 * want. Each combination costs seconds of compile time, so a reference declares a few, unless the
 * build has chosen others. */
#pragma once

#include "algos/sorts.h"

#ifdef SB_FOR_HIP
#include <hip/hip_runtime.h>

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <algorithm>
#include <tuple>
#include <type_traits>

namespace sb::reference {

#ifdef SB_FOR_HIP
using Stream = hipStream_t;
using Bfloat16 = hip_bfloat16;
#else
using Stream = cudaStream_t;
using Bfloat16 = __nv_bfloat16;
#endif

/* The sets that SORTBENCH_REFERENCE_KEYS and SORTBENCH_REFERENCE_VALUES name, or 0. */
constexpr uint32_t chosen_keys = SB_CHOSEN_KEYS, chosen_values = SB_CHOSEN_VALUES;
constexpr bool types_chosen = (chosen_keys | chosen_values) != 0;

constexpr uint32_t built_keys(uint32_t extra_by_default = 0) {
    return chosen_keys != 0 ? chosen_keys : SB_BIT(SB_U32) | SB_BIT(SB_F32) | extra_by_default;
}

constexpr uint32_t built_values(uint32_t extra_by_default = 0) {
    return chosen_values != 0 ? chosen_values
                              : SB_BIT(SB_VALUE_NONE) | SB_BIT(SB_VALUE_U32) | extra_by_default;
}

constexpr uint32_t both_orders = SB_BIT(SB_ASCENDING) | SB_BIT(SB_DESCENDING);

struct NoValue {};

template <class Value>
constexpr bool has_values = !std::is_same_v<Value, NoValue>;

template <int KEY>
using KeyType =
    std::tuple_element_t<KEY, std::tuple<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t,
                                         uint64_t, int64_t, __half, Bfloat16, float, double>>;
template <int VALUE>
using ValueType = std::tuple_element_t<VALUE, std::tuple<NoValue, uint32_t, uint64_t>>;

template <class Key>
using BitsOf = std::conditional_t<
    sizeof(Key) == 1, uint8_t,
    std::conditional_t<sizeof(Key) == 2, uint16_t,
                       std::conditional_t<sizeof(Key) == 4, uint32_t, uint64_t>>>;

template <class Key, class Value>
struct Buffers {
    const Key *keys_in;
    Key *keys_out;
    const Value *values_in;
    Value *values_out;
};

/* Calls `action` with `member` as a compile-time constant, if it is in SET. */
template <uint32_t SET, int CANDIDATE = 0, class Action>
sb_status with_member(int member, Action action) {
    if constexpr (SET >> CANDIDATE == 0) {
        return SB_UNSUPPORTED;
    } else {
        if constexpr ((SET & SB_BIT(CANDIDATE)) != 0) {
            if (member == CANDIDATE)
                return action(std::integral_constant<int, CANDIDATE>{});
        }
        return with_member<SET, CANDIDATE + 1>(member, action);
    }
}

/* Calls `action` with the problem's Buffers, if its types are in KEYS and VALUES. */
template <uint32_t KEYS, uint32_t VALUES, class Action>
sb_status with_buffers(const sb_problem &problem, Action action) {
    return with_member<KEYS>(problem.key, [&](auto key) {
        using Key = KeyType<decltype(key)::value>;
        return with_member<VALUES>(problem.value, [&](auto value) {
            using Value = ValueType<decltype(value)::value>;
            return action(Buffers<Key, Value>{static_cast<const Key *>(problem.keys_in),
                                              static_cast<Key *>(problem.keys_out),
                                              static_cast<const Value *>(problem.values_in),
                                              static_cast<Value *>(problem.values_out)});
        });
    });
}

template <bool DESCENDING>
struct Precedes {
    template <class Key>
    __host__ __device__ bool operator()(const Key &a, const Key &b) const {
        return DESCENDING ? b < a : a < b;
    }
};

inline int begin_bit(const sb_problem &problem) {
    return static_cast<int>(problem.use_bits ? problem.begin_bit : 0);
}

inline int end_bit(const sb_problem &problem) {
    return static_cast<int>(problem.use_bits ? problem.end_bit : 8 * sb_key_bytes(problem.key));
}

inline Stream stream(const sb_problem &problem) {
    return static_cast<Stream>(problem.stream);
}

inline sb_status launch_status() {
#ifdef SB_FOR_HIP
    return hipGetLastError() ? SB_DEVICE_ERROR : SB_OK;
#else
    return cudaGetLastError() ? SB_DEVICE_ERROR : SB_OK;
#endif
}

/* The length of the first row. An array is one row. */
inline uint64_t row_length(const sb_problem &problem) {
    return problem.layout == SB_ROWS ? std::min(problem.row_length, problem.count) : problem.count;
}

inline uint64_t row_pitch(const sb_problem &problem) {
    const bool pitched = problem.layout == SB_ROWS && problem.row_pitch;
    return pitched ? std::min(problem.row_pitch, problem.count) : row_length(problem);
}

} // namespace sb::reference
