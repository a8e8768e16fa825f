#include "harness/records/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const sb_case_status_names[SB_CASE_STATUS_COUNT] = {
    "ok", "wrong", "crashed", "timeout", "skipped", "undefined",
};

const char *const sb_role_names[SB_FLOOR + 1] = {"contender", "reference", "floor"};

/* Numbers within names compare by value, so that rows:8 precedes rows:128. */
static int compare_names(const char *a, const char *b) {
    return a == b ? 0 : strverscmp(a ? a : "", b ? b : "");
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

int sb_compare_workloads(const sb_axes *a, const sb_axes *b) {
    const char *const pairs[][2] = {
        {a->timing, b->timing},     {a->key, b->key},   {a->value, b->value},
        {a->order, b->order},       {a->bits, b->bits}, {a->float_order, b->float_order},
        {a->segments, b->segments}, {a->dist, b->dist},
    };
    int order = 0;
    for (size_t i = 0; !order && i < sizeof pairs / sizeof *pairs; i++)
        order = compare_names(pairs[i][0], pairs[i][1]);
    return order;
}

int sb_compare_axes(const sb_axes *a, const sb_axes *b) {
    int order = sb_compare_workloads(a, b);
    order = order ? order : compare_numbers(a->n, b->n);
    order = order ? order : compare_names(a->algo, b->algo);
    order = order ? order : compare_names(a->backend, b->backend);
    return order ? order : compare_numbers(a->warp_size, b->warp_size);
}

static void add_word(sb_label *label, const char *prefix, const char *word, const char *usual) {
    const size_t used = strlen(label->text);
    if (word && strcmp(word, usual) != 0)
        snprintf(label->text + used, sizeof label->text - used, "%s%s", prefix, word);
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
    char number[24];
    sb_label label = {""};
    add_word(&label, "", axes->algo, "");
    add_word(&label, " ", sb_workload_label(axes).text, "");
    snprintf(number, sizeof number, "%" PRIu64, axes->n);
    add_word(&label, " n=", number, "");
    if (strcmp(axes->backend, "cpu") != 0)
        add_word(&label, " on ", axes->backend, "cuda");
    snprintf(number, sizeof number, "%" PRIu64, axes->warp_size);
    add_word(&label, "/", number, "0");
    return label;
}
