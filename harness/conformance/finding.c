#include "harness/conformance/finding.h"

#include "base/names.h"

#include <stdlib.h>

/* The axes of a finding as records spell them, with the storage that they point to. */
typedef struct spelling {
    sb_axes axes;
    sb_text bits;
    sb_text distribution;
    char *segments; /* owned */
} spelling;

static bool spell(const sb_finding *finding, spelling *s) {
    const sb_case *axes = &finding->axes;
    const sb_target target = finding->algo->target;
    s->bits = sb_format("%u:%u", axes->bits.begin, axes->bits.end);
    s->distribution = sb_distribution_text(axes->distribution);
    s->segments = sb_segments_text(axes->segments);
    s->axes = (sb_axes){
        .algo = finding->algo->name,
        .backend = sb_backend_name(target),
        .key = sb_key_name(axes->key),
        .value = sb_value_name(axes->value),
        .dist = finding->input[0] ? "shrunk" : s->distribution.text,
        .order = sb_order_name(axes->order),
        .segments = s->segments,
        .timing = "none",
        .bits = axes->bits.used ? s->bits.text : NULL,
        .float_order = axes->names_float_order ? sb_float_order_name(axes->float_order) : NULL,
        .n = axes->n,
        .warp_size = target == SB_ON_EMU64   ? 64
                     : target == SB_ON_EMU32 ? 32
                                             : 0,
    };
    return s->segments != NULL;
}

char *sb_finding_text(const sb_finding *finding) {
    spelling s;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = spell(finding, &s) ? open_memstream(&text, &length) : NULL;
    if (stream) {
        s.axes.timing = "cold"; /* the default, which a label leaves out */
        fprintf(stream, "%s: %s at %s n=%s: %s\n", s.axes.algo,
                sb_case_status_names[finding->verdict.status], sb_workload_label(&s.axes).text,
                sb_size_text(s.axes.n).text, finding->verdict.detail);
        if (finding->kind)
            fprintf(stream, "  kind: %s (%s)\n", finding->kind, finding->evidence);
        fprintf(stream, "%s  repeat: %s\n", finding->exhibit, finding->repeat);
        fclose(stream);
    }
    free(s.segments);
    return text;
}

bool sb_write_finding(sb_writer *writer, const sb_finding *finding, sb_error *error) {
    spelling s;
    char *detail = NULL;
    bool ok =
        spell(finding, &s) && asprintf(&detail, "%s%s%s; repeat: %s", finding->verdict.detail,
                                       finding->kind ? "; kind: " : "",
                                       finding->kind ? finding->kind : "", finding->repeat) >= 0;
    if (ok) {
        ok = sb_write_case(writer,
                           &(sb_case_record){.axes = s.axes,
                                             .status = finding->verdict.status,
                                             .role = finding->algo->role,
                                             .not_native = finding->algo->not_native,
                                             .detail = detail},
                           error);
        free(detail);
    } else {
        ok = SB_OUT_OF_MEMORY(error);
    }
    free(s.segments);
    return ok;
}
