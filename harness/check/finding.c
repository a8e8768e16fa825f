#include "harness/check/finding.h"

#include <stdlib.h>

/* The axes of a finding as records spell them, with the storage that they point to. */
typedef struct spelling {
    sb_axes axes;
    sb_text bits;
    sb_text distribution;
    char *segments; /* owned */
} spelling;

static bool spell(const sb_finding *finding, const char *timing, spelling *s) {
    const sb_case *axes = &finding->axes;
    s->bits = sb_format("%u:%u", axes->bits.begin, axes->bits.end);
    s->distribution = sb_distribution_text(axes->distribution);
    s->segments = sb_segments_text(axes->segments);
    s->axes = sb_case_axes(axes, finding->algo);
    s->axes.dist = finding->input[0] ? "shrunk" : s->distribution.text;
    s->axes.segments = s->segments;
    s->axes.timing = timing;
    s->axes.bits = axes->bits.used ? s->bits.text : NULL;
    return s->segments != NULL;
}

char *sb_finding_text(const sb_finding *finding) {
    char kind[512] = "";
    if (finding->kind)
        snprintf(kind, sizeof kind, "  kind: %s (%s)\n", finding->kind, finding->evidence);
    spelling s;
    char *text = NULL;
    const bool ok = spell(finding, "cold", &s) && /* the default, which a label leaves out */
                    asprintf(&text, "%s: %s\n%s%s  repeat: %s\n",
                             sb_trouble_label(&s.axes, finding->verdict.status).text,
                             finding->verdict.detail, kind, finding->exhibit, finding->repeat) >= 0;
    free(s.segments);
    return ok ? text : NULL;
}

/* The caller frees it. Null without memory. */
static char *write_detail(const sb_finding *finding) {
    char *detail = NULL;
    const int length = asprintf(&detail, "%s%s%s" SB_REPEAT_MARK "%s", finding->verdict.detail,
                                finding->kind ? "; kind: " : "", finding->kind ? finding->kind : "",
                                finding->repeat);
    return length < 0 ? NULL : detail;
}

bool sb_write_finding(sb_writer *writer, const sb_finding *finding, sb_error *error) {
    spelling s;
    char *detail = spell(finding, "none", &s) ? write_detail(finding) : NULL;
    const sb_case_record record = {.axes = s.axes,
                                   .status = finding->verdict.status,
                                   .role = finding->algo->role,
                                   .not_native = finding->algo->not_native,
                                   .detail = detail};
    const bool ok = detail ? sb_write_case(writer, &record, error) : SB_OUT_OF_MEMORY(error);
    free(detail);
    free(s.segments);
    return ok;
}
