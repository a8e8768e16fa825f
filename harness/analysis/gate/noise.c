/* Decides which changes of time are real. Two runs of one program differ by more than their samples
 * suggest, so a case's standard error also takes in the drift between processes. That is read from
 * the two files, since noise sets a case apart from both of its neighbours, whereas a slower kernel
 * moves neighbouring sizes together. A case is slower if its change passes the threshold, and its
 * whole interval passes half of it. docs/gates.md has the rates that this gives. */
#include "harness/analysis/gate/gate.h"

#include <math.h>
#include <stdlib.h>

static const double FALSE_ALARMS = 0.001; /* the chance of one in a whole gate */

/* What the files cannot show. A sort of many launches has jittery samples, and from one process to
 * the next the cost of those launches moves, at many sizes together, by about twice that jitter.
 * Other work on a shared host can slow a whole stretch of a run by half. */
static const double JITTERS_SHARED = 2, HOST_DRIFT = 0.15;

/* No more drift than this is believed, or an uneven slowdown could pass for noise. */
static const double MOST_DRIFT = 0.03, MOST_DRIFT_NS = 1000;

/* Of the normal distribution: its 95% interval, and the median distance from one value to the
 * nearer of two others. */
static const double Z_OF_95 = 1.96, TO_NEARER_OF_TWO = 0.546;
enum { FEWEST_FOR_DRIFT = 5 };

/* Findings that lie together: they are ordered by clock, sort, workload and size. */
typedef struct span {
    sb_gate_finding *first, *end;
} span;

/* A standard deviation, as a fraction of the time and as a time. The larger counts. */
typedef struct drift {
    double fraction, ns;
} drift;

/* The z that a normal variable exceeds with the given chance. */
static double normal_quantile(double chance) {
    double low = 0, high = 10;
    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > chance ? &low : &high) = middle;
    }
    return high;
}

static double to_nearer_neighbour(span cases, const sb_gate_finding *own) {
    const sb_gate_finding *left = own > cases.first ? own - 1 : own + 1;
    const sb_gate_finding *right = own + 1 < cases.end ? own + 1 : own - 1;
    return fmin(fabs(own->change.middle - left->change.middle),
                fabs(own->change.middle - right->change.middle));
}

/* The longer half of the cases gives the fraction, and the shorter half the time. `spare` has room
 * for a number for each. */
static drift measure_drift(span cases, double *spare) {
    const size_t count = (size_t)(cases.end - cases.first);
    if (count < FEWEST_FOR_DRIFT)
        return (drift){0};
    for (size_t i = 0; i < count; i++)
        spare[i] = cases.first[i].before;
    const double middle_ns = sb_median(spare, count);
    size_t longer = 0, shorter = count;
    for (const sb_gate_finding *each = cases.first; each < cases.end; each++) {
        const double distance = to_nearer_neighbour(cases, each) / TO_NEARER_OF_TWO;
        if (each->before >= middle_ns)
            spare[longer++] = distance;
        else
            spare[--shorter] = distance * each->before;
    }
    return (drift){fmin(sb_median(spare, longer), MOST_DRIFT),
                   fmin(sb_median(spare + shorter, count - shorter), MOST_DRIFT_NS)};
}

/* The standard deviation of a sort's changes; infinite if there are too few to tell. */
static double unevenness(span sort) {
    const double count = (double)(sort.end - sort.first);
    double mean = 0, squares = 0;
    for (const sb_gate_finding *each = sort.first; each < sort.end; each++)
        mean += each->change.middle / count;
    for (const sb_gate_finding *each = sort.first; each < sort.end; each++)
        squares += pow(each->change.middle - mean, 2);
    return count < FEWEST_FOR_DRIFT ? INFINITY : sqrt(squares / (count - 1));
}

/* A few samples can miss the jitter, so the neighbours' counts too. A cost that moves weighs more
 * on some sizes than on others, so it cannot explain a change that is even across them. */
static double shared_drift(span sort, const sb_gate_finding *own, double uneven) {
    double jitter_ns = own->noise.jitter_ns;
    if (own > sort.first)
        jitter_ns = fmax(jitter_ns, own[-1].noise.jitter_ns);
    if (own + 1 < sort.end)
        jitter_ns = fmax(jitter_ns, own[1].noise.jitter_ns);
    const double on_device = fmin(JITTERS_SHARED * jitter_ns, MOST_DRIFT_NS) / own->before;
    return own->noise.on_host ? HOST_DRIFT
                              : fmin(on_device, uneven * sqrt((double)own->noise.runs));
}

static bool passes_floor(const sb_gate_finding *finding, double change,
                         const sb_gate_rules *rules) {
    return fabs(finding->before * expm1(change)) > rules->floor_ns;
}

/* The timer's step is no random error: it can add one whole step, and no more. */
static bool is_real(const sb_gate_finding *finding, double change, double margin,
                    const sb_gate_rules *rules) {
    const double least = log1p(rules->threshold);
    return change > least && change - margin - finding->noise.step > least / 2;
}

static void judge(sb_gate_finding *finding, drift own, double shared, double z,
                  const sb_gate_rules *rules) {
    const sb_gate_noise *noise = &finding->noise;
    const double change = finding->change.middle, root_of_runs = sqrt((double)noise->runs);
    const double drifting = noise->on_host ? 0 : fmax(own.fraction, own.ns / finding->before);
    const double error = hypot(fmax(noise->error, drifting), shared / root_of_runs);
    const double error_of_run = hypot(fmax(noise->error_of_run, drifting * root_of_runs), shared);
    const double reach = z * error + noise->step, worst = change + noise->to_worst_run;
    finding->change = (sb_interval){change - reach, change, change + reach};

    const bool matters = passes_floor(finding, change, rules);
    if (matters && is_real(finding, change, z * error, rules)) {
        finding->verdict = SB_GATE_SLOWER;
    } else if (passes_floor(finding, worst, rules) &&
               is_real(finding, worst, z * error_of_run, rules)) {
        finding->verdict = SB_GATE_DISAGREES;
        finding->reason = "the runs disagree, and one of NEW's is slower than most of BASE's";
    } else if (matters && change > log1p(rules->threshold)) {
        finding->verdict = SB_GATE_UNCLEAR;
    } else if (is_real(finding, change, Z_OF_95 * error, rules)) {
        finding->verdict = SB_GATE_UNDER_FLOOR;
    } else {
        const bool faster = matters && is_real(finding, -change, z * error, rules);
        finding->verdict = faster ? SB_GATE_FASTER : SB_GATE_SAME;
    }
}

/* Only a sort's first alarm can be a false alarm of the gate. After it, the sort's unclear cases
 * are held to an ordinary 95% interval, and on a device nothing is put down to a shared drift. */
static void judge_sort(span sort, drift of_all, double z, const sb_gate_rules *rules,
                       double *spare) {
    drift own = measure_drift(sort, spare);
    own = (drift){fmax(own.fraction, of_all.fraction), fmax(own.ns, of_all.ns)};
    const double uneven = unevenness(sort);
    bool is_slower = false;
    for (sb_gate_finding *each = sort.first; each < sort.end; each++) {
        judge(each, own, shared_drift(sort, each, uneven), z, rules);
        is_slower |= each->verdict == SB_GATE_SLOWER;
    }
    for (sb_gate_finding *each = sort.first; is_slower && each < sort.end; each++)
        if (each->verdict == SB_GATE_UNCLEAR)
            judge(each, own, each->noise.on_host ? HOST_DRIFT : 0, Z_OF_95, rules);
}

/* 0 on the device's clock, 1 on the host's, 2 for a finding that compares no times. */
static int clock_of(const sb_gate_finding *finding) {
    return finding->reason || finding->count ? 2 : finding->noise.on_host;
}

static int compare_sorts(const sb_gate_finding *a, const sb_gate_finding *b) {
    int order = SB_COMPARE(clock_of(a), clock_of(b));
    order = order ? order : sb_compare_names(a->record->axes.algo, b->record->axes.algo);
    return order ? order : sb_compare_names(a->record->axes.backend, b->record->axes.backend);
}

static int compare_findings(const void *left, const void *right) {
    const sb_gate_finding *a = left, *b = right;
    const int order = compare_sorts(a, b);
    return order ? order : sb_compare_axes(&a->record->axes, &b->record->axes);
}

bool sb_judge_times(sb_gate *gate, sb_error *error) {
    qsort(gate->findings, gate->count, sizeof *gate->findings, compare_findings);
    size_t on_device = 0, timed = 0;
    for (; timed < gate->count && clock_of(&gate->findings[timed]) < 2; timed++)
        on_device += clock_of(&gate->findings[timed]) == 0;
    if (timed == 0)
        return true;
    double *spare = calloc(timed, sizeof *spare);
    if (!spare)
        return SB_OUT_OF_MEMORY(error);
    const double z = normal_quantile(FALSE_ALARMS / (double)timed); /* Bonferroni's correction */
    const drift of_all = measure_drift((span){gate->findings, gate->findings + on_device}, spare);
    const sb_gate_finding *end = gate->findings + timed;
    for (span sort = {gate->findings, gate->findings}; sort.first < end; sort.first = sort.end) {
        while (sort.end < end && compare_sorts(sort.first, sort.end) == 0)
            sort.end++;
        judge_sort(sort, of_all, z, &gate->rules, spare);
    }
    free(spare);
    return true;
}
