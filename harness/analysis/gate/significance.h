/* Tells real changes in time from noise. */
#ifndef SB_HARNESS_ANALYSIS_GATE_SIGNIFICANCE_H
#define SB_HARNESS_ANALYSIS_GATE_SIGNIFICANCE_H

#include "harness/analysis/estimate.h"
#include "harness/analysis/gate/gate.h"

/* The standard deviation, as a fraction, with which a time moves from one process to the next
 * on a quiet machine. No run's own samples show it. */
double sb_expected_drift(const sb_axes *axes, sb_estimate time);

/* Gives an interval and a verdict to each finding that compares times. Reorders the findings. */
bool sb_judge_times(sb_gate *gate, sb_error *error);

#endif
