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
    /* The most short rows that one block of a top-k takes in turn. */
    SB_TOPK_ROWS_A_BLOCK = 4,
    /* `filter-topk` aims to keep this share of K keys, and asks L2 for keys this far ahead. */
    SB_FILTER_KEPT_PERCENT = 160,
    SB_FILTER_PREFETCHED_KEYS = 32768,
    /* It takes over from a tournament above this K, if there is a row for every few SMs. */
    SB_FILTER_ABOVE_K = 256,
    SB_FILTER_SMS_A_ROW = 3,
};

#endif
