/* Choosing the fastest at each size would let noise swap near-equal algorithms back and forth.
 * Instead an algorithm pays for each size at which it is clearly behind, every change of winner
 * has a price, and the cheapest sequence of winners stands. Costs are in standard errors. */
#include "harness/analysis/winners.h"

#include "harness/analysis/estimate.h"

#include <math.h>
#include <stdlib.h>

bool sb_path_create(sb_path *path, size_t steps, size_t choices, sb_error *error) {
    *path = (sb_path){steps, choices, calloc(steps, choices * sizeof(double)),
                      calloc(steps, sizeof(size_t))};
    return (path->costs && path->chosen) || SB_OUT_OF_MEMORY(error);
}

static size_t cheapest(const double *row, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (row[i] < row[best])
            best = i;
    return best;
}

void sb_path_choose(sb_path *path, double price_of_change) {
    const size_t width = path->choices;
    /* Each cost becomes that of the cheapest sequence that ends there. */
    for (size_t step = 1; step < path->steps; step++) {
        double *row = path->costs + step * width;
        const double *previous = row - width;
        const double by_changing = previous[cheapest(previous, width)] + price_of_change;
        for (size_t i = 0; i < width; i++)
            row[i] += fmin(previous[i], by_changing);
    }
    size_t choice = cheapest(path->costs + (path->steps - 1) * width, width);
    for (size_t step = path->steps; step-- > 0;) {
        const double *row = path->costs + step * width;
        const size_t best = cheapest(row, width);
        if (row[best] + price_of_change < row[choice])
            choice = best;
        path->chosen[step] = choice;
    }
}

size_t sb_path_stretch(const sb_path *path, size_t first) {
    size_t last = first;
    while (last + 1 < path->steps && path->chosen[last + 1] == path->chosen[first])
        last++;
    return last;
}

void sb_path_free(sb_path *path) {
    free(path->costs);
    free(path->chosen);
}

static const double CLEAR = 2;
static const double PRICE_OF_CHANGE = 3.5;
static const double TIE_BREAK = 1e-3; /* puts a change where the lead changes sign */

/* The gap between two algorithms wanders from size to size by more than their samples show. */
static const double DEVICE_SCATTER = 0.01, HOST_SCATTER = 0.03, MOST_SCATTER = 0.03;
static const double CLOSE_GAP = 0.15;
static const double TERTILE_IN_DEVIATIONS = 0.43; /* a third of normal values lie this near 0 */
enum { FEWEST_BENDS = 5 };

typedef struct noise_level {
    const sb_comparison *comparison;
    double scatter;
} noise_level;

/* How far `a` trails `b`, as a logarithm; not a number unless both have a time. */
static double gap_at(const sb_curve *a, const sb_curve *b, uint64_t size) {
    const double mine = sb_point_at(a, size).ns, theirs = sb_point_at(b, size).ns;
    return mine > 0 && theirs > 0 ? log(mine / theirs) : NAN;
}

/* How far the gap between the two leaders, if they are close, strays from the line through its
 * values at the neighbouring sizes; scaled to the scatter of one gap. The leaders are picked at
 * an earlier size, lest the picking favour gaps that are small by luck. */
static double bend_at(const sb_comparison *comparison, const uint64_t *size) {
    const sb_curve *first = sb_fastest_at(comparison, size[-2], NULL);
    const sb_curve *second = sb_fastest_at(comparison, size[-2], first);
    if (!second || fabs(gap_at(second, first, *size)) > CLOSE_GAP)
        return NAN;
    const double part =
        log((double)*size / (double)size[-1]) / log((double)size[1] / (double)size[-1]);
    const double line =
        (1 - part) * gap_at(second, first, size[-1]) + part * gap_at(second, first, size[1]);
    return fabs(gap_at(second, first, *size) - line) / sqrt(1 + pow(part, 2) + pow(1 - part, 2));
}

static double measure_scatter(const sb_comparison *comparison, double *bends) {
    size_t count = 0;
    for (size_t i = 2; i + 1 < comparison->size_count; i++) {
        bends[count] = bend_at(comparison, comparison->sizes + i);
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
static double deficit(const noise_level *noise, const sb_curve *a, const sb_curve *b,
                      uint64_t size) {
    const bool on_host =
        sb_uses_host_clock(&a->record->axes) || sb_uses_host_clock(&b->record->axes);
    const double scatter = fmax(noise->scatter, on_host ? HOST_SCATTER : DEVICE_SCATTER);
    const double sampling = hypot(sb_point_at(a, size).error, sb_point_at(b, size).error);
    return gap_at(a, b, size) / hypot(sampling, scatter);
}

/* Each is held against both leaders, so that a noisy first shelters nobody from a steady second. */
static void fill_costs(const noise_level *noise, uint64_t size, double *costs) {
    const sb_curve *first = sb_fastest_at(noise->comparison, size, NULL);
    const sb_curve *second = sb_fastest_at(noise->comparison, size, first);
    for (size_t i = 0; i < noise->comparison->curve_count; i++) {
        const sb_curve *curve = &noise->comparison->curves[i];
        const double behind = fmax(deficit(noise, curve, first, size),
                                   deficit(noise, curve, second ? second : first, size));
        const bool runs = sb_competes(curve) && !isnan(behind);
        costs[i] = runs ? fmax(behind - CLEAR, 0) + TIE_BREAK * behind : INFINITY;
    }
}

static bool keeps_up(const noise_level *noise, const sb_curve *rival, const sb_curve *winner,
                     size_t first, size_t last) {
    for (size_t i = first; i <= last; i++)
        if (!(deficit(noise, rival, winner, noise->comparison->sizes[i]) <= CLEAR))
            return false;
    return true;
}

static void note_margin(const noise_level *noise, sb_win *range, uint64_t size) {
    const sb_curve *rival = sb_fastest_at(noise->comparison, size, range->winner);
    if (!rival)
        return;
    const double lead = exp(gap_at(rival, range->winner, size));
    range->lead = fmax(range->lead, lead);
    if (deficit(noise, range->winner, rival, size) > CLEAR && 1 / lead > range->behind_by) {
        range->behind_by = 1 / lead;
        range->behind_at = size;
    }
}

static sb_win describe_range(const noise_level *noise, const sb_curve *winner, size_t first,
                             size_t last) {
    const sb_comparison *comparison = noise->comparison;
    const uint64_t end = comparison->sizes[last];
    sb_win range = {winner,     comparison->sizes[first], end, SB_ENDS_WITH_DATA, .low = end,
                    .high = end};
    for (size_t i = first; i <= last; i++)
        note_margin(noise, &range, comparison->sizes[i]);
    for (size_t i = 0; !range.tied && i < comparison->curve_count; i++) {
        const sb_curve *rival = &comparison->curves[i];
        if (rival != winner && sb_competes(rival) && keeps_up(noise, rival, winner, first, last))
            range.tied = rival;
    }
    return range;
}

/* Walks from `start` towards `stop` until `loser` is clearly behind, or has no time. */
static uint64_t first_clear_size(const noise_level *noise, const sb_curve *loser,
                                 const sb_curve *winner, const uint64_t *start,
                                 const uint64_t *stop) {
    while (start != stop && deficit(noise, loser, winner, *start) <= CLEAR)
        start += start < stop ? 1 : -1;
    return *start;
}

/* `edge` is the last measured size of the range that ends, and `first` its first. */
static void place_boundary(const noise_level *noise, sb_win *range, const uint64_t *first,
                           const uint64_t *edge, const uint64_t *last_of_next) {
    const sb_curve *below = range[0].winner, *above = range[1].winner;
    const sb_point early = sb_point_at(above, edge[0]), late = sb_point_at(below, edge[1]);
    range->high = edge[1];
    if (early.ns > 0 && late.ns > 0) {
        range->ending = SB_ENDS_OVERTAKEN;
        range->to = sb_where_lead_ends(edge[0], early.ns - sb_point_at(below, edge[0]).ns, edge[1],
                                       sb_point_at(above, edge[1]).ns - late.ns);
        range->low = first_clear_size(noise, above, below, edge, first);
        range->high = first_clear_size(noise, below, above, edge + 1, last_of_next);
    } else {
        range->ending =
            (late.ns == 0 ? late : early).record ? SB_ENDS_AT_LIMIT : SB_ENDS_UNMEASURED;
    }
    range[1].from = range->to + 1;
}

static void list_ranges(const noise_level *noise, const sb_path *path, sb_winners *winners) {
    const sb_comparison *comparison = noise->comparison;
    for (size_t first = 0, previous = 0, last; first < path->steps;
         previous = first, first = last + 1) {
        last = sb_path_stretch(path, first);
        sb_win *range = &winners->ranges[winners->count++];
        *range = describe_range(noise, &comparison->curves[path->chosen[first]], first, last);
        if (first > 0)
            place_boundary(noise, range - 1, comparison->sizes + previous,
                           comparison->sizes + first - 1, comparison->sizes + last);
    }
}

bool sb_find_winners(const sb_comparison *comparison, sb_winners *winners, sb_error *error) {
    sb_path path;
    *winners = (sb_winners){comparison, calloc(comparison->size_count, sizeof(sb_win)), 0};
    const bool ok = sb_path_create(&path, comparison->size_count, comparison->curve_count, error) &&
                    (winners->ranges || SB_OUT_OF_MEMORY(error));
    if (ok) {
        const noise_level noise = {comparison, measure_scatter(comparison, path.costs)};
        for (size_t step = 0; step < path.steps; step++)
            fill_costs(&noise, comparison->sizes[step], path.costs + step * path.choices);
        sb_path_choose(&path, PRICE_OF_CHANGE);
        list_ranges(&noise, &path, winners);
    }
    sb_path_free(&path);
    return ok;
}
