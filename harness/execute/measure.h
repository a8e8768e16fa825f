/* Times several sorts on one input. They take turns, so that drift touches them all alike. */
#ifndef SB_HARNESS_EXECUTE_MEASURE_H
#define SB_HARNESS_EXECUTE_MEASURE_H

#include "harness/execute/stopwatch.h"

typedef struct sb_measurement {
    sb_timing timing;
    size_t samples; /* of each sort; 0 leaves it to the noise */

    /* Called before each run of a subject, which may crash or hang, and after one has failed. */
    void (*announce)(void *context, size_t subject);
    void *context;
} sb_measurement;

/* The subjects, whose `algo` and `problem` are set, all run on the GPU or all on the host. Each
 * ends with a series or a failure. False means that the harness itself failed. */
bool sb_measure(sb_stopwatch *stopwatch, const sb_measurement *measurement, sb_subject *subjects,
                size_t count, sb_error *error);

#endif
