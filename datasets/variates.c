/* Each function reduces its argument exactly and sums a Taylor series, to about 12 digits. */
#include "datasets/variates.h"

#include <math.h>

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
