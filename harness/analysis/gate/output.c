#include "harness/analysis/gate/output.h"

#include "harness/analysis/gate/wording.h"
#include "harness/records/junit.h"

typedef struct table_style {
    void (*print_head)(FILE *, const sb_gate_finding *first, size_t total);
    void (*print_row)(FILE *, const sb_gate_finding *);
    const char *before_rest;
} table_style;

static void print_tables(FILE *stream, const sb_gate *gate, size_t rows, const table_style *style) {
    const sb_gate_finding *first = gate->findings;
    for (size_t verdict = 0; verdict < SB_GATE_SAME; first += gate->totals[verdict++]) {
        const size_t total = gate->totals[verdict];
        if (total > 0)
            style->print_head(stream, first, total);
        for (size_t i = 0; i < total && i < rows; i++)
            style->print_row(stream, first + i);
        if (total > rows)
            fprintf(stream, "%sand %zu more\n", style->before_rest, total - rows);
    }
}

static const char *detail_of(const sb_gate_finding *finding) {
    const sb_case_record *record = finding->record;
    return record->status != SB_CASE_OK && record->detail ? record->detail : "";
}

static void print_text_head(FILE *stream, const sb_gate_finding *first, size_t total) {
    fprintf(stream, "\n%s: %zu\n", sb_gate_verdict_names[first->verdict], total);
    if (!first->reason)
        fprintf(stream, "  %8s  %-20s %10s %10s  %s\n", "change", "interval or count", "base",
                "new", "case");
}

static void print_text_row(FILE *stream, const sb_gate_finding *finding) {
    const sb_label name = sb_case_label(&finding->record->axes);
    if (finding->reason) {
        fprintf(stream, "  %s: %s\n", name.text, finding->reason);
        if (detail_of(finding)[0])
            fprintf(stream, "    %s\n", detail_of(finding));
        return;
    }
    const sb_comparison_text words = sb_comparison_words(finding);
    fprintf(stream, "  %8s  %-20s %10s %10s  %s\n", words.change.text, words.interval.text,
            words.before.text, words.after.text, name.text);
}

void sb_print_gate_text(FILE *stream, const sb_gate *gate, size_t rows) {
    fprintf(stream, "base: %s\nnew:  %s\nrule: %s\n", sb_origin_label(gate->base).text,
            sb_origin_label(gate->next).text, sb_gate_rule(gate).text);
    print_tables(stream, gate, rows, &(table_style){print_text_head, print_text_row, "  "});
    fprintf(stream, "\n%s\n%s\n", sb_gate_totals(gate).text, sb_gate_headline(gate).text);
}

/* Writes `markup` as it is, then `text` so that it stays text. */
static void print_markdown(FILE *stream, const char *markup, const char *text) {
    fputs(markup, stream);
    for (const char *c = text; *c; c++) {
        if (strchr("<>&@", *c))
            fprintf(stream, "&#%d;", *c);
        else if (strchr("\\`*_[]|~$#", *c))
            fprintf(stream, "\\%c", *c);
        else
            fputc((unsigned char)*c < ' ' ? ' ' : *c, stream);
    }
}

static void print_markdown_head(FILE *stream, const sb_gate_finding *first, size_t total) {
    fprintf(stream, "\n### %zu %s\n\n%s", total, sb_gate_verdict_names[first->verdict],
            first->reason ? "| Case | Why | Detail |\n|---|---|---|\n"
                          : "| Case | Change | Interval or count | Base | New |\n"
                            "|---|--:|---|--:|--:|\n");
}

static void print_markdown_row(FILE *stream, const sb_gate_finding *finding) {
    print_markdown(stream, "| ", sb_case_label(&finding->record->axes).text);
    if (finding->reason) {
        print_markdown(stream, " | ", finding->reason);
        print_markdown(stream, " | ", detail_of(finding));
    } else {
        const sb_comparison_text words = sb_comparison_words(finding);
        fprintf(stream, " | %s | %s | %s | %s", words.change.text, words.interval.text,
                words.before.text, words.after.text);
    }
    fputs(" |\n", stream);
}

void sb_print_gate_markdown(FILE *stream, const sb_gate *gate, size_t rows) {
    fprintf(stream, "## sortbench gate: %s\n\n%s.\n", sb_gate_headline(gate).text,
            sb_gate_totals(gate).text);
    print_markdown(stream, "\n- Base: ", sb_origin_label(gate->base).text);
    print_markdown(stream, "\n- New: ", sb_origin_label(gate->next).text);
    print_markdown(stream, "\n- Rule: ", sb_gate_rule(gate).text);
    fputc('\n', stream);
    print_tables(stream, gate, rows, &(table_style){print_markdown_head, print_markdown_row, "\n"});
}

static void add_test(sb_junit *junit, const sb_gate_finding *finding) {
    const char *verdict = sb_gate_verdict_names[finding->verdict];
    char message[4096];
    if (finding->reason) {
        snprintf(message, sizeof message, "%s\n%s", finding->reason, detail_of(finding));
    } else {
        const sb_comparison_text words = sb_comparison_words(finding);
        snprintf(message, sizeof message, "%s: %s (%s), from %s to %s", verdict, words.change.text,
                 words.interval.text, words.before.text, words.after.text);
    }
    const sb_label name = sb_case_label(&finding->record->axes);
    sb_junit_test test = {finding->record->axes.algo, name.text, .message = message};
    if (finding->verdict <= SB_GATE_INCOMPARABLE)
        test.outcome = finding->verdict <= SB_GATE_SLOWER ? SB_JUNIT_FAILED : SB_JUNIT_ERROR;
    sb_junit_add(junit, &test);
}

bool sb_write_gate_junit(const char *path, const sb_gate *gate, sb_error *error) {
    sb_junit *junit = sb_junit_open(path, "sortbench gate", error);
    if (!junit)
        return false;
    for (size_t i = 0; i < gate->count; i++)
        add_test(junit, &gate->findings[i]);
    if (gate->compared == 0)
        sb_junit_add(junit, &(sb_junit_test){"gate", "cases in common", SB_JUNIT_ERROR,
                                             .message = "no case could be compared"});
    return sb_junit_close(junit, error);
}
