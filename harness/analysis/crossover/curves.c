#include "harness/analysis/crossover/curves.h"

#include "base/text.h"

#include <math.h>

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

const sb_curve *sb_fastest_at(const sb_contest *contest, uint64_t size, const sb_curve *except) {
    const sb_curve *fastest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < contest->curve_count; i++) {
        const sb_curve *curve = &contest->curves[i];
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

sb_label sb_contest_label(const sb_contest *contest) {
    sb_label label = sb_workload_label(&contest->axes);
    if (contest->along == SB_ALONG_LENGTH)
        sb_extend_label(&label, " n=%s", sb_size_text(contest->axes.n).text);
    return label;
}

sb_label sb_algo_label(const sb_case_record *record) {
    sb_label label = {""};
    sb_extend_label(&label, "%s%s%s", record->axes.algo,
                    sb_ran_on_host(&record->axes) ? " (host)" : "",
                    record->not_native ? " (not native)" : "");
    return label;
}
