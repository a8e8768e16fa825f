/* Sorts structs by a comparator inside a kernel: each block ranks all the towns by their distance
 * from one of them, and names its nearest neighbours.
 *
 *     nvcc -std=c++17 -I PREFIX/include nearest.cu && ./a.out */
#include <sortbench/device.cuh>

#include <cstdio>

constexpr int threads = 64, items = 4, neighbours = 3;
constexpr int town_count = 200; /* fewer than the tile holds */

struct Candidate {
    float squared_distance;
    int town;
    float2 place;
};

struct Nearer {
    __device__ bool operator()(const Candidate &a, const Candidate &b) const {
        return a.squared_distance < b.squared_distance;
    }
};

__global__ void find_nearest(const float2 *towns, int count, Candidate *nearest) {
    __shared__ sortbench::BlockStorage<Candidate, threads, items> storage;
    const float2 home = towns[blockIdx.x];
    const int first = int(threadIdx.x) * items;

    Candidate candidates[items];
    for (int i = 0; i < items; i++) {
        if (first + i < count) { /* the other places need no padding */
            const float2 place = towns[first + i];
            const float dx = place.x - home.x, dy = place.y - home.y;
            candidates[i] = {dx * dx + dy * dy, first + i, place};
        }
    }

    /* Of towns that are equally far, a stable sort keeps the lowest number first. */
    sortbench::block_sort<threads>(candidates, storage, sortbench::stable(Nearer{}), count);

    /* The first is the town itself. */
    if (threadIdx.x == 0)
        for (int i = 0; i < neighbours; i++)
            nearest[blockIdx.x * neighbours + unsigned(i)] = candidates[i + 1];
}

static bool succeeded(cudaError_t error) {
    if (error != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error == cudaSuccess;
}

int main() {
    float2 *towns = nullptr;
    Candidate *nearest = nullptr;
    if (!succeeded(cudaMallocManaged(&towns, town_count * sizeof *towns)) ||
        !succeeded(cudaMallocManaged(&nearest, town_count * neighbours * sizeof *nearest)))
        return 1;
    for (int town = 0; town < town_count; town++) /* a grid, 20 wide */
        towns[town] = {float(town % 20), float(town / 20)};

    find_nearest<<<town_count, threads>>>(towns, town_count, nearest);
    if (!succeeded(cudaGetLastError()) || !succeeded(cudaDeviceSynchronize()))
        return 1;

    for (int town = 0; town < town_count; town += 67) {
        const Candidate *own = &nearest[town * neighbours];
        printf("nearest to town %d: %d, %d, %d\n", town, own[0].town, own[1].town, own[2].town);
    }
    return succeeded(cudaFree(towns)) && succeeded(cudaFree(nearest)) ? 0 : 1;
}
