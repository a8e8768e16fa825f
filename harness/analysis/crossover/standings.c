/* Choosing the fastest at each size would let noise swap near-equal algorithms back and forth.
 * Instead an algorithm pays for each size at which it is clearly behind, every change of winner
 * has a price, and the cheapest sequence of winners stands. Costs are in standard errors. */
#include "harness/analysis/crossover/standings.h"

#include "harness/analysis/crossover/path.h"
#include "harness/analysis/estimate.h"

#include <math.h>
#include <stdlib.h>

static const double CLEAR = 2;
static const double PRICE_OF_CHANGE = 3.5;
static const double TIE_BREAK = 1e-3; /* puts a change where the lead changes sign */

/* The gap between two algorithms wanders from size to size by more than their samples show. */
static const double DEVICE_SCATTER = 0.01, HOST_SCATTER = 0.03, MOST_SCATTER = 0.03;
static const double CLOSE_GAP = 0.15;
static const double TERTILE_IN_DEVIATIONS = 0.43; /* a third of normal values lie this near 0 */
enum { FEWEST_BENDS = 5 };

typedef struct referee {
    const sb_contest *contest;
    double scatter;
} referee;

/* How far `a` trails `b`, as a logarithm; not a number unless both have a time. */
static double gap_at(const sb_curve *a, const sb_curve *b, uint64_t size) {
    const double mine = sb_point_at(a, size).ns, theirs = sb_point_at(b, size).ns;
    return mine > 0 && theirs > 0 ? log(mine / theirs) : NAN;
}

/* How far the gap between the two leaders, if they are close, strays from the line through its
 * values at the neighbouring sizes; scaled to the scatter of one gap. The leaders are picked at
 * an earlier size, lest the picking favour gaps that are small by luck. */
static double bend_at(const sb_contest *contest, const uint64_t *size) {
    const sb_curve *first = sb_fastest_at(contest, size[-2], NULL);
    const sb_curve *second = sb_fastest_at(contest, size[-2], first);
    if (!second || fabs(gap_at(second, first, *size)) > CLOSE_GAP)
        return NAN;
    const double part =
        log((double)*size / (double)size[-1]) / log((double)size[1] / (double)size[-1]);
    const double line =
        (1 - part) * gap_at(second, first, size[-1]) + part * gap_at(second, first, size[1]);
    return fabs(gap_at(second, first, *size) - line) / sqrt(1 + pow(part, 2) + pow(1 - part, 2));
}

static double measure_scatter(const sb_contest *contest, double *bends) {
    size_t count = 0;
    for (size_t i = 2; i + 1 < contest->size_count; i++) {
        bends[count] = bend_at(contest, contest->sizes + i);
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
static double deficit(const referee *judge, const sb_curve *a, const sb_curve *b, uint64_t size) {
    const bool on_host =
        sb_uses_host_clock(&a->record->axes) || sb_uses_host_clock(&b->record->axes);
    const double scatter = fmax(judge->scatter, on_host ? HOST_SCATTER : DEVICE_SCATTER);
    const double sampling = hypot(sb_point_at(a, size).error, sb_point_at(b, size).error);
    return gap_at(a, b, size) / hypot(sampling, scatter);
}

/* Each is held against both leaders, so that a noisy first shelters nobody from a steady second. */
static void fill_costs(const referee *judge, uint64_t size, double *costs) {
    const sb_curve *first = sb_fastest_at(judge->contest, size, NULL);
    const sb_curve *second = sb_fastest_at(judge->contest, size, first);
    for (size_t i = 0; i < judge->contest->curve_count; i++) {
        const sb_curve *curve = &judge->contest->curves[i];
        const double behind = fmax(deficit(judge, curve, first, size),
                                   deficit(judge, curve, second ? second : first, size));
        const bool runs = sb_competes(curve) && !isnan(behind);
        costs[i] = runs ? fmax(behind - CLEAR, 0) + TIE_BREAK * behind : INFINITY;
    }
}

static bool keeps_up(const referee *judge, const sb_curve *rival, const sb_curve *winner,
                     size_t first, size_t last) {
    for (size_t i = first; i <= last; i++)
        if (!(deficit(judge, rival, winner, judge->contest->sizes[i]) <= CLEAR))
            return false;
    return true;
}

static void note_margin(const referee *judge, sb_reign *reign, uint64_t size) {
    const sb_curve *rival = sb_fastest_at(judge->contest, size, reign->winner);
    if (!rival)
        return;
    const double lead = exp(gap_at(rival, reign->winner, size));
    reign->lead = fmax(reign->lead, lead);
    if (deficit(judge, reign->winner, rival, size) > CLEAR && 1 / lead > reign->lapse) {
        reign->lapse = 1 / lead;
        reign->lapse_size = size;
    }
}

static sb_reign describe_reign(const referee *judge, const sb_curve *winner, size_t first,
                               size_t last) {
    const sb_contest *contest = judge->contest;
    const uint64_t end = contest->sizes[last];
    sb_reign reign = {winner,     contest->sizes[first], end, SB_ENDS_WITH_DATA, .low = end,
                      .high = end};
    for (size_t i = first; i <= last; i++)
        note_margin(judge, &reign, contest->sizes[i]);
    for (size_t i = 0; !reign.tied && i < contest->curve_count; i++) {
        const sb_curve *rival = &contest->curves[i];
        if (rival != winner && sb_competes(rival) && keeps_up(judge, rival, winner, first, last))
            reign.tied = rival;
    }
    return reign;
}

/* Walks from `start` towards `stop` until `loser` is clearly behind, or has no time. */
static uint64_t first_clear_size(const referee *judge, const sb_curve *loser,
                                 const sb_curve *winner, const uint64_t *start,
                                 const uint64_t *stop) {
    while (start != stop && deficit(judge, loser, winner, *start) <= CLEAR)
        start += start < stop ? 1 : -1;
    return *start;
}

/* `edge` is the last measured size of the reign that ends, and `first` its first. */
static void place_boundary(const referee *judge, sb_reign *reign, const uint64_t *first,
                           const uint64_t *edge, const uint64_t *last_of_next) {
    const sb_curve *below = reign[0].winner, *above = reign[1].winner;
    const sb_point early = sb_point_at(above, edge[0]), late = sb_point_at(below, edge[1]);
    reign->high = edge[1];
    if (early.ns > 0 && late.ns > 0) {
        reign->ending = SB_ENDS_OVERTAKEN;
        reign->to = sb_where_lead_ends(edge[0], early.ns - sb_point_at(below, edge[0]).ns, edge[1],
                                       sb_point_at(above, edge[1]).ns - late.ns);
        reign->low = first_clear_size(judge, above, below, edge, first);
        reign->high = first_clear_size(judge, below, above, edge + 1, last_of_next);
    } else {
        reign->ending =
            (late.ns == 0 ? late : early).record ? SB_ENDS_AT_LIMIT : SB_ENDS_UNMEASURED;
    }
    reign[1].from = reign->to + 1;
}

static void list_reigns(const referee *judge, const sb_path *path, sb_standings *standings) {
    const sb_contest *contest = judge->contest;
    for (size_t first = 0, previous = 0, last; first < path->steps;
         previous = first, first = last + 1) {
        last = sb_path_stretch(path, first);
        sb_reign *reign = &standings->reigns[standings->count++];
        *reign = describe_reign(judge, &contest->curves[path->chosen[first]], first, last);
        if (first > 0)
            place_boundary(judge, reign - 1, contest->sizes + previous, contest->sizes + first - 1,
                           contest->sizes + last);
    }
}

bool sb_find_standings(const sb_contest *contest, sb_standings *standings, sb_error *error) {
    sb_path path;
    *standings = (sb_standings){contest, calloc(contest->size_count, sizeof(sb_reign)), 0};
    const bool ok = sb_path_create(&path, contest->size_count, contest->curve_count, error) &&
                    (standings->reigns || SB_OUT_OF_MEMORY(error));
    if (ok) {
        const referee judge = {contest, measure_scatter(contest, path.costs)};
        for (size_t step = 0; step < path.steps; step++)
            fill_costs(&judge, contest->sizes[step], path.costs + step * path.choices);
        sb_path_choose(&path, PRICE_OF_CHANGE);
        list_reigns(&judge, &path, standings);
    }
    sb_path_free(&path);
    return ok;
}
