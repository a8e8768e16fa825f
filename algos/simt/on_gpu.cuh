/* The part of simt.cuh that CUDA and HIP spell alike. */
#ifndef SB_ALGOS_SIMT_ON_GPU_CUH
#define SB_ALGOS_SIMT_ON_GPU_CUH

#define SB_DEVICE __device__ __forceinline__
#define SB_HOST_DEVICE __host__ __device__ __forceinline__
#define SB_UNROLL _Pragma("unroll")
#define SB_NO_UNROLL _Pragma("unroll 1")

namespace sb::SB_TARGET {

SB_DEVICE int thread_index() {
    return int(threadIdx.x);
}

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

SB_DEVICE void sync_block() {
    __syncthreads();
}

SB_DEVICE void fence_device() {
    __threadfence();
}

SB_DEVICE int count_ones(uint32_t bits) {
    return int(__popc(bits));
}

SB_DEVICE int count_ones(uint64_t bits) {
    return int(__popcll(bits));
}

SB_DEVICE int leading_zeros(uint32_t bits) {
    return __clz(int(bits));
}

SB_DEVICE uint32_t atomic_add(uint32_t *target, uint32_t amount) {
    return atomicAdd(target, amount);
}

SB_DEVICE uint64_t atomic_add(uint64_t *target, uint64_t amount) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(target), amount);
}

SB_DEVICE void atomic_or(uint32_t *target, uint32_t bits) {
    atomicOr(target, bits);
}

/* The hardware shuffles 32 bits at a time. */
template <class T, class Move>
SB_DEVICE T word_by_word(const T &value, Move move) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0);
    uint32_t words[sizeof(T) / sizeof(uint32_t)];
    __builtin_memcpy(words, &value, sizeof value);
    SB_UNROLL
    for (uint32_t &word : words)
        word = move(word);
    T moved;
    __builtin_memcpy(&moved, words, sizeof moved);
    return moved;
}

} // namespace sb::SB_TARGET

#endif
