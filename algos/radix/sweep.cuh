/* The single-pass-per-digit radix sort of onesweep.cu, for any set of long ranges ("spans"). */
#ifndef SB_ALGOS_RADIX_SWEEP_CUH
#define SB_ALGOS_RADIX_SWEEP_CUH

#include "algos/primitives/scratch.cuh"
#include "algos/radix/digits.cuh"
#include "algos/radix/route.cuh"
#include "algos/radix/tiling.cuh"

namespace sb::SB_TARGET {

/* Positions within a span have 32 bits, less a few values that mark a tile's progress. */
constexpr uint64_t longest_span = 4'000'000'000;

struct SpanTile {
    uint64_t span_begin, span_length;
    uint32_t span, index; /* index: of the tile within its span */
};

struct SweepCounters {
    uint64_t spans_and_tiles; /* high and low half, so that one atomic reserves both */
    uint32_t tickets, done;
    uint32_t varying; /* the set of passes in which any span's digits differ */
    uint32_t unused;
};

/* Two sets of passes, for a sort in two stages: the whole array on its top digits, and then spans
 * that share those on the rest. */
struct Split {
    uint32_t prefix, rest;

    /* How many low bits of an encoded key lie below the prefix. */
    template <class Key>
    SB_DEVICE int rest_bits(const KeyCodec<Key> &codec) const {
        return Digit(codec, highest_member(rest)).shift + digit_bits;
    }

    /* Where the first stage leaves the keys. */
    template <class Key>
    SB_DEVICE Source between(const Job<Key> &job, Destination spare) const {
        return holder(job, spare, count_ones(rest)).as_source();
    }
};

struct Sweep {
    uint64_t keys;
    Tiling tiling;
    int passes;
    uint32_t most_tiles, followed_tiles; /* the latter: the most that are not last in their span */

    SweepCounters *counters; /* must start as zero */
    uint32_t *summaries;     /* summary_words() a span; a lone span's must start as zero */
    SpanTile *listed = nullptr;
    const Split *split = nullptr;

    /* First written by summarise_spans(), and free again after sweep_spans(). */
    struct Buffers {
        uint32_t *progress; /* two tables, which the steps use in turn */
        Destination spare;
    } buffers = {};

    /* For the whole array as one span. */
    Sweep(const sb_problem &problem, Scratch &scratch) : Sweep(problem, scratch, 1, false) {}

    /* For spans that an earlier launch lists. */
    Sweep(const sb_problem &problem, Scratch &scratch, uint64_t most_spans)
        : Sweep(problem, scratch, most_spans, true) {}

    void take_buffers(const sb_problem &problem, Scratch &scratch) {
        buffers.progress = scratch.take<uint32_t>(uint64_t{2} * followed_tiles * radix);
        if (passes > 1)
            buffers.spare = scratch.take_copy(problem);
    }

    uint32_t blocks(int per_sm) const {
        return lesser(most_tiles, uint32_t(tiling.gpu.sms * per_sm));
    }

    /* One thread reserves a span's place, and then its whole warp lists it. */
    SB_DEVICE uint64_t reserve(uint64_t length) const {
        return atomic_add(&counters->spans_and_tiles, uint64_t{1} << 32 | tiles_in(length));
    }

    SB_DEVICE void list(uint64_t begin, uint64_t length, uint64_t place) const {
        const auto span = uint32_t(place >> 32);
        for (auto i = uint32_t(lane_index()); i < tiles_in(length); i += warp_size)
            listed[uint32_t(place) + i] = {begin, length, span, i};
        for (int i = lane_index(); i < summary_words(); i += warp_size)
            summary(span)[i] = 0;
    }

    /* A histogram for each pass, then the set of passes in which the span's digits differ. */
    SB_HOST_DEVICE int summary_words() const { return passes * radix + 1; }

    SB_DEVICE uint32_t *summary(uint32_t span) const {
        return summaries + uint64_t{span} * unsigned(summary_words());
    }

    SB_DEVICE uint32_t varying(uint32_t span) const { return summary(span)[summary_words() - 1]; }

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
        return listed ? uint32_t(counters->spans_and_tiles) : most_tiles;
    }

    SB_DEVICE SpanTile tile(uint32_t number) const {
        return listed ? listed[number] : SpanTile{0, keys, 0, number};
    }

    /* `radix` words for each tile but the last of a span, at which none looks back. */
    SB_DEVICE uint32_t *progress_of(int step, uint32_t number, const SpanTile &tile) const {
        return buffers.progress +
               (uint64_t(step % 2) * followed_tiles + (number - tile.span)) * radix;
    }

private:
    Sweep(const sb_problem &problem, Scratch &scratch, uint64_t most_spans, bool lists)
        : keys(problem.count), tiling(problem, current_gpu()),
          passes(passes_for(compared_bit_count(problem))),
          followed_tiles(most_spans ? uint32_t((keys - 1) / tiling.keys) : 0),
          counters(scratch.take<SweepCounters>(1)),
          summaries(scratch.take<uint32_t>(most_spans * unsigned(summary_words()))) {
        most_tiles = followed_tiles + uint32_t(most_spans);
        if (lists)
            listed = scratch.take<SpanTile>(most_tiles);
    }
};

/* Each queues a launch chained to the one before. The first fills in the summaries. */
sb_status summarise_spans(const sb_problem &problem, const Sweep &sweep);
sb_status sweep_spans(const sb_problem &problem, const Sweep &sweep);

inline sb_status sort_spans(const sb_problem &problem, const Sweep &sweep) {
    if (sweep.most_tiles == 0)
        return SB_OK;
    SB_TRY(summarise_spans(problem, sweep));
    return sweep_spans(problem, sweep);
}

} // namespace sb::SB_TARGET

#endif
