/* The part of simt.cuh that CUDA and HIP spell alike. */
#ifndef SB_ALGOS_SIMT_ON_GPU_CUH
#define SB_ALGOS_SIMT_ON_GPU_CUH

namespace sb::SB_TARGET {

SB_DEVICE int block_size() {
    return int(blockDim.x);
}

SB_DEVICE uint32_t block_index() {
    return blockIdx.x;
}

SB_DEVICE uint32_t block_count() {
    return gridDim.x;
}

template <class T>
SB_DEVICE T *shared_memory() {
    extern __shared__ uint4 block_memory[];
    return reinterpret_cast<T *>(block_memory);
}

SB_DEVICE void fence_device() {
    __threadfence();
}

SB_DEVICE uint32_t cycle_count() {
    return uint32_t(clock64());
}

SB_DEVICE int leading_zeros(uint32_t bits) {
    return __clz(int(bits));
}

SB_DEVICE uint64_t atomic_add(uint64_t *target, uint64_t amount) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(target), amount);
}

SB_DEVICE void atomic_or(uint32_t *target, uint32_t bits) {
    atomicOr(target, bits);
}

} // namespace sb::SB_TARGET

#endif
