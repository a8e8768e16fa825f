/* The layout of each key type's bits, and floats of every width as doubles. */
#ifndef SB_DATASETS_KEY_BITS_H
#define SB_DATASETS_KEY_BITS_H

#include <sortbench/problem.h>

typedef struct sb_key_layout {
    unsigned width;
    unsigned mantissa_width; /* for an integer, that of a float of the same width */
    uint64_t all;            /* this and the rest are masks */
    uint64_t sign;
    uint64_t exponent; /* also the bits of +inf */
    uint64_t mantissa;
} sb_key_layout;

sb_key_layout sb_layout_of_key(sb_key type);

/* Rounds to the nearest float of that type, ties to even; what is too large becomes infinite. */
uint64_t sb_float_from_double(sb_key type, double number);
double sb_float_to_double(sb_key type, uint64_t bits);

#endif
