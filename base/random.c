#include "base/random.h"

#include <Random123/philox.h>
#include <math.h>

enum { WORDS_PER_BLOCK = 4 };

static philox4x64_ctr_t block_at_position(const sb_random *random) {
    const philox4x64_ctr_t counter = {{random->position / WORDS_PER_BLOCK}};
    const philox4x64_key_t key = {{random->seed, random->stream}};
    return philox4x64(counter, key);
}

uint64_t sb_random_next(sb_random *random) {
    const philox4x64_ctr_t block = block_at_position(random);
    return block.v[random->position++ % WORDS_PER_BLOCK];
}

void sb_random_fill(sb_random *random, uint64_t *words, size_t count) {
    for (size_t filled = 0; filled < count;) {
        const philox4x64_ctr_t block = block_at_position(random);
        do
            words[filled++] = block.v[random->position++ % WORDS_PER_BLOCK];
        while (filled < count && random->position % WORDS_PER_BLOCK);
    }
}

static void swap_bytes(unsigned char *a, unsigned char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const unsigned char held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

/* Fisher and Yates. Drawing a batch ahead lets the swaps' cache misses overlap. */
void sb_shuffle(sb_random *random, void *items, size_t count, size_t size) {
    enum { BATCH = 64 };
    unsigned char *bytes = items;
    while (count > 1) {
        uint64_t words[BATCH];
        const size_t batch = count - 1 < BATCH ? count - 1 : BATCH;
        sb_random_fill(random, words, batch);
        for (size_t i = 0; i < batch; i++)
            __builtin_prefetch(bytes + sb_scale_word(words[i], count - i) * size);
        for (size_t i = 0; i < batch; i++, count--)
            swap_bytes(bytes + (count - 1) * size, bytes + sb_scale_word(words[i], count) * size,
                       size);
    }
}

/* Each function below reduces its argument exactly and sums a Taylor series, to about 12 digits. */

double sb_portable_log(double number) {
    int exponent;
    const double fraction = frexp(number, &exponent);
    /* log(f) = log(sqrt(1/2)) + 2 atanh(x), where |x| < 0.18. */
    const double x = (fraction - M_SQRT1_2) / (fraction + M_SQRT1_2);
    double series = 0;
#pragma GCC unroll 8
    for (int term = 15; term > 0; term -= 2)
        series = series * (x * x) + 1.0 / term;
    return (exponent - 0.5) * M_LN2 + 2 * x * series;
}

double sb_portable_exp(double power) {
    const int twos = (int)(power * M_LOG2E);
    const double rest = power - twos * M_LN2;
    double series = 1;
#pragma GCC unroll 13
    for (int term = 13; term > 0; term--)
        series = 1 + series * (rest * (1.0 / term));
    return ldexp(series, twos);
}

/* For an angle within a quarter turn of zero. */
static double sine(double angle) {
    double series = 1;
#pragma GCC unroll 8
    for (int term = 17; term > 1; term -= 2)
        series = 1 - series * (angle * angle * (1.0 / (term * (term - 1))));
    return angle * series;
}

/* Box and Muller, with half of the word for the radius and half for the angle. */
double sb_normal_variate(uint64_t word) {
    const double radial = ((uint32_t)(word >> 32) + 0.5) * 0x1p-32;
    const double angular = ((uint32_t)word + 0.5) * 0x1p-32 - 0.5;
    return sqrt(-2 * sb_portable_log(radial)) * sine(M_PI * angular);
}
