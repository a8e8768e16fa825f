#include "harness/execute/series.h"

#include "harness/records/median.h"

static const double tight_noise = 0.005;
static const double tight_width_ns = 64; /* two ticks of an event's timer */
static const double throttled_below = 0.95;

/* Fifteen samples a side let a rank test reach p = 1e-8, enough for a gate over thousands of
 * cases. A host sort is a yardstick, and its long runs would take most of a sweep. */
sb_stop_rule sb_choose_stop_rule(bool on_host, size_t samples) {
    if (samples)
        return (sb_stop_rule){.fewest = samples, .usual = samples, .most = samples};
    if (on_host)
        return (sb_stop_rule){
            .fewest = 3, .usual = 15, .most = 50, .budget_ns = 0.5e6, .patience_ns = 5e6};
    return (sb_stop_rule){
        .fewest = 7, .usual = 15, .most = 50, .budget_ns = 3e6, .patience_ns = 30e6};
}

/* The upper quartile: the GPU's normal clock, whether the user has locked it or not. */
static double normal_clock_mhz(const sb_series *series) {
    double clocks[SB_MAX_SAMPLES];
    for (size_t i = 0; i < series->count; i++)
        clocks[i] = series->samples[i].clock_mhz;
    sb_median(clocks, series->count);
    return series->count ? clocks[3 * series->count / 4] : 0;
}

size_t sb_series_times(const sb_series *series, double *ns) {
    const double slowest_mhz = throttled_below * normal_clock_mhz(series);
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        const sb_sample sample = series->samples[i];
        if (sample.clock_mhz == 0 || sample.clock_mhz >= slowest_mhz)
            ns[kept++] = sample.ns;
    }
    return kept;
}

static bool is_tight(sb_interval median) {
    return sb_interval_noise(median) <= tight_noise || median.high - median.low <= tight_width_ns;
}

bool sb_series_is_done(const sb_series *series, const sb_stop_rule *rule) {
    if (series->count < rule->fewest)
        return false;
    double ns[SB_MAX_SAMPLES];
    const size_t kept = sb_series_times(series, ns);
    if (kept >= rule->most || series->count == SB_MAX_SAMPLES)
        return true;
    if (kept >= rule->fewest && series->spent_ns >= rule->patience_ns)
        return true;
    return kept >= rule->usual &&
           (series->spent_ns >= rule->budget_ns || is_tight(sb_median_interval(ns, kept)));
}
