/* Ways for a warp to count one key a lane into its bucket, and learn how many came before it. */
#ifndef SB_ALGOS_BUCKET_BUCKET_RANKS_CUH
#define SB_ALGOS_BUCKET_BUCKET_RANKS_CUH

#include "algos/primitives/arithmetic.cuh"

namespace sb::SB_TARGET {

/* With counters of the warp's own, two to a word. */
SB_DEVICE uint32_t rank_by_atomics(uint16_t *counters, uint32_t bucket) {
    const uint32_t shift = bucket % 2 * 16;
    const uint32_t pair =
        atomic_add(reinterpret_cast<uint32_t *>(counters) + bucket / 2, 1U << shift);
    sync_warp();
    return pair >> shift & UINT16_MAX;
}

/* The same in the order of the lanes, at a cost that does not depend on the keys. It matches in two
 * parts, since ptxas runs out of predicates on ten bits at once. */
template <int Bits>
SB_DEVICE uint32_t rank_by_ballots(uint16_t *counters, uint32_t bucket) {
    const LaneMask peers =
        match_low_bits<Bits / 2>(bucket) & match_low_bits<Bits - Bits / 2>(bucket >> Bits / 2);
    const uint32_t rank = counters[bucket] + uint32_t(count_ones(LaneMask(peers & lanes_below())));
    sync_warp();
    if ((peers & ~lanes_below() << 1) == 0)
        counters[bucket] = uint16_t(rank + 1);
    sync_warp();
    return rank;
}

/* A rank in any order, for which the first lane counts all those that agree with it. */
SB_DEVICE uint32_t rank_with_first_lane(uint32_t *counters, uint32_t bucket) {
    const bool follows = bucket == shuffle(bucket, 0);
    const LaneMask peers = ballot(follows);
    const uint32_t count = follows ? uint32_t(count_ones(peers)) : 1;
    const uint32_t own = follows && lane_index() > 0 ? 0 : atomic_add(&counters[bucket], count);
    const uint32_t first = shuffle(own, 0);
    return follows ? first + uint32_t(count_ones(LaneMask(peers & lanes_below()))) : own;
}

/* Atomics on one word take turns, so it matters whether many lanes agree with the first. */
SB_DEVICE bool lanes_agree(uint32_t bucket) {
    return count_ones(ballot(bucket == shuffle(bucket, 0))) >= warp_size / 4;
}

} // namespace sb::SB_TARGET

#endif
