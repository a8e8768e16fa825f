/* Two runs of one program differ in three ways: by sampling error, by a drift of each case's own
 * (its buffers land elsewhere), and by a shift that many cases share (clocks, temperature). A
 * change is real when it passes all three, alone or together with the sizes around it. */
#include "harness/analysis/gate/significance.h"

#include <math.h>
#include <stdlib.h>

typedef struct clock_model {
    double drift, drift_ns; /* of one case in one process: a fraction of its time, and a constant */
    double largest_shift;
} clock_model;

static const clock_model DEVICE_CLOCK = {.drift = 0.0035, .drift_ns = 70, .largest_shift = 0.02};
static const clock_model HOST_CLOCK = {.drift = 0.03, .drift_ns = 70, .largest_shift = 0.10};

static const double FALSE_ALARM_RATE = 0.01; /* of a whole gate, before the threshold has its say */
static const double LARGEST_WIDENING = 4;    /* so that no scatter can hide a gross slowdown */
static const double MEDIAN_INEFFICIENCY = 1.25;
enum { FEWEST_TO_WIDEN = 10, FEWEST_NEIGHBOURS = 3, MOST_NEIGHBOURS = 9 };

/* Findings on one clock, ordered by algorithm, workload and size. */
typedef struct batch {
    sb_gate_finding *findings;
    size_t count;
    const clock_model *model;
    double *spare;   /* room for twice `count` numbers */
    double z;        /* standard errors that a real change must pass */
    double shift;    /* the part of the typical change that a process may cause */
    double widening; /* how much noisier than the model these runs are */
} batch;

static const clock_model *clock_of(const sb_axes *axes) {
    return sb_uses_host_clock(axes) ? &HOST_CLOCK : &DEVICE_CLOCK;
}

double sb_expected_drift(const sb_axes *axes, sb_estimate time) {
    const clock_model *model = clock_of(axes);
    return hypot(model->drift, model->drift_ns / time.ns) / sqrt((double)time.runs);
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

static double median_change(const sb_gate_finding *findings, size_t count, double *spare) {
    for (size_t i = 0; i < count; i++)
        spare[i] = findings[i].change.middle;
    return sb_median(spare, count);
}

static int compare_algos(const sb_axes *a, const sb_axes *b) {
    const int order = sb_compare_names(a->algo, b->algo);
    return order ? order : sb_compare_names(a->backend, b->backend);
}

static int compare_series(const sb_axes *a, const sb_axes *b) {
    const int order = compare_algos(a, b);
    return order ? order : sb_compare_workloads(a, b);
}

static size_t end_of_group(const batch *all, size_t first,
                           int (*compare)(const sb_axes *, const sb_axes *)) {
    size_t end = first + 1;
    while (end < all->count &&
           compare(&all->findings[first].record->axes, &all->findings[end].record->axes) == 0)
        end++;
    return end;
}

/* Noise is as likely to speed a case up as to slow it, and a regression speeds up none. So the
 * cases that came out faster measure the noise without a regression hiding in it. An algorithm
 * that became faster throughout is measured from its own new level. */
static double measure_widening(const batch *all) {
    double *gains = all->spare + all->count;
    size_t count = 0;
    for (size_t first = 0, end; first < all->count; first = end) {
        end = end_of_group(all, first, compare_algos);
        const double level =
            fmin(median_change(all->findings + first, end - first, all->spare), all->shift);
        for (const sb_gate_finding *each = all->findings + first; each < all->findings + end;
             each++)
            if (each->change.middle < level)
                gains[count++] = (level - each->change.middle) / spread(each);
    }
    if (count < FEWEST_TO_WIDEN)
        return 1;
    sb_median(gains, count);
    return clamp(gains[count * 4 / 5] / normal_quantile(0.1), 1, LARGEST_WIDENING);
}

/* Neighbours average out each other's drift, but not the shift that they share. If they agree
 * that the change is real, the case's interval need not reach further towards 0 than theirs. */
static void consult_neighbours(const batch *all, const sb_gate_finding *neighbours, size_t count,
                               sb_interval *change) {
    const double theirs = median_change(neighbours, count, all->spare);
    for (size_t i = 0; i < count; i++)
        all->spare[i] = spread(&neighbours[i]);
    const double error = MEDIAN_INEFFICIENCY * sb_median(all->spare, count) / sqrt((double)count);
    const double margin = all->z * all->widening * error + all->model->largest_shift;
    if (change->low <= 0 && theirs > margin)
        change->low = fmin(theirs, change->middle) - margin;
    if (change->high >= 0 && theirs < -margin)
        change->high = fmax(theirs, change->middle) + margin;
}

static void bound_series(const batch *all, sb_gate_finding *series, size_t count) {
    const size_t window = count < MOST_NEIGHBOURS ? count : MOST_NEIGHBOURS;
    for (size_t i = 0; i < count; i++) {
        sb_interval *change = &series[i].change;
        const double margin = all->z * all->widening * spread(&series[i]);
        change->low = change->middle - margin - fmax(all->shift, 0);
        change->high = change->middle + margin - fmin(all->shift, 0);
        const size_t centred = i < window / 2 ? 0 : i - window / 2;
        if (window >= FEWEST_NEIGHBOURS)
            consult_neighbours(all, series + (centred + window > count ? count - window : centred),
                               window, change);
    }
}

static void bound_batch(batch *all) {
    const double largest = all->model->largest_shift;
    all->shift = clamp(median_change(all->findings, all->count, all->spare), -largest, largest);
    all->widening = measure_widening(all);
    for (size_t first = 0, end; first < all->count; first = end) {
        end = end_of_group(all, first, compare_series);
        bound_series(all, all->findings + first, end - first);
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
    double *spare = calloc(2 * timed, sizeof *spare);
    if (!spare)
        return SB_OUT_OF_MEMORY(error);
    qsort(gate->findings, gate->count, sizeof *gate->findings, compare_findings);
    const double z = normal_quantile(FALSE_ALARM_RATE / (double)timed);
    bound_batch(&(batch){gate->findings, counts[0], &DEVICE_CLOCK, spare, .z = z});
    bound_batch(&(batch){gate->findings + counts[0], counts[1], &HOST_CLOCK, spare, .z = z});
    for (size_t i = 0; i < timed; i++)
        gate->findings[i].verdict = verdict_of(&gate->findings[i], &gate->rules);
    free(spare);
    return true;
}
