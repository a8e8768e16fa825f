/* The data of the map that scripts/report/winners.gp draws. */
#include "harness/analysis/report/drawings.h"

#include "harness/analysis/report/templates.h"

#include <stdlib.h>

/* The algorithms that win somewhere, in the order of their first appearance. */
typedef struct legend {
    const sb_case_record **records;
    size_t count;
} legend;

static size_t legend_index(legend *winners, const sb_curve *curve) {
    for (size_t i = 0; i < winners->count; i++)
        if (strcmp(winners->records[i]->axes.algo, sb_curve_name(curve)) == 0)
            return i;
    winners->records[winners->count] = curve->record;
    return winners->count++;
}

static bool print_row(FILE *script, const sb_contest *contest, size_t row, legend *winners,
                      sb_error *error) {
    sb_standings standings;
    const bool ok = sb_find_standings(contest, &standings, error);
    for (size_t i = 0; ok && i < standings.count; i++) {
        const sb_reign *reign = &standings.reigns[i];
        /* Only the ends of a row are padded, since a measured size is a point and not a range. */
        const double from = i == 0 ? (double)reign->from / 1.2 : (double)reign->from - 0.5;
        const double to =
            i + 1 == standings.count ? (double)reign->to * 1.2 : (double)reign->to + 0.5;
        fprintf(script, "%zu %zu %.9g %.9g\n", row + 1, legend_index(winners, reign->winner) + 1,
                from, to);
    }
    free(standings.reigns);
    return ok;
}

static bool print_map(FILE *script, const sb_gallery *gallery, const sb_contest *contests,
                      size_t count, sb_error *error) {
    legend winners = {calloc(gallery->algos.count, sizeof(void *)), 0};
    bool ok = winners.records || SB_OUT_OF_MEMORY(error);
    fputs("# row, algorithm, from, to\n$ranges << END\n", script);
    for (size_t row = 0; ok && row < count; row++)
        ok = print_row(script, &contests[row], row, &winners, error);
    fprintf(script, "END\nrows = %zu; array row_name[rows]\n", count);
    for (size_t row = 0; row < count; row++)
        sb_print_gnuplot_item(script, "row_name", row, contests[row].axes.dist);
    sb_print_legend_size(script, winners.count);
    for (size_t i = 0; i < winners.count; i++)
        sb_print_legend_entry(script, gallery, i, winners.records[i], true);
    free(winners.records);
    return ok;
}

bool sb_draw_winners(sb_gallery *gallery, const sb_contest *contests, size_t count,
                     sb_error *error) {
    sb_axes shared = contests->axes;
    shared.dist = "";
    sb_figure figure;
    if (!sb_begin_figure(gallery, "winners", "The fastest sort", sb_workload_label(&shared).text,
                         contests->run->device, &figure, error))
        return false;
    const bool ok = print_map(figure.script, gallery, contests, count, error);
    return sb_end_figure(&figure, sb_winners_gp, error) && ok;
}
