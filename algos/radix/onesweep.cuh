/* The plan of a onesweep sort: its tiles, histograms and look-back tables. It sorts either the
 * whole array, or any number of long segments that an earlier launch lists. The kernels are in
 * onesweep.cu; `prefix-radix` and `segmented` use them too. */
#ifndef SB_ALGOS_RADIX_ONESWEEP_CUH
#define SB_ALGOS_RADIX_ONESWEEP_CUH

#include "algos/primitives/scratch.cuh"
#include "algos/radix/digits.cuh"
#include "algos/radix/passes.cuh"

namespace sb::SB_TARGET {

/* Positions within a segment have 32 bits, less a few values that a look-back uses as marks. */
constexpr uint64_t longest_segment = 4'000'000'000;

struct SegmentTile {
    uint64_t segment_begin, segment_length;
    uint32_t segment, index; /* index: of the tile within its segment */
};

struct OnesweepCounters {
    uint64_t segments_and_tiles; /* high and low half, so that one atomic reserves both */
    uint32_t taken, done;
    uint32_t varying; /* the set of passes in which any segment's digits differ */
    uint32_t unused;
};

/* Two sets of passes, for a sort in two stages: the whole array on its top digits, and then
 * segments that share those on the rest. */
struct DigitSplit {
    uint32_t prefix, rest;

    /* How many low bits of an encoded key lie below the prefix. */
    template <class Key>
    SB_DEVICE int rest_bits(const KeyCodec<Key> &codec) const {
        return Digit(codec, highest_member(rest)).shift + digit_bits;
    }

    /* Where the first stage leaves the keys. */
    template <class Key>
    SB_DEVICE Source between(const SortArgs<Key> &args, Destination spare) const {
        return buffer_before(args, spare, count_ones(rest)).as_source();
    }
};

struct Onesweep {
    uint64_t keys;
    Tiling tiling;
    int passes;
    uint32_t most_tiles,
        followed_tiles; /* the latter: the most that are not last in their segment */

    OnesweepCounters *counters; /* must start as zero */
    uint32_t *histograms; /* histogram_words() a segment; a lone segment's must start as zero */
    SegmentTile *listed = nullptr;
    const DigitSplit *split = nullptr;

    /* First written by launch_histograms(), and free again after launch_passes(). */
    struct Buffers {
        uint32_t *look_back; /* two tables, which the steps use in turn */
        Destination spare;
    } buffers = {};

    /* For the whole array as one segment. */
    Onesweep(const sb_problem &problem, Scratch &scratch) : Onesweep(problem, scratch, 1, false) {}

    /* For segments that an earlier launch lists. */
    Onesweep(const sb_problem &problem, Scratch &scratch, uint64_t most_segments)
        : Onesweep(problem, scratch, most_segments, true) {}

    void take_buffers(const sb_problem &problem, Scratch &scratch) {
        buffers.look_back = scratch.take<uint32_t>(uint64_t{2} * followed_tiles * radix);
        if (passes > 1)
            buffers.spare = scratch.take_copy(problem);
    }

    uint32_t blocks(int per_sm) const {
        return lesser(most_tiles, uint32_t(tiling.gpu.sms * per_sm));
    }

    /* One thread reserves a segment's place, and then its whole warp lists it. */
    SB_DEVICE uint64_t reserve(uint64_t length) const {
        return atomic_add(&counters->segments_and_tiles, uint64_t{1} << 32 | tiles_in(length));
    }

    SB_DEVICE void list(uint64_t begin, uint64_t length, uint64_t place) const {
        const auto segment = uint32_t(place >> 32);
        for (auto i = uint32_t(lane_index()); i < tiles_in(length); i += warp_size)
            listed[uint32_t(place) + i] = {begin, length, segment, i};
        for (int i = lane_index(); i < histogram_words(); i += warp_size)
            histograms_of(segment)[i] = 0;
    }

    /* A histogram for each pass, then the set of passes in which the segment's digits differ. */
    SB_HOST_DEVICE int histogram_words() const { return passes * radix + 1; }

    SB_DEVICE uint32_t *histograms_of(uint32_t segment) const {
        return histograms + uint64_t{segment} * unsigned(histogram_words());
    }

    SB_DEVICE uint32_t varying(uint32_t segment) const {
        return histograms_of(segment)[histogram_words() - 1];
    }

    /* Whether this is the second of two stages. */
    SB_DEVICE bool resumes() const { return listed && split; }

    /* A pass on a digit that does not vary is a copy, which may be needed to end in the output. */
    SB_DEVICE uint32_t passes_to_run(uint32_t varying_passes) const {
        if (!split)
            return greater(varying_passes, 1);
        if (!listed)
            return split->prefix;
        const bool odd = count_ones(varying_passes ^ split->rest) % 2;
        return varying_passes | uint32_t{odd} << (passes - 1);
    }

    SB_DEVICE uint32_t tiles_in(uint64_t length) const {
        return uint32_t(length - 1) / tiling.keys + 1;
    }

    SB_DEVICE uint32_t tile_count() const {
        return listed ? uint32_t(counters->segments_and_tiles) : most_tiles;
    }

    SB_DEVICE SegmentTile tile(uint32_t number) const {
        return listed ? listed[number] : SegmentTile{0, keys, 0, number};
    }

    /* `radix` words for each tile but the last of a segment, at which none looks back. */
    SB_DEVICE uint32_t *look_back_row(int step, uint32_t number, const SegmentTile &tile) const {
        return buffers.look_back +
               (uint64_t(step % 2) * followed_tiles + (number - tile.segment)) * radix;
    }

private:
    Onesweep(const sb_problem &problem, Scratch &scratch, uint64_t most_segments, bool lists)
        : keys(problem.count), tiling(problem, current_gpu()),
          passes(passes_for(compared_bit_count(problem))),
          followed_tiles(most_segments ? uint32_t((keys - 1) / tiling.keys) : 0),
          counters(scratch.take<OnesweepCounters>(1)),
          histograms(scratch.take<uint32_t>(most_segments * unsigned(histogram_words()))) {
        most_tiles = followed_tiles + uint32_t(most_segments);
        if (lists)
            listed = scratch.take<SegmentTile>(most_tiles);
    }
};

/* Each queues a launch chained to the one before. The first fills in the histograms. */
sb_status launch_histograms(const sb_problem &problem, const Onesweep &onesweep);
sb_status launch_passes(const sb_problem &problem, const Onesweep &onesweep);

inline sb_status launch_onesweep(const sb_problem &problem, const Onesweep &onesweep) {
    if (onesweep.most_tiles == 0)
        return SB_OK;
    SB_TRY(launch_histograms(problem, onesweep));
    return launch_passes(problem, onesweep);
}

} // namespace sb::SB_TARGET

#endif
