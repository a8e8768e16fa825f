#include "harness/analysis/dispatch.h"

#include "harness/analysis/winners.h"

#include <math.h>
#include <stdlib.h>

/* Losses this close are noise, and another row must save this much, summed over its lengths. */
static const double EQUAL_WITHIN = 0.02, PRICE_OF_ROW = 0.03, TIE_BREAK = 1e-3;

typedef bool case_test(const sb_case_record *, const void *);

static bool is_sound_sort(const sb_case_record *record, const void *failed) {
    return record->role != SB_FLOOR && strcmp(record->axes.backend, "emu") != 0 &&
           strcmp(record->axes.timing, "none") != 0 && !sb_has_name(failed, record->axes.algo);
}

static bool is_on_gpu(const sb_case_record *record, const void *unused) {
    (void)unused;
    return !sb_ran_on_host(&record->axes);
}

static bool has_timing(const sb_case_record *record, const void *timing) {
    return strcmp(record->axes.timing, timing) == 0;
}

static bool keep_sound_sorts(sb_records *records, sb_error *error) {
    sb_name_set failed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < records->case_count; i++)
        if (sb_case_failed(records->cases[i].status))
            ok = sb_add_name(&failed, records->cases[i].axes.algo, error);
    ok = ok && sb_records_filter(records, is_sound_sort, &failed, error);
    free(failed.names);
    return ok;
}

/* Keeps the cases that pass, provided that one of them has a time. */
static bool prefer(sb_records *records, case_test *passes, const void *context, sb_error *error) {
    for (size_t i = 0; i < records->case_count; i++)
        if (sb_case_is_timed(&records->cases[i]) && passes(&records->cases[i], context))
            return sb_records_filter(records, passes, context, error);
    return true;
}

static bool check_same(const char *what, const char *a, const char *b, sb_error *error) {
    return strcmp(a, b) == 0 ||
           SB_FAIL(error, SB_EXIT_USAGE, "a dispatch table is for one %s, not both '%s' and '%s'",
                   what, a, b);
}

static bool narrow_records(sb_records *records, sb_error *error) {
    bool ok = keep_sound_sorts(records, error) && prefer(records, is_on_gpu, NULL, error) &&
              prefer(records, has_timing, "cold", error);
    for (size_t i = 1; ok && i < records->case_count; i++) {
        const sb_case_record *first = records->cases, *other = first + i;
        ok = check_same("device", first->run->device, other->run->device, error) &&
             check_same("timing", first->axes.timing, other->axes.timing, error);
    }
    return ok;
}

typedef struct workload {
    sb_dispatch_shape shape;
    const sb_comparison *comparison;
} workload;

/* The workloads of one shape, which one run of the table's rows must serve. */
typedef struct group {
    const workload *first, *end;
    uint64_t *lengths;
    size_t length_count;
} group;

/* False for a name that this build does not know. */
static bool shape_of(const sb_axes *axes, sb_dispatch_shape *shape) {
    sb_error ignored;
    shape->layout = strncmp(axes->segments, "rows", 4) == 0 ? SB_ROWS : SB_SEGMENTS;
    if (strcmp(axes->segments, "none") == 0 || strncmp(axes->segments, "counted", 7) == 0)
        shape->layout = SB_ARRAY;
    return sb_parse_op(sb_axis_value(axes, SB_AXIS_OP), &shape->op, &shape->k, &ignored) &&
           sb_parse_buffers(sb_axis_value(axes, SB_AXIS_BUFFERS), &shape->buffers, &ignored) &&
           sb_parse_key(axes->key, &shape->key, &ignored) &&
           sb_parse_value(axes->value, &shape->value, &ignored);
}

/* K goes last, so that a search meets the least K that serves it first. */
static int compare_shapes(const void *left, const void *right) {
    const sb_dispatch_shape *a = left, *b = right;
    int order = SB_COMPARE(a->op, b->op);
    order = order ? order : SB_COMPARE(a->buffers, b->buffers);
    order = order ? order : SB_COMPARE(a->key, b->key);
    order = order ? order : SB_COMPARE(a->value, b->value);
    order = order ? order : SB_COMPARE(a->layout, b->layout);
    return order ? order : SB_COMPARE(a->k, b->k);
}

/* The host knows the length of rows, but of other segments only the number of keys in all. */
static workload *list_workloads(const sb_comparisons *comparisons, workload *next) {
    for (size_t i = 0; i < comparisons->count; i++) {
        next->comparison = &comparisons->items[i];
        if (shape_of(&next->comparison->axes, &next->shape) &&
            (next->shape.layout == SB_ROWS) == (next->comparison->along == SB_ALONG_LENGTH))
            next++;
    }
    return next;
}

/* Its time over the best, less 1: infinite if it has no time there, and 0 if none has. */
static double loss_in(const sb_comparison *comparison, const char *algo, uint64_t length,
                      const char **best) {
    double own = INFINITY, least = INFINITY;
    SB_EACH_CURVE (curve, comparison) {
        const double ns = sb_point_at(curve, length).ns;
        if (ns > 0 && strcmp(sb_curve_name(curve), algo) == 0)
            own = ns;
        if (ns > 0 && ns < least && best)
            *best = sb_curve_name(curve);
        least = ns > 0 ? fmin(least, ns) : least;
    }
    return isinf(least) ? 0 : own / least - 1;
}

static double worst_loss(const group *all, const char *algo, uint64_t length) {
    double worst = 0;
    for (const workload *each = all->first; each < all->end && isfinite(worst); each++)
        worst = fmax(worst, loss_in(each->comparison, algo, length, NULL));
    return worst;
}

static bool fill_costs(const group *all, const sb_name_set *algos, uint64_t length, double *costs,
                       sb_error *error) {
    double least = INFINITY;
    for (size_t i = 0; i < algos->count; i++) {
        costs[i] = log1p(worst_loss(all, algos->names[i], length));
        least = fmin(least, costs[i]);
    }
    if (isinf(least))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "no one algorithm has a time at length %s in every workload like '%s'; "
                       "measure the same algorithms on each",
                       sb_size_text(length).text, sb_comparison_label(all->first->comparison).text);
    for (size_t i = 0; i < algos->count; i++)
        costs[i] = fmax(costs[i] - least - EQUAL_WITHIN, 0) + TIE_BREAK * costs[i];
    return true;
}

/* A row reaches past its last measured length only if its algorithm is known to run there. */
static uint64_t end_of_row(const group *all, const char *below, const char *above,
                           const uint64_t *edge) {
    const double before = worst_loss(all, above, edge[0]) - worst_loss(all, below, edge[0]);
    const double after = worst_loss(all, above, edge[1]) - worst_loss(all, below, edge[1]);
    if (isinf(before) || isinf(after))
        return edge[0];
    return sb_where_lead_ends(edge[0], before, edge[1], after);
}

static void note_loss(sb_dispatch *table, sb_dispatch_choice *choice,
                      const sb_comparison *comparison, uint64_t length) {
    const char *best = "";
    const double loss = loss_in(comparison, choice->algo, length, &best);
    sb_dispatch_loss *worst = &table->losses[sb_name_index(&table->dists, comparison->axes.dist)];
    choice->loss = fmax(choice->loss, loss);
    if (loss <= worst->loss)
        return;
    *worst = (sb_dispatch_loss){.loss = loss};
    sb_extend_label(&worst->where, "%s to %s, %s %s=%s", choice->algo, best,
                    sb_comparison_label(comparison).text, sb_along_names[comparison->along],
                    sb_size_text(length).text);
}

static void add_rows(sb_dispatch *table, const group *all, const size_t *chosen) {
    const char *const *names = table->algos.names;
    for (size_t first = 0, last; first < all->length_count; first = last + 1) {
        last = sb_last_alike(chosen, all->length_count, first);
        sb_dispatch_choice *choice = &table->choices[table->count++];
        *choice =
            (sb_dispatch_choice){all->first->shape, all->lengths[last], names[chosen[last]], 0};
        if (last + 1 < all->length_count)
            choice->longest =
                end_of_row(all, choice->algo, names[chosen[last + 1]], all->lengths + last);
        for (size_t step = first; step <= last; step++)
            for (const workload *each = all->first; each < all->end; each++)
                note_loss(table, choice, each->comparison, all->lengths[step]);
    }
}

static bool plan_group(sb_dispatch *table, const group *all, sb_error *error) {
    const size_t steps = all->length_count, choices = table->algos.count;
    double *costs = calloc(steps + 1, choices * sizeof *costs);
    size_t *chosen = calloc(steps + 1, sizeof *chosen);
    bool ok = (costs && chosen) || SB_OUT_OF_MEMORY(error);
    for (size_t step = 0; ok && step < steps; step++)
        ok = fill_costs(all, &table->algos, all->lengths[step], costs + step * choices, error);
    if (ok) {
        sb_choose_cheapest(costs, steps, choices, PRICE_OF_ROW, chosen);
        add_rows(table, all, chosen);
    }
    free(costs);
    free(chosen);
    return ok;
}

static bool plan_groups(sb_dispatch *table, workload *first, const workload *end, uint64_t *lengths,
                        sb_error *error) {
    qsort(first, (size_t)(end - first), sizeof *first, compare_shapes);
    for (group all = {first, first, lengths, 0}; all.first < end; all.first = all.end) {
        size_t count = 0;
        for (; all.end < end && compare_shapes(all.first, all.end) == 0; all.end++)
            for (size_t i = 0; i < all.end->comparison->size_count; i++)
                lengths[count++] = all.end->comparison->sizes[i];
        all.length_count = sb_sort_distinct(lengths, count);
        if (!plan_group(table, &all, error))
            return false;
    }
    return table->count > 0 || SB_FAIL(error, SB_EXIT_USAGE,
                                       "no sort that never failed has a time to make a table from");
}

bool sb_plan_dispatch(sb_records *records, sb_dispatch *table, sb_error *error) {
    *table = (sb_dispatch){0};
    if (!narrow_records(records, error) ||
        !sb_add_axis_names(&table->algos, records, SB_AXIS_ALGO, error) ||
        !sb_add_axis_names(&table->dists, records, SB_AXIS_DIST, error))
        return false;
    const size_t most = 2 * records->case_count + 1; /* rows may be in two comparisons */
    table->source = records->cases;
    table->choices = calloc(most, sizeof *table->choices);
    table->losses = calloc(table->dists.count + 1, sizeof *table->losses);
    workload *workloads = calloc(most, sizeof *workloads);
    uint64_t *lengths = calloc(most, sizeof *lengths);
    sb_comparisons by_n = {0}, by_length = {0};
    const bool ok =
        ((table->choices && table->losses && workloads && lengths) || SB_OUT_OF_MEMORY(error)) &&
        sb_compare_sorts(records, SB_ALONG_N, &by_n, error) &&
        sb_compare_sorts(records, SB_ALONG_LENGTH, &by_length, error) &&
        plan_groups(table, workloads, list_workloads(&by_length, list_workloads(&by_n, workloads)),
                    lengths, error);
    sb_free_comparisons(&by_n);
    sb_free_comparisons(&by_length);
    free(workloads);
    free(lengths);
    return ok;
}

void sb_free_dispatch(sb_dispatch *table) {
    free(table->choices);
    free(table->losses);
    free(table->algos.names);
    free(table->dists.names);
}
