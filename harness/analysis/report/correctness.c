/* The data of the matrices that scripts/report/matrix.gp draws. */
#include "harness/analysis/report/drawings.h"

#include "harness/analysis/report/templates.h"

#include <stdlib.h>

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
