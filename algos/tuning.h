/* The figures of our sorts that depend on the GPU. These suit an H100;
 * `scripts/tune search` tries others. */
#ifndef SB_ALGOS_TUNING_H
#define SB_ALGOS_TUNING_H

enum {
    /* A large tile's keys or values, whichever are wider. Pairs of 32-bit words, of which that is
     * twice as many, run out of registers sooner. */
    SB_LARGE_TILE_KIB = 64,
    SB_LARGE_TILE_KIB_OF_NARROW_PAIRS = 48,
    /* Large tiles take over above this many small ones for each SM. */
    SB_MOST_SMALL_TILES_PER_SM = 2,
    /* The earlier tiles that one round trip of a look back asks about. */
    SB_LOOK_BACK_TILES = 4,
    /* The threads that sort buckets for prefix-radix, of bare 32-bit keys and of all others. More
     * take longer buckets, but get fewer registers. A multiple of 64, and at least 256. */
    SB_BUCKET_THREADS_NARROW = 512,
    SB_BUCKET_THREADS_WIDE = 384,
    /* The mean bucket of `partition`, as a share of what a block holds. Sampling error makes the
     * longest about a third longer. */
    SB_MEAN_BUCKET_PERCENT = 70,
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
