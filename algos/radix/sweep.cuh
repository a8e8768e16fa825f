/* The single-pass-per-digit radix sort of onesweep.cu, for any set of long ranges ("spans"). */
#ifndef SB_ALGOS_RADIX_SWEEP_CUH
#define SB_ALGOS_RADIX_SWEEP_CUH

#include "algos/primitives/scratch.cuh"
#include "algos/radix/tile_pass.cuh"

namespace sb::SB_TARGET {

/* Positions within a span have 32 bits, less a few values that mark a tile's progress. */
constexpr uint64_t longest_span = 4'000'000'000;

struct SpanTile {
    uint64_t span_begin;
    uint32_t span_length, span, index; /* index: of the tile within its span */
};

/* The spans are either the rows, or listed tile by tile on the device by an earlier launch. */
struct Sweep {
    Rows rows = {};
    SpanTile *listed = nullptr;
    const uint32_t *listed_count = nullptr;

    uint32_t tile_keys, most_tiles;
    int passes;
    uint32_t *tickets;   /* one a pass; must start as zero */
    uint32_t *summaries; /* summary_words() a span; must start as zero */
    uint32_t *progress;  /* two tables, which the passes use in turn, of `radix` words a tile */
    Destination spare = {};

    Sweep(const sb_problem &problem, Scratch &scratch, uint64_t most_spans)
        : tile_keys(tile_keys_for(problem)),
          most_tiles(most_spans ? uint32_t(problem.count / tile_keys + most_spans) : 0),
          passes(passes_for(compared_bit_count(problem))),
          tickets(scratch.take<uint32_t>(uint64_t(passes))),
          summaries(scratch.take<uint32_t>(most_spans * summary_words())),
          progress(scratch.take<uint32_t>(uint64_t{2} * most_tiles * radix)) {
        if (most_spans && passes > 1)
            spare = scratch.take_copy(problem);
    }

    /* A histogram for each pass, then the set of passes in which the span's digits differ. */
    SB_HOST_DEVICE uint32_t summary_words() const { return uint32_t(passes) * radix + 1; }

    SB_DEVICE uint32_t *summary(uint32_t span) const {
        return summaries + uint64_t{span} * summary_words();
    }

    SB_HOST_DEVICE uint32_t tiles_in(uint64_t length) const {
        return length ? uint32_t(length - 1) / tile_keys + 1 : 0;
    }
};

/* Queues the sort as launches chained to the one before. */
sb_status sort_spans(const sb_problem &problem, const Sweep &sweep);

} // namespace sb::SB_TARGET

#endif
