/* How the library's sorts launch a kernel: launch<kernel>(shape, arguments...).
 *
 * The runtime loads a kernel at its first launch, and may wait for the device to do so. Naming the
 * kernel as a template argument puts it on the list that sb_load_kernels() loads beforehand. */
#ifndef SB_ALGOS_PRIMITIVES_LAUNCH_CUH
#define SB_ALGOS_PRIMITIVES_LAUNCH_CUH

#include "algos/simt/simt.cuh"
#include "algos/sorts.h"

namespace sb::SB_TARGET {

template <auto Kernel>
struct ListedKernel : sb_kernel {
    static const ListedKernel entry;

    ListedKernel() noexcept : sb_kernel{reinterpret_cast<const void *>(Kernel), sb_kernels} {
        sb_kernels = this;
    }
};

template <auto Kernel>
const ListedKernel<Kernel> ListedKernel<Kernel>::entry;

template <auto Kernel, class... Arguments>
sb_status launch(const Launch &shape, Arguments... arguments) {
#if (defined(SB_FOR_CUDA) || defined(SB_FOR_HIP)) && !defined(__HIP_DEVICE_COMPILE__)
    [[maybe_unused]] const sb_kernel *listed = &ListedKernel<Kernel>::entry;
#endif
    return launch(Kernel, shape, arguments...);
}

} // namespace sb::SB_TARGET

#endif
