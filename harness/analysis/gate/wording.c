#include "harness/analysis/gate/wording.h"

#include <math.h>

const char *const sb_gate_verdict_names[SB_GATE_VERDICT_COUNT] = {
    "wrong", "slower", "missing", "not comparable", "unclear", "faster", "same", "only checked",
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

sb_comparison_text sb_comparison_words(const sb_gate_finding *finding) {
    return (sb_comparison_text){
        .change = change_text(finding->change.middle),
        .interval = finding->count ? sb_format("%s", finding->count)
                                   : sb_format("%s to %s", change_text(finding->change.low).text,
                                               change_text(finding->change.high).text),
        .before = side_text(finding, finding->before, finding->reference_before),
        .after = side_text(finding, finding->after, finding->reference_after),
    };
}

sb_text sb_gate_headline(const sb_gate *gate) {
    for (sb_gate_verdict verdict = SB_GATE_WRONG; verdict <= SB_GATE_INCOMPARABLE; verdict++) {
        const size_t count = gate->totals[verdict];
        if (count > 0)
            return sb_format("%s: %zu %s %s", verdict <= SB_GATE_SLOWER ? "FAIL" : "CANNOT TELL",
                             count, count == 1 ? "case is" : "cases are",
                             sb_gate_verdict_names[verdict]);
    }
    if (gate->compared == 0)
        return sb_format("CANNOT TELL: no case has times or counts in both files");
    if (gate->totals[SB_GATE_UNCLEAR])
        return sb_format("PASS: nothing is wrong, or slower beyond the noise");
    return sb_format("PASS: nothing is wrong or slower");
}

sb_label sb_gate_totals(const sb_gate *gate) {
    sb_label label = {""};
    for (size_t verdict = 0; verdict < SB_GATE_VERDICT_COUNT; verdict++)
        if (gate->totals[verdict])
            sb_extend_label(&label, "%s%zu %s", label.text[0] ? ", " : "", gate->totals[verdict],
                            sb_gate_verdict_names[verdict]);
    return gate->count ? label : (sb_label){"no cases"};
}

sb_label sb_gate_rule(const sb_gate *gate) {
    sb_label label = {""};
    sb_extend_label(&label, "a real change of more than %g%% and, for a time, %g ns",
                    100 * gate->rules.threshold, gate->rules.floor_ns);
    if (gate->rules.relative_to)
        sb_extend_label(&label, ", relative to %s", gate->rules.relative_to);
    return label;
}

sb_label sb_origin_label(const sb_records *records) {
    if (records->run_count == 0)
        return (sb_label){"empty"};
    const sb_run_record *run = records->runs[0];
    sb_label label = {""};
    sb_extend_label(&label, "%s", run->device);
    if (run->driver)
        sb_extend_label(&label, ", driver %s", run->driver);
    if (run->commit)
        sb_extend_label(&label, ", commit %s", run->commit);
    if (run->date)
        sb_extend_label(&label, ", %s", run->date);
    if (records->run_count > 1)
        sb_extend_label(&label, " (the first of %zu runs)", records->run_count);
    return label;
}
