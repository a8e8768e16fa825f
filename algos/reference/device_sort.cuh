/* Adapts a device-wide sort that follows CUB's convention, in which a call with null scratch only
 * reports the bytes that it needs. A reference supplies a struct with:
 *
 *     static constexpr uint32_t keys, orders;    the sets of sb_key and sb_order to compile
 *     template <bool DESCENDING, class Key, class Value>
 *     static auto call(void *scratch, size_t &bytes, Buffers<Key, Value>, const sb_problem &);
 */
#pragma once

#include "algos/reference/types.cuh"

#include <algorithm>

namespace sb::reference {

constexpr uint32_t both_orders = SB_BIT(SB_ASCENDING) | SB_BIT(SB_DESCENDING);

inline uint64_t segment_count(const sb_problem &problem) {
    if (problem.layout == SB_SEGMENTS)
        return problem.segment_count;
    return problem.layout == SB_ROWS ? (problem.count + problem.row_length - 1) / problem.row_length
                                     : 1;
}

/* Maps a segment's number to its begin or end as an int, which the libraries handle faster than
 * our 64-bit offsets. The bounds of rows are computed rather than read. */
class SegmentBound {
public:
    static SegmentBound begin(const sb_problem &problem) {
        return {problem, problem.begin_offsets, 0};
    }
    static SegmentBound end(const sb_problem &problem) { return {problem, problem.end_offsets, 1}; }

    __host__ __device__ int operator()(int64_t segment) const {
        if (offsets)
            return static_cast<int>(offsets[segment]);
        const int64_t bound = (segment + rows_ahead) * row_length;
        return static_cast<int>(bound < count ? bound : count);
    }

private:
    SegmentBound(const sb_problem &problem, const int64_t *offsets, int rows_ahead)
        : offsets(problem.layout == SB_SEGMENTS ? offsets : nullptr),
          count(static_cast<int64_t>(problem.count)),
          row_length(static_cast<int64_t>(std::min(problem.row_length, problem.count))),
          rows_ahead(rows_ahead) {}

    const int64_t *offsets;
    int64_t count;
    int64_t row_length;
    int rows_ahead;
};

template <class Sort>
class DeviceSort {
public:
    static size_t scratch_bytes(const sb_problem *problem) {
        size_t bytes = 0;
        return !is_empty(*problem) && query(*problem, bytes) == SB_OK ? bytes : 0;
    }

    static sb_status run(const sb_problem *problem) {
        if (is_empty(*problem))
            return SB_OK;
        size_t bytes = 0;
        if (const sb_status status = query(*problem, bytes))
            return status;
        if (!problem->scratch || problem->scratch_bytes < bytes)
            return SB_SHORT_SCRATCH;
        return call(*problem, problem->scratch, bytes);
    }

private:
    static bool is_empty(const sb_problem &problem) {
        return problem.count == 0 || segment_count(problem) == 0;
    }

    static sb_status query(const sb_problem &problem, size_t &bytes) {
        return segment_count(problem) > INT32_MAX ? SB_UNSUPPORTED : call(problem, nullptr, bytes);
    }

    static sb_status call(const sb_problem &problem, void *scratch, size_t &bytes) {
        return with_buffers<Sort::keys>(problem, [&](auto buffers) {
            return with_member<Sort::orders>(problem.order, [&](auto order) {
                constexpr bool descending = decltype(order)::value == SB_DESCENDING;
                const auto error =
                    Sort::template call<descending>(scratch, bytes, buffers, problem);
                return error ? SB_DEVICE_ERROR : SB_OK;
            });
        });
    }
};

} // namespace sb::reference
