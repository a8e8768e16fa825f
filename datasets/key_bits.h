/* One key, which travels as its bits, zero-extended: their layout, and the key as a double and as
 * text. */
#ifndef SB_DATASETS_KEY_BITS_H
#define SB_DATASETS_KEY_BITS_H

#include "base/text.h"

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

/* The shortest text that reads back as the key. Zeros, subnormals, infinities and NaNs also show
 * their bits: "-nan (0xffc00001)". */
sb_text sb_key_text(sb_key type, uint64_t bits);

#endif
