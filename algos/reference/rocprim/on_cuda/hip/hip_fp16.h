/* HIP's half, for rocPRIM under nvcc. */
#pragma once

#include <cuda_fp16.h>
