/* The data of the figures that the templates in scripts/report/ draw. */
#include "harness/analysis/report/figures.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum quantity { TIME, THROUGHPUT, SPEED_UP } quantity;

typedef struct plot {
    const sb_winners *winners;
    quantity shown;
    double least, most; /* of the values that must be in view */
} plot;

static double best_reference_ns(const plot *view, uint64_t size) {
    const sb_comparison *comparison = view->winners->comparison;
    double best = INFINITY;
    for (const sb_curve *each = comparison->curves;
         each < comparison->curves + comparison->curve_count; each++) {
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
    if (curve->record->role == SB_REFERENCE || curve->apart)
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
    for (size_t i = 0; i < view->winners->comparison->curve_count; i++)
        count += is_drawn(view, &view->winners->comparison->curves[i]);
    return count;
}

static bool wins_somewhere(const sb_winners *winners, const sb_curve *curve) {
    for (size_t i = 0; i < winners->count; i++)
        if (winners->ranges[i].winner == curve)
            return true;
    return false;
}

/* Sorts that are far behind the winner may leave the frame, so that the race stays legible. */
static void keep_in_view(plot *view, const sb_curve *curve, const sb_point *point, double value) {
    static const double FAR_BEHIND = 20;
    const sb_curve *best = sb_fastest_at(view->winners->comparison, point->size, NULL);
    if (best && !curve->apart && point->ns < FAR_BEHIND * sb_point_at(best, point->size).ns) {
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
    const sb_comparison *comparison = view->winners->comparison;
    size_t index = 0;
    sb_print_legend_size(script, count_drawn(view));
    for (sb_role role = SB_CONTENDER; role <= SB_FLOOR; role++)
        for (const sb_curve *each = comparison->curves;
             each < comparison->curves + comparison->curve_count; each++) {
            if (each->record->role != role || !is_drawn(view, each))
                continue;
            sb_print_legend_entry(script, gallery, index, each->record,
                                  wins_somewhere(view->winners, each));
            if (each->failed)
                fprintf(script, "algo[%zu] = algo[%zu].\" (FAILED)\"\n", index + 1, index + 1);
            print_points(script, view, each, index++);
        }
    const bool framed = view->most > 0;
    fprintf(script, "least = %.5e; most = %.5e\n", framed ? view->least : 0.5,
            framed ? view->most : 2);
}

static void print_ranges(FILE *script, const sb_gallery *gallery, const sb_winners *winners) {
    fprintf(script, "ranges = %zu\n", winners->count);
    fputs("do for [name in \"winner tint end end_text low high crosses\"] "
          "{ eval \"array \".name.\"[ranges]\" }\n",
          script);
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win *range = &winners->ranges[i];
        sb_print_gnuplot_item(script, "winner", i, sb_curve_name(range->winner));
        sb_print_gnuplot_item(script, "end_text", i, sb_size_text(range->to).text);
        fprintf(script,
                "i = %zu; tint[i] = %zu; end[i] = %" PRIu64 ".; low[i] = %" PRIu64
                ".; high[i] = %" PRIu64 ".; crosses[i] = %d\n",
                i + 1, sb_name_index(&gallery->algos, sb_curve_name(range->winner)), range->to,
                range->low, range->high, range->ending == SB_ENDS_OVERTAKEN);
    }
}

static bool draw(sb_gallery *gallery, plot view, sb_error *error) {
    static const char *const kinds[] = {"time", "throughput", "speed-up"};
    static const char *const titles[] = {"Time", "Throughput", "Speed-up over the best reference"};
    const sb_comparison *comparison = view.winners->comparison;
    sb_figure figure;
    if (count_drawn(&view) == 0)
        return true;
    if (!sb_begin_figure(gallery, kinds[view.shown], titles[view.shown],
                         sb_comparison_label(comparison).text, comparison->run->device, &figure,
                         error))
        return false;
    fprintf(figure.script, "quantity = \"%s\"; along = \"%s\"\n", kinds[view.shown],
            comparison->along == SB_ALONG_N ? "keys" : "segment length");
    fprintf(figure.script, "smallest = %" PRIu64 ".; largest = %" PRIu64 ".\n",
            comparison->sizes[0], comparison->sizes[comparison->size_count - 1]);
    print_curves(figure.script, gallery, &view);
    print_ranges(figure.script, gallery, view.winners);
    return sb_end_figure(&figure, sb_curves_gp, error);
}

bool sb_draw_curves(sb_gallery *gallery, const sb_winners *winners, sb_error *error) {
    plot view = {.winners = winners, .least = INFINITY};
    /* At a fixed number of keys, time is only throughput upside down. */
    view.shown = winners->comparison->along == SB_ALONG_N ? TIME : THROUGHPUT;
    for (; view.shown <= SPEED_UP; view.shown++)
        if (!draw(gallery, view, error))
            return false;
    return true;
}

/* The algorithms that win somewhere, in the order of their first appearance. */
typedef struct legend {
    const sb_case_record **records;
    size_t count;
} legend;

static size_t legend_index(legend *named, const sb_curve *curve) {
    for (size_t i = 0; i < named->count; i++)
        if (strcmp(named->records[i]->axes.algo, sb_curve_name(curve)) == 0)
            return i;
    named->records[named->count] = curve->record;
    return named->count++;
}

static bool print_row(FILE *script, const sb_comparison *comparison, size_t row, legend *named,
                      sb_error *error) {
    sb_winners winners;
    const bool ok = sb_find_winners(comparison, &winners, error);
    for (size_t i = 0; ok && i < winners.count; i++) {
        const sb_win *range = &winners.ranges[i];
        /* Only the ends of a row are padded, since a measured size is a point and not a range. */
        const double from = i == 0 ? (double)range->from / 1.2 : (double)range->from - 0.5;
        const double to =
            i + 1 == winners.count ? (double)range->to * 1.2 : (double)range->to + 0.5;
        fprintf(script, "%zu %zu %.9g %.9g\n", row + 1, legend_index(named, range->winner) + 1,
                from, to);
    }
    free(winners.ranges);
    return ok;
}

static bool print_map(FILE *script, const sb_gallery *gallery, const sb_comparison *comparisons,
                      size_t count, sb_error *error) {
    legend named = {calloc(gallery->algos.count, sizeof(void *)), 0};
    bool ok = named.records || SB_OUT_OF_MEMORY(error);
    fputs("# row, algorithm, from, to\n$ranges << END\n", script);
    for (size_t row = 0; ok && row < count; row++)
        ok = print_row(script, &comparisons[row], row, &named, error);
    fprintf(script, "END\nrows = %zu; array row_name[rows]\n", count);
    for (size_t row = 0; row < count; row++)
        sb_print_gnuplot_item(script, "row_name", row, comparisons[row].axes.dist);
    sb_print_legend_size(script, named.count);
    for (size_t i = 0; i < named.count; i++)
        sb_print_legend_entry(script, gallery, i, named.records[i], true);
    free(named.records);
    return ok;
}

bool sb_draw_winners(sb_gallery *gallery, const sb_comparison *comparisons, size_t count,
                     sb_error *error) {
    sb_axes shared = comparisons->axes;
    shared.dist = "";
    sb_figure figure;
    if (!sb_begin_figure(gallery, "winners", "The fastest sort", sb_workload_label(&shared).text,
                         comparisons->run->device, &figure, error))
        return false;
    const bool ok = print_map(figure.script, gallery, comparisons, count, error);
    return sb_end_figure(&figure, sb_winners_gp, error) && ok;
}

enum { COLUMNS_A_FIGURE = 32 };

typedef struct cell {
    size_t right, undefined, failed, skipped;
} cell;

typedef struct matrix {
    const char *subject;
    size_t axis; /* of the columns, as an offset in sb_axes */
    sb_name_set rows, columns;
    cell *cells;
} matrix;

static bool fill_matrix(matrix *table, const sb_records *records, sb_error *error) {
    if (!sb_add_axis_names(&table->rows, records, offsetof(sb_axes, algo), error) ||
        !sb_add_axis_names(&table->columns, records, table->axis, error))
        return false;
    table->cells = calloc(table->rows.count, table->columns.count * sizeof(cell));
    if (!table->cells)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < records->case_count; i++) {
        const sb_case_record *record = &records->cases[i];
        cell *tally = table->cells +
                      sb_name_index(&table->rows, record->axes.algo) * table->columns.count +
                      sb_name_index(&table->columns, sb_axis_text(&record->axes, table->axis));
        tally->right += record->status == SB_CASE_OK;
        tally->undefined += record->status == SB_CASE_UNDEFINED;
        tally->failed += sb_case_failed(record->status);
        tally->skipped += record->status == SB_CASE_SKIPPED;
    }
    return true;
}

static void print_columns(FILE *script, const matrix *table, size_t first, size_t count) {
    fprintf(script, "rows = %zu; array row_name[rows]\n", table->rows.count);
    fprintf(script, "columns = %zu; array column_name[columns]\n", count);
    for (size_t row = 0; row < table->rows.count; row++)
        sb_print_gnuplot_item(script, "row_name", row, table->rows.names[row]);
    for (size_t column = 0; column < count; column++)
        sb_print_gnuplot_item(script, "column_name", column, table->columns.names[first + column]);
    fputs("# column, row, right, undefined, failed, skipped\n$cells << END\n", script);
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t column = 0; column < count; column++) {
            const cell *tally = &table->cells[row * table->columns.count + first + column];
            fprintf(script, "%zu %zu %zu %zu %zu %zu\n", column + 1, row + 1, tally->right,
                    tally->undefined, tally->failed, tally->skipped);
        }
    fputs("END\n", script);
}

static bool draw_matrix(sb_gallery *gallery, const matrix *table, const char *device,
                        sb_error *error) {
    for (size_t first = 0; first < table->columns.count; first += COLUMNS_A_FIGURE) {
        const size_t left = table->columns.count - first;
        sb_figure figure;
        if (!sb_begin_figure(gallery, "correctness", "Correctness", table->subject, device, &figure,
                             error))
            return false;
        print_columns(figure.script, table, first,
                      left < COLUMNS_A_FIGURE ? left : COLUMNS_A_FIGURE);
        if (!sb_end_figure(&figure, sb_matrix_gp, error))
            return false;
    }
    return true;
}

bool sb_draw_correctness(sb_gallery *gallery, const sb_records *records, sb_error *error) {
    matrix tables[] = {
        {.subject = "by distribution", .axis = offsetof(sb_axes, dist)},
        {.subject = "by key type", .axis = offsetof(sb_axes, key)},
        {.subject = "by segment form", .axis = offsetof(sb_axes, segments)},
    };
    const char *device = sb_other_device(records) ? "all devices" : records->runs[0]->device;
    bool ok = true;
    for (matrix *table = tables; ok && table < tables + sizeof tables / sizeof *tables; table++) {
        ok = fill_matrix(table, records, error);
        if (ok && (table == tables || table->columns.count > 1))
            ok = draw_matrix(gallery, table, device, error);
        free(table->rows.names);
        free(table->columns.names);
        free(table->cells);
    }
    return ok;
}
