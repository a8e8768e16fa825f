/* The samples of one sort on one input, and the rule that says when there are enough. */
#ifndef SB_HARNESS_EXECUTE_SERIES_H
#define SB_HARNESS_EXECUTE_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SB_MAX_SAMPLES = 1000 };

typedef struct sb_sample {
    double ns;
    uint32_t clock_mhz; /* of the GPU, just before; 0 if unknown */
} sb_sample;

typedef struct sb_series {
    size_t count;
    double spent_ns; /* by the host's clock, with all overhead */
    sb_sample samples[SB_MAX_SAMPLES];
} sb_series;

/* A series ends with `usual` samples if they pin the median down or `budget_ns` is spent, with
 * `fewest` once `patience_ns` is spent, and with `most` in any case. */
typedef struct sb_stop_rule {
    size_t fewest;
    size_t usual;
    size_t most;
    double budget_ns;
    double patience_ns;
} sb_stop_rule;

/* `samples` fixes their number; 0 leaves it to the noise. */
sb_stop_rule sb_choose_stop_rule(bool on_host, size_t samples);

/* Copies to `ns`, in the order taken, the samples that were not throttled. Returns their number. */
size_t sb_series_times(const sb_series *series, double *ns);

bool sb_series_is_done(const sb_series *series, const sb_stop_rule *rule);

#endif
