/* CUDA's and HIP's runtimes under one set of names: GPU(Malloc) is cudaMalloc or hipMalloc. */
#ifndef SB_HARNESS_DEVICE_GPU_NAMES_H
#define SB_HARNESS_DEVICE_GPU_NAMES_H

#if defined(SB_HAVE_HIP) || defined(__HIP__)
#include <hip/hip_runtime_api.h>

#define GPU(name) hip##name
#define GPU_TARGET SB_ON_HIP
#define GPU_PROPERTIES hipDeviceProp_t
#define GPU_ALLOCATE_PINNED(pointer, bytes) hipHostMalloc(pointer, bytes, hipHostMallocCoherent)
#define GPU_FREE_PINNED hipHostFree
#define GPU_SHARED_BYTES(properties) (properties).sharedMemPerBlock
#define GPU_ARCHITECTURE(properties) "%.63s", (properties).gcnArchName
#define GPU_VERSION(number) "HIP %d.%d", (number) / 10000000, (number) / 100000 % 100
#else
#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
#define GPU_TARGET SB_ON_CUDA
#define GPU_PROPERTIES struct cudaDeviceProp
#define GPU_ALLOCATE_PINNED cudaMallocHost
#define GPU_FREE_PINNED cudaFreeHost
#define GPU_SHARED_BYTES(properties) (properties).sharedMemPerBlockOptin
#define GPU_ARCHITECTURE(properties) "sm_%d%d", (properties).major, (properties).minor
#define GPU_VERSION(number) "CUDA %d.%d", (number) / 1000, (number) / 10 % 100
#endif

#endif
