#include "harness/check/effort.h"

#include "harness/device/device.h"

enum { ON_GPU, ON_HOST, ON_EMULATOR };

// clang-format off
static const sb_effort efforts[][2] = {
    /*               every   every    longest  longest  cheap  thin  0-1   0-1  repeats many   huge   inquiry
                     length  width             path                  array row */
    [ON_GPU] =      {{1030,  1 << 22, 1 << 22, 1 << 25, 4096,  1,    10,   16,  500,    true,  true,  1 << 27},
                     {34,    1 << 13, 1 << 16, 1 << 23, 4096,  16,   3,    6,   4,      false, false, 1 << 22}},
    [ON_HOST] =     {{1030,  1 << 16, 1 << 18, 1 << 22, 2048,  1,    12,   14,  100,    true,  false, 1 << 25},
                     {66,    1 << 10, 1 << 13, 1 << 17, 256,   4,    6,    8,   4,      false, false, 1 << 22}},
    [ON_EMULATOR] = {{260,   1 << 12, 1 << 14, 1 << 17, 256,   1,    8,    10,  24,     true,  false, 1 << 20},
                     {34,    1 << 6,  1 << 11, 1 << 14, 64,    8,    3,    5,   4,      false, false, 1 << 18}},
};
// clang-format on

const sb_effort *sb_effort_for(sb_target target, bool quick) {
    return &efforts[sb_target_is_gpu(target) ? ON_GPU
                    : target == SB_ON_HOST   ? ON_HOST
                                             : ON_EMULATOR][quick];
}
