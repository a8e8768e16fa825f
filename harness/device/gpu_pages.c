/* GPU memory between unmapped pages, by the driver's calls for virtual memory. They are fetched
 * through the runtime, so that the program links no driver and starts without one. */
#include "harness/device/runtime.h"

#if defined(SB_HAVE_CUDA)

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <pthread.h>

#define DRIVER_CALLS(X)                                                                            \
    X(cuGetErrorString)                                                                            \
    X(cuMemGetAllocationGranularity)                                                               \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    DRIVER_CALLS(DECLARE)
    bool is_whole;
} driver;

static void *fetch(const char *name) {
    void *call = NULL;
#if CUDART_VERSION >= 12050
    const cudaError_t code =
        cudaGetDriverEntryPointByVersion(name, &call, 12000, cudaEnableDefault, NULL);
#else
    const cudaError_t code = cudaGetDriverEntryPoint(name, &call, cudaEnableDefault, NULL);
#endif
    if (code != cudaSuccess)
        (void)cudaGetLastError();
    driver.is_whole &= code == cudaSuccess && call;
    return call;
}

static void fetch_calls(void) {
    driver.is_whole = true;
#define FETCH(name) driver.name = fetch(#name);
    DRIVER_CALLS(FETCH)
}

static const char *failure(CUresult code) {
    const char *text = NULL;
    if (code == CUDA_SUCCESS)
        return NULL;
    return driver.cuGetErrorString(code, &text) == CUDA_SUCCESS ? text : "unknown error";
}

/* What to allocate on this thread's device, and the size of its pages. */
static const char *describe_memory(CUmemAllocationProp *memory, size_t *page) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, fetch_calls) != 0 || !driver.is_whole)
        return "the driver lacks the calls for virtual memory";
    *memory = (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    const cudaError_t code = cudaGetDevice(&memory->location.id);
    if (code != cudaSuccess)
        return cudaGetErrorString(code);
    return failure(
        driver.cuMemGetAllocationGranularity(page, memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
}

/* The mapping keeps the memory alive once its handle is released. */
static const char *back_with_memory(CUdeviceptr start, size_t bytes,
                                    const CUmemAllocationProp *memory) {
    const CUmemAccessDesc access = {memory->location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    CUresult code = driver.cuMemCreate(&handle, bytes, memory, 0);
    if (code != CUDA_SUCCESS)
        return failure(code);
    code = driver.cuMemMap(start, bytes, 0, handle, 0);
    driver.cuMemRelease(handle);
    if (code != CUDA_SUCCESS)
        return failure(code);
    code = driver.cuMemSetAccess(start, bytes, &access, 1);
    if (code != CUDA_SUCCESS)
        driver.cuMemUnmap(start, bytes);
    return failure(code);
}

/* It reserves a page more on each side, and maps nothing there. */
const char *sb_map_on_gpu(size_t *bytes, void **pointer) {
    CUmemAllocationProp memory;
    CUdeviceptr span = 0;
    size_t page = 1;
    const char *cause = describe_memory(&memory, &page);
    if (cause)
        return cause;
    *bytes = (*bytes / page + 1) * page;
    cause = failure(driver.cuMemAddressReserve(&span, *bytes + 2 * page, page, 0, 0));
    if (cause)
        return cause;
    cause = back_with_memory(span + page, *bytes, &memory);
    if (cause)
        driver.cuMemAddressFree(span, *bytes + 2 * page);
    *pointer = (void *)(uintptr_t)(span + page); // NOLINT(performance-no-int-to-ptr)
    return cause;
}

/* Unlike cudaFree(), it does not wait for work that uses the memory: the caller has done that. */
void sb_unmap_on_gpu(void *pointer, size_t bytes) {
    CUmemAllocationProp memory;
    size_t page = 0;
    if (!describe_memory(&memory, &page) &&
        driver.cuMemUnmap((uintptr_t)pointer, bytes) == CUDA_SUCCESS)
        driver.cuMemAddressFree((uintptr_t)pointer - page, bytes + 2 * page);
}

#else

const char *sb_map_on_gpu(size_t *bytes, void **pointer) {
    *bytes = 0;
    *pointer = NULL;
    return "sortbench can do so only on an NVIDIA GPU";
}

void sb_unmap_on_gpu(void *pointer, size_t bytes) {
    (void)pointer, (void)bytes;
}

#endif
