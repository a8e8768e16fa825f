/* A gate's findings for a terminal, a pull request and a CI system. */
#include "harness/analysis/gate/gate.h"

#include "base/text.h"
#include "harness/records/junit.h"

#include <math.h>

typedef struct comparison_text {
    sb_text change, interval, before, after;
} comparison_text;

static const char *const gate_verdict_names[SB_GATE_VERDICT_COUNT] = {
    "wrong",        "slower",  "missing",         "not comparable",
    "inconsistent", "unclear", "under the floor", "using more scratch",
    "faster",       "same",    "only checked",
};

static sb_text change_text(double change) {
    if (change == INFINITY)
        return sb_format("from 0");
    return change > log(10) ? sb_format("%.0fx", exp(change))
                            : sb_format("%+.1f%%", 100 * expm1(change));
}

static sb_text side_text(const sb_gate_finding *finding, double value, double reference) {
    if (finding->count)
        return sb_format("%.0f", value);
    return reference > 0 ? sb_format("%.4gx", value / reference) : sb_duration_text(value);
}

static comparison_text comparison_words(const sb_gate_finding *finding) {
    return (comparison_text){
        .change = change_text(finding->change.middle),
        .interval = finding->count ? sb_format("%s", finding->count)
                                   : sb_format("%s to %s", change_text(finding->change.low).text,
                                               change_text(finding->change.high).text),
        .before = side_text(finding, finding->before, finding->reference_before),
        .after = side_text(finding, finding->after, finding->reference_after),
    };
}

static sb_label gate_headline(const sb_gate *gate) {
    sb_label line = {""};
    for (sb_gate_verdict verdict = SB_GATE_WRONG; verdict <= SB_GATE_DISAGREES; verdict++) {
        const size_t count = gate->totals[verdict];
        if (count == 0)
            continue;
        sb_extend_label(&line, "%s: %zu %s %s", verdict <= SB_GATE_SLOWER ? "FAIL" : "CANNOT TELL",
                        count, count == 1 ? "case is" : "cases are", gate_verdict_names[verdict]);
        return line;
    }
    if (sb_gate_is_cut_off(gate))
        return gate->next->cut_off ? (sb_label){"CANNOT TELL: NEW is cut off"}
                                   : (sb_label){"CANNOT TELL: BASE is cut off"};
    if (gate->compared == 0)
        return (sb_label){"CANNOT TELL: no case has times or counts in both files"};
    const size_t hidden = gate->totals[SB_GATE_UNDER_FLOOR];
    sb_extend_label(&line, "PASS: nothing is wrong%s",
                    gate->totals[SB_GATE_UNCLEAR] ? ", or slower beyond the noise"
                    : hidden                      ? ", or slower beyond the floor"
                                                  : " or slower");
    if (hidden)
        sb_extend_label(&line, "; the floor of %g ns hides a slowdown in %zu %s",
                        gate->rules.floor_ns, hidden, hidden == 1 ? "case" : "cases");
    if (gate->totals[SB_GATE_MORE_SCRATCH])
        sb_extend_label(&line, "; scratch has grown");
    return line;
}

static sb_label gate_totals(const sb_gate *gate) {
    sb_label label = {""};
    for (size_t verdict = 0; verdict < SB_GATE_VERDICT_COUNT; verdict++)
        if (gate->totals[verdict])
            sb_extend_label(&label, "%s%zu %s", label.text[0] ? ", " : "", gate->totals[verdict],
                            gate_verdict_names[verdict]);
    return gate->count ? label : (sb_label){"no cases"};
}

static sb_label gate_rule(const sb_gate *gate) {
    sb_label label = {""};
    sb_extend_label(&label, "a real change of more than %g%% and, for a time, %g ns",
                    100 * gate->rules.threshold, gate->rules.floor_ns);
    if (gate->rules.relative_to)
        sb_extend_label(&label, ", relative to %s", gate->rules.relative_to);
    if (gate->step_ns > 0)
        sb_extend_label(&label, "; the timer's step is %g ns", gate->step_ns);
    return label;
}

static sb_label origin_label(const sb_records *records) {
    if (records->run_count == 0)
        return (sb_label){"empty"};
    const sb_run_record *run = records->runs[0];
    sb_label label = {""};
    sb_extend_label(&label, "%s", run->device);
    if (run->driver)
        sb_extend_label(&label, ", driver %s", run->driver);
    if (run->libraries)
        sb_extend_label(&label, ", %s", run->libraries);
    if (run->commit)
        sb_extend_label(&label, ", commit %s", run->commit);
    if (run->date)
        sb_extend_label(&label, ", %s", run->date);
    if (records->run_count > 1)
        sb_extend_label(&label, " (the first of %zu runs)", records->run_count);
    return label;
}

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
    fprintf(stream, "\n%s: %zu\n", gate_verdict_names[first->verdict], total);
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
    const comparison_text words = comparison_words(finding);
    fprintf(stream, "  %8s  %-20s %10s %10s  %s\n", words.change.text, words.interval.text,
            words.before.text, words.after.text, name.text);
}

static void warn_of_host_noise(FILE *stream, const sb_gate *gate) {
    size_t count = 0;
    for (size_t i = 0; i < gate->count; i++)
        count += gate->findings[i].verdict == SB_GATE_SLOWER && !gate->findings[i].count &&
                 gate->findings[i].noise.on_host;
    if (count > 0)
        fprintf(stream,
                "\nThe host's clock timed %zu of the slower cases, and a busy host can slow those\n"
                "with no change to the code. Repeat the runs, or gate on GPU times or on counts.\n",
                count);
}

void sb_print_gate_text(FILE *stream, const sb_gate *gate, size_t rows) {
    fprintf(stream, "base: %s\nnew:  %s\nrule: %s\n", origin_label(gate->base).text,
            origin_label(gate->next).text, gate_rule(gate).text);
    print_tables(stream, gate, rows, &(table_style){print_text_head, print_text_row, "  "});
    warn_of_host_noise(stream, gate);
    fprintf(stream, "\n%s\n%s\n", gate_totals(gate).text, gate_headline(gate).text);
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
    fprintf(stream, "\n### %zu %s\n\n%s", total, gate_verdict_names[first->verdict],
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
        const comparison_text words = comparison_words(finding);
        fprintf(stream, " | %s | %s | %s | %s", words.change.text, words.interval.text,
                words.before.text, words.after.text);
    }
    fputs(" |\n", stream);
}

void sb_print_gate_markdown(FILE *stream, const sb_gate *gate, size_t rows) {
    fprintf(stream, "## sortbench gate: %s\n\n%s.\n", gate_headline(gate).text,
            gate_totals(gate).text);
    print_markdown(stream, "\n- Base: ", origin_label(gate->base).text);
    print_markdown(stream, "\n- New: ", origin_label(gate->next).text);
    print_markdown(stream, "\n- Rule: ", gate_rule(gate).text);
    fputc('\n', stream);
    print_tables(stream, gate, rows, &(table_style){print_markdown_head, print_markdown_row, "\n"});
    warn_of_host_noise(stream, gate);
}

static void add_test(sb_junit *junit, const sb_gate_finding *finding) {
    const char *verdict = gate_verdict_names[finding->verdict];
    char message[4096];
    if (finding->reason) {
        snprintf(message, sizeof message, "%s\n%s", finding->reason, detail_of(finding));
    } else {
        const comparison_text words = comparison_words(finding);
        snprintf(message, sizeof message, "%s: %s (%s), from %s to %s", verdict, words.change.text,
                 words.interval.text, words.before.text, words.after.text);
    }
    sb_label name = sb_case_label(&finding->record->axes);
    sb_extend_label(&name, "%s", finding->verdict == SB_GATE_MORE_SCRATCH ? " scratch" : "");
    sb_junit_test test = {finding->record->axes.algo, name.text, .message = message};
    if (finding->verdict <= SB_GATE_DISAGREES)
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
    if (sb_gate_is_cut_off(gate))
        sb_junit_add(junit, &(sb_junit_test){"gate", "whole files", SB_JUNIT_ERROR,
                                             .message = "a file of records is cut off"});
    return sb_junit_close(junit, error);
}
