#ifndef SORTBENCH_EMULATOR_CUDA_BF16_H
#define SORTBENCH_EMULATOR_CUDA_BF16_H

#include "short_float.h"

using __nv_bfloat16 = sb_cuda::ShortFloat<7>;
using nv_bfloat16 = __nv_bfloat16;
SB_SHORT_FLOAT_FUNCTIONS(bfloat16, __nv_bfloat16)

struct alignas(4) __nv_bfloat162 {
    __nv_bfloat16 x, y;
};
using nv_bfloat162 = __nv_bfloat162;

#endif
