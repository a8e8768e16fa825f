/* Small integer helpers, beside those of the public headers. */
#ifndef SB_ALGOS_PRIMITIVES_ARITHMETIC_CUH
#define SB_ALGOS_PRIMITIVES_ARITHMETIC_CUH

#include "algos/simt/simt.cuh"

#include <sortbench/device/arrays.cuh>

namespace sb::SB_TARGET {

/* A hash: near numbers give unrelated ones. */
SB_DEVICE uint32_t scramble(uint32_t number) {
    number = (number + 1) * 0x9e3779b1;
    number = (number ^ number >> 15) * 0x9e3779b1;
    return (number ^ number >> 13) * 0x9e3779b1;
}

/* The lowest bit that is set. */
template <class Set>
SB_DEVICE int lowest_member(Set set) {
    return count_ones(Set(~set & (set - 1)));
}

SB_DEVICE int highest_member(uint32_t set) {
    return 31 - leading_zeros(set);
}

SB_DEVICE int highest_member(uint64_t set) {
    return set >> 32 ? 32 + highest_member(uint32_t(set >> 32)) : highest_member(uint32_t(set));
}

/* For work that a warp may sit out, between barriers that it may not. */
template <class Work>
SB_DEVICE auto result_if(bool takes_part, Work work) {
    return takes_part ? work() : decltype(work()){};
}

SB_HOST_DEVICE bool is_vector_aligned(const void *address) {
    return reinterpret_cast<uintptr_t>(address) % sizeof(Vector) == 0;
}

} // namespace sb::SB_TARGET

#endif
