/* Named ranges for Nsight Systems and Nsight Compute. Without NVTX they do nothing. */
#ifndef SB_HARNESS_DEVICE_PROFILER_H
#define SB_HARNESS_DEVICE_PROFILER_H

#ifdef SB_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>

#define sb_profiler_begin(name) (void)nvtxRangePushA(name)
#define sb_profiler_end() (void)nvtxRangePop()
#else
#define sb_profiler_begin(name) (void)(name)
#define sb_profiler_end() (void)0
#endif

#endif
