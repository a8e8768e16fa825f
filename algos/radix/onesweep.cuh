/* The plan of a onesweep sort: its tiles, histograms and look-back tables. It sorts either the
 * whole array, or any number of long segments that an earlier launch lists. The kernels are in
 * onesweep.cu; `prefix-radix` and `segmented` use them too.
 *
 * With double buffers the tables are all the scratch there is, and they must fit a budget. So a
 * pass may go through its tiles in portions that share the look-back tables, and listed segments
 * may be sorted in rounds that share the histograms. Otherwise there is seldom more than one of
 * each. */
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
    uint32_t pauses_in_spare = 0;

    /* How many low bits of an encoded key lie below the prefix. */
    template <class Key>
    SB_DEVICE int rest_bits(const KeyCodec<Key> &codec) const {
        return Digit(codec, highest_member(rest)).shift + digit_bits;
    }

    /* If the first stage has the choice, it ends where all the other passes would bring the keys
     * to the output from. */
    SB_DEVICE void choose_pause(const Buffers &buffers) {
        pauses_in_spare = buffers.start == Buffers::apart
                              ? count_ones(rest) % 2 == 1
                              : buffers.ends_in_spare(count_ones(prefix));
    }

    /* Where the first stage leaves the keys. */
    SB_DEVICE Source between(Destination out, Destination spare) const {
        return (pauses_in_spare ? spare : out).as_source();
    }
};

/* What is done to one segment. The host has said where the result will be before the device finds
 * which digits it can skip, so a copy may have to follow the passes. It replaces a skipped pass. */
struct Schedule {
    uint32_t passes; /* a set */
    bool ends_in_spare, copies_back;

    SB_DEVICE int steps() const { return count_ones(passes) + copies_back; }
};

struct Onesweep {
    Rows array;
    Tiling tiling;
    int passes;
    uint32_t most_tiles = 0; /* in a round, as are the segments */
    uint32_t most_segments;
    uint32_t rounds = 1;
    uint64_t round_keys = 0; /* a round has the segments that begin in this many keys */
    uint32_t portion = whole_pass;
    uint32_t table_rows;

    OnesweepCounters *counters; /* one for each round; must start as zero */
    uint32_t *histograms; /* histogram_words() a segment; a lone segment's must start as zero */
    SegmentTile *listed = nullptr;
    const DigitSplit *split = nullptr;

    /* Two tables, used in turn. First written by launch_histograms(), and free again after
     * launch_passes(), as is the spare. */
    uint32_t *look_back = nullptr;
    Buffers buffers;

    /* For the whole array as one segment. */
    Onesweep(const sb_problem &problem, Scratch &scratch)
        : Onesweep(problem, scratch, 1, problem.count, false) {}

    /* For segments that an earlier launch lists: at most `most`, of at least `shortest` keys. */
    Onesweep(const sb_problem &problem, Scratch &scratch, uint64_t most, uint64_t shortest)
        : Onesweep(problem, scratch, most, shortest, true) {}

    void take_tables(Scratch &scratch, const Buffers &given) {
        look_back = scratch.take<uint32_t>(uint64_t{2} * table_rows * radix);
        buffers = given;
    }

    uint32_t *histograms_end() const {
        return histograms + uint64_t{most_segments} * unsigned(histogram_words());
    }

    uint32_t blocks(int per_sm) const {
        return lesser(most_tiles, uint32_t(tiling.gpu.sms * per_sm));
    }

    /* A whole warp lists a segment. */
    SB_DEVICE void list(uint64_t begin, uint64_t length) const {
        list(begin, length, shuffle(lane_index() == 0 ? reserve(begin, length) : 0, 0));
    }

    /* The same in two parts, so that each lane can reserve a segment's place at once. */
    SB_DEVICE uint64_t reserve(uint64_t begin, uint64_t length) const {
        return atomic_add(&counters[round_of(begin)].segments_and_tiles,
                          uint64_t{1} << 32 | tiles_in(length));
    }

    SB_DEVICE void list(uint64_t begin, uint64_t length, uint64_t place) const {
        const auto segment = uint32_t(place >> 32);
        const uint32_t round = round_of(begin);
        for (auto i = uint32_t(lane_index()); i < tiles_in(length); i += warp_size)
            listed[round * most_tiles + uint32_t(place) + i] = {begin, length, segment, i};
        for (int i = lane_index(); round == 0 && i < histogram_words(); i += warp_size)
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

    SB_DEVICE Schedule schedule(uint32_t varying_passes) const {
        if (!split) {
            const uint32_t made = buffers.passes_for(varying_passes);
            const bool in_spare = buffers.ends_in_spare(count_ones(made));
            return {made, in_spare, in_spare};
        }
        const bool paused_in_spare = split->pauses_in_spare;
        if (!listed)
            return {split->prefix, paused_in_spare, paused_in_spare && !split->rest};
        const bool in_spare = paused_in_spare != (count_ones(varying_passes) % 2 == 1);
        return {varying_passes, in_spare, in_spare};
    }

    SB_DEVICE uint32_t tiles_in(uint64_t length) const {
        return divide_up(uint32_t(length), tiling.keys);
    }

    SB_DEVICE uint32_t tile_count() const {
        if (listed)
            return uint32_t(counters->segments_and_tiles);
        return array.device_count ? tiles_in(array.end()) : most_tiles;
    }

    SB_DEVICE SegmentTile tile(uint32_t number) const {
        return listed ? listed[number] : SegmentTile{0, array.end(), 0, number};
    }

    SB_DEVICE bool in_portions() const { return portion != whole_pass; }

    /* A whole pass needs no row for the last tile of a segment, at which none looks back. A portion
     * has a row for every tile, after one for the totals that the portion before it left. */
    SB_DEVICE uint32_t row_of(uint32_t number, const SegmentTile &tile) const {
        return in_portions() ? number % portion + 1 : number - tile.segment;
    }

    SB_DEVICE uint32_t *look_back_row(uint32_t phase, uint32_t row) const {
        return look_back + (uint64_t{phase % 2} * table_rows + row) * radix;
    }

private:
    static constexpr uint32_t whole_pass = ~uint32_t{0};
    static constexpr uint64_t row_bytes = 2 * radix * sizeof(uint32_t); /* in both tables */

    Onesweep(const sb_problem &problem, Scratch &scratch, uint64_t most, uint64_t shortest,
             bool lists)
        : array(problem), tiling(problem, current_gpu()),
          passes(passes_for(compared_bit_count(problem))), most_segments(uint32_t(most)),
          table_rows(most ? uint32_t((problem.count - 1) / tiling.keys) : 0) {
        const uint32_t followed_tiles = table_rows;
        if (problem.buffers == SB_BUFFERS_DOUBLE || crowds_the_spare(problem))
            fit_budget(table_budget(problem, tiling.gpu), shortest);
        most_tiles = followed_tiles + most_segments;
        counters = scratch.take<OnesweepCounters>(rounds);
        histograms = scratch.take<uint32_t>(uint64_t{most_segments} * unsigned(histogram_words()));
        if (lists)
            listed = scratch.take<SegmentTile>(uint64_t{rounds} * most_tiles);
    }

    /* Beside a spare, the tables may take a quarter of the input and 3 MiB. Only many
     * millions of bare 8- or 16-bit keys in segments need more. */
    bool crowds_the_spare(const sb_problem &problem) const {
        const uint64_t tables =
            table_rows * row_bytes + (uint64_t{table_rows} + most_segments) * sizeof(SegmentTile) +
            uint64_t{most_segments} * unsigned(histogram_words()) * sizeof(uint32_t);
        const bool has_spare = passes > 1 || problem.buffers == SB_BUFFERS_IN_PLACE;
        return has_spare && tables > input_bytes(problem) / 4 + (3 << 20);
    }

    void fit_budget(uint64_t budget, uint64_t shortest) {
        if (table_rows * row_bytes > budget) {
            const uint64_t tiles = table_rows + 1;
            portion = uint32_t(divide_up(tiles, divide_up(tiles, budget / row_bytes - 1)));
            table_rows = portion + 1;
        }
        const uint64_t room = budget / (unsigned(histogram_words()) * sizeof(uint32_t));
        if (most_segments > room) {
            /* Even rounds, since one more of them has also cost one more list. */
            rounds = uint32_t(divide_up(array.keys, room * shortest));
            most_segments = uint32_t(divide_up(array.keys, rounds * shortest));
            round_keys = most_segments * shortest;
        }
    }

    SB_DEVICE uint32_t round_of(uint64_t begin) const {
        uint32_t round = 0; /* there are few, and a division would cost registers */
        while (round + 1 < rounds && begin >= (round + 1) * round_keys)
            round++;
        return round;
    }
};

/* Each queues a launch chained to the one before. The first fills in the histograms. */
sb_status launch_histograms(const sb_problem &problem, const Onesweep &onesweep);
sb_status launch_passes(const sb_problem &problem, const Onesweep &onesweep);

/* Both, for every round. With nothing listed they return at once. */
sb_status launch_onesweep(const sb_problem &problem, const Onesweep &onesweep);

} // namespace sb::SB_TARGET

#endif
