/* The holding kernel. It first counts its own cycles against the GPU's timer, which shows
 * throttling at no cost to the host, and then spins on the host's flag. */
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include "harness/device/gpu_names.h"
#include "harness/device/hold.h"

namespace {

/* About 40 ms: ten times what a host needs to fill the queue of launches. */
constexpr long long patience_cycles = 1LL << 26;

/* Long enough for the host to call a sort, and for a short kernel on another stream to start. */
constexpr long long brief_cycles = 1LL << 19;

#ifdef __HIP__
/* AMD's timer runs at a rate that differs between models. */
__device__ uint32_t measure_clock_mhz() {
    return 0;
}
#else
constexpr uint64_t measuring_ns = 4096;

__device__ uint64_t timer_ns() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Returns just after a tick, since on older GPUs a tick is a whole microsecond. */
__device__ uint64_t wait_until(uint64_t ns) {
    const long long start = clock64();
    uint64_t now = timer_ns();
    while (now < ns && clock64() - start < patience_cycles / 1024)
        now = timer_ns();
    return now;
}

__device__ uint32_t measure_clock_mhz() {
    const uint64_t begin_ns = wait_until(timer_ns() + 1);
    const long long begin = clock64();
    const uint64_t ns = wait_until(begin_ns + measuring_ns) - begin_ns;
    const uint64_t cycles = static_cast<uint64_t>(clock64() - begin);
    return ns < measuring_ns ? 0 : static_cast<uint32_t>(cycles * 1000 / ns);
}
#endif

__global__ void hold_stream(sb_hold *hold, long long most_cycles) {
    hold->clock_mhz = measure_clock_mhz();
    __threadfence_system();
    const long long start = clock64();
    while (!hold->released) {
        if (clock64() - start > most_cycles) {
            hold->expired = 1;
            return;
        }
    }
}

} // namespace

int sb_load_hold(void) {
    GPU(FuncAttributes) attributes;
    return GPU(FuncGetAttributes)(&attributes, reinterpret_cast<const void *>(hold_stream));
}

int sb_launch_hold(sb_hold *hold, void *stream) {
    hold_stream<<<1, 1, 0, static_cast<GPU(Stream_t)>(stream)>>>(
        hold, hold->brief ? hold->brief * brief_cycles : patience_cycles);
    return GPU(GetLastError)();
}
