/* CUDA for the host compiler. Like nvcc, sortbench includes this before the first line of a .cu
 * file. What it does not declare, the emulator does not have, and the compiler says so by name. */
#ifndef SORTBENCH_EMULATOR_CUDA_RUNTIME_H
#define SORTBENCH_EMULATOR_CUDA_RUNTIME_H

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

#include <sortbench/algo.h>

/* A descriptor for CUDA now describes a sort on the emulator. */
#define SB_ON_CUDA SB_ON_EMU32
#define SB_EMULATED 1

/* Code that has a path for the device and one for the host takes the first, which is under test. */
#define __CUDACC__ 1
#define __CUDA_ARCH__ 800
#define CUDART_VERSION 12000

/* These four are left for sortbench to rewrite, after the preprocessor. */
#define __global__ __global__
#define __shared__ __shared__
#define __launch_bounds__ __launch_bounds__
#define __noinline__ __noinline__

#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

#include "device_functions.h"
#include "host_functions.h"

#include <unwind.h>

/* The compiler would expand these where the emulator cannot see their accesses. */
#define __builtin_memcpy(...) memcpy(__VA_ARGS__)
#define __builtin_memmove(...) memmove(__VA_ARGS__)
#define __builtin_memset(...) memset(__VA_ARGS__)
#define __builtin_assume(condition) ((void)0)

/* What sortbench rewrites CUDA's own syntax into. */
namespace sb_cuda {

inline thread_local sb_emu_kernel next_launch;
inline thread_local bool configured;

/* `kernel<<<grid, block>>>(arguments)` becomes `(configure(grid, block), kernel(arguments))`. */
inline void configure(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t = nullptr) {
    next_launch = {nullptr, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, 0, shared_bytes};
    configured = true;
}

constexpr unsigned launch_bounds(unsigned threads = 1024, unsigned = 0, unsigned = 0) {
    return threads;
}

/* Everything is inlined, since GCC does not report a struct's accesses as it is passed or returned.
 */
template <class Body>
__attribute__((flatten)) void run_thread(const void *closure) {
    Body own = *static_cast<const Body *>(closure);
    own();
}

/* A kernel's body becomes a lambda that holds its parameters, and the kernel calls this. */
template <class Body>
__attribute__((noinline)) void run_kernel(const char *name, unsigned max_threads,
                                          const Body &body) {
    if (!configured)
        return sb_emu_refuse("a kernel was called without <<<>>>");
    configured = false;
    sb_emu_kernel kernel = next_launch;
    kernel.name = name;
    kernel.max_threads = max_threads;
    kernel.opted_bytes = opted_bytes(_Unwind_FindEnclosingFunction(__builtin_return_address(0)));
    kernel.body = run_thread<Body>;
    kernel.closure = &body;
    if (!sb_emu_run_kernel(&kernel))
        last_error = cudaErrorLaunchFailure;
}

/* A __shared__ variable becomes a reference to the result of one of these. */
template <class T>
T &static_shared(const void *key, const char *name) {
    static_assert(sizeof(T) <= SB_EMU_PLAIN_SHARED_BYTES,
                  "a __shared__ variable can have at most 48 KiB; more must be extern __shared__");
    return *static_cast<T *>(sb_emu_shared_variable(key, name, sizeof(T)));
}

template <class T>
T &dynamic_shared() {
    return *static_cast<T *>(sb_emu_shared_variable(nullptr, nullptr, 0));
}

/* Inline PTX becomes a call of this, which is an error only if some kernel can reach it. */
__attribute__((error("the emulator cannot run inline PTX; give it plain CUDA under "
                     "#ifdef SB_EMULATED"))) void
inline_ptx();

/* The exceptions: registers that sorts read with a `mov`. */
inline unsigned laneid() {
    return sb_emu_thread_rank() % SB_EMU_WARP_SIZE;
}
inline unsigned lanemask_eq() {
    return 1U << laneid();
}
inline unsigned lanemask_lt() {
    return lanemask_eq() - 1;
}
inline unsigned lanemask_le() {
    return lanemask_lt() | lanemask_eq();
}
inline unsigned lanemask_gt() {
    return ~lanemask_le();
}
inline unsigned lanemask_ge() {
    return ~lanemask_lt();
}

} // namespace sb_cuda

#endif
