/* On the emulator, cuda_runtime.h declares all that there is of this header. */
#include "cuda_runtime.h"
