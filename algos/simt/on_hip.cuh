/* simt.cuh for AMD GPUs. */
#ifndef SB_ALGOS_SIMT_ON_HIP_CUH
#define SB_ALGOS_SIMT_ON_HIP_CUH

#include "algos/simt/on_gpu.cuh"

#define SB_KERNEL(threads, blocks) static __global__ __launch_bounds__(threads)

namespace sb::SB_TARGET {

template <class T>
SB_DEVICE T load_relaxed(const T *source) {
    return __hip_atomic_load(source, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T>
SB_DEVICE void store_relaxed(T *target, T value) {
    __hip_atomic_store(target, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

SB_DEVICE void back_off() {
    __builtin_amdgcn_s_sleep(1);
}

SB_DEVICE void abort_kernel() {
    __builtin_trap();
}

SB_DEVICE void prefetch(const void * /*address*/) {}

SB_DEVICE void follow_previous_launch() {}

inline sb_status status_of(hipError_t error) {
    return error == hipSuccess ? SB_OK : SB_DEVICE_ERROR;
}

inline Gpu whole_gpu() {
    int device = 0;
    Gpu gpu;
    const bool known = hipGetDevice(&device) == hipSuccess &&
                       hipDeviceGetAttribute(&gpu.sms, hipDeviceAttributeMultiprocessorCount,
                                             device) == hipSuccess;
    return known ? gpu : Gpu{};
}

inline Gpu current_gpu() {
    return under_cap(whole_gpu());
}

template <class... Parameters, class... Arguments>
sb_status launch(void (*kernel)(Parameters...), const Launch &shape, Arguments... arguments) {
    if (shape.blocks > UINT32_MAX / unsigned(shape.threads)) /* HIP counts a grid in threads */
        return SB_UNSUPPORTED;
    /* Unlike <<<>>>, this call returns its own error. From ROCm 7 on, the last error may be an
     * earlier one of the caller's. */
    const auto launch_with = [&](Parameters... parameters) {
        void *addresses[] = {&parameters..., nullptr};
        return hipLaunchKernel(reinterpret_cast<const void *>(kernel), unsigned(shape.blocks),
                               unsigned(shape.threads), addresses, shared_request(shape, whole_gpu),
                               static_cast<hipStream_t>(shape.stream));
    };
    return status_of(launch_with(arguments...));
}

} // namespace sb::SB_TARGET

#endif
