/* Turns a problem's run-time key and value types into the C++ types that other people's templates
 * want. Each combination costs seconds of compile time, so a reference declares a few, and all of
 * them only in a build with SORTBENCH_ALL_TYPES. */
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

#ifdef SB_ALL_TYPES
constexpr bool all_types = true;
#else
constexpr bool all_types = false;
#endif

constexpr uint32_t usual_keys = all_types ? SB_ALL_KEYS : SB_BIT(SB_U32) | SB_BIT(SB_F32);
constexpr uint32_t usual_values =
    all_types ? SB_ALL_VALUES : SB_BIT(SB_VALUE_NONE) | SB_BIT(SB_VALUE_U32);

struct NoValue {};

template <class Value>
constexpr bool has_values = !std::is_same_v<Value, NoValue>;

template <int KEY>
using KeyType =
    std::tuple_element_t<KEY, std::tuple<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t,
                                         uint64_t, int64_t, __half, Bfloat16, float, double>>;
template <int VALUE>
using ValueType = std::tuple_element_t<VALUE, std::tuple<NoValue, uint32_t, uint64_t>>;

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

/* Calls `action` with the problem's Buffers, if its key type is in KEYS. */
template <uint32_t KEYS, class Action>
sb_status with_buffers(const sb_problem &problem, Action action) {
    return with_member<KEYS>(problem.key, [&](auto key) {
        using Key = KeyType<decltype(key)::value>;
        return with_member<usual_values>(problem.value, [&](auto value) {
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

} // namespace sb::reference
