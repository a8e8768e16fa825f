/* Two runs of one program differ in three ways: by sampling error, by a drift of each case's own
 * (its buffers land elsewhere), and by a shift that nearby sizes share. A change is real when it
 * passes all three, alone or together with the sizes around it. */
#include "harness/analysis/gate/gate.h"

#include <math.h>
#include <stdlib.h>

typedef struct clock_model {
    double drift, drift_ns; /* of one case in one process: a fraction of its time, and a constant */
    double shift;           /* a logarithm, like every change here */
} clock_model;

/* Other work on a shared host can slow a whole stretch of a run by half. */
static const clock_model DEVICE_CLOCK = {.drift = 0.0035, .drift_ns = 80, .shift = 0.02};
static const clock_model HOST_CLOCK = {.drift = 0.08, .drift_ns = 80, .shift = 0.32};

static const double FALSE_ALARM_RATE = 0.001; /* of a whole gate */
static const double LARGEST_WIDENING = 4;     /* so that no scatter can hide a gross slowdown */
static const double LARGEST_JITTER = 0.006;   /* up to here, a case drifts as its samples scatter */

/* A sort of many launches and memsets has jittery samples, and from one process to the next it
 * wanders by microseconds, by different amounts at different sizes. */
static const double JITTERY_NS = 250, SHIFT_PER_WANDER = 4;
static const double MOST_WANDER = 0.06, MOST_WANDER_NS = 5000;

static const double MEDIAN_INEFFICIENCY = 1.25;
enum { FEWEST_TO_WIDEN = 10, FEWEST_NEIGHBOURS = 3, MOST_NEIGHBOURS = 9 };

/* Findings that lie together: they are ordered by clock, algorithm, workload and size. */
typedef struct span {
    sb_gate_finding *findings;
    size_t count;
} span;

typedef struct tolerance {
    const clock_model *model;
    double *spare;   /* room for a number for each finding */
    double z;        /* standard errors that a real change must pass */
    double widening; /* how much noisier than the model these cases are */
    double wander;   /* how much the changes of their jittery ones differ */
} tolerance;

static const clock_model *clock_of(const sb_axes *axes) {
    return sb_uses_host_clock(axes) ? &HOST_CLOCK : &DEVICE_CLOCK;
}

double sb_expected_drift(const sb_axes *axes, sb_estimate time) {
    const clock_model *model = clock_of(axes);
    const double least = hypot(model->drift, model->drift_ns / time.ns);
    return fmax(least, fmin(time.jitter, LARGEST_JITTER)) / sqrt((double)time.runs);
}

static double clamp(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

/* The z that a normal variable exceeds with the given chance. */
static double normal_quantile(double chance) {
    double low = 0, high = 10;
    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > chance ? &low : &high) = middle;
    }
    return high;
}

static double spread(const sb_gate_finding *finding) {
    return hypot(finding->error, finding->drift);
}

static double median_change(span cases) {
    double changes[MOST_NEIGHBOURS];
    for (size_t i = 0; i < cases.count; i++)
        changes[i] = cases.findings[i].change.middle;
    return sb_median(changes, cases.count);
}

static int compare_algos(const sb_axes *a, const sb_axes *b) {
    const int order = sb_compare_names(a->algo, b->algo);
    return order ? order : sb_compare_names(a->backend, b->backend);
}

static int compare_series(const sb_axes *a, const sb_axes *b) {
    const int order = compare_algos(a, b);
    return order ? order : sb_compare_workloads(a, b);
}

/* Takes from the front of `rest` the findings that tie with its first. */
static span take(span *rest, int (*compare)(const sb_axes *, const sb_axes *)) {
    span group = {rest->findings, 1};
    while (group.count < rest->count &&
           compare(&group.findings[0].record->axes, &group.findings[group.count].record->axes) == 0)
        group.count++;
    *rest = (span){rest->findings + group.count, rest->count - group.count};
    return group;
}

/* The sizes nearest to one of a series, itself included. */
static span neighbours_of(span series, size_t index) {
    const size_t count = series.count < MOST_NEIGHBOURS ? series.count : MOST_NEIGHBOURS;
    const size_t first = index < count / 2 ? 0 : index - count / 2;
    return (span){series.findings + (first + count > series.count ? series.count - count : first),
                  count};
}

/* How far a case lies below its neighbours, but no further than below an adjacent size: a real
 * change may step from one level to another, and the lower level is not noise. */
static double dip_at(span series, size_t index) {
    const sb_gate_finding *own = series.findings + index;
    if (series.count < FEWEST_NEIGHBOURS)
        return -own->change.middle;
    const double adjacent = fmax(own[index > 0 ? -1 : 1].change.middle,
                                 own[index + 1 < series.count ? 1 : -1].change.middle);
    return fmin(median_change(neighbours_of(series, index)), adjacent) - own->change.middle;
}

/* Noise sets a case below its neighbours as often as above them, whereas a regression lifts it
 * above them or lifts them all. So the dips measure the noise, with no regression hiding in it. */
static double measure_widening(span cases, double *dips) {
    size_t count = 0;
    while (cases.count > 0) {
        const span series = take(&cases, compare_series);
        for (size_t i = 0; i < series.count; i++) {
            dips[count] = dip_at(series, i) / spread(&series.findings[i]);
            count += dips[count] > 0;
        }
    }
    if (count < FEWEST_TO_WIDEN)
        return 1;
    sb_median(dips, count);
    return clamp(dips[(count - 1) * 9 / 10] / normal_quantile(0.05), 1, LARGEST_WIDENING);
}

static bool is_jittery(span neighbours) {
    size_t jittery = 0;
    for (size_t i = 0; i < neighbours.count; i++)
        jittery += neighbours.findings[i].jitter_ns > JITTERY_NS;
    return 3 * jittery > neighbours.count;
}

static double measure_wander(span cases, double *changes) {
    size_t count = 0;
    while (cases.count > 0) {
        const span series = take(&cases, compare_series);
        for (size_t i = 0; i < series.count; i++)
            if (is_jittery(neighbours_of(series, i)))
                changes[count++] = series.findings[i].change.middle;
    }
    if (count < FEWEST_TO_WIDEN)
        return 0;
    sb_median(changes, count);
    return sb_robust_deviation(changes, count);
}

static double allowed_shift(const tolerance *allowed, span neighbours, double ns) {
    const double most = is_jittery(neighbours) ? fmin(MOST_WANDER, MOST_WANDER_NS / ns) : 0;
    return fmax(allowed->model->shift, fmin(SHIFT_PER_WANDER * allowed->wander, most));
}

/* Neighbours average out each other's drift, but not the shift that they share. If they agree
 * that the change is real, the case's interval need not reach further towards 0 than theirs. */
static void consult(const tolerance *allowed, span neighbours, double shift, sb_interval *change) {
    for (size_t i = 0; i < neighbours.count; i++)
        allowed->spare[i] = spread(&neighbours.findings[i]);
    const double error = MEDIAN_INEFFICIENCY * sb_median(allowed->spare, neighbours.count) /
                         sqrt((double)neighbours.count);
    const double margin = allowed->z * allowed->widening * error + shift;
    const double theirs = median_change(neighbours);
    if (change->low <= 0 && theirs > margin)
        change->low = fmin(theirs, change->middle) - margin;
    if (change->high >= 0 && theirs < -margin)
        change->high = fmax(theirs, change->middle) + margin;
}

static void bound_series(const tolerance *allowed, span series) {
    for (size_t i = 0; i < series.count; i++) {
        sb_interval *change = &series.findings[i].change;
        const span neighbours = neighbours_of(series, i);
        const double largest_shift = allowed_shift(allowed, neighbours, series.findings[i].before);
        const double shift = clamp(median_change(neighbours), -largest_shift, largest_shift);
        const double margin = allowed->z * allowed->widening * spread(&series.findings[i]);
        change->low = change->middle - margin - fmax(shift, 0);
        change->high = change->middle + margin - fmin(shift, 0);
        if (neighbours.count >= FEWEST_NEIGHBOURS)
            consult(allowed, neighbours, largest_shift, change);
    }
}

/* Each algorithm has its own noise: one of many launches drifts more than a single kernel. */
static void bound_all(tolerance allowed, span cases) {
    const double overall = measure_widening(cases, allowed.spare);
    while (cases.count > 0) {
        span algo = take(&cases, compare_algos);
        allowed.widening = fmax(overall, measure_widening(algo, allowed.spare));
        allowed.wander = measure_wander(algo, allowed.spare);
        while (algo.count > 0)
            bound_series(&allowed, take(&algo, compare_series));
    }
}

static sb_gate_verdict verdict_of(const sb_gate_finding *finding, const sb_gate_rules *rules) {
    const sb_interval change = finding->change;
    const double moved_ns = fabs(finding->after * expm1(-change.middle));
    if (fabs(change.middle) <= log1p(rules->threshold) || moved_ns <= rules->floor_ns)
        return SB_GATE_SAME;
    if (change.middle > 0)
        return change.low > 0 ? SB_GATE_SLOWER : SB_GATE_UNCLEAR;
    return change.high < 0 ? SB_GATE_FASTER : SB_GATE_SAME;
}

/* 0 on the device's clock, 1 on the host's, 2 for a finding that compares no times. */
static size_t batch_of(const sb_gate_finding *finding) {
    return sb_compares_times(finding) ? sb_uses_host_clock(&finding->record->axes) : 2;
}

static int compare_findings(const void *left, const void *right) {
    const sb_gate_finding *a = left, *b = right;
    int order = SB_COMPARE(batch_of(a), batch_of(b));
    order = order ? order : compare_series(&a->record->axes, &b->record->axes);
    return order ? order : SB_COMPARE(a->record->axes.n, b->record->axes.n);
}

bool sb_judge_times(sb_gate *gate, sb_error *error) {
    size_t counts[3] = {0};
    for (size_t i = 0; i < gate->count; i++)
        counts[batch_of(&gate->findings[i])]++;
    const size_t timed = counts[0] + counts[1];
    if (timed == 0)
        return true;
    double *spare = calloc(timed, sizeof *spare);
    if (!spare)
        return SB_OUT_OF_MEMORY(error);
    qsort(gate->findings, gate->count, sizeof *gate->findings, compare_findings);
    const double z = normal_quantile(FALSE_ALARM_RATE / (double)timed);
    bound_all((tolerance){&DEVICE_CLOCK, spare, .z = z}, (span){gate->findings, counts[0]});
    bound_all((tolerance){&HOST_CLOCK, spare, .z = z},
              (span){gate->findings + counts[0], counts[1]});
    for (size_t i = 0; i < timed; i++)
        gate->findings[i].verdict = verdict_of(&gate->findings[i], &gate->rules);
    free(spare);
    return true;
}
