/* What a gate says, in words that every output format shares. */
#ifndef SB_HARNESS_ANALYSIS_GATE_WORDING_H
#define SB_HARNESS_ANALYSIS_GATE_WORDING_H

#include "base/text.h"
#include "harness/analysis/gate/gate.h"

extern const char *const sb_gate_verdict_names[SB_GATE_VERDICT_COUNT];

typedef struct sb_comparison_text {
    sb_text change, interval, before, after;
} sb_comparison_text;

/* For a finding with no `reason`. */
sb_comparison_text sb_comparison_words(const sb_gate_finding *finding);

/* "FAIL: 12 cases are slower". */
sb_text sb_gate_headline(const sb_gate *gate);

/* "12 slower, 3 faster, 400 same". */
sb_label sb_gate_totals(const sb_gate *gate);

/* The rule that was applied. */
sb_label sb_gate_rule(const sb_gate *gate);

/* Where some records came from: device, commit and date. */
sb_label sb_origin_label(const sb_records *records);

#endif
