/* The data of the figures that scripts/report/curves.gp draws. */
#include "harness/analysis/report/drawings.h"

#include "base/text.h"
#include "harness/analysis/report/templates.h"

#include <inttypes.h>
#include <math.h>

typedef enum quantity { TIME, THROUGHPUT, SPEED_UP } quantity;

typedef struct plot {
    const sb_standings *standings;
    quantity shown;
    double least, most; /* of the values that must be in view */
} plot;

static double best_reference_ns(const plot *view, uint64_t size) {
    const sb_contest *contest = view->standings->contest;
    double best = INFINITY;
    for (const sb_curve *each = contest->curves; each < contest->curves + contest->curve_count;
         each++) {
        const double ns = sb_point_at(each, size).ns;
        if (each->record->role == SB_REFERENCE && sb_competes(each) && ns > 0)
            best = fmin(best, ns);
    }
    return isinf(best) ? 0 : best;
}

/* 0 where there is nothing to draw. */
static double value_at(const plot *view, const sb_curve *curve, const sb_point *point) {
    if (point->ns == 0 || view->shown == TIME)
        return point->ns;
    if (view->shown == THROUGHPUT)
        return (double)point->record->axes.n / point->ns * 1e9;
    if (curve->record->role == SB_REFERENCE || curve->sidelined)
        return 0;
    return best_reference_ns(view, point->size) / point->ns;
}

static bool is_drawn(const plot *view, const sb_curve *curve) {
    for (size_t i = 0; i < curve->count; i++)
        if (value_at(view, curve, &curve->points[i]) > 0)
            return true;
    return false;
}

static size_t count_drawn(const plot *view) {
    size_t count = 0;
    for (size_t i = 0; i < view->standings->contest->curve_count; i++)
        count += is_drawn(view, &view->standings->contest->curves[i]);
    return count;
}

static bool wins_somewhere(const sb_standings *standings, const sb_curve *curve) {
    for (size_t i = 0; i < standings->count; i++)
        if (standings->reigns[i].winner == curve)
            return true;
    return false;
}

/* Sorts that are far behind the winner may leave the frame, so that the race stays legible. */
static void keep_in_view(plot *view, const sb_curve *curve, const sb_point *point, double value) {
    static const double FAR_BEHIND = 20;
    const sb_curve *best = sb_fastest_at(view->standings->contest, point->size, NULL);
    if (best && !curve->sidelined && point->ns < FAR_BEHIND * sb_point_at(best, point->size).ns) {
        view->least = fmin(view->least, value);
        view->most = fmax(view->most, value);
    }
}

static void print_points(FILE *script, plot *view, const sb_curve *curve, size_t index) {
    fprintf(script, "$curve%zu << END\n", index + 1);
    for (const sb_point *point = curve->points; point < curve->points + curve->count; point++) {
        const double value = value_at(view, curve, point);
        fprintf(script, "%" PRIu64 " %.5g\n", point->size, value > 0 ? value : NAN);
        if (value > 0)
            keep_in_view(view, curve, point, value);
    }
    fputs("END\n", script);
}

static void print_curves(FILE *script, const sb_gallery *gallery, plot *view) {
    const sb_contest *contest = view->standings->contest;
    size_t index = 0;
    sb_print_legend_size(script, count_drawn(view));
    for (sb_role role = SB_CONTENDER; role <= SB_FLOOR; role++)
        for (const sb_curve *each = contest->curves; each < contest->curves + contest->curve_count;
             each++) {
            if (each->record->role != role || !is_drawn(view, each))
                continue;
            sb_print_legend_entry(script, gallery, index, each->record,
                                  wins_somewhere(view->standings, each));
            if (each->failed)
                fprintf(script, "algo[%zu] = algo[%zu].\" (FAILED)\"\n", index + 1, index + 1);
            print_points(script, view, each, index++);
        }
    const bool framed = view->most > 0;
    fprintf(script, "least = %.5e; most = %.5e\n", framed ? view->least : 0.5,
            framed ? view->most : 2);
}

static void print_reigns(FILE *script, const sb_gallery *gallery, const sb_standings *standings) {
    fprintf(script, "reigns = %zu\n", standings->count);
    fputs("do for [name in \"winner tint end end_text low high crosses\"] "
          "{ eval \"array \".name.\"[reigns]\" }\n",
          script);
    for (size_t i = 0; i < standings->count; i++) {
        const sb_reign *reign = &standings->reigns[i];
        sb_print_gnuplot_item(script, "winner", i, sb_curve_name(reign->winner));
        sb_print_gnuplot_item(script, "end_text", i, sb_size_text(reign->to).text);
        fprintf(script,
                "i = %zu; tint[i] = %zu; end[i] = %" PRIu64 ".; low[i] = %" PRIu64
                ".; high[i] = %" PRIu64 ".; crosses[i] = %d\n",
                i + 1, sb_name_index(&gallery->algos, sb_curve_name(reign->winner)), reign->to,
                reign->low, reign->high, reign->ending == SB_ENDS_OVERTAKEN);
    }
}

static bool draw(sb_gallery *gallery, plot view, sb_error *error) {
    static const char *const kinds[] = {"time", "throughput", "speed-up"};
    static const char *const titles[] = {"Time", "Throughput", "Speed-up over the best reference"};
    const sb_contest *contest = view.standings->contest;
    sb_figure figure;
    if (count_drawn(&view) == 0)
        return true;
    if (!sb_begin_figure(gallery, kinds[view.shown], titles[view.shown],
                         sb_contest_label(contest).text, contest->run->device, &figure, error))
        return false;
    fprintf(figure.script, "quantity = \"%s\"; along = \"%s\"\n", kinds[view.shown],
            contest->along == SB_ALONG_N ? "keys" : "segment length");
    fprintf(figure.script, "smallest = %" PRIu64 ".; largest = %" PRIu64 ".\n", contest->sizes[0],
            contest->sizes[contest->size_count - 1]);
    print_curves(figure.script, gallery, &view);
    print_reigns(figure.script, gallery, view.standings);
    return sb_end_figure(&figure, sb_curves_gp, error);
}

bool sb_draw_curves(sb_gallery *gallery, const sb_standings *standings, sb_error *error) {
    plot view = {.standings = standings, .least = INFINITY};
    /* At a fixed number of keys, time is only throughput upside down. */
    view.shown = standings->contest->along == SB_ALONG_N ? TIME : THROUGHPUT;
    for (; view.shown <= SPEED_UP; view.shown++)
        if (!draw(gallery, view, error))
            return false;
    return true;
}
