#include "harness/execute/measure.h"

enum { SAMPLES_A_TURN = 5 };

static bool is_done(const sb_subject *subject, const sb_stop_rule *rule) {
    return subject->failure || sb_series_is_done(&subject->series, rule);
}

static void take_turn(const sb_stopwatch *stopwatch, const sb_measurement *measurement,
                      const sb_stop_rule *rule, sb_subject *subjects, size_t index) {
    sb_subject *subject = &subjects[index];
    const bool on_gpu = subject->algo->target != SB_ON_HOST;
    if (on_gpu) {
        measurement->announce(measurement->context, index);
        sb_lead_in(stopwatch, subject);
    }
    for (int i = 0; i < SAMPLES_A_TURN && !is_done(subject, rule); i++) {
        measurement->announce(measurement->context, index);
        sb_take_sample(stopwatch, subject);
    }
    if (subject->failure)
        measurement->announce(measurement->context, index);
}

bool sb_measure(sb_stopwatch *stopwatch, const sb_measurement *measurement, sb_subject *subjects,
                size_t count, sb_error *error) {
    if (count == 0)
        return true;
    const bool on_host = subjects[0].algo->target == SB_ON_HOST;
    if (!on_host && !sb_stopwatch_set(stopwatch, measurement->timing, &subjects[0].problem, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        subjects[i] = (sb_subject){.algo = subjects[i].algo, .problem = subjects[i].problem};
        subjects[i].problem.stream = stopwatch->stream;
    }

    const sb_stop_rule rule = sb_choose_stop_rule(on_host, measurement->samples);
    for (bool sampled = true; sampled;) {
        sampled = false;
        for (size_t i = 0; i < count; i++) {
            if (!is_done(&subjects[i], &rule)) {
                take_turn(stopwatch, measurement, &rule, subjects, i);
                sampled = true;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        if (subjects[i].graph)
            stopwatch->device->runtime->destroy_graph(subjects[i].graph);
    return true;
}
