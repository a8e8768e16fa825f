/* What came of one sort on one input. Plain data, so a worker can send it to its parent. */
#ifndef SB_HARNESS_OPERATION_VERDICT_H
#define SB_HARNESS_OPERATION_VERDICT_H

#include "harness/records/record.h"

typedef enum sb_flaw {
    SB_FLAW_NONE,
    SB_FLAW_STATUS,   /* it returned the wrong status */
    SB_FLAW_CRASH,    /* a signal, or a fault on the device */
    SB_FLAW_HANG,     /* a time-out, or a deadlock that the emulator saw */
    SB_FLAW_RACE,     /* the emulator saw one */
    SB_FLAW_TRESPASS, /* it wrote to its input, or outside its buffers */
    SB_FLAW_GAP,      /* it wrote between rows or segments, or past the device count */
    SB_FLAW_ELEMENTS, /* a key or value is lost, doubled, altered or out of its place */
    SB_FLAW_UNSORTED,
    SB_FLAW_UNSTABLE,
    SB_FLAW_VARIES, /* two runs on one input differ */
} sb_flaw;

#define SB_NOWHERE UINT64_MAX

/* Zeroed, it says that all is well. */
typedef struct sb_verdict {
    sb_case_status status;
    sb_flaw flaw;
    uint64_t position; /* in the output; SB_NOWHERE if the flaw has none */
    char detail[400];
} sb_verdict;

/* The status follows from the flaw: `crashed`, `timeout` or `wrong`. */
__attribute__((format(printf, 4, 5))) void sb_convict(sb_verdict *verdict, sb_flaw flaw,
                                                      uint64_t position, const char *format, ...);

/* Replaces the verdict with `skipped`, for the reason given. */
__attribute__((format(printf, 2, 3))) void sb_skip(sb_verdict *verdict, const char *format, ...);

/* Turns the verdict on input with a NaN, for a sort that compares with <, into `undefined`. */
void sb_excuse(sb_verdict *verdict);

#endif
