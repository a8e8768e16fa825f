#include "harness/records/record.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *const sb_case_status_names[SB_CASE_STATUS_COUNT] = {
    "ok", "wrong", "crashed", "timeout", "skipped", "undefined",
};

const char *const sb_role_names[SB_FLOOR + 1] = {"contender", "reference", "floor"};

int sb_compare_names(const char *a, const char *b) {
    return a == b ? 0 : strverscmp(a ? a : "", b ? b : "");
}

int sb_compare_workloads(const sb_axes *a, const sb_axes *b) {
    const char *const pairs[][2] = {
        {a->timing, b->timing},     {a->key, b->key},   {a->value, b->value},
        {a->order, b->order},       {a->bits, b->bits}, {a->float_order, b->float_order},
        {a->segments, b->segments}, {a->dist, b->dist},
    };
    int order = 0;
    for (size_t i = 0; !order && i < sizeof pairs / sizeof *pairs; i++)
        order = sb_compare_names(pairs[i][0], pairs[i][1]);
    return order;
}

int sb_compare_axes(const sb_axes *a, const sb_axes *b) {
    int order = sb_compare_workloads(a, b);
    order = order ? order : SB_COMPARE(a->n, b->n);
    order = order ? order : sb_compare_names(a->algo, b->algo);
    order = order ? order : sb_compare_names(a->backend, b->backend);
    return order ? order : SB_COMPARE(a->warp_size, b->warp_size);
}

void sb_extend_label(sb_label *label, const char *format, ...) {
    char *end = strchr(label->text, 0);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(end, sizeof label->text - (size_t)(end - label->text), format, arguments);
    va_end(arguments);
    for (; *end; end++)
        if ((unsigned char)*end < ' ')
            *end = '?';
}

static void add_word(sb_label *label, const char *prefix, const char *word, const char *usual) {
    if (word && strcmp(word, usual) != 0)
        sb_extend_label(label, "%s%s", prefix, word);
}

sb_label sb_workload_label(const sb_axes *axes) {
    sb_label label = {""};
    add_word(&label, "", axes->key, "");
    add_word(&label, "/", axes->value, "none");
    add_word(&label, " ", axes->dist, "");
    add_word(&label, " ", axes->order, "asc");
    add_word(&label, " bits=", axes->bits, "");
    add_word(&label, " ", axes->float_order, "");
    add_word(&label, " ", axes->segments, "none");
    add_word(&label, " ", axes->timing, "cold");
    return label;
}

sb_label sb_case_label(const sb_axes *axes) {
    sb_label label = {""};
    sb_extend_label(&label, "%s %s n=%" PRIu64, axes->algo, sb_workload_label(axes).text, axes->n);
    if (!sb_ran_on_host(axes))
        add_word(&label, " on ", axes->backend, "cuda");
    if (axes->warp_size)
        sb_extend_label(&label, "/%" PRIu64, axes->warp_size);
    return label;
}

sb_label sb_trouble_label(const sb_axes *axes, sb_case_status status) {
    sb_label label = {""};
    sb_extend_label(&label, "%s: %s at %s n=%s", axes->algo, sb_case_status_names[status],
                    sb_workload_label(axes).text, sb_size_text(axes->n).text);
    return label;
}
