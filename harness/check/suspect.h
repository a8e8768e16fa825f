/* A probe that a sort fails, while it is shrunk and its cause is sought. */
#ifndef SB_HARNESS_CHECK_SUSPECT_H
#define SB_HARNESS_CHECK_SUSPECT_H

#include "harness/check/examiner.h"

/* Longer inputs stay generated: they are neither edited nor saved. */
enum { SB_LONGEST_EDITED = 1 << 22 };

typedef struct sb_suspect {
    sb_examiner *examiner;
    sb_probe probe;
    sb_probe_outcome outcome;
    sb_keys keys;      /* owned; what probe.keys points to, unless they are generated */
    bool intermittent; /* some runs of the same probe pass */
} sb_suspect;

/* Cuts the suspect down to a shorter and plainer probe that fails too, as far as the effort
 * allows. Whatever it leaves of the axes and conditions, it has tried to do without. */
void sb_shrink(sb_suspect *suspect);

typedef struct sb_diagnosis {
    const char *kind;     /* of fault */
    const char *evidence; /* what the experiments showed */
} sb_diagnosis;

/* Names the kind of a shrunk suspect's fault, by finding what change makes the sort pass. */
sb_diagnosis sb_diagnose(const sb_suspect *suspect);

/* Shrinks, diagnoses, saves and reports a failure. */
void sb_investigate(sb_examiner *examiner, const sb_probe *probe, const sb_probe_outcome *outcome);

/* The same probe as one range of `length` keys, in the same layout. */
static inline sb_probe sb_one_range(sb_probe probe, uint64_t length) {
    sb_segment_spec *segments = &probe.axes.segments;
    probe.axes.n = length;
    if (segments->form != SB_FORM_NONE)
        *segments =
            (sb_segment_spec){.form = segments->form == SB_FORM_ROWS ? SB_FORM_ROWS : SB_FORM_FIXED,
                              .length = length ? length : 1};
    return probe;
}

#endif
