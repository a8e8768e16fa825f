/* Ranks a million scores on the GPU, highest first, on a stream of its own, and checks the result.
 * Its one optional argument names the algorithm. */
#include <sortbench/sortbench.h>

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000000 };

typedef struct table {
    float scores[COUNT];
    uint32_t ids[COUNT];
} table;

static void require(bool holds, const char *message) {
    if (!holds) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check_cuda(cudaError_t error) {
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static void check_sort(sb_status status) {
    require(status == SB_OK, sb_last_error());
}

static void rank(const char *algorithm, const float *scores, table *ranked) {
    cudaStream_t stream = NULL;
    float *unsorted = NULL;
    table *sorted = NULL;
    const size_t bytes = COUNT * sizeof *scores;
    check_sort(sb_load_kernels()); /* or the first sort might wait for the device */
    check_cuda(cudaStreamCreate(&stream));
    check_cuda(cudaMalloc((void **)&unsorted, bytes));
    check_cuda(cudaMalloc((void **)&sorted, sizeof *sorted));

    sb_problem problem = {
        .size = sizeof problem,
        .count = COUNT,
        .key = SB_F32,
        .op = SB_OP_ARGSORT,
        .value = SB_VALUE_U32, /* the width of the indices */
        .keys_in = unsorted,
        .keys_out = sorted->scores,
        .values_out = sorted->ids,
        .order = SB_DESCENDING,
        .stream = stream,
    };
    check_sort(sb_scratch_bytes(algorithm, &problem, &problem.scratch_bytes));
    check_cuda(cudaMalloc(&problem.scratch, problem.scratch_bytes));

    check_cuda(cudaMemcpyAsync(unsorted, scores, bytes, cudaMemcpyHostToDevice, stream));
    check_sort(sb_sort(algorithm, &problem));
    check_cuda(cudaMemcpyAsync(ranked, sorted, sizeof *ranked, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));

    check_cuda(cudaFree(problem.scratch));
    check_cuda(cudaFree(sorted));
    check_cuda(cudaFree(unsorted));
    check_cuda(cudaStreamDestroy(stream));
}

int main(int argc, char **argv) {
    static float scores[COUNT];
    static table ranked;
    for (uint32_t i = 0; i < COUNT; i++)
        scores[i] = (float)(i * 2654435761u >> 16) / 64 - 512;
    rank(argc > 1 ? argv[1] : "auto", scores, &ranked);

    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t id = ranked.ids[i];
        require(id < COUNT && scores[id] == ranked.scores[i], "an id lost its score");
        require(i == 0 || ranked.scores[i - 1] > ranked.scores[i] ||
                    (ranked.scores[i - 1] == ranked.scores[i] && ranked.ids[i - 1] < id),
                "not in stable order");
    }
    printf("%d scores ranked; the best is %g, with id %u\n", COUNT, ranked.scores[0],
           ranked.ids[0]);
    return EXIT_SUCCESS;
}
