/* The page: a summary, a filter and a table of contents, then the figures. It has no script. The
 * filter is a menu for each axis that varies, and a style rule for each choice in it. */
#include "harness/analysis/report/report.h"

#include "harness/analysis/report/figures.h"
#include "harness/records/junit.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROWS_A_MAP = 40, MOST_CASES = 100, MOST_RUNS = 50 };
enum { DEVICE = SB_AXIS_COUNT, MENUS }; /* the axes, and the device */

/* A workload that the page has room for. */
typedef struct entry {
    sb_winners winners;
    bool opens_section;
} entry;

typedef struct report {
    const sb_records *records;
    size_t most_workloads;
    sb_comparisons along[SB_ALONG_COUNT];
    size_t workloads[SB_ALONG_COUNT]; /* that earn figures, room or not */
    entry *entries;
    size_t entry_count;
    sb_name_set menus[MENUS];
    sb_figures figures;
    FILE *page;
} report;

static const char *const SECTIONS[SB_ALONG_COUNT] = {"Speed by number of keys",
                                                     "Speed by segment length", "Speed by K"};

/* Writes `markup` as it is, then `text` so that it stays text. */
static void print_text(FILE *page, const char *markup, const char *text) {
    fputs(markup, page);
    sb_print_markup_text(page, text);
}

/* The cells end with a null pointer. */
static void print_row(FILE *page, const char *tag, const char *const *cells) {
    fputs("<tr>", page);
    for (; *cells; cells++) {
        print_text(page, sb_format("<%s>", tag).text, *cells);
        fprintf(page, "</%s>", tag);
    }
    fputs("</tr>\n", page);
}

#define ROW(page, tag, ...) print_row(page, tag, (const char *const[]){__VA_ARGS__, NULL})

static const char *menu_value(const sb_comparison *comparison, int menu) {
    if (menu == DEVICE)
        return comparison->run->device;
    return sb_is_workload_axis(menu) ? sb_axis_value(&comparison->axes, menu) : NULL;
}

static bool add_entry(report *all, const sb_comparison *comparison, sb_error *error) {
    if (all->workloads[comparison->along]++ >= all->most_workloads)
        return true;
    entry *added = &all->entries[all->entry_count++];
    added->opens_section = all->workloads[comparison->along] == 1;
    bool ok = sb_find_winners(comparison, &added->winners, error);
    for (int menu = 0; ok && menu < MENUS; menu++)
        ok = sb_add_name(&all->menus[menu], menu_value(comparison, menu), error);
    return ok;
}

/* A single size earns figures only in a report that has nothing longer. */
static bool choose_entries(report *all, sb_error *error) {
    bool ok = true, has_curves = false;
    for (sb_along along = 0; ok && along < SB_ALONG_COUNT; along++) {
        ok = sb_compare_sorts(all->records, along, &all->along[along], error);
        has_curves |= sb_has_curves(&all->along[along]);
    }
    for (sb_along along = 0; along < (has_curves ? SB_ALONG_COUNT : 1); along++)
        for (int rank = 0; rank < SB_INTEREST_RANKS; rank++)
            for (size_t i = 0; ok && i < all->along[along].count; i++) {
                const sb_comparison *each = &all->along[along].items[i];
                if (sb_interest_rank(&each->axes) == rank && (each->size_count > 1 || !has_curves))
                    ok = add_entry(all, each, error);
            }
    for (size_t i = 0; ok && i < all->records->case_count; i++)
        if (sb_case_is_timed(&all->records->cases[i]))
            ok = sb_add_name(&all->figures.algos, all->records->cases[i].axes.algo, error);
    return ok;
}

static void print_cases(const report *all, bool failures, const char *opening) {
    size_t count = 0;
    for (size_t i = 0; i < all->records->case_count; i++) {
        const sb_case_record *record = all->records->sorted[i];
        if (failures ? !sb_case_failed(record->status) : record->status != SB_CASE_UNDEFINED)
            continue;
        if (count++ == 0) {
            fprintf(all->page, "%s<table class=\"cases\">\n", opening);
            ROW(all->page, "th", "Case", "Status", "Detail");
        }
        if (count <= MOST_CASES)
            ROW(all->page, "td", sb_case_label(&record->axes).text,
                sb_case_status_names[record->status], record->detail ? record->detail : "");
    }
    if (count > MOST_CASES)
        fprintf(all->page, "<tr><td colspan=\"3\">and %zu more</td></tr>\n", count - MOST_CASES);
    if (count > 0)
        fputs("</table></details>\n", all->page);
}

static void print_summary(const report *all) {
    size_t totals[SB_CASE_STATUS_COUNT] = {0}, failures = 0;
    for (size_t i = 0; i < all->records->case_count; i++) {
        totals[all->records->cases[i].status]++;
        failures += sb_case_failed(all->records->cases[i].status);
    }
    fprintf(all->page, "<p class=\"totals\"><b>%s</b>\n",
            failures             ? "A sort failed."
            : totals[SB_CASE_OK] ? "No sort failed."
                                 : "No case was judged.");
    for (size_t status = 0; status < SB_CASE_STATUS_COUNT; status++)
        if (totals[status] > 0)
            fprintf(all->page, "<span class=\"%s\">%zu %s</span> ", sb_case_status_names[status],
                    totals[status], sb_case_status_names[status]);
    fputs("</p>\n", all->page);
    const sb_run_record *run = all->records->runs[0];
    print_text(all->page, "<p>", run->device);
    print_text(all->page, run->libraries ? ", with " : "", run->libraries ? run->libraries : "");
    fputs(all->records->run_count > 1 ? " (the first of several runs)</p>\n" : "</p>\n", all->page);
    if (all->records->cut_off)
        fputs("<p><b>A file of records was cut off, so cases are missing.</b></p>\n", all->page);
    if (all->along[SB_ALONG_N].count == 0)
        fputs("<p>No sort that passed its checks has a time here.</p>\n", all->page);
    print_cases(all, true, "<details open><summary>Failures</summary>");
    print_cases(all, false, "<details><summary>Input outside a sort's contract</summary>");
}

static void print_menu(FILE *page, int menu, const sb_name_set *values) {
    fprintf(page, "<label>%s <select><option>all</option>",
            menu == DEVICE ? "device" : sb_axis_table[menu].option);
    for (size_t i = 0; i < values->count; i++) {
        print_text(page, sb_format("<option id=\"m%d-%zu\">", menu, i).text,
                   values->names[i] ? values->names[i] : "unset");
        fputs("</option>", page);
    }
    fputs("</select></label>\n<style>\n", page);
    for (size_t i = 0; i < values->count; i++)
        fprintf(page, "body:has(#m%d-%zu:checked) .workload:not(.m%d-%zu) { display: none; }\n",
                menu, i, menu, i);
    fputs("</style>\n", page);
}

/* Opens an element that the filter can hide, but for its ">". A map has every distribution. */
static void open_workload(const report *all, const char *tag, const sb_comparison *comparison,
                          bool is_map) {
    fprintf(all->page, "<%s class=\"workload", tag);
    for (int menu = 0; menu < MENUS; menu++) {
        const sb_name_set *values = &all->menus[menu];
        for (size_t i = 0; values->count > 1 && i < values->count; i++)
            if ((is_map && menu == SB_AXIS_DIST) ||
                sb_compare_names(values->names[i], menu_value(comparison, menu)) == 0)
                fprintf(all->page, " m%d-%zu", menu, i);
    }
    fputc('"', all->page);
}

static const char *title_of(const sb_comparison *comparison, bool with_device) {
    return sb_intern_format("%s%s%s", sb_comparison_label(comparison).text,
                            with_device ? " on " : "", with_device ? comparison->run->device : "");
}

static void print_contents(const report *all) {
    FILE *page = all->page;
    fputs("<nav>\n<p>", page);
    for (sb_along along = 0; along < SB_ALONG_COUNT; along++)
        if (all->workloads[along] && all->most_workloads)
            fprintf(page, "<a href=\"#%s\">%s</a> ", sb_along_names[along], SECTIONS[along]);
    fputs("<a href=\"#maps\">Who wins where</a> <a href=\"#correctness\">Correctness</a> "
          "<a href=\"#runs\">Runs</a></p>\n",
          page);
    for (int menu = 0; menu < MENUS; menu++)
        if (all->menus[menu].count > 1)
            print_menu(page, menu, &all->menus[menu]);
    fputs("</nav>\n<table id=\"contents\">\n", page);
    for (size_t i = 0; i < all->entry_count; i++) {
        const sb_winners *winners = &all->entries[i].winners;
        if (all->entries[i].opens_section)
            ROW(page, "th", "Workload",
                sb_format("Fastest, by %s", sb_along_titles[winners->comparison->along]).text);
        open_workload(all, "tr", winners->comparison, false);
        print_text(page, sb_format("><td><a href=\"#w%zu\">", i).text,
                   title_of(winners->comparison, all->menus[DEVICE].count > 1));
        fputs("</a></td><td>", page);
        for (size_t j = 0; j < winners->count; j++) {
            const sb_win_text words = sb_win_words(&winners->ranges[j]);
            print_text(page, "<span><b>", words.winner.text);
            fprintf(page, "</b> %s</span> ", words.sizes.text);
        }
        fputs("</td></tr>\n", page);
    }
    fputs("</table>\n", page);
}

static void print_left_out(const report *all, size_t workloads) {
    if (workloads > all->most_workloads)
        fprintf(all->page,
                "<p>%zu more are left out; <code>--workloads %zu</code> draws all.</p>\n",
                workloads - all->most_workloads, workloads);
}

static bool print_entry(report *all, size_t index, sb_error *error) {
    FILE *page = all->page;
    const sb_winners *winners = &all->entries[index].winners;
    const sb_along along = winners->comparison->along;
    if (all->entries[index].opens_section) {
        fprintf(page, "<h2 id=\"%s\">%s</h2>\n", sb_along_names[along], SECTIONS[along]);
        print_left_out(all, all->workloads[along]);
    }
    open_workload(all, "details", winners->comparison, false);
    print_text(page, all->entries[index].opens_section ? " open><summary>" : "><summary>",
               title_of(winners->comparison, true));
    fprintf(page, "</summary><table id=\"w%zu\">\n", index); /* a link to it opens the details */
    ROW(page, "th", sb_along_titles[along], "fastest", "range ends", "lead");
    for (size_t i = 0; i < winners->count; i++) {
        const sb_win_text words = sb_win_words(&winners->ranges[i]);
        ROW(page, "td", words.sizes.text, words.winner.text, words.ending.text, words.lead.text);
    }
    fputs("</table>\n", page);
    const bool ok = sb_draw_curves(&all->figures, winners, error);
    fputs("</details>\n", page);
    return ok;
}

static bool differ_only_in_dist(const sb_comparison *a, const sb_comparison *b) {
    sb_axes axes = b->axes;
    axes.dist = a->axes.dist;
    return sb_compare_workloads(&a->axes, &axes) == 0 &&
           strcmp(a->run->device, b->run->device) == 0;
}

static bool print_maps(report *all, sb_error *error) {
    const sb_comparisons *by_n = &all->along[SB_ALONG_N];
    const sb_comparison *end = by_n->items + by_n->count;
    size_t maps = 0;
    fputs("<h2 id=\"maps\">Who wins where</h2>\n", all->page);
    for (const sb_comparison *first = by_n->items, *next = first; first < end; first = next) {
        while (next < end && next - first < ROWS_A_MAP && differ_only_in_dist(first, next))
            next++;
        if ((next - first == 1 && first->size_count == 1) || maps++ >= all->most_workloads)
            continue;
        open_workload(all, "div", first, true);
        fputc('>', all->page);
        if (!sb_draw_winners(&all->figures, first, (size_t)(next - first), error))
            return false;
        fputs("</div>\n", all->page);
    }
    if (maps == 0)
        fputs("<p>A map needs times for several numbers of keys, or distributions.</p>\n",
              all->page);
    print_left_out(all, maps);
    return true;
}

static void print_runs(FILE *page, const sb_records *records) {
    fputs("<h2 id=\"runs\">Runs</h2>\n", page);
    for (size_t i = 0; i < records->run_count && i < MOST_RUNS; i++) {
        const sb_run_record *run = records->runs[i];
        print_text(page, i == 0 ? "<details open><summary>" : "<details><summary>", run->device);
        print_text(page, " ", run->date ? run->date : "");
        fputs("</summary><table>\n", page);
        for (const sb_field *field = sb_run_fields; field->name; field++) {
            if (field->type == SB_FIELD_TEXT && sb_field_text(field, run))
                ROW(page, "td", field->name, sb_field_text(field, run));
            else if (field->type == SB_FIELD_COUNT && sb_field_number(field, run))
                ROW(page, "td", field->name,
                    sb_format("%" PRIu64, sb_field_number(field, run)).text);
        }
        fputs("</table></details>\n", page);
    }
    if (records->run_count > MOST_RUNS)
        fprintf(page, "<p>and %zu more</p>\n", records->run_count - MOST_RUNS);
}

static bool print_page(report *all, sb_error *error) {
    fprintf(all->page,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>sortbench report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<h1>sortbench report</h1>\n",
            sb_page_css);
    print_summary(all);
    print_contents(all);
    bool ok = true;
    for (size_t i = 0; ok && i < all->entry_count; i++)
        ok = print_entry(all, i, error);
    ok = ok && print_maps(all, error);
    fputs("<h2 id=\"correctness\">Correctness</h2>\n", all->page);
    ok = ok && sb_draw_correctness(&all->figures, all->records, error);
    print_runs(all->page, all->records);
    fputs("</body>\n</html>\n", all->page);
    return ok;
}

bool sb_write_report(const sb_records *records, const char *folder, size_t most_workloads,
                     sb_error *error) {
    sb_output_file page = {0};
    report all = {records, most_workloads, .figures = {.folder = folder},
                  .entries = calloc(SB_ALONG_COUNT * most_workloads + 1, sizeof(entry))};
    bool ok = (all.entries || SB_OUT_OF_MEMORY(error)) && choose_entries(&all, error) &&
              sb_make_folders(folder, error) &&
              sb_open_output(sb_intern_format("%s/index.html", folder), &page, error);
    all.page = all.figures.page = page.stream;
    ok = ok && print_page(&all, error) && sb_run_gnuplot(&all.figures, error) &&
         sb_commit_output(&page, error);
    sb_discard_output(&page);
    for (size_t i = 0; i < all.entry_count; i++)
        free(all.entries[i].winners.ranges);
    for (int menu = 0; menu < MENUS; menu++)
        free(all.menus[menu].names);
    for (sb_along along = 0; along < SB_ALONG_COUNT; along++)
        sb_free_comparisons(&all.along[along]);
    free(all.entries);
    free(all.figures.algos.names);
    free(all.figures.stems.names);
    return ok;
}
