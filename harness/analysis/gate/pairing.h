/* Sets one case of NEW beside the same case of BASE. */
#ifndef SB_HARNESS_ANALYSIS_GATE_PAIRING_H
#define SB_HARNESS_ANALYSIS_GATE_PAIRING_H

#include "harness/analysis/gate/gate.h"

/* Either side may be empty. False for a case that neither side could run. A finding that compares
 * times still needs its interval and its verdict, which depend on all the others. */
bool sb_pair_case(const sb_gate *gate, sb_repeats base, sb_repeats next, sb_gate_finding *finding);

#endif
