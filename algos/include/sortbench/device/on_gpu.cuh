/* The part of machine.cuh that CUDA and HIP spell alike. */
#ifndef SORTBENCH_DEVICE_ON_GPU_CUH
#define SORTBENCH_DEVICE_ON_GPU_CUH

#define SB_DEVICE __device__ __forceinline__
#define SB_HOST_DEVICE __host__ __device__ __forceinline__
#define SB_UNROLL _Pragma("unroll")
#define SB_NO_UNROLL _Pragma("unroll 1")

namespace SB_LAYER {

/* In the order in which threads make up warps. */
SB_DEVICE int thread_index() {
#ifdef SB_FLAT_BLOCKS
    return int(threadIdx.x);
#else
    return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
#endif
}

SB_DEVICE void sync_block() {
    __syncthreads();
}

SB_DEVICE int count_ones(uint32_t bits) {
    return int(__popc(bits));
}

SB_DEVICE int count_ones(uint64_t bits) {
    return int(__popcll(bits));
}

SB_DEVICE uint32_t atomic_add(uint32_t *target, uint32_t amount) {
    return atomicAdd(target, amount);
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

} // namespace SB_LAYER

#endif
