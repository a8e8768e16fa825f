#include "harness/analysis/report/report.h"

#include "harness/analysis/report/drawings.h"
#include "harness/analysis/report/tables.h"
#include "harness/analysis/report/templates.h"

#include <stdlib.h>

enum { ROWS_A_MAP = 40 };

typedef struct report {
    const sb_records *records;
    sb_contests by_n, by_length;
    size_t most_workloads;
    sb_gallery gallery;
} report;

static void print_left_out(const report *all, size_t workloads) {
    if (workloads > all->most_workloads)
        fprintf(all->gallery.page,
                "<p>%zu more are left out; <code>--workloads %zu</code> draws all.</p>\n",
                workloads - all->most_workloads, workloads);
}

static bool differ_only_in_dist(const sb_contest *a, const sb_contest *b) {
    sb_axes axes = b->axes;
    axes.dist = a->axes.dist;
    return sb_compare_workloads(&a->axes, &axes) == 0 &&
           strcmp(a->run->device, b->run->device) == 0;
}

static bool add_maps(report *all, sb_error *error) {
    const sb_contest *end = all->by_n.items + all->by_n.count;
    size_t maps = 0;
    for (const sb_contest *first = all->by_n.items, *next = first; first < end; first = next) {
        while (next < end && next - first < ROWS_A_MAP && differ_only_in_dist(first, next))
            next++;
        if (next - first == 1 && first->size_count == 1)
            continue;
        if (maps++ == 0)
            fputs("<h2>Who wins where</h2>\n", all->gallery.page);
        if (maps <= all->most_workloads &&
            !sb_draw_winners(&all->gallery, first, (size_t)(next - first), error))
            return false;
    }
    print_left_out(all, maps);
    return true;
}

static bool add_workload(sb_gallery *gallery, const sb_contest *contest, bool open,
                         sb_error *error) {
    sb_standings standings;
    bool ok = sb_find_standings(contest, &standings, error);
    if (ok) {
        sb_label summary = sb_contest_label(contest);
        sb_extend_label(&summary, " on %s", contest->run->device);
        fputs(open ? "<details open>" : "<details>", gallery->page);
        sb_print_element(gallery->page, "summary", summary.text);
        sb_print_standings_table(gallery->page, &standings);
        ok = sb_draw_curves(gallery, &standings, error);
        fputs("</details>\n", gallery->page);
    }
    free(standings.reigns);
    return ok;
}

/* Plain unsigned keys are what most readers look for first, then other uniform ones. */
enum { RANKS = 3 };
static int rank_of(const sb_axes *axes) {
    return strcmp(axes->dist, "uniform") != 0 ? 2 : strcmp(axes->key, "u32") != 0;
}

static bool add_workloads(report *all, const sb_contests *contests, size_t fewest_sizes,
                          const char *heading, sb_error *error) {
    size_t count = 0;
    for (int rank = 0; rank < RANKS; rank++)
        for (const sb_contest *each = contests->items; each < contests->items + contests->count;
             each++) {
            if (rank_of(&each->axes) != rank || each->size_count < fewest_sizes)
                continue;
            if (count++ == 0)
                sb_print_element(all->gallery.page, "h2", heading);
            if (count <= all->most_workloads &&
                !add_workload(&all->gallery, each, count == 1, error))
                return false;
        }
    print_left_out(all, count);
    return true;
}

/* A single size earns figures only in a report that has nothing longer. */
static bool add_speed(report *all, sb_error *error) {
    const size_t fewest_sizes = sb_has_curves(&all->by_n) || sb_has_curves(&all->by_length) ? 2 : 1;
    if (all->by_n.count == 0)
        fputs("<h2>Speed</h2>\n<p>No sort that passed its checks has a time here.</p>\n",
              all->gallery.page);
    return add_workloads(all, &all->by_n, fewest_sizes, "Speed by number of keys", error) &&
           add_workloads(all, &all->by_length, 2, "Speed by segment length", error) &&
           add_maps(all, error);
}

static bool write_page(report *all, sb_error *error) {
    FILE *page = all->gallery.page;
    fprintf(page,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>sortbench report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<h1>sortbench report</h1>\n",
            sb_page_css);
    sb_print_status_totals(page, all->records);
    sb_print_trouble_tables(page, all->records);
    if (!add_speed(all, error))
        return false;
    fputs("<h2>Correctness</h2>\n", page);
    if (!sb_draw_correctness(&all->gallery, all->records, error))
        return false;
    fputs("<h2>Runs</h2>\n", page);
    sb_print_run_tables(page, all->records);
    fputs("</body>\n</html>\n", page);
    return true;
}

static bool prepare(report *all, sb_error *error) {
    for (size_t i = 0; i < all->records->case_count; i++) {
        const sb_case_record *record = &all->records->cases[i];
        if (sb_case_is_timed(record) && !sb_add_name(&all->gallery.algos, record->axes.algo, error))
            return false;
    }
    return sb_arrange_contests(all->records, SB_ALONG_N, &all->by_n, error) &&
           sb_arrange_contests(all->records, SB_ALONG_LENGTH, &all->by_length, error);
}

bool sb_write_report(const sb_records *records, const char *folder, size_t most_workloads,
                     sb_error *error) {
    char *path = NULL;
    if (asprintf(&path, "%s/index.html", folder) < 0)
        return SB_OUT_OF_MEMORY(error);
    sb_output_file page = {0};
    bool ok = sb_make_folders(folder, error) && sb_open_output(path, &page, error);
    report all = {records, .most_workloads = most_workloads,
                  .gallery = {.folder = folder, .page = page.stream}};
    ok = ok && prepare(&all, error) && write_page(&all, error) &&
         sb_run_gnuplot(folder, &all.gallery.scripts, error) && sb_commit_output(&page, error);
    sb_discard_output(&page);
    sb_free_gallery(&all.gallery);
    sb_free_contests(&all.by_n);
    sb_free_contests(&all.by_length);
    free(path);
    return ok;
}
