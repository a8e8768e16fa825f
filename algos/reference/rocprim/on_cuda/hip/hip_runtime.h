/* The part of HIP that rocPRIM 2.10.9's sorts use, on CUDA. It is no general HIP implementation,
 * and the build keeps it off the include path of a native AMD build. */
#pragma once

#include <cuda_runtime.h>

/* rocPRIM expects HIP's header to have included these. */
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>

#include "lanes.h"

#pragma nv_diag_suppress 20012 /* __host__ __device__ on defaulted members */

/* 32-lane waves, no data-parallel primitives, no AMD assembly. */
#define __AMDGCN_WAVEFRONT_SIZE 32
#define ROCPRIM_DISABLE_DPP
#define ROCPRIM_DETAIL_USE_DPP false /* config.hpp leaves it undefined when DPP is disabled */
#define ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS 0
#define ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS 0

/* CUDA's warpSize is no constant, and a macro would break `properties.warpSize`. */
namespace rocprim {
constexpr int warpSize = 32;
}

using hipError_t = cudaError_t;
using hipStream_t = cudaStream_t;
using hipMemcpyKind = cudaMemcpyKind;

#define hipSuccess cudaSuccess
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipGetDevice cudaGetDevice
#define hipGetLastError cudaGetLastError
#define hipStreamSynchronize cudaStreamSynchronize
#define hipMemsetAsync cudaMemsetAsync
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, shared_bytes, stream, ...)                         \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)

inline hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                                 hipStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

/* rocPRIM asks in every partition call, and cudaGetDeviceProperties is slow. */
struct hipDeviceProp_t {
    int warpSize = 32;
    int gcnArch = 0;
    int asicRevision = 0;
};

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int /*device*/) {
    *properties = {};
    return hipSuccess;
}
