/* cub::DeviceTopK for an array, and from CUB 3.5 cub::DeviceBatchedTopK for rows that one block can
 * hold. Longer rows take a DeviceTopK call each. The headers promise no order of the output, no
 * choice among ties and nothing about NaN. */
#include "algos/reference/cub/cub.cuh"

#include <cub/device/device_topk.cuh>

#define SB_HAVE_BATCHED_TOPK (CUB_VERSION >= 300500)
#if SB_HAVE_BATCHED_TOPK
#include <cub/device/device_batched_topk.cuh>
#endif

using namespace sb::reference;

namespace {

namespace promise = cuda::execution;
using Index = uint32_t;
using Indices = CubSort::Counter<Index>;

constexpr uint32_t keys = built_keys(SB_BIT(SB_BF16));
constexpr uint32_t values = SB_BIT(SB_VALUE_U32);

template <class Cub, bool LARGEST, class... Arguments>
cudaError_t max_or_min(void *scratch, size_t &bytes, Arguments... arguments) {
    if constexpr (LARGEST)
        return Cub::MaxPairs(scratch, bytes, arguments...);
    else
        return Cub::MinPairs(scratch, bytes, arguments...);
}

template <class... Requirements>
auto environment(const sb_problem &problem, Requirements... requirements) {
    return cuda::std::execution::env{cuda::stream_ref{stream(problem)},
                                     promise::require(promise::determinism::not_guaranteed,
                                                      requirements...,
                                                      promise::output_ordering::unsorted)};
}

/* The first row is the longest, so its scratch serves the others. */
template <bool LARGEST, class Key>
cudaError_t row_by_row(void *scratch, size_t &bytes, const sb_problem &problem,
                       Buffers<Key, Index> io) {
    const auto begins = SegmentBound::begin(problem), ends = SegmentBound::end(problem);
    const auto rows = static_cast<int64_t>(scratch ? sb_row_count(&problem) : 1);
    cudaError_t error = cudaSuccess;
    for (int64_t row = 0; row < rows && !error; row++) {
        const auto length = static_cast<uint32_t>(ends.at(row) - begins.at(row));
        const auto k = static_cast<uint32_t>(std::min<uint64_t>(problem.k, length));
        error = max_or_min<cub::DeviceTopK, LARGEST>(
            scratch, bytes, io.keys_in + begins.at(row), io.keys_out + row * problem.k, Indices(0),
            io.values_out + row * problem.k, length, k, environment(problem));
    }
    return error;
}

#if SB_HAVE_BATCHED_TOPK
constexpr uint32_t layouts = SB_BIT(SB_ARRAY) | SB_BIT(SB_ROWS);
/* CUB's tile sizes. It picks one from a bound on the length that must be known when compiling. */
constexpr uint64_t path_limits[] = {256, 1024, 2048, 4096, 8192, 0};

template <class Iterator>
struct RowStart {
    Iterator first;
    int64_t pitch;

    __host__ __device__ Iterator operator()(int64_t row) const { return first + row * pitch; }
};

template <class Iterator>
auto row_starts(Iterator first, uint64_t pitch) {
    return cub_iterator(RowStart<Iterator>{first, static_cast<int64_t>(pitch)});
}

struct RowLength {
    SegmentBound begins, ends;

    __host__ __device__ int operator()(int64_t row) const { return ends(row) - begins(row); }
};

template <bool LARGEST, int PATH = 0, class Key>
cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem, Buffers<Key, Index> io) {
    constexpr int longest = path_limits[PATH];
    if constexpr (longest == 0) {
        return row_by_row<LARGEST>(scratch, bytes, problem, io);
    } else {
        if (row_length(problem) > longest)
            return call<LARGEST, PATH + 1>(scratch, bytes, problem, io);
        const auto bounds = cuda::args::bounds<1, longest>();
        const RowLength lengths = {SegmentBound::begin(problem), SegmentBound::end(problem)};
        const auto k = static_cast<int>(std::min(problem.k, row_length(problem)));
        return max_or_min<cub::DeviceBatchedTopK, LARGEST>(
            scratch, bytes, row_starts(io.keys_in, row_pitch(problem)),
            row_starts(io.keys_out, problem.k), row_starts(Indices(0), 0),
            row_starts(io.values_out, problem.k),
            cuda::args::deferred_sequence{cub_iterator(lengths), bounds},
            cuda::args::immediate{k, bounds},
            cuda::args::immediate{static_cast<int64_t>(sb_row_count(&problem))},
            environment(problem, promise::tie_break::unspecified));
    }
}
#else
constexpr uint32_t layouts = SB_BIT(SB_ARRAY);
constexpr const uint64_t *path_limits = nullptr;

template <bool LARGEST, class Key>
cudaError_t call(void *scratch, size_t &bytes, const sb_problem &problem, Buffers<Key, Index> io) {
    return row_by_row<LARGEST>(scratch, bytes, problem, io);
}
#endif

sb_status dispatch(void *scratch, size_t &bytes, const sb_problem &problem) {
    if (problem.count == 0)
        return SB_OK;
    return with_buffers<keys, values>(problem, [&](auto io) {
        const cudaError_t error = problem.order == SB_DESCENDING
                                      ? call<true>(scratch, bytes, problem, io)
                                      : call<false>(scratch, bytes, problem, io);
        return error ? SB_DEVICE_ERROR : SB_OK;
    });
}

/* CUB leaves alone the places that a short row cannot fill, where we promise an index of -1. */
sb_status mark_short_rows(const sb_problem &problem) {
    const uint64_t rows = sb_row_count(&problem);
    if (rows == 0)
        return SB_OK;
    const uint64_t last_length =
        std::min(row_length(problem), problem.count - (rows - 1) * row_pitch(problem));
    if (last_length >= problem.k)
        return SB_OK;
    const uint64_t first_short = row_length(problem) < problem.k ? 0 : rows - 1;
    const cudaError_t error =
        cudaMemsetAsync(static_cast<Index *>(problem.values_out) + first_short * problem.k, 0xff,
                        (rows - first_short) * problem.k * sizeof(Index), stream(problem));
    return error ? SB_DEVICE_ERROR : SB_OK;
}

size_t scratch_bytes(const sb_problem *problem) {
    size_t bytes = 0;
    return dispatch(nullptr, bytes, *problem) == SB_OK ? bytes : 0;
}

sb_status run(const sb_problem *problem) {
    size_t bytes = 0;
    if (const sb_status status = dispatch(nullptr, bytes, *problem))
        return status;
    if (problem->count && (!problem->scratch || problem->scratch_bytes < bytes))
        return SB_SHORT_SCRATCH;
    if (const sb_status status = mark_short_rows(*problem))
        return status;
    return dispatch(problem->scratch, bytes, *problem);
}

} // namespace

SB_SORT(cub_topk) = {
    SB_SORT_HEADER,
    .name = "cub-topk",
    .summary = SB_HAVE_BATCHED_TOPK ? "cub::DeviceTopK and DeviceBatchedTopK" : "cub::DeviceTopK",
    .role = SB_REFERENCE,
    .library = SB_CUB_LIBRARY,
    .keys = keys,
    .values = values,
    .float_orders = SB_BIT(SB_LESS),
    .layouts = layouts,
    .max_count = INT32_MAX,
    .path_limits = path_limits,
    .scratch_bytes = scratch_bytes,
    .run = run,
    .ops = SB_BIT(SB_OP_TOPK_UNORDERED),
    .row_pitches = SB_HAVE_BATCHED_TOPK,
};
