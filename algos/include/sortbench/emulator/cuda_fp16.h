#ifndef SORTBENCH_EMULATOR_CUDA_FP16_H
#define SORTBENCH_EMULATOR_CUDA_FP16_H

#include "short_float.h"

using __half = sb_cuda::ShortFloat<10>;
using half = __half;
SB_SHORT_FLOAT_FUNCTIONS(half, __half)

struct alignas(4) __half2 {
    __half x, y;
};
using half2 = __half2;

#endif
