#include "harness/records/median.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

static int compare_values(const void *left, const void *right) {
    return SB_COMPARE(*(const double *)left, *(const double *)right);
}

static double middle_of(const double *sorted, size_t count) {
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

double sb_median(double *values, size_t count) {
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_values);
    return middle_of(values, count);
}

/* How many values may be left out at each end. The number of values below the true median is
 * binomial, so this is the most for which that tail stays within 2.5%. */
static size_t values_outside(size_t count) {
    double log_term = -(double)count * M_LN2, tail = exp(log_term);
    for (size_t outside = 0;; outside++) {
        log_term += log((double)(count - outside) / (double)(outside + 1));
        tail += exp(log_term);
        if (tail > 0.025)
            return outside;
    }
}

sb_interval sb_median_interval(double *values, size_t count) {
    if (count == 0)
        return (sb_interval){0};
    const double median = sb_median(values, count);
    const size_t outside = values_outside(count);
    return (sb_interval){values[outside], median, values[count - 1 - outside]};
}

/* The value of rank k lies (count + 1 - 2k) / sqrt(count) standard errors from the median. The
 * farther side counts, since times that cluster in two groups are lopsided. */
double sb_median_error(const double *sorted, size_t count) {
    const double n = (double)count, median = middle_of(sorted, count);
    const size_t rank = (size_t)fmax(round((n + 1) / 2 - sqrt(n)), count < 5 ? 1 : 2);
    const double reach = fmax(median - sorted[rank - 1], sorted[count - rank] - median);
    return reach * sqrt(n) / (n + 1 - 2 * (double)rank);
}

double sb_robust_deviation(const double *sorted, size_t count) {
    static const double NORMAL_QUARTILES_APART = 1.35;
    return (sorted[count - 1 - count / 4] - sorted[count / 4]) / NORMAL_QUARTILES_APART;
}
