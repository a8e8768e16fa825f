/* Seeded random numbers from Philox. It is counter-based: any position of a sequence can be
 * computed alone, so threads need share nothing and their number does not change the result. */
#ifndef SB_BASE_RANDOM_H
#define SB_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Start one with {.seed = seed}; another `stream` gives an independent sequence. */
typedef struct sb_random {
    uint64_t seed;
    uint64_t stream;
    uint64_t position; /* of the next word; set it to jump */
} sb_random;

uint64_t sb_random_next(sb_random *random);

/* The same words as `count` calls of sb_random_next, several times faster. */
void sb_random_fill(sb_random *random, uint64_t *words, size_t count);

/* Maps a random word to [0, bound), or to 0 when the bound is 0. */
static inline uint64_t sb_scale_word(uint64_t word, uint64_t bound) {
    return (uint64_t)(__extension__(unsigned __int128) word * bound >> 64);
}

static inline uint64_t sb_random_below(sb_random *random, uint64_t bound) {
    return sb_scale_word(sb_random_next(random), bound);
}

/* Puts `count` items of `size` bytes each in a random order. */
void sb_shuffle(sb_random *random, void *items, size_t count, size_t size);

/* Words as continuous variates. Each libm rounds log, exp and cos in its own way, so these use only
 * operations that IEEE 754 defines exactly, and agree on every machine. */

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
