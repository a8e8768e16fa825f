/* The median of some samples, and how well they pin it down. */
#ifndef SB_HARNESS_RECORDS_MEDIAN_H
#define SB_HARNESS_RECORDS_MEDIAN_H

#include <stddef.h>

typedef struct sb_interval {
    double low, middle, high;
} sb_interval;

/* Sorts `values` and returns their median; 0 if there are none. */
double sb_median(double *values, size_t count);

enum { SB_FEWEST_FOR_INTERVAL = 6 };

/* Sorts `values` and returns their median between two of them that hold the true median with 95%
 * confidence or more, whatever the distribution and however many values tie. Fewer than
 * SB_FEWEST_FOR_INTERVAL values cannot reach 95%. They give their whole range, which must not be
 * called a 95% interval: that of three values holds the median only 75% of the time. */
sb_interval sb_median_interval(double *values, size_t count);

/* The standard error of the median of three or more sorted values, from the spacing of those
 * around it. Unlike the interval above, it shrugs off one stray value in five. */
double sb_median_error(const double *sorted, size_t count);

/* The standard deviation of one or more sorted values, from their quartiles. */
double sb_robust_deviation(const double *sorted, size_t count);

/* Half the interval's width, as a fraction of its middle. */
static inline double sb_interval_noise(sb_interval interval) {
    return interval.middle > 0 ? (interval.high - interval.low) / (2 * interval.middle) : 0;
}

#endif
