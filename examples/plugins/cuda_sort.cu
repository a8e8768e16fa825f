/* A plug-in around a CUDA sort: each thread counts the keys that precede its own.
 *
 *     ./sortbench check --plugin examples/plugins/cuda_sort.cu
 */
#include <sortbench/plugin.h>

static __global__ void rank_sort(const uint32_t *in, uint32_t *out, uint32_t n, bool descending) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    uint32_t place = 0;
    for (uint32_t j = 0; j < n; j++)
        place += in[j] == in[i] ? j < i : (in[j] < in[i]) != descending;
    out[place] = in[i];
}

static sb_status run(const sb_problem *problem) {
    const uint32_t n = uint32_t(problem->count), threads = 256;
    rank_sort<<<n / threads + 1, threads, 0, cudaStream_t(problem->stream)>>>(
        static_cast<const uint32_t *>(problem->keys_in), static_cast<uint32_t *>(problem->keys_out),
        n, problem->order == SB_DESCENDING);
    return cudaGetLastError() == cudaSuccess ? SB_OK : SB_DEVICE_ERROR;
}

static const sb_algo my_rank = {
    .abi_version = SB_ABI_VERSION,
    .target = SB_ON_CUDA,
    .name = "my-rank",
    .keys = SB_BIT(SB_U32),
    .values = SB_BIT(SB_VALUE_NONE),
    .layouts = SB_BIT(SB_ARRAY),
    .max_length = 1 << 11,
    .stable = true,
    .run = run,
};

SB_PLUGIN(&my_rank)
