#include "harness/analysis/estimate.h"

#include <math.h>

static const double ASSUMED_ERROR = 0.02; /* where there are too few samples to show one */
static const double EXACT_BELOW_NS = 8e6; /* GPU events give milliseconds, in a float */

static double median_variance(const sb_case_record *record) {
    const double error = record->error_ns / record->time_ns.middle;
    return pow(record->sample_count >= 3 ? error : ASSUMED_ERROR, 2);
}

sb_estimate sb_estimate_time(sb_repeats repeats) {
    double runs = 0, first_ns = 0, sum = 0, squares = 0, within = 0, jitter = 0;
    for (size_t i = 0; i < repeats.count; i++) {
        const sb_case_record *record = repeats.records[i];
        if (!sb_case_is_timed(record))
            continue;
        first_ns = runs++ > 0 ? first_ns : record->time_ns.middle;
        const double offset = log(record->time_ns.middle / first_ns);
        sum += offset;
        squares += offset * offset;
        within += median_variance(record);
        jitter += record->jitter_ns;
    }
    if (runs == 0)
        return (sb_estimate){0};
    const double between = runs > 1 ? (squares - sum * sum / runs) / (runs - 1) : 0;
    return (sb_estimate){first_ns * exp(sum / runs),
                         sqrt(fmax(within / runs, between) / runs),
                         sqrt(within / runs),
                         jitter / runs,
                         (size_t)runs,
                         sb_uses_host_clock(&repeats.records[0]->axes)};
}

enum { COARSEST_STEP_NS = 1024, SAMPLES_A_SET = 2048 };

static size_t take_samples(const sb_records *records, uint32_t *samples) {
    size_t count = 0;
    for (size_t i = 0; i < records->case_count; i++) {
        const sb_case_record *record = &records->cases[i];
        for (size_t j = 0; j < record->sample_count && count < SAMPLES_A_SET; j++)
            if (!sb_uses_host_clock(&record->axes) && record->samples_ns[j] < EXACT_BELOW_NS)
                samples[count++] = (uint32_t)lround(record->samples_ns[j]);
    }
    return count;
}

/* The largest number that divides nine samples in ten, which allows for a few that were rounded. */
double sb_timer_step(const sb_records *one, const sb_records *other) {
    uint32_t samples[2 * SAMPLES_A_SET];
    size_t count = take_samples(one, samples);
    count += take_samples(other, samples + count);
    for (uint32_t step = COARSEST_STEP_NS; count > 0 && step > 1; step--) {
        size_t misses = 0;
        for (size_t i = 0; i < count && 10 * misses <= count; i++)
            misses += samples[i] % step != 0;
        if (10 * misses <= count)
            return step;
    }
    return 0;
}

static int weight(const sb_case_record *record) {
    if (sb_case_failed(record->status))
        return 4;
    if (record->status == SB_CASE_UNDEFINED)
        return 3;
    return (record->status == SB_CASE_OK) + sb_case_is_timed(record);
}

const sb_case_record *sb_telling_record(sb_repeats repeats) {
    const sb_case_record *telling = NULL;
    for (size_t i = 0; i < repeats.count; i++)
        if (!telling || weight(repeats.records[i]) > weight(telling))
            telling = repeats.records[i];
    return telling;
}

bool sb_uses_host_clock(const sb_axes *axes) {
    return sb_ran_on_host(axes) || strcmp(axes->timing, "wall") == 0;
}
