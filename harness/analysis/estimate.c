#include "harness/analysis/estimate.h"

#include <math.h>

static const double TICK_NS = 32;         /* of GPU events: samples that all tie are not exact */
static const double ASSUMED_ERROR = 0.02; /* where there are too few samples to show one */

static double median_variance(const sb_case_record *record) {
    const double ns = record->time_ns.middle;
    const double error = record->sample_count >= 3 ? record->error_ns / ns : ASSUMED_ERROR;
    return error * error + pow(TICK_NS / ns, 2) / 12;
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
        jitter += record->jitter_ns / record->time_ns.middle;
    }
    if (runs == 0)
        return (sb_estimate){0};
    const double between = runs > 1 ? (squares - sum * sum / runs) / (runs - 1) : 0;
    return (sb_estimate){first_ns * exp(sum / runs), sqrt(fmax(within / runs, between) / runs),
                         jitter / runs, (size_t)runs};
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
