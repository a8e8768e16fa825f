#include "harness/analysis/curves.h"

#include "base/text.h"
#include "datasets/segments.h"
#include "harness/analysis/estimate.h"

#include <math.h>
#include <stdlib.h>

/* The form of segments such as rows:32; null for those that have no length. */
static const char *form_of(const char *segments) {
    for (sb_segment_form form = SB_FORM_ROWS; form < SB_FORM_FILE; form++) {
        const char *name = sb_segment_form_name(form);
        if (strncmp(segments, name, strlen(name)) == 0 && segments[strlen(name)] == ':')
            return name;
    }
    return NULL;
}

/* 0 for a case that has no place along this axis. */
static uint64_t size_of(const sb_case_record *record, sb_along along) {
    if (along == SB_ALONG_N || record->axes.n == 0)
        return record->axes.n;
    const char *segments = record->axes.segments;
    return form_of(segments) ? strtoull(strchr(segments, ':') + 1, NULL, 10) : 0;
}

static sb_axes workload_of(const sb_case_record *record, sb_along along) {
    sb_axes axes = record->axes;
    if (along == SB_ALONG_N)
        axes.n = 0;
    else
        axes.segments = form_of(axes.segments);
    return axes;
}

/* How much two records must share to belong together. */
typedef enum level { SAME_COMPARISON, SAME_CURVE, SAME_POINT } level;

static int compare(const sb_case_record *a, const sb_case_record *b, sb_along along, level depth) {
    const sb_axes left = workload_of(a, along), right = workload_of(b, along);
    int order = sb_compare_names(a->run->device, b->run->device);
    order = order ? order : sb_compare_workloads(&left, &right);
    order = order ? order : SB_COMPARE(left.n, right.n);
    if (order == 0 && depth >= SAME_CURVE)
        order = sb_compare_names(left.algo, right.algo);
    if (order == 0 && depth == SAME_POINT)
        order = SB_COMPARE(size_of(a, along), size_of(b, along));
    return order;
}

static int compare_points(const void *a, const void *b, void *along) {
    return compare(*(const sb_case_record *const *)a, *(const sb_case_record *const *)b,
                   *(const sb_along *)along, SAME_POINT);
}

typedef struct builder {
    sb_along along;
    sb_curve *next_curve;
    sb_point *next_point;
    uint64_t *next_size;
} builder;

/* Takes from the front of `rest` the records that belong with its first. */
static sb_repeats take(sb_repeats *rest, sb_along along, level depth) {
    sb_repeats group = {rest->records, 1};
    while (group.count < rest->count &&
           compare(group.records[0], group.records[group.count], along, depth) == 0)
        group.count++;
    *rest = (sb_repeats){rest->records + group.count, rest->count - group.count};
    return group;
}

static void add_curve(builder *build, sb_repeats records) {
    sb_curve curve = {.points = build->next_point};
    while (records.count > 0) {
        const sb_repeats repeats = take(&records, build->along, SAME_POINT);
        const sb_case_record *record = sb_telling_record(repeats);
        const sb_estimate time =
            sb_case_is_timed(record) ? sb_estimate_time(repeats) : (sb_estimate){0};
        *build->next_point++ =
            (sb_point){size_of(record, build->along), time.ns, time.error, record};
        curve.count++;
        curve.failed |= sb_case_failed(record->status);
        if (time.ns > 0)
            curve.record = record;
    }
    if (curve.record)
        *build->next_curve++ = curve;
}

static void set_host_sorts_apart(sb_curve *curves, const sb_curve *end) {
    size_t on_gpu = 0;
    for (const sb_curve *curve = curves; curve < end; curve++)
        on_gpu += sb_competes(curve) && !sb_uses_host_clock(&curve->record->axes);
    for (sb_curve *curve = curves; curve < end; curve++)
        curve->apart = on_gpu > 1 && sb_ran_on_host(&curve->record->axes);
}

static sb_comparison make_comparison(builder *build, sb_repeats records) {
    sb_comparison comparison = {.axes = workload_of(records.records[0], build->along),
                                .run = records.records[0]->run,
                                .along = build->along,
                                .curves = build->next_curve,
                                .sizes = build->next_size};
    sb_curve *curves = build->next_curve;
    while (records.count > 0)
        add_curve(build, take(&records, build->along, SAME_CURVE));
    set_host_sorts_apart(curves, build->next_curve);
    size_t timed = 0;
    for (const sb_curve *curve = comparison.curves; curve < build->next_curve; curve++)
        for (size_t i = 0; sb_competes(curve) && i < curve->count; i++)
            if (curve->points[i].ns > 0)
                build->next_size[timed++] = curve->points[i].size;
    comparison.curve_count = (size_t)(build->next_curve - comparison.curves);
    comparison.size_count = sb_sort_distinct(build->next_size, timed);
    build->next_size += comparison.size_count;
    return comparison;
}

static void fill_comparisons(sb_comparisons *comparisons, sb_repeats rest, sb_along along) {
    builder build = {along, comparisons->curves, comparisons->points, comparisons->sizes};
    while (rest.count > 0) {
        const sb_comparison comparison =
            make_comparison(&build, take(&rest, along, SAME_COMPARISON));
        if (comparison.size_count > 0)
            comparisons->items[comparisons->count++] = comparison;
    }
}

bool sb_compare_sorts(const sb_records *records, sb_along along, sb_comparisons *comparisons,
                      sb_error *error) {
    /* Room for the worst case: pages that stay untouched cost nothing. */
    const size_t most = records->case_count + 1;
    const sb_case_record **placed = calloc(most, sizeof(void *));
    *comparisons = (sb_comparisons){.items = calloc(most, sizeof(sb_comparison)),
                                    .curves = calloc(most, sizeof(sb_curve)),
                                    .points = calloc(most, sizeof(sb_point)),
                                    .sizes = calloc(most, sizeof(uint64_t))};
    const bool ok = placed && comparisons->items && comparisons->curves && comparisons->points &&
                    comparisons->sizes;
    if (ok) {
        size_t count = 0;
        for (size_t i = 0; i < records->case_count; i++) {
            const sb_case_record *record = records->sorted[i];
            if (size_of(record, along) > 0 && strcmp(record->axes.backend, "emu") != 0)
                placed[count++] = record;
        }
        qsort_r(placed, count, sizeof(void *), compare_points, &along);
        fill_comparisons(comparisons, (sb_repeats){placed, count}, along);
    }
    free(placed);
    return ok || SB_OUT_OF_MEMORY(error);
}

bool sb_has_curves(const sb_comparisons *comparisons) {
    for (size_t i = 0; i < comparisons->count; i++)
        if (comparisons->items[i].size_count > 1)
            return true;
    return false;
}

void sb_free_comparisons(sb_comparisons *comparisons) {
    free(comparisons->items);
    free(comparisons->curves);
    free(comparisons->points);
    free(comparisons->sizes);
    *comparisons = (sb_comparisons){0};
}

static sb_point between(const sb_point *left, const sb_point *right, uint64_t size) {
    if (left->ns == 0 || right->ns == 0)
        return (sb_point){.size = size, .record = (left->ns == 0 ? left : right)->record};
    const double part = (double)(size - left->size) / (double)(right->size - left->size);
    return (sb_point){size, left->ns + part * (right->ns - left->ns),
                      fmax(left->error, right->error), left->record};
}

sb_point sb_point_at(const sb_curve *curve, uint64_t size) {
    size_t first = 0, end = curve->count;
    while (first < end) {
        const size_t middle = first + (end - first) / 2;
        if (curve->points[middle].size < size)
            first = middle + 1;
        else
            end = middle;
    }
    if (first < curve->count && curve->points[first].size == size)
        return curve->points[first];
    if (first == 0 || first == curve->count)
        return (sb_point){.size = size};
    return between(&curve->points[first - 1], &curve->points[first], size);
}

const sb_curve *sb_fastest_at(const sb_comparison *comparison, uint64_t size,
                              const sb_curve *except) {
    const sb_curve *fastest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < comparison->curve_count; i++) {
        const sb_curve *curve = &comparison->curves[i];
        const double ns = sb_point_at(curve, size).ns;
        if (curve != except && sb_competes(curve) && ns > 0 && ns < least) {
            fastest = curve;
            least = ns;
        }
    }
    return fastest;
}

uint64_t sb_where_lead_ends(uint64_t left, double before, uint64_t right, double after) {
    if (before <= 0)
        return left;
    const double size = (double)left + (double)(right - left) * before / (before - fmin(after, 0));
    const double unit = pow(10, fmax(floor(log10(size)) - 2, 0));
    return (uint64_t)fmin(fmax(floor(size / unit) * unit, (double)left), (double)(right - 1));
}

sb_label sb_comparison_label(const sb_comparison *comparison) {
    sb_label label = sb_workload_label(&comparison->axes);
    if (comparison->along == SB_ALONG_LENGTH)
        sb_extend_label(&label, " n=%s", sb_size_text(comparison->axes.n).text);
    return label;
}

sb_label sb_algo_label(const sb_case_record *record) {
    sb_label label = {""};
    sb_extend_label(&label, "%s%s%s", record->axes.algo,
                    sb_ran_on_host(&record->axes) ? " (host)" : "",
                    record->not_native ? " (not native)" : "");
    return label;
}
