/* What `block-bins` offers to a sort that finds its ranges on the device. */
#ifndef SB_ALGOS_BUCKET_BLOCK_BINS_CUH
#define SB_ALGOS_BUCKET_BLOCK_BINS_CUH

#include "algos/primitives/sort_args.cuh"

namespace sb::SB_TARGET {

/* What one block's registers hold: bare 32-bit keys, those with tags, and 64-bit keys. */
constexpr uint64_t most_bare_keys = 28672, most_tagged_keys = 24576, most_wide_keys = 22528;

/* Ranges that an earlier launch lists. None is empty. */
struct RangeList {
    const PackedRange *ranges;
    const uint64_t *count;
    uint64_t most; /* as far as the host can tell */
};

/* The most keys of this problem that one block sorts on the current GPU; possibly none. */
uint64_t block_bins_capacity(const sb_problem &problem);

/* Sorts each range of the problem's input into `out`, in a chained launch. */
sb_status launch_block_bins(const sb_problem &problem, Destination out, RangeList list);

} // namespace sb::SB_TARGET

#endif
