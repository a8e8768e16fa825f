/* The figures of our sorts that depend on the GPU. `scripts/tune search` tries others. */
#ifndef SB_ALGOS_TUNING_H
#define SB_ALGOS_TUNING_H

namespace sb {

/* The figures that depend on shared memory. A kernel is compiled once, for the largest figure in a
 * column, and is launched with the memory that its GPU's row needs. */
struct Tuning {
    int shared_kib; /* the most that a block can have, on the smallest GPU of the row */
    /* A radix tile's keys or values, whichever are wider, whose largest in a column is a multiple
     * of 16 KiB. Ranking and writing take 18 KiB more for a small tile and 15 for a large one.
     * Pairs of 32-bit words, of which that is twice as many, run out of registers sooner. */
    int small_tile_kib, large_tile_kib, pairs_tile_kib;
    /* The keys in a block that sorts buckets for prefix-radix, by the bytes of a key and its tag.
     * Multiples of 1,024, and at least 4,096 in some row. More take longer buckets, but get fewer
     * registers. */
    int bucket_keys_of_4, bucket_keys_of_8, bucket_keys_of_12;
    /* A radix tile of 8- or 16-bit keys together with their values, or 0 to use small tiles.
     * Ranking takes 17 KiB more. */
    int narrow_tile_kib;
};

/* Two blocks share an SM, so that one works while the other waits. Half an SM would hold too
 * few keys at 64 KiB, and for the 12-byte buckets at 99, so those have one block. */
// clang-format off
constexpr Tuning tunings[] = {
    // KiB   radix tiles            bucket keys                     narrow
    //       small  large  pairs    4 bytes    8 bytes    12 bytes   tile
    {   64,  32,    48,    48,      8192,      5120,      3072,       0 }, // sm_75 and AMD
    {   99,  24,    32,    32,      6144,      4096,      6144,       0 }, // sm_86, 89 and 120
    {  163,  32,    64,    48,      8192,      6144,      5120,      60 }, // sm_80 and 87
    {  227,  32,    64,    48,      8192,      6144,      6144,      96 }, // sm_90 and 100
};
// clang-format on

constexpr Tuning tuning_for(int shared_bytes) {
    Tuning chosen = tunings[0];
    for (const Tuning &row : tunings) {
        if (row.shared_kib * 1024 <= shared_bytes)
            chosen = row;
    }
    return chosen;
}

constexpr int largest_tuned(int Tuning::*column) {
    int largest = 0;
    for (const Tuning &row : tunings)
        largest = row.*column > largest ? row.*column : largest;
    return largest;
}

} // namespace sb

/* The figures that are the same in every row. They suit an H100. */
enum {
    /* Large tiles take over above this many small ones for each SM. */
    SB_MOST_SMALL_TILES_PER_SM = 2,
    /* The earlier tiles that one round trip of a look back asks about. */
    SB_LOOK_BACK_TILES = 4,
    /* The mean bucket of `partition`, as a share of what a block holds. Sampling error makes the
     * longest about a third longer. */
    SB_MEAN_BUCKET_PERCENT = 70,
    /* The same for segments and for a second level, whose samples would otherwise be large. */
    SB_MEAN_LISTED_BUCKET_PERCENT = 65,
    /* `warp-topk` needs a lane's minimum for each of K keys, and so this many keys for each. */
    SB_WARP_TOPK_KEYS_A_WINNER = 8,
    /* `fused-topk` takes over from `tournament-topk` above this K, if there is a row for every few
     * SMs. */
    SB_FUSED_ABOVE_K = 256,
    SB_FUSED_SMS_A_ROW = 3,
    /* The launches of `prune-topk` cost as much as sorting this many keys for each SM. */
    SB_PRUNING_KEYS_AN_SM = 24000,
    /* Sorting wins an ordered top-k once K is above both this and this share of the row. */
    SB_SORTING_ABOVE_K = 64,
    SB_SORTING_ABOVE_PERCENT = 40,
};

#endif
