#include "harness/analysis/curves.h"

#include "base/text.h"
#include "harness/analysis/estimate.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const sb_along_names[SB_ALONG_COUNT] = {"n", "length", "k"};
const char *const sb_along_titles[SB_ALONG_COUNT] = {"keys", "segment length", "K"};

/* Samples that all tie are not exact: this is the error of a timer with steps of 32 ns. */
static const double LEAST_ERROR_NS = 9;

/* A record, with its workload and its size along the axis that is compared. */
typedef struct entry {
    const sb_case_record *record;
    sb_axes axes;
    uint64_t rows, size;
} entry;

/* The text, NAME:SIZE or rows:SIZE:PITCH, that holds a length or a K. */
static const char **sized_text(sb_axes *axes, sb_along along) {
    return along == SB_ALONG_K ? &axes->op : &axes->segments;
}

/* Its size is 0 if the record has no place along this axis. */
static entry place(const sb_case_record *record, sb_along along) {
    entry placed = {record, record->axes, 0, 0};
    if (record->axes.n == 0 || strcmp(record->axes.backend, "emu") == 0)
        return placed;
    const char **text = sized_text(&placed.axes, along);
    if (along == SB_ALONG_N) {
        placed.size = placed.axes.n;
        placed.axes.n = 0;
    } else if (*text && fnmatch("!(file*|counted*):[0-9]*", *text, FNM_EXTMATCH) == 0) {
        const size_t colon = strcspn(*text, ":");
        char *rest = NULL;
        placed.size = strtoull(*text + colon + 1, &rest, 10);
        *text = sb_intern_format("%.*s%s%s", (int)colon, *text, *rest ? ":L" : "", rest);
    }
    return placed;
}

sb_axes sb_axes_at(const sb_comparison *comparison, const sb_curve *curve, uint64_t size) {
    sb_axes axes = curve->record->axes;
    if (comparison->axes.n == 0)
        axes.n = comparison->rows ? comparison->rows * size : size;
    if (comparison->along != SB_ALONG_N) {
        const char **text = sized_text(&axes, comparison->along);
        const char *number = strchr(*text, ':') + 1;
        *text = sb_intern_format("%.*s%" PRIu64 "%s", (int)(number - *text), *text, size,
                                 strchrnul(number, ':'));
    }
    return axes;
}

/* A length is compared with others at the same number of keys, and at the same number of rows. */
static size_t place_all(const sb_records *records, sb_along along, entry *entries) {
    size_t count = 0;
    for (size_t i = 0; i < records->case_count; i++) {
        entry placed = place(&records->cases[i], along);
        if (placed.size == 0)
            continue;
        entries[count++] = placed;
        if (along == SB_ALONG_LENGTH && placed.axes.n % placed.size == 0 &&
            fnmatch("@(rows|fixed)", placed.axes.segments, FNM_EXTMATCH) == 0) {
            placed.rows = placed.axes.n / placed.size;
            placed.axes.n = 0;
            entries[count++] = placed;
        }
    }
    return count;
}

/* How much two entries must share to belong together. */
typedef enum level { SAME_COMPARISON, SAME_CURVE, SAME_POINT } level;

static int compare(const entry *a, const entry *b, level depth) {
    int order = sb_compare_names(a->record->run->device, b->record->run->device);
    order = order ? order : sb_compare_workloads(&a->axes, &b->axes);
    order = order ? order : SB_COMPARE(a->rows, b->rows);
    order = order ? order : SB_COMPARE(a->axes.n, b->axes.n);
    if (order == 0 && depth >= SAME_CURVE)
        order = sb_compare_names(a->axes.algo, b->axes.algo);
    return order == 0 && depth == SAME_POINT ? SB_COMPARE(a->size, b->size) : order;
}

static int compare_points(const void *a, const void *b) {
    return compare(a, b, SAME_POINT);
}

static const entry *end_of_group(const entry *first, const entry *end, level depth) {
    const entry *next = first + 1;
    while (next < end && compare(first, next, depth) == 0)
        next++;
    return next;
}

typedef struct builder {
    sb_curve *next_curve;
    sb_point *next_point;
    uint64_t *next_size;
    const sb_case_record **repeats;
} builder;

static void add_curve(builder *build, const entry *next, const entry *end) {
    sb_curve curve = {.points = build->next_point, .dispatches = true};
    while (next < end) {
        const uint64_t size = next->size;
        sb_repeats repeats = {build->repeats, 0};
        for (; next < end && next->size == size; next++)
            build->repeats[repeats.count++] = next->record;
        const sb_case_record *record = sb_telling_record(repeats);
        const bool timed = sb_case_is_timed(record);
        const sb_estimate time = timed ? sb_estimate_time(repeats) : (sb_estimate){0};
        const double error = timed ? hypot(time.error, LEAST_ERROR_NS / time.ns) : 0;
        curve.points[curve.count++] = (sb_point){size, time.ns, error, record, NULL, timed};
        if (sb_case_failed(record->status))
            curve.left_out = SB_HAS_FAILED;
        if (timed) {
            curve.record = record;
            curve.dispatches &= record->calls || strcmp(record->axes.algo, "auto") == 0;
        }
    }
    if (!curve.record)
        return;
    if (curve.record->role == SB_FLOOR && !curve.left_out)
        curve.left_out = SB_NOT_ASKED_ABOUT;
    build->next_point += curve.count;
    *build->next_curve++ = curve;
}

/* Where records do not say what `auto` calls, it is a sort like it that takes as long. Two names
 * for one kernel have differed by this much in one sweep. */
static bool is_called(const sb_point *caller, const sb_curve *curve) {
    static const double SAME_KERNEL_NS = 700, SAME_KERNEL = 0.03;
    const sb_case_record *record = caller->record;
    const sb_point own = sb_point_at(curve, caller->size);
    if (!own.measured || own.record == record || curve->left_out == SB_HAS_FAILED)
        return false;
    if (record->calls)
        return strcmp(record->calls, sb_curve_name(curve)) == 0;
    return strcmp(record->axes.algo, "auto") == 0 && own.record->role == record->role &&
           strcmp(own.record->axes.backend, record->axes.backend) == 0 &&
           fabs(own.ns - caller->ns) <= SAME_KERNEL_NS + SAME_KERNEL * caller->ns;
}

static void follow_calls(const sb_comparison *comparison, sb_curve *caller) {
    bool only_calls = true;
    for (sb_point *point = caller->points; point < caller->points + caller->count; point++) {
        if (!point->measured)
            continue;
        if (point->record->calls || caller->dispatches)
            SB_EACH_CURVE (curve, comparison)
                point->calls = is_called(point, curve) ? curve : point->calls;
        only_calls &= point->calls != NULL;
    }
    if (only_calls && !caller->left_out)
        caller->left_out = SB_ONLY_CALLS;
}

static sb_comparison make_comparison(builder *build, sb_along along, const entry *first,
                                     const entry *end) {
    sb_comparison made = {first->axes, first->rows,       first->record->run,
                          along,       build->next_curve, .sizes = build->next_size};
    for (const entry *next; first < end; first = next)
        add_curve(build, first, next = end_of_group(first, end, SAME_CURVE));
    made.curve_count = (size_t)(build->next_curve - made.curves);
    size_t on_gpu = 0, timed = 0;
    SB_EACH_CURVE (curve, &made) {
        on_gpu += !curve->left_out && !sb_uses_host_clock(&curve->record->axes);
        for (size_t i = 0; !curve->left_out && i < curve->count; i++)
            if (curve->points[i].measured)
                build->next_size[timed++] = curve->points[i].size;
    }
    SB_EACH_CURVE (curve, &made) {
        follow_calls(&made, curve);
        if (!curve->left_out && on_gpu > 1 && sb_ran_on_host(&curve->record->axes))
            curve->left_out = SB_HOST_AMONG_GPUS;
    }
    made.size_count = sb_sort_distinct(build->next_size, timed);
    build->next_size += made.size_count;
    return made;
}

/* Raises `most` for each of the comparison's records, and says whether it is the best of any. */
static bool is_longest(const sb_comparison *comparison, const sb_records *records, size_t *most) {
    const size_t score = 2 * comparison->size_count + (comparison->rows == 0);
    bool longest = false;
    SB_EACH_CURVE (curve, comparison)
        for (size_t i = 0; i < curve->count; i++) {
            size_t *best = &most[curve->points[i].record - records->cases];
            *best = score > *best ? score : *best;
            longest |= score == *best && curve->points[i].measured;
        }
    return longest;
}

/* A sweep at a fixed number of rows also shares a few numbers of keys, by accident, and the other
 * way round. A comparison goes if each of its records is in a longer one. */
static bool drop_accidents(sb_comparisons *all, const sb_records *records, sb_error *error) {
    size_t *most = calloc(records->case_count + 1, sizeof *most), kept = 0;
    if (!most)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < all->count; i++)
        is_longest(&all->items[i], records, most);
    for (size_t i = 0; i < all->count; i++)
        if (is_longest(&all->items[i], records, most))
            all->items[kept++] = all->items[i];
    all->count = kept;
    free(most);
    return true;
}

bool sb_compare_sorts(const sb_records *records, sb_along along, sb_comparisons *comparisons,
                      sb_error *error) {
    /* Room for the worst case: pages that stay untouched cost nothing. */
    const size_t most = (along == SB_ALONG_LENGTH ? 2 : 1) * records->case_count + 1;
    entry *entries = calloc(most, sizeof *entries);
    builder build = {calloc(most, sizeof(sb_curve)), calloc(most, sizeof(sb_point)),
                     calloc(most, sizeof(uint64_t)), calloc(most, sizeof(void *))};
    *comparisons = (sb_comparisons){calloc(most, sizeof(sb_comparison)), 0, build.next_curve,
                                    build.next_point, build.next_size};
    const bool ok = (entries && comparisons->items && build.next_curve && build.next_point &&
                     build.next_size && build.repeats) ||
                    SB_OUT_OF_MEMORY(error);
    if (ok) {
        const size_t count = place_all(records, along, entries);
        qsort(entries, count, sizeof *entries, compare_points);
        for (const entry *first = entries, *next; first < entries + count; first = next) {
            next = end_of_group(first, entries + count, SAME_COMPARISON);
            const sb_comparison made = make_comparison(&build, along, first, next);
            if (made.size_count > 0)
                comparisons->items[comparisons->count++] = made;
        }
    }
    free(entries);
    free(build.repeats);
    return ok && drop_accidents(comparisons, records, error);
}

void sb_free_comparisons(sb_comparisons *comparisons) {
    free(comparisons->items);
    free(comparisons->curves);
    free(comparisons->points);
    free(comparisons->sizes);
    *comparisons = (sb_comparisons){0};
}

bool sb_has_curves(const sb_comparisons *comparisons) {
    for (size_t i = 0; i < comparisons->count; i++)
        if (comparisons->items[i].size_count > 1)
            return true;
    return false;
}

sb_point sb_point_at(const sb_curve *curve, uint64_t size) {
    const sb_point *right = curve->points, *end = right + curve->count;
    for (const sb_point *bound = end; right < bound;) {
        const sb_point *middle = right + (bound - right) / 2;
        if (middle->size < size)
            right = middle + 1;
        else
            bound = middle;
    }
    if (right < end && right->size == size)
        return *right;
    if (right == curve->points || right == end)
        return (sb_point){.size = size};
    const sb_point *left = right - 1;
    if (left->ns == 0 || right->ns == 0)
        return (sb_point){.size = size, .record = (left->ns == 0 ? left : right)->record};
    const double part = (double)(size - left->size) / (double)(right->size - left->size);
    return (sb_point){size, left->ns + part * (right->ns - left->ns),
                      fmax(left->error, right->error), left->record,
                      .calls = right->calls ? left->calls : NULL};
}

sb_label sb_comparison_label(const sb_comparison *comparison) {
    sb_label label = sb_workload_label(&comparison->axes);
    if (comparison->rows)
        sb_extend_label(&label, " rows=%s", sb_size_text(comparison->rows).text);
    if (comparison->axes.n)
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
