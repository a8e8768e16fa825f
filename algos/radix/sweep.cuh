/* The single-pass-per-digit radix sort of onesweep.cu, for any set of long ranges ("spans"). */
#ifndef SB_ALGOS_RADIX_SWEEP_CUH
#define SB_ALGOS_RADIX_SWEEP_CUH

#include "algos/primitives/scratch.cuh"
#include "algos/radix/digits.cuh"
#include "algos/radix/tiling.cuh"

namespace sb::SB_TARGET {

/* Positions within a span have 32 bits, less a few values that mark a tile's progress. */
constexpr uint64_t longest_span = 4'000'000'000;

struct SpanTile {
    uint64_t span_begin, span_length;
    uint32_t span, index; /* index: of the tile within its span */
};

/* The one span is the whole array, unless an earlier launch lists spans tile by tile. */
struct Sweep {
    uint64_t keys;
    SpanTile *listed = nullptr;
    const uint32_t *listed_count = nullptr;

    Tiling tiling;
    uint32_t most_tiles;
    int passes;
    uint32_t *tickets;   /* one a launch; must start as zero */
    uint32_t *summaries; /* summary_words() a span; must start as zero */
    uint32_t *progress;  /* two tables, which the steps use in turn, of `radix` words a tile */
    Destination spare = {};

    Sweep(const sb_problem &problem, Scratch &scratch, uint64_t most_spans = 1)
        : keys(problem.count), tiling(problem, current_gpu()),
          most_tiles(most_spans ? uint32_t((keys - 1) / tiling.keys + most_spans) : 0),
          passes(passes_for(compared_bit_count(problem))),
          tickets(scratch.take<uint32_t>(2 * uint64_t(passes))),
          summaries(scratch.take<uint32_t>(most_spans * unsigned(summary_words()))),
          progress(scratch.take<uint32_t>(uint64_t{2} * most_tiles * radix)) {
        if (most_spans && passes > 1)
            spare = scratch.take_copy(problem);
    }

    /* A histogram for each pass, then the set of passes in which the span's digits differ. */
    SB_HOST_DEVICE int summary_words() const { return passes * radix + 1; }

    SB_DEVICE uint32_t *summary(uint32_t span) const {
        return summaries + uint64_t{span} * unsigned(summary_words());
    }

    /* If no digit differs, the first pass serves as a copy. */
    SB_DEVICE uint32_t passes_needed(uint32_t span) const {
        return greater(summary(span)[summary_words() - 1], 1);
    }

    SB_DEVICE uint32_t tiles_in(uint64_t length) const {
        return uint32_t(length - 1) / tiling.keys + 1;
    }
    SB_DEVICE uint32_t tile_count() const { return listed ? *listed_count : most_tiles; }

    SB_DEVICE SpanTile tile(uint32_t number) const {
        return listed ? listed[number] : SpanTile{0, keys, 0, number};
    }

    SB_DEVICE uint32_t *progress_of(int step, uint32_t tile) const {
        return progress + (uint64_t(step % 2) * most_tiles + tile) * radix;
    }
};

/* Both queue launches chained to the one before. This one fills in the summaries. */
sb_status summarise_spans(const sb_problem &problem, const Sweep &sweep);

/* Runs the passes that each span needs, or else the set at `chosen`, in `steps` launches. */
sb_status sweep_spans(const sb_problem &problem, const Sweep &sweep, int steps,
                      const uint32_t *chosen = nullptr);

} // namespace sb::SB_TARGET

#endif
