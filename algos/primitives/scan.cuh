/* Reductions within a warp, beside the prefix sums of the public headers. */
#ifndef SB_ALGOS_PRIMITIVES_SCAN_CUH
#define SB_ALGOS_PRIMITIVES_SCAN_CUH

#include "algos/primitives/arithmetic.cuh"

#include <sortbench/device/scan.cuh>

namespace sb::SB_TARGET {

/* Every lane gets the result for its aligned group of Lanes. */
template <int Lanes, class T, class Combine>
SB_DEVICE T group_reduce(T value, Combine combine) {
    SB_UNROLL
    for (int mask = 1; mask < Lanes; mask *= 2)
        value = combine(value, shuffle_xor(value, mask));
    return value;
}

} // namespace sb::SB_TARGET

#endif
