/* What `partition` offers to a sort of segments. */
#ifndef SB_ALGOS_BUCKET_PARTITION_CUH
#define SB_ALGOS_BUCKET_PARTITION_CUH

#include "algos/primitives/scratch.cuh"

namespace sb::SB_TARGET {

/* It takes the segments that are longer than block_bins_capacity(), up to this length. */
uint64_t longest_partitioned_segment(const sb_problem &problem);

void take_partition_scratch(const sb_problem &problem, Scratch &scratch);

/* Sorts those segments into `buffers.out`, in chained launches. */
sb_status launch_partition(const sb_problem &problem, const Buffers &buffers, Scratch scratch);

} // namespace sb::SB_TARGET

#endif
