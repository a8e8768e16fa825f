/* Random words turned into continuous distributions. Each libm rounds log, exp and cos in its own
 * way, so these use only operations that IEEE 754 defines exactly, and agree on every machine. */
#ifndef SB_DATASETS_VARIATES_H
#define SB_DATASETS_VARIATES_H

#include <stdint.h>

/* The streams of a seed that data sets draw from. */
enum { SB_KEY_STREAM, SB_CONSTANT_STREAM, SB_SEGMENT_STREAM, SB_SHUFFLE_STREAM };

/* Uniform on [0, 1), and never decreasing as the word grows. */
static inline double sb_unit_variate(uint64_t word) {
    return (double)(int64_t)(word >> 11) * 0x1p-53;
}

/* Mean 0 and standard deviation 1. */
double sb_normal_variate(uint64_t word);

/* For a positive normal number, and for a power within 700 of zero. */
double sb_portable_log(double number);
double sb_portable_exp(double power);

#endif
