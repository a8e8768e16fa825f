/* A problem's array, rows or segments as the libraries want them, and the two kernels that their
 * users must add to make an argsort or a top-k out of a sort of pairs. */
#pragma once

#include "algos/reference/types.cuh"

namespace sb::reference {

/* Maps a segment's number to its begin or end. The bounds of rows are computed rather than read. */
class SegmentBound {
public:
    static SegmentBound begin(const sb_problem &problem) {
        return {problem, problem.begin_offsets, 0};
    }
    static SegmentBound end(const sb_problem &problem) {
        return {problem, problem.end_offsets, row_length(problem)};
    }

    __host__ __device__ int64_t at(int64_t segment) const {
        if (offsets)
            return offsets[segment];
        const int64_t bound = segment * pitch + first;
        return bound < count ? bound : count;
    }

    /* The libraries handle an int faster than our 64-bit offsets. */
    __host__ __device__ int operator()(int64_t segment) const {
        return static_cast<int>(at(segment));
    }

private:
    SegmentBound(const sb_problem &problem, const int64_t *offsets, uint64_t first)
        : offsets(problem.layout == SB_SEGMENTS ? offsets : nullptr),
          count(static_cast<int64_t>(problem.count)),
          pitch(static_cast<int64_t>(row_pitch(problem))), first(static_cast<int64_t>(first)) {}

    const int64_t *offsets;
    int64_t count;
    int64_t pitch;
    int64_t first;
};

/* Gives each segment a group of 2^shift threads, which may be part of a warp or many blocks. */
struct Groups {
    static constexpr unsigned block_threads = 256;

    SegmentBound begins, ends;
    int64_t segments;
    int shift = 3; /* a group's writes fill a sector at least */

    /* Sized so that a thread has about four of the `items`. */
    Groups(const sb_problem &problem, uint64_t items)
        : begins(SegmentBound::begin(problem)), ends(SegmentBound::end(problem)),
          segments(static_cast<int64_t>(sb_row_count(&problem))) {
        while (items >> (shift + 2) > sb_row_count(&problem))
            shift++;
    }

    unsigned blocks() const {
        return static_cast<unsigned>(((segments << shift) - 1) / block_threads + 1);
    }

    __device__ int64_t size() const { return int64_t{1} << shift; }
    __device__ int64_t segment() const { return thread() >> shift; }
    __device__ int64_t member() const { return thread() & (size() - 1); }

private:
    __device__ static int64_t thread() { return int64_t{blockIdx.x} * block_threads + threadIdx.x; }
};

template <class Index>
static __global__ void number_keys(Groups groups, Index *indices) {
    if (groups.segment() >= groups.segments)
        return;
    const int64_t begin = groups.begins.at(groups.segment());
    const int64_t length = groups.ends.at(groups.segment()) - begin;
    for (int64_t i = groups.member(); i < length; i += groups.size())
        indices[begin + i] = static_cast<Index>(i);
}

/* Writes each key's index within its segment. */
template <class Index>
sb_status write_indices(const sb_problem &problem, Index *indices) {
    const Groups groups(problem, problem.count);
    number_keys<<<groups.blocks(), Groups::block_threads, 0, stream(problem)>>>(groups, indices);
    return launch_status();
}

template <class Word, class Index>
static __global__ void copy_first(Groups groups, Buffers<Word, Index> io, int64_t k) {
    if (groups.segment() >= groups.segments)
        return;
    const int64_t begin = groups.begins.at(groups.segment());
    const int64_t length = groups.ends.at(groups.segment()) - begin;
    for (int64_t i = groups.member(); i < k; i += groups.size()) {
        const int64_t place = groups.segment() * k + i;
        io.values_out[place] = i < length ? io.values_in[begin + i] : ~Index{0};
        if (io.keys_out && i < length)
            io.keys_out[place] = io.keys_in[begin + i];
    }
}

/* Writes a top-k's output from its sorted segments. */
template <class Key, class Index>
sb_status take_first(const sb_problem &problem, const Key *keys, const Index *indices) {
    using Word = BitsOf<Key>;
    const Groups groups(problem, sb_output_count(&problem));
    const Buffers<Word, Index> io = {reinterpret_cast<const Word *>(keys),
                                     problem.indices_only ? nullptr
                                                          : static_cast<Word *>(problem.keys_out),
                                     indices, static_cast<Index *>(problem.values_out)};
    copy_first<<<groups.blocks(), Groups::block_threads, 0, stream(problem)>>>(
        groups, io, static_cast<int64_t>(problem.k));
    return launch_status();
}

} // namespace sb::reference
