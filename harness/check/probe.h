/* One attempt to make a sort fail: an input, and the conditions under which it is sorted. */
#ifndef SB_HARNESS_CHECK_PROBE_H
#define SB_HARNESS_CHECK_PROBE_H

#include "harness/execute/trial.h"

typedef struct sb_probe {
    sb_case axes;
    const void *keys; /* borrowed; null to generate them */
    bool zero_one;    /* generate each row from the bits of `word` plus the row's number */
    uint64_t word;
    bool without_nans; /* generate infinities in their place */

    sb_conditions conditions;
    bool on_twin;        /* see sb_examiner */
    unsigned runs;       /* on each stream */
    unsigned streams;    /* each with a host thread of its own */
    uint64_t most_waits; /* skip it if the emulator counts more barriers and exchanges; 0 for any */
} sb_probe;

typedef struct sb_probe_outcome {
    sb_verdict verdict;   /* of the first run that failed */
    unsigned passed_runs; /* before it, on its stream */
    bool lost;            /* it cost a worker */
    uint64_t fingerprint; /* of a flawed output; 0 if there was none */
    uint64_t flawed_key;  /* at the verdict's position */
} sb_probe_outcome;

static inline bool sb_is_flawed(const sb_probe_outcome *outcome) {
    return outcome->verdict.flaw != SB_FLAW_NONE;
}

bool sb_probe_keys(const sb_probe *probe, sb_keys *keys, sb_error *error);

#endif
