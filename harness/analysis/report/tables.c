#include "harness/analysis/report/tables.h"

#include "harness/analysis/crossover/listing.h"
#include "harness/records/fields.h"
#include "harness/records/markup.h"

#include <inttypes.h>

enum { MOST_CASES = 100, MOST_RUNS = 50 };

void sb_print_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    sb_print_markup_text(page, text);
    fprintf(page, "</%s>", tag);
}

/* The cells end with a null pointer. */
static void print_row(FILE *page, const char *tag, const char *const *cells) {
    fputs("<tr>", page);
    for (; *cells; cells++)
        sb_print_element(page, tag, *cells);
    fputs("</tr>\n", page);
}

#define ROW(page, tag, ...) print_row(page, tag, (const char *const[]){__VA_ARGS__, NULL})

void sb_print_status_totals(FILE *page, const sb_records *records) {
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

void sb_print_trouble_tables(FILE *page, const sb_records *records) {
    print_cases(page, records, sb_case_failed, "<details open><summary>Failures</summary>");
    print_cases(page, records, is_undefined,
                "<details><summary>Input outside a sort's contract</summary>");
}

void sb_print_standings_table(FILE *page, const sb_standings *standings) {
    fputs("<table>\n", page);
    ROW(page, "th", standings->contest->along == SB_ALONG_N ? "Keys" : "Segment length", "Fastest",
        "Range ends", "Lead");
    for (size_t i = 0; i < standings->count; i++) {
        const sb_reign_text words = sb_reign_words(&standings->reigns[i]);
        ROW(page, "td", words.sizes.text, words.winner.text, words.ending.text, words.lead.text);
    }
    fputs("</table>\n", page);
}

static void print_run(FILE *page, const sb_run_record *run, bool open) {
    sb_label summary = {""};
    sb_extend_label(&summary, "%s %s", run->device, run->date ? run->date : "");
    fputs(open ? "<details open>" : "<details>", page);
    sb_print_element(page, "summary", summary.text);
    fputs("<table>\n", page);
    for (const sb_field *field = sb_run_fields; field->name; field++) {
        if (field->type == SB_FIELD_TEXT && sb_field_text(field, run))
            ROW(page, "td", field->name, sb_field_text(field, run));
        else if (field->type == SB_FIELD_COUNT && sb_field_number(field, run))
            ROW(page, "td", field->name, sb_format("%" PRIu64, sb_field_number(field, run)).text);
    }
    fputs("</table></details>\n", page);
}

void sb_print_run_tables(FILE *page, const sb_records *records) {
    for (size_t i = 0; i < records->run_count && i < MOST_RUNS; i++)
        print_run(page, records->runs[i], i == 0);
    if (records->run_count > MOST_RUNS)
        fprintf(page, "<p>and %zu more</p>\n", records->run_count - MOST_RUNS);
}
