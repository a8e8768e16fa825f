/* How blocks divide an SM's shared memory, and the cap under which a GPU stands in for one with
 * less of it. A GPU is known here by `most`, the most bytes that one block may have. */
#ifndef SB_ALGOS_SIMT_SHARED_CAP_H
#define SB_ALGOS_SIMT_SHARED_CAP_H

#ifdef __cplusplus
extern "C" {
#endif

/* The most bytes that our sorts give a block on a real GPU, or 0 for all that it has. The harness
 * sets it before any sort is asked for its scratch size. It is weak so that kernels which are built
 * apart from the library link too, with no cap. */
__attribute__((weak)) int sb_shared_cap; // NOLINT(misc-definitions-in-headers)

#ifdef __cplusplus
}
#endif

enum { SB_SHARED_GRAIN = 128 }; /* a block's bytes are rounded up to a multiple of this */

/* From sm_80 on, the driver takes this much beside each block's own, and an SM has as much more. */
static inline int sb_reserved_bytes(int most) {
    return most > 64 * 1024 ? 1024 : 0;
}

/* The most bytes with which an SM has room for this many blocks. */
static inline int sb_bytes_for_blocks(int most, int blocks) {
    const int reserved = sb_reserved_bytes(most);
    return (most + reserved) / blocks / SB_SHARED_GRAIN * SB_SHARED_GRAIN - reserved;
}

/* What a block of `bytes` asks of a GPU under a cap: so much that an SM holds no more of them than
 * the smaller GPU's would. If that is none, the launch fails. */
static inline int sb_bytes_under_cap(int most, int cap, int bytes) {
    enum { MOST_BLOCKS = 32 }; /* that any SM holds */
    if (bytes > cap)
        return most + 1;
    int blocks = 1;
    while (blocks < MOST_BLOCKS && bytes <= sb_bytes_for_blocks(cap, blocks + 1))
        blocks++;
    return blocks < MOST_BLOCKS ? sb_bytes_for_blocks(most, blocks) : bytes;
}

#endif
