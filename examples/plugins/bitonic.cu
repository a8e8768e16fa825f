/* The textbook bitonic sort of one block, in plain CUDA. It can be checked with or without a GPU:
 *
 *     sortbench check --plugin bitonic.cu
 *
 * Each merge begins by comparing mirrored places, so that every comparison has the same direction.
 * Places past the end can then be skipped, and no padding value is needed. */
#include <sortbench/plugin.h>

constexpr unsigned most_keys = 1024;

static __global__ void bitonic(const unsigned *keys_in, const unsigned *values_in,
                               unsigned *keys_out, unsigned *values_out, unsigned n) {
    __shared__ unsigned keys[most_keys], values[most_keys];
    const unsigned i = threadIdx.x;
    keys[i] = keys_in[i];
    values[i] = values_in[i];
    __syncthreads(); // the tile is loaded
    for (unsigned size = 2; size / 2 < n; size *= 2) {
        for (unsigned stride = size / 2; stride > 0; stride /= 2) {
            const unsigned j = i ^ (stride == size / 2 ? size - 1 : stride);
            if (i < j && j < n && keys[j] < keys[i]) {
                const unsigned key = keys[i], value = values[i];
                keys[i] = keys[j], values[i] = values[j];
                keys[j] = key, values[j] = value;
            }
            __syncthreads(); // the step is done
        }
    }
    keys_out[i] = keys[i];
    values_out[i] = values[i];
}

static sb_status run(const sb_problem *problem) {
    const unsigned n = unsigned(problem->count);
    if (n > 0)
        bitonic<<<1, n, 0, cudaStream_t(problem->stream)>>>(
            static_cast<const unsigned *>(problem->keys_in),
            static_cast<const unsigned *>(problem->values_in),
            static_cast<unsigned *>(problem->keys_out),
            static_cast<unsigned *>(problem->values_out), n);
    return cudaGetLastError() == cudaSuccess ? SB_OK : SB_DEVICE_ERROR;
}

static const sb_algo my_bitonic = {
    .abi_version = SB_ABI_VERSION,
    .target = SB_ON_CUDA,
    .name = "my-bitonic",
    .keys = SB_BIT(SB_U32),
    .values = SB_BIT(SB_VALUE_U32),
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = most_keys,
    .ascending_only = true,
    .run = run,
};

SB_PLUGIN(&my_bitonic)
