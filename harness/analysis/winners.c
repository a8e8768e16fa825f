/* Choosing the fastest at each size would let noise swap near-equal sorts back and forth. Instead a
 * sort pays for each size at which it is clearly behind, every change of winner has a price, and
 * the cheapest sequence of winners stands. Costs are in standard errors. */
#include "harness/analysis/winners.h"

#include "harness/analysis/estimate.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

static const double CLEAR = 2;
static const double PRICE_OF_CHANGE = 3.5;
static const double TIE_BREAK = 1e-3; /* puts a change where the lead changes sign */

/* The gap between two sorts wanders from size to size by more than their samples show. */
static const double DEVICE_SCATTER = 0.01, HOST_SCATTER = 0.03, MOST_SCATTER = 0.03;
static const double CLOSE_GAP = 0.15;
static const double TERTILE_IN_DEVIATIONS = 0.43; /* a third of normal values lie this near 0 */
enum { FEWEST_BENDS = 5 };

typedef struct search {
    const sb_comparison *comparison;
    uint64_t *sizes; /* at which a competitor was measured */
    size_t count;
    size_t *chosen; /* at each, the index of a curve */
    double scatter;
} search;

static size_t cheapest(const double *row, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (row[i] < row[best])
            best = i;
    return best;
}

void sb_choose_cheapest(double *costs, size_t steps, size_t choices, double price_of_change,
                        size_t *chosen) {
    /* Each cost becomes that of the cheapest sequence that ends there. */
    for (size_t step = 1; step < steps; step++) {
        double *row = costs + step * choices;
        const double *previous = row - choices;
        const double by_changing = previous[cheapest(previous, choices)] + price_of_change;
        for (size_t i = 0; i < choices; i++)
            row[i] += fmin(previous[i], by_changing);
    }
    for (size_t step = steps; step-- > 0;) {
        const double *row = costs + step * choices;
        const size_t best = cheapest(row, choices);
        const bool stays = step + 1 < steps && row[chosen[step + 1]] <= row[best] + price_of_change;
        chosen[step] = stays ? chosen[step + 1] : best;
    }
}

size_t sb_last_alike(const size_t *chosen, size_t steps, size_t first) {
    size_t last = first;
    while (last + 1 < steps && chosen[last + 1] == chosen[first])
        last++;
    return last;
}

uint64_t sb_where_lead_ends(uint64_t left, double before, uint64_t right, double after) {
    if (before <= 0)
        return left;
    const double size = (double)left + (double)(right - left) * before / (before - fmin(after, 0));
    const double unit = pow(10, fmax(floor(log10(size)) - 2, 0));
    return (uint64_t)fmin(fmax(floor(size / unit) * unit, (double)left), (double)(right - 1));
}

/* A size at which a sort only calls another belongs to that other. A dispatcher that still competes
 * is the exception: it stands for sorts that were not measured, and keeps all its sizes. */
static bool may_win(const sb_curve *curve, sb_point point) {
    return !curve->left_out && point.ns > 0 && (!point.calls || curve->dispatches);
}

static const sb_curve *leader_at(const sb_comparison *comparison, uint64_t size,
                                 const sb_curve *except, bool interpolated_too) {
    const sb_curve *fastest = NULL;
    double least = INFINITY;
    SB_EACH_CURVE (curve, comparison) {
        const sb_point point = sb_point_at(curve, size);
        if (curve != except && (point.measured || interpolated_too) && may_win(curve, point) &&
            point.ns < least) {
            fastest = curve;
            least = point.ns;
        }
    }
    return fastest;
}

const sb_curve *sb_fastest_at(const sb_comparison *comparison, uint64_t size,
                              const sb_curve *except) {
    return leader_at(comparison, size, except, false);
}

/* How far `a` trails `b`, as a logarithm; not a number unless both have a time. */
static double gap_at(const sb_curve *a, const sb_curve *b, uint64_t size) {
    const sb_point mine = sb_point_at(a, size), theirs = sb_point_at(b, size);
    if (mine.ns == 0 || theirs.ns == 0)
        return NAN;
    const bool call_the_same = mine.measured && theirs.measured && mine.record->calls &&
                               sb_compare_names(mine.record->calls, theirs.record->calls) == 0;
    return mine.calls == b || theirs.calls == a || call_the_same ? 0 : log(mine.ns / theirs.ns);
}

/* How far the gap between the two leaders, if they are close, strays from the line through its
 * values at the neighbouring sizes; scaled to the scatter of one gap. The leaders are picked at
 * an earlier size, lest the picking favour gaps that are small by luck. */
static double bend_at(const sb_comparison *comparison, const uint64_t *size) {
    const sb_curve *first = sb_fastest_at(comparison, size[-2], NULL);
    const sb_curve *second = sb_fastest_at(comparison, size[-2], first);
    if (!first || !second || fabs(gap_at(second, first, *size)) > CLOSE_GAP)
        return NAN;
    const double part =
        log((double)*size / (double)size[-1]) / log((double)size[1] / (double)size[-1]);
    const double line =
        (1 - part) * gap_at(second, first, size[-1]) + part * gap_at(second, first, size[1]);
    return fabs(gap_at(second, first, *size) - line) / sqrt(1 + pow(part, 2) + pow(1 - part, 2));
}

static double measure_scatter(const search *s, double *bends) {
    size_t count = 0;
    for (size_t i = 2; i + 1 < s->count; i++) {
        bends[count] = bend_at(s->comparison, s->sizes + i);
        if (!isnan(bends[count]))
            count++;
    }
    if (count < FEWEST_BENDS)
        return 0;
    sb_median(bends, count);
    /* A low quantile, since the larger bends are the steps of real curves. */
    return fmin(bends[count / 3] / TERTILE_IN_DEVIATIONS, MOST_SCATTER);
}

/* The same gap, in standard errors. */
static double deficit(const search *s, const sb_curve *a, const sb_curve *b, uint64_t size) {
    const bool on_host =
        sb_uses_host_clock(&a->record->axes) || sb_uses_host_clock(&b->record->axes);
    const double scatter = fmax(s->scatter, on_host ? HOST_SCATTER : DEVICE_SCATTER);
    const double sampling = hypot(sb_point_at(a, size).error, sb_point_at(b, size).error);
    return gap_at(a, b, size) / hypot(sampling, scatter);
}

/* Each is held against both leaders, so that a noisy first shelters nobody from a steady second. */
static void fill_costs(const search *s, uint64_t size, double *costs) {
    const sb_curve *first = leader_at(s->comparison, size, NULL, true);
    const sb_curve *second = leader_at(s->comparison, size, first, true);
    SB_EACH_CURVE (curve, s->comparison) {
        const sb_point point = sb_point_at(curve, size);
        const double behind =
            fmax(deficit(s, curve, first, size), deficit(s, curve, second ? second : first, size));
        *costs++ = may_win(curve, point) ? fmax(behind - CLEAR, 0) + TIE_BREAK * behind : INFINITY;
    }
}

/* No range is won by interpolation. If a winner was not measured throughout its range, and is the
 * fastest at no size where it was, the range goes to the sorts that are. */
static void demand_measurements(search *s) {
    const sb_curve *curves = s->comparison->curves;
    for (size_t first = 0, last; first < s->count; first = last + 1) {
        last = sb_last_alike(s->chosen, s->count, first);
        const sb_curve *winner = &curves[s->chosen[first]];
        bool throughout = true, leads = false;
        for (size_t i = first; i <= last; i++) {
            throughout &= sb_point_at(winner, s->sizes[i]).measured;
            leads |= sb_fastest_at(s->comparison, s->sizes[i], NULL) == winner;
        }
        for (size_t i = first; !throughout && !leads && i <= last; i++)
            s->chosen[i] = (size_t)(sb_fastest_at(s->comparison, s->sizes[i], NULL) - curves);
    }
}

static void add_size(const search *s, sb_win *range, uint64_t size) {
    range->first = range->first ? range->first : size;
    range->last = range->crossover = range->low = range->high = size;
    const sb_curve *rival = sb_fastest_at(s->comparison, size, range->winner);
    if (!rival)
        return;
    const double lead = exp(gap_at(rival, range->winner, size));
    range->lead = fmax(range->lead, lead);
    if (deficit(s, range->winner, rival, size) > CLEAR && 1 / lead > range->behind_by) {
        range->behind_by = 1 / lead;
        range->behind_at = size;
    }
}

static sb_win describe_range(const search *s, size_t first, size_t last) {
    sb_win range = {&s->comparison->curves[s->chosen[first]], .ending = SB_ENDS_WITH_DATA};
    for (size_t i = first; i <= last; i++)
        if (sb_point_at(range.winner, s->sizes[i]).measured)
            add_size(s, &range, s->sizes[i]);
    SB_EACH_CURVE (rival, s->comparison) {
        bool keeps_up = !range.tied && rival != range.winner;
        for (size_t i = first; keeps_up && i <= last; i++)
            keeps_up = may_win(rival, sb_point_at(rival, s->sizes[i])) &&
                       deficit(s, rival, range.winner, s->sizes[i]) <= CLEAR;
        range.tied = keeps_up ? rival : range.tied;
    }
    return range;
}

/* Walks from `start` towards `stop` until `loser` is clearly behind, or has no time. */
static uint64_t first_clear_size(const search *s, const sb_curve *loser, const sb_curve *winner,
                                 size_t start, size_t stop) {
    while (start != stop && deficit(s, loser, winner, s->sizes[start]) <= CLEAR)
        start = start < stop ? start + 1 : start - 1;
    return s->sizes[start];
}

/* A sort's own limit, as against a size that the sweep or the machine left out. A sort that hands
 * a size to another has reached the limit of its own kernels. */
static bool is_limit(sb_point point) {
    const sb_case_record *record = point.record;
    if (!record || record->status != SB_CASE_SKIPPED)
        return point.calls != NULL;
    return !record->detail ||
           fnmatch("*@(too slow|name the size|memory|NaN)*", record->detail, FNM_EXTMATCH) != 0;
}

/* `range` covers the steps from `first` to `edge`, and the next those up to `last`. */
static void place_boundary(const search *s, sb_win *range, size_t first, size_t edge, size_t last) {
    const sb_curve *below = range[0].winner, *above = range[1].winner;
    const uint64_t left = s->sizes[edge], right = s->sizes[edge + 1];
    const sb_point early = sb_point_at(above, left), late = sb_point_at(below, right);
    if (!may_win(above, early) || !may_win(below, late)) {
        range->ending =
            is_limit(may_win(below, late) ? early : late) ? SB_ENDS_AT_LIMIT : SB_ENDS_UNMEASURED;
        range->high = range[1].first;
        return;
    }
    range->ending = SB_ENDS_OVERTAKEN;
    range->crossover = sb_where_lead_ends(left, early.ns - sb_point_at(below, left).ns, right,
                                          sb_point_at(above, right).ns - late.ns);
    range->low = first_clear_size(s, above, below, edge, first);
    range->high = first_clear_size(s, below, above, edge + 1, last);
}

static void choose_winners(search *s, double *costs, sb_winners *winners) {
    const sb_comparison *comparison = s->comparison;
    for (size_t i = 0; i < comparison->size_count; i++)
        if (sb_fastest_at(comparison, comparison->sizes[i], NULL))
            s->sizes[s->count++] = comparison->sizes[i];
    s->scatter = measure_scatter(s, costs);
    for (size_t step = 0; step < s->count; step++)
        fill_costs(s, s->sizes[step], costs + step * comparison->curve_count);
    sb_choose_cheapest(costs, s->count, comparison->curve_count, PRICE_OF_CHANGE, s->chosen);
    demand_measurements(s);
    for (size_t first = 0, before = 0, last; first < s->count; before = first, first = last + 1) {
        last = sb_last_alike(s->chosen, s->count, first);
        sb_win *range = &winners->ranges[winners->count++];
        *range = describe_range(s, first, last);
        if (first > 0)
            place_boundary(s, range - 1, before, first - 1, last);
    }
}

bool sb_find_winners(const sb_comparison *comparison, sb_winners *winners, sb_error *error) {
    const size_t most = comparison->size_count;
    *winners = (sb_winners){comparison, calloc(most, sizeof(sb_win)), 0};
    search s = {comparison, calloc(most, sizeof(uint64_t)), 0, calloc(most, sizeof(size_t)), 0};
    double *costs = calloc(most, comparison->curve_count * sizeof *costs);
    const bool ok = winners->ranges && s.sizes && s.chosen && costs;
    if (ok)
        choose_winners(&s, costs, winners);
    free(s.sizes);
    free(s.chosen);
    free(costs);
    return ok || SB_OUT_OF_MEMORY(error);
}
