#include "harness/analysis/report/report.h"

#include "harness/analysis/report/figures.h"
#include "harness/analysis/winners.h"
#include "harness/records/fields.h"
#include "harness/records/markup.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_CASES = 100, MOST_RUNS = 50 };

static void print_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    sb_print_markup_text(page, text);
    fprintf(page, "</%s>", tag);
}

/* The cells end with a null pointer. */
static void print_row(FILE *page, const char *tag, const char *const *cells) {
    fputs("<tr>", page);
    for (; *cells; cells++)
        print_element(page, tag, *cells);
    fputs("</tr>\n", page);
}

#define ROW(page, tag, ...) print_row(page, tag, (const char *const[]){__VA_ARGS__, NULL})

static void print_status_totals(FILE *page, const sb_records *records) {
    size_t totals[SB_CASE_STATUS_COUNT] = {0};
    for (size_t i = 0; i < records->case_count; i++)
        totals[records->cases[i].status]++;
    fputs("<p class=\"totals\">", page);
    for (size_t status = 0; status < SB_CASE_STATUS_COUNT; status++)
        if (totals[status] > 0)
            fprintf(page, "<span class=\"%s\">%zu %s</span> ", sb_case_status_names[status],
                    totals[status], sb_case_status_names[status]);
    fputs("</p>\n", page);
}

static bool is_undefined(sb_case_status status) {
    return status == SB_CASE_UNDEFINED;
}

static void print_cases(FILE *page, const sb_records *records, bool (*listed)(sb_case_status),
                        const char *opening) {
    size_t count = 0;
    for (size_t i = 0; i < records->case_count; i++) {
        const sb_case_record *record = records->sorted[i];
        if (!listed(record->status))
            continue;
        if (count++ == 0) {
            fprintf(page, "%s<table class=\"cases\">\n", opening);
            ROW(page, "th", "Case", "Status", "Detail");
        }
        if (count <= MOST_CASES)
            ROW(page, "td", sb_case_label(&record->axes).text, sb_case_status_names[record->status],
                record->detail ? record->detail : "");
    }
    if (count > MOST_CASES)
        fprintf(page, "<tr><td colspan=\"3\">and %zu more</td></tr>\n", count - MOST_CASES);
    if (count > 0)
        fputs("</table></details>\n", page);
}

static void print_trouble_tables(FILE *page, const sb_records *records) {
    print_cases(page, records, sb_case_failed, "<details open><summary>Failures</summary>");
    print_cases(page, records, is_undefined,
                "<details><summary>Input outside a sort's contract</summary>");
}

static void print_winners_table(FILE *page, const sb_winners *winners) {
    fputs("<table>\n", page);
    ROW(page, "th", winners->comparison->along == SB_ALONG_N ? "Keys" : "Segment length", "Fastest",
        "Range ends", "Lead");
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win_text words = sb_win_words(&winners->ranges[i]);
        ROW(page, "td", words.sizes.text, words.winner.text, words.ending.text, words.lead.text);
    }
    fputs("</table>\n", page);
}

static void print_run(FILE *page, const sb_run_record *run, bool open) {
    sb_label summary = {""};
    sb_extend_label(&summary, "%s %s", run->device, run->date ? run->date : "");
    fputs(open ? "<details open>" : "<details>", page);
    print_element(page, "summary", summary.text);
    fputs("<table>\n", page);
    for (const sb_field *field = sb_run_fields; field->name; field++) {
        if (field->type == SB_FIELD_TEXT && sb_field_text(field, run))
            ROW(page, "td", field->name, sb_field_text(field, run));
        else if (field->type == SB_FIELD_COUNT && sb_field_number(field, run))
            ROW(page, "td", field->name, sb_format("%" PRIu64, sb_field_number(field, run)).text);
    }
    fputs("</table></details>\n", page);
}

static void print_run_tables(FILE *page, const sb_records *records) {
    for (size_t i = 0; i < records->run_count && i < MOST_RUNS; i++)
        print_run(page, records->runs[i], i == 0);
    if (records->run_count > MOST_RUNS)
        fprintf(page, "<p>and %zu more</p>\n", records->run_count - MOST_RUNS);
}

enum { ROWS_A_MAP = 40 };

typedef struct report {
    const sb_records *records;
    sb_comparisons by_n, by_length;
    size_t most_workloads;
    sb_gallery gallery;
} report;

static void print_left_out(const report *all, size_t workloads) {
    if (workloads > all->most_workloads)
        fprintf(all->gallery.page,
                "<p>%zu more are left out; <code>--workloads %zu</code> draws all.</p>\n",
                workloads - all->most_workloads, workloads);
}

static bool differ_only_in_dist(const sb_comparison *a, const sb_comparison *b) {
    sb_axes axes = b->axes;
    axes.dist = a->axes.dist;
    return sb_compare_workloads(&a->axes, &axes) == 0 &&
           strcmp(a->run->device, b->run->device) == 0;
}

static bool add_maps(report *all, sb_error *error) {
    const sb_comparison *end = all->by_n.items + all->by_n.count;
    size_t maps = 0;
    for (const sb_comparison *first = all->by_n.items, *next = first; first < end; first = next) {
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

static bool add_workload(sb_gallery *gallery, const sb_comparison *comparison, bool open,
                         sb_error *error) {
    sb_winners winners;
    bool ok = sb_find_winners(comparison, &winners, error);
    if (ok) {
        sb_label summary = sb_comparison_label(comparison);
        sb_extend_label(&summary, " on %s", comparison->run->device);
        fputs(open ? "<details open>" : "<details>", gallery->page);
        print_element(gallery->page, "summary", summary.text);
        print_winners_table(gallery->page, &winners);
        ok = sb_draw_curves(gallery, &winners, error);
        fputs("</details>\n", gallery->page);
    }
    free(winners.ranges);
    return ok;
}

/* Plain unsigned keys are what most readers look for first, then other uniform ones. */
enum { RANKS = 3 };
static int rank_of(const sb_axes *axes) {
    return strcmp(axes->dist, "uniform") != 0 ? 2 : strcmp(axes->key, "u32") != 0;
}

static bool add_workloads(report *all, const sb_comparisons *comparisons, size_t fewest_sizes,
                          const char *heading, sb_error *error) {
    size_t count = 0;
    for (int rank = 0; rank < RANKS; rank++)
        for (const sb_comparison *each = comparisons->items;
             each < comparisons->items + comparisons->count; each++) {
            if (rank_of(&each->axes) != rank || each->size_count < fewest_sizes)
                continue;
            if (count++ == 0)
                print_element(all->gallery.page, "h2", heading);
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
    print_status_totals(page, all->records);
    print_trouble_tables(page, all->records);
    if (!add_speed(all, error))
        return false;
    fputs("<h2>Correctness</h2>\n", page);
    if (!sb_draw_correctness(&all->gallery, all->records, error))
        return false;
    fputs("<h2>Runs</h2>\n", page);
    print_run_tables(page, all->records);
    fputs("</body>\n</html>\n", page);
    return true;
}

static bool prepare(report *all, sb_error *error) {
    for (size_t i = 0; i < all->records->case_count; i++) {
        const sb_case_record *record = &all->records->cases[i];
        if (sb_case_is_timed(record) && !sb_add_name(&all->gallery.algos, record->axes.algo, error))
            return false;
    }
    return sb_compare_sorts(all->records, SB_ALONG_N, &all->by_n, error) &&
           sb_compare_sorts(all->records, SB_ALONG_LENGTH, &all->by_length, error);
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
    sb_free_comparisons(&all.by_n);
    sb_free_comparisons(&all.by_length);
    free(path);
    return ok;
}
