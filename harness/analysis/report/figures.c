/* The data of the figures that the templates in scripts/report/ draw: curves.gp, winners.gp and
 * matrix.gp, in that order. */
#include "harness/analysis/report/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void print_legend_size(FILE *script, size_t count) {
    fprintf(script, "algos = %zu\n", count);
    fputs("array algo[algos]; array role[algos]; array paint[algos]; array wins[algos]\n", script);
}

static void print_legend_entry(FILE *script, const sb_figures *figures, size_t index,
                               const sb_curve *curve, bool wins) {
    sb_label name = sb_algo_label(curve->record);
    sb_extend_label(&name, "%s", curve->left_out == SB_HAS_FAILED ? " (FAILED)" : "");
    sb_print_gnuplot_item(script, "algo", index, name.text);
    sb_print_gnuplot_item(script, "role", index, sb_role_names[curve->record->role]);
    fprintf(script, "paint[%zu] = %zu; wins[%zu] = %d\n", index + 1,
            sb_name_index(&figures->algos, sb_curve_name(curve)), index + 1, wins);
}

/* A range is drawn up to a crossover, but at any other edge only as far as it was measured. */
static void print_span(FILE *script, const sb_winners *winners, size_t index) {
    static const double MARGIN = 1.04; /* so that a single size shows */
    const sb_win *range = &winners->ranges[index];
    double from = (double)range->first / MARGIN, to = (double)range->last * MARGIN;
    if (index > 0)
        from = range[-1].ending == SB_ENDS_OVERTAKEN ? (double)range[-1].crossover + 0.5
                                                     : fmax(from, (double)range[-1].last + 0.5);
    if (index + 1 < winners->count)
        to = (double)range->crossover + 0.5;
    fprintf(script, "%.9e %.9e", from, to);
}

typedef enum quantity { TIME, THROUGHPUT, SPEED_UP } quantity;

typedef struct plot {
    const sb_winners *winners;
    const sb_comparison *comparison;
    quantity shown;
    double least, most; /* of the values that must be in view */
} plot;

/* 0 where there is nothing to draw. */
static double value_at(const plot *view, const sb_curve *curve, const sb_point *point) {
    if (point->ns == 0 || view->shown == TIME)
        return point->ns;
    if (view->shown == THROUGHPUT)
        return (double)point->record->axes.n / point->ns * 1e9;
    if (curve->record->role == SB_REFERENCE || curve->left_out == SB_HOST_AMONG_GPUS)
        return 0;
    double best = INFINITY;
    SB_EACH_CURVE (other, view->comparison) {
        const double ns = sb_point_at(other, point->size).ns;
        if (other->record->role == SB_REFERENCE && !other->left_out && ns > 0)
            best = fmin(best, ns);
    }
    return isinf(best) ? 0 : best / point->ns;
}

static bool is_drawn(const plot *view, const sb_curve *curve) {
    for (size_t i = 0; i < curve->count; i++)
        if (value_at(view, curve, &curve->points[i]) > 0)
            return true;
    return false;
}

/* Sorts that are far behind the winner may leave the frame, so that the rest stay legible. */
static void print_points(FILE *script, plot *view, const sb_curve *curve) {
    static const double FAR_BEHIND = 20;
    for (const sb_point *point = curve->points; point < curve->points + curve->count; point++) {
        const double value = value_at(view, curve, point);
        const sb_curve *best = sb_fastest_at(view->comparison, point->size, NULL);
        fprintf(script, "%" PRIu64 " %.5g\n", point->size, value > 0 ? value : NAN);
        if (value > 0 && best && curve->left_out != SB_HOST_AMONG_GPUS &&
            point->ns < FAR_BEHIND * sb_point_at(best, point->size).ns) {
            view->least = fmin(view->least, value);
            view->most = fmax(view->most, value);
        }
    }
}

static void print_curves(FILE *script, const sb_figures *figures, plot *view) {
    size_t index = 0;
    for (sb_role role = SB_CONTENDER; role <= SB_FLOOR; role++)
        SB_EACH_CURVE (curve, view->comparison) {
            if (curve->record->role != role || !is_drawn(view, curve))
                continue;
            bool wins = false;
            for (size_t i = 0; i < view->winners->count; i++)
                wins |= view->winners->ranges[i].winner == curve;
            print_legend_entry(script, figures, index++, curve, wins);
            fprintf(script, "$curve%zu << END\n", index);
            print_points(script, view, curve);
            fputs("END\n", script);
        }
    const bool framed = view->most > 0;
    fprintf(script, "least = %.5e; most = %.5e\n", framed ? view->least : 0.5,
            framed ? view->most : 2);
}

static void print_ranges(FILE *script, const sb_figures *figures, const sb_winners *winners) {
    fprintf(script, "ranges = %zu\n", winners->count);
    fputs("do for [name in \"winner tint span edge low high crosses\"] "
          "{ eval \"array \".name.\"[ranges]\" }\n",
          script);
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win *range = &winners->ranges[i];
        const sb_text edge =
            sb_format("%s%s", range->ending == SB_ENDS_AT_LIMIT ? "a limit past " : "",
                      sb_size_text(range->crossover).text);
        sb_print_gnuplot_item(script, "winner", i, sb_curve_name(range->winner));
        sb_print_gnuplot_item(script, "edge", i,
                              range->ending == SB_ENDS_UNMEASURED ? "not measured across"
                                                                  : edge.text);
        fprintf(script,
                "i = %zu; tint[i] = %zu; low[i] = %" PRIu64 ".; high[i] = %" PRIu64
                ".; crosses[i] = %d; span[i] = \"",
                i + 1, sb_name_index(&figures->algos, sb_curve_name(range->winner)), range->low,
                range->high, range->ending == SB_ENDS_OVERTAKEN);
        print_span(script, winners, i);
        fputs("\"\n", script);
    }
}

static bool draw_plot(sb_figures *figures, plot view, sb_error *error) {
    static const char *const kinds[] = {"time", "throughput", "speed-up"};
    static const char *const titles[] = {"Time", "Throughput", "Speed-up over the best reference"};
    const sb_comparison *comparison = view.comparison;
    size_t drawn = 0;
    SB_EACH_CURVE (curve, comparison)
        drawn += is_drawn(&view, curve);
    sb_output_file script;
    if (drawn == 0)
        return true;
    if (!sb_begin_figure(figures, kinds[view.shown], titles[view.shown],
                         sb_comparison_label(comparison).text, comparison->run->device, &script,
                         error))
        return false;
    fprintf(script.stream,
            "quantity = \"%s\"; along = \"%s\"; smallest = %" PRIu64 ".; largest = %" PRIu64 ".\n",
            kinds[view.shown], sb_along_titles[comparison->along], comparison->sizes[0],
            comparison->sizes[comparison->size_count - 1]);
    print_legend_size(script.stream, drawn);
    print_curves(script.stream, figures, &view);
    print_ranges(script.stream, figures, view.winners);
    return sb_end_figure(&script, sb_curves_gp, error);
}

bool sb_draw_curves(sb_figures *figures, const sb_winners *winners, sb_error *error) {
    const sb_comparison *comparison = winners->comparison;
    /* At a fixed number of keys, each of these is only the other upside down. */
    const quantity needless = comparison->along == SB_ALONG_K ? THROUGHPUT : TIME;
    for (quantity shown = TIME; shown <= SPEED_UP; shown++)
        if (!(comparison->axes.n && shown == needless) &&
            !draw_plot(figures, (plot){winners, comparison, shown, INFINITY, 0}, error))
            return false;
    return true;
}

/* `legend` has room for every sort, and takes each when it first wins. */
static bool print_map_row(FILE *script, const sb_comparison *comparison, size_t row,
                          const sb_curve **legend, sb_error *error) {
    sb_winners winners;
    const bool ok = sb_find_winners(comparison, &winners, error);
    for (size_t i = 0; ok && i < winners.count; i++) {
        const sb_curve *winner = winners.ranges[i].winner;
        size_t index = 0;
        while (legend[index] && strcmp(sb_curve_name(legend[index]), sb_curve_name(winner)) != 0)
            index++;
        legend[index] = winner;
        fprintf(script, "%zu %zu ", row + 1, index + 1);
        print_span(script, &winners, i);
        fputc('\n', script);
    }
    free(winners.ranges);
    return ok;
}

bool sb_draw_winners(sb_figures *figures, const sb_comparison *comparisons, size_t count,
                     sb_error *error) {
    sb_axes shared = comparisons->axes;
    shared.dist = "";
    sb_output_file file;
    if (!sb_begin_figure(figures, "winners", "The fastest sort", sb_workload_label(&shared).text,
                         comparisons->run->device, &file, error))
        return false;
    const sb_curve **legend = calloc(figures->algos.count + 1, sizeof(void *));
    bool ok = legend || SB_OUT_OF_MEMORY(error);
    fputs("# row, sort, from, to\n$ranges << END\n", file.stream);
    for (size_t row = 0; ok && row < count; row++)
        ok = print_map_row(file.stream, &comparisons[row], row, legend, error);
    fprintf(file.stream, "END\nrows = %zu; array row_name[rows]\n", count);
    for (size_t row = 0; row < count; row++)
        sb_print_gnuplot_tick(file.stream, "row_name", row, comparisons[row].axes.dist);
    size_t named = 0;
    while (ok && legend[named])
        named++;
    print_legend_size(file.stream, named);
    for (size_t i = 0; i < named; i++)
        print_legend_entry(file.stream, figures, i, legend[i], true);
    free(legend);
    return sb_end_figure(&file, sb_winners_gp, error) && ok;
}

enum { COLUMNS_A_FIGURE = 32 };

typedef struct cell {
    size_t right, undefined, failed, skipped;
} cell;

/* A row for each sort, and a column for each value of an axis. */
typedef struct matrix {
    const sb_name_set *rows;
    sb_name_set columns;
    cell *cells;
} matrix;

static bool fill_matrix(matrix *table, const sb_records *records, sb_axis axis, sb_error *error) {
    if (!sb_add_axis_names(&table->columns, records, axis, error))
        return false;
    table->cells = calloc(table->rows->count, table->columns.count * sizeof(cell));
    if (!table->cells)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < records->case_count; i++) {
        const sb_case_record *record = &records->cases[i];
        cell *tally = table->cells +
                      sb_name_index(table->rows, record->axes.algo) * table->columns.count +
                      sb_name_index(&table->columns, sb_axis_value(&record->axes, axis));
        tally->right += record->status == SB_CASE_OK;
        tally->undefined += record->status == SB_CASE_UNDEFINED;
        tally->failed += sb_case_failed(record->status);
        tally->skipped += record->status == SB_CASE_SKIPPED;
    }
    return true;
}

static void print_columns(FILE *script, const matrix *table, size_t first) {
    const size_t left = table->columns.count - first, rows = table->rows->count;
    const size_t count = left < COLUMNS_A_FIGURE ? left : COLUMNS_A_FIGURE;
    fprintf(script, "rows = %zu; array row_name[rows]\n", rows);
    fprintf(script, "columns = %zu; array column_name[columns]\n", count);
    for (size_t row = 0; row < rows; row++)
        sb_print_gnuplot_tick(script, "row_name", row, table->rows->names[row]);
    for (size_t column = 0; column < count; column++) {
        const char *name = table->columns.names[first + column];
        sb_print_gnuplot_tick(script, "column_name", column, name ? name : "unset");
    }
    fputs("# column, row, right, undefined, failed, skipped\n$cells << END\n", script);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < count; column++) {
            const cell *tally = &table->cells[row * table->columns.count + first + column];
            fprintf(script, "%zu %zu %zu %zu %zu %zu\n", column + 1, row + 1, tally->right,
                    tally->undefined, tally->failed, tally->skipped);
        }
    fputs("END\n", script);
}

/* The distributions are drawn even if there is only one, so that every report has a matrix. */
static bool draw_matrix(sb_figures *figures, const sb_records *records, const sb_name_set *sorts,
                        sb_axis axis, sb_error *error) {
    static const char *const longer_names[SB_AXIS_COUNT] = {[SB_AXIS_DIST] = "distribution",
                                                            [SB_AXIS_KEY] = "key type",
                                                            [SB_AXIS_SEGMENTS] = "segment form"};
    const sb_text subject =
        sb_format("by %s", longer_names[axis] ? longer_names[axis] : sb_axis_table[axis].option);
    const char *device = sb_other_device(records) ? "all devices" : records->runs[0]->device;
    matrix table = {.rows = sorts};
    bool ok = fill_matrix(&table, records, axis, error);
    const size_t columns =
        axis == SB_AXIS_DIST || table.columns.count > 1 ? table.columns.count : 0;
    for (size_t first = 0; ok && first < columns; first += COLUMNS_A_FIGURE) {
        sb_output_file script;
        ok = sb_begin_figure(figures, "correctness", "Correctness", subject.text, device, &script,
                             error);
        if (ok)
            print_columns(script.stream, &table, first);
        ok = ok && sb_end_figure(&script, sb_matrix_gp, error);
    }
    free(table.columns.names);
    free(table.cells);
    return ok;
}

bool sb_draw_correctness(sb_figures *figures, const sb_records *records, sb_error *error) {
    sb_name_set sorts = {0};
    bool ok = sb_add_axis_names(&sorts, records, SB_AXIS_ALGO, error);
    for (sb_axis axis = 0; ok && axis < SB_AXIS_COUNT; axis++)
        ok = !sb_is_workload_axis(axis) || draw_matrix(figures, records, &sorts, axis, error);
    free(sorts.names);
    return ok;
}
