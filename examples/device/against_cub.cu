/* Times <sortbench/device.cuh> beside cub::WarpMergeSort and cub::BlockMergeSort.
 *
 *     nvcc -std=c++17 -O3 -arch=native -I PREFIX/include against_cub.cu && ./a.out
 *
 * Every sort runs in the same kernel, which loads a tile coalesced, sorts it, and stores it the
 * same way. Each library gets several shapes for a tile size. CUB's include odd numbers of items a
 * thread, which spare it bank conflicts, though its tile is then a little larger. A result is timed
 * only after it has been checked. `--all` prints every shape, and not only the best. */
#include <sortbench/device.cuh>

#include <cub/block/block_merge_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr size_t total = size_t{1} << 24;
constexpr int resorts = 4;
static bool print_all;

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

/* It is ordered by its first Fields fields. */
template <int Fields>
struct alignas(16) Hit {
    float distance;
    uint32_t object;
    float u, v;
};

struct Nearer {
    template <int Fields>
    __device__ bool operator()(const Hit<Fields> &a, const Hit<Fields> &b) const {
        return a.distance < b.distance ||
               (Fields == 2 && a.distance == b.distance && a.object < b.object);
    }
};

/* CUB gets the bare operator, which is cheaper than sortbench::Less is for floats. */
struct Smaller {
    template <class T>
    __device__ bool operator()(T a, T b) const {
        return a < b;
    }
};

template <class T>
using CubOrder = std::conditional_t<std::is_class_v<T>, Nearer, Smaller>;
template <class T>
using OurOrder = std::conditional_t<std::is_class_v<T>, Nearer, sortbench::Less>;

__device__ uint32_t mix(uint32_t word) {
    word *= 0x9e3779b1;
    return word ^ word >> 15;
}

/* Each makes a new random key of the old one. Floats are finite, and of either sign. */
__device__ void stir(uint32_t &key) {
    key = mix(key);
}
__device__ void stir(float &key) {
    key = __uint_as_float(mix(__float_as_uint(key)) & 0xbfffffff);
}
template <int Fields>
__device__ void stir(Hit<Fields> &hit) {
    stir(hit.distance);
}

template <class T>
__device__ uint32_t fingerprint(const T &item) {
    uint32_t words[sizeof item / 4], print = 0;
    memcpy(words, &item, sizeof item);
    for (const uint32_t word : words)
        print = mix(mix(print + word));
    return print;
}

template <class T>
__global__ void fill(T *items) {
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t words[sizeof(T) / 4];
    for (uint32_t i = 0; i < sizeof(T) / 4; i++)
        words[i] = mix(mix(mix(4 * index + i)));
    memcpy(&items[index], words, sizeof words);
    stir(items[index]);
}

/* Item i of a block's thread t is at t + i * block threads. */
template <int Threads, int N>
struct Shape {
    static constexpr int threads = Threads, items = N, block = Threads <= 32 ? 128 : Threads;
    static constexpr int tiles = block / Threads, blocks = int(total / (block * N));
};

template <class T, int Threads, int N>
struct Copy : Shape<Threads, N> {
    struct Storage {};
    static constexpr const char *name = "copy";
    __device__ static void sort(T (&)[N], Storage &) {}
};

template <class T, int Threads, int N>
struct Warp : Shape<Threads, N> {
    struct Storage {};
    static constexpr const char *name = "warp_sort";
    __device__ static void sort(T (&items)[N], Storage &) {
        sortbench::warp_sort<Threads>(items, OurOrder<T>{});
    }
};

template <class T, int Threads, int N, class Method = sortbench::Automatic>
struct Block : Shape<Threads, N> {
    using Storage = sortbench::BlockStorage<T, Threads, N, Method>;
    static constexpr const char *name =
        std::is_same_v<Method, sortbench::Automatic> ? "block_sort" : "MergeSort";
    __device__ static void sort(T (&items)[N], Storage &storage) {
        sortbench::block_sort<Threads>(items, storage, OurOrder<T>{});
    }
};

template <class T, int Threads, int N>
struct Cub : Shape<Threads, N> {
    using Sort = std::conditional_t<Threads <= 32, cub::WarpMergeSort<T, N, std::min(Threads, 32)>,
                                    cub::BlockMergeSort<T, Threads, N>>;
    using Storage = typename Sort::TempStorage;
    static constexpr const char *name = "CUB";
    __device__ static void sort(T (&items)[N], Storage &storage) {
        Sort(storage).Sort(items, CubOrder<T>{});
    }
};

template <class Sort, class T>
__global__ void __launch_bounds__(Sort::block) sort_tiles(const T *in, T *out, int sorts) {
    extern __shared__ uint4 memory[];
    auto *storage = reinterpret_cast<typename Sort::Storage *>(memory);
    const uint32_t first = blockIdx.x * Sort::block * Sort::items + threadIdx.x;
    T items[Sort::items];
#pragma unroll
    for (int i = 0; i < Sort::items; i++)
        items[i] = in[first + i * Sort::block];
#pragma unroll 1
    for (;;) {
        Sort::sort(items, storage[Sort::tiles > 1 ? threadIdx.x / Sort::threads : 0]);
        if (--sorts == 0)
            break;
#pragma unroll
        for (T &item : items)
            stir(item);
    }
#pragma unroll
    for (int i = 0; i < Sort::items; i++)
        out[first + i * Sort::block] = items[i];
}

/* A thread for each tile: it must be in order, and hold the items that it began with. */
template <class T>
__global__ void find_faults(const T *in, const T *out, int threads, int items, int block,
                            int *faults) {
    const int first = int(blockIdx.x) * block * items + int(threadIdx.x) * threads;
    const auto at = [&](int position) {
        return first + position / items + position % items * block;
    };
    uint32_t difference = 0;
    bool ordered = true;
    for (int position = 0; position < threads * items; position++) {
        difference += fingerprint(in[at(position)]) - fingerprint(out[at(position)]);
        ordered &= position == 0 || !CubOrder<T>{}(out[at(position)], out[at(position - 1)]);
    }
    if (difference || !ordered)
        atomicAdd(faults, 1);
}

/* Microseconds for 2^24 items: of the whole kernel, and of each further sort within it. */
struct Times {
    double kernel = 1e30, sort = 1e30;
};

template <class T>
class Benchmark {
public:
    explicit Benchmark(const char *type_name) : type(type_name) {
        check(cudaMalloc(&in, total * sizeof(T)));
        check(cudaMalloc(&out, total * sizeof(T)));
        check(cudaMalloc(&faults, sizeof *faults));
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&stop));
        fill<<<total / 256, 256>>>(in);
        check(cudaGetLastError());
        printf("\n%s: a copy takes %.1f us\n", type, time<Copy<T, 256, 4>>(1));
        puts("call            tile  kernel     CUB  ratio      sort     CUB  ratio");
    }

    ~Benchmark() {
        check(cudaFree(in));
        check(cudaFree(out));
        check(cudaFree(faults));
        check(cudaEventDestroy(start));
        check(cudaEventDestroy(stop));
    }

    template <class... Sorts>
    void compare(const char *call, int threads, int items = 0) {
        Times ours, cub;
        (measure<Sorts>(strcmp(Sorts::name, "CUB") == 0 ? cub : ours), ...);
        printf(items ? "%-10s %4d x %-2d" : "%-10s %9d", call, threads, items);
        printf(" %7.1f %7.1f %6.2f   %7.1f %7.1f %6.2f\n", ours.kernel, cub.kernel,
               cub.kernel / ours.kernel, ours.sort, cub.sort, cub.sort / ours.sort);
    }

private:
    const char *type;
    T *in, *out;
    int *faults;
    cudaEvent_t start, stop;

    template <class Sort>
    void launch(int sorts) {
        constexpr int bytes = Sort::tiles * sizeof(typename Sort::Storage);
        check(cudaFuncSetAttribute(sort_tiles<Sort, T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   bytes));
        sort_tiles<Sort><<<Sort::blocks, Sort::block, bytes>>>(in, out, sorts);
        check(cudaGetLastError());
    }

    /* The median of three. The launch before each keeps the GPU busy while the host enqueues. */
    template <class Sort>
    double time(int sorts) {
        float milliseconds[3];
        for (float &elapsed : milliseconds) {
            launch<Sort>(1);
            check(cudaEventRecord(start));
            launch<Sort>(sorts);
            check(cudaEventRecord(stop));
            check(cudaEventSynchronize(stop));
            check(cudaEventElapsedTime(&elapsed, start, stop));
        }
        std::sort(milliseconds, milliseconds + 3);
        return 1e3 * milliseconds[1] * total / (Sort::blocks * Sort::block * Sort::items);
    }

    template <class Sort>
    void measure(Times &best) {
        int found = 0;
        check(cudaMemset(out, 0, total * sizeof(T)));
        check(cudaMemset(faults, 0, sizeof *faults));
        launch<Sort>(1);
        find_faults<<<Sort::blocks, Sort::tiles>>>(in, out, Sort::threads, Sort::items, Sort::block,
                                                   faults);
        check(cudaGetLastError());
        check(cudaMemcpy(&found, faults, sizeof found, cudaMemcpyDeviceToHost));
        if (found) {
            fprintf(stderr, "%s of %d x %d %s: %d tiles are wrong\n", Sort::name, Sort::threads,
                    Sort::items, type, found);
            exit(1);
        }
        const double kernel = time<Sort>(1);
        const double sort = (time<Sort>(2 * resorts) - time<Sort>(resorts)) / resorts;
        best = {std::min(best.kernel, kernel), std::min(best.sort, sort)};
        if (print_all)
            printf("    %-10s %4d x %-2d %6.1f %6.1f\n", Sort::name, Sort::threads, Sort::items,
                   kernel, sort);
    }
};

template <class T, int Threads, int N>
using Default = Block<T, Threads, N>;
template <class T, int Threads, int N>
using Merge = Block<T, Threads, N, sortbench::MergeSort>;

template <template <class, int, int> class Ours, int Tile, int... N, class T>
void best_shapes(Benchmark<T> &benchmark) {
    benchmark.template compare<Ours<T, Tile / N, N>..., Cub<T, Tile / N, N + 1>...>(
        Ours<T, 32, 1>::name, Tile);
}

template <template <class, int, int> class Ours, int Threads, int N, class T>
void same_shape(Benchmark<T> &benchmark) {
    benchmark.template compare<Ours<T, Threads, N>, Cub<T, Threads, N>>(Ours<T, Threads, N>::name,
                                                                        Threads, N);
}

template <class T>
void compare_numbers(const char *type) {
    Benchmark<T> benchmark(type);
    best_shapes<Warp, 32, 8, 16>(benchmark);
    best_shapes<Warp, 64, 8, 16, 32>(benchmark);
    best_shapes<Warp, 128, 8, 16, 32>(benchmark);
    best_shapes<Warp, 256, 16, 32>(benchmark);
    best_shapes<Warp, 512, 16, 32>(benchmark);
    best_shapes<Default, 1024, 16, 32>(benchmark);
    best_shapes<Default, 2048, 16, 32>(benchmark);
    best_shapes<Default, 4096, 16, 32>(benchmark);
    same_shape<Warp, 32, 1>(benchmark);
    same_shape<Warp, 32, 4>(benchmark);
    same_shape<Default, 128, 8>(benchmark);
    same_shape<Default, 256, 16>(benchmark);
}

template <class T>
void compare_structs(const char *type) {
    Benchmark<T> benchmark(type);
    best_shapes<Warp, 32, 4, 8>(benchmark);
    best_shapes<Warp, 128, 4, 8>(benchmark);
    best_shapes<Default, 128, 4, 8>(benchmark);
    best_shapes<Default, 512, 4, 8>(benchmark);
    best_shapes<Default, 2048, 8, 16>(benchmark);
    best_shapes<Default, 4096, 8, 16>(benchmark);
    best_shapes<Merge, 4096, 8, 16>(benchmark);
    same_shape<Warp, 32, 1>(benchmark);
    same_shape<Warp, 32, 4>(benchmark);
    same_shape<Default, 128, 8>(benchmark);
    same_shape<Default, 256, 16>(benchmark);
}

int main(int count, char **arguments) {
    print_all = count > 1 && strcmp(arguments[1], "--all") == 0;
    compare_numbers<uint32_t>("u32");
    compare_numbers<float>("f32");
    compare_structs<Hit<1>>("16 bytes, by one field");
    compare_structs<Hit<2>>("16 bytes, by two fields");
    return 0;
}
