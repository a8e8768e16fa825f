#include "harness/analysis/dispatch.h"

#include "base/names.h"
#include "base/text.h"
#include "harness/analysis/curves.h"
#include "harness/analysis/selection.h"
#include "harness/analysis/winners.h"

#include <math.h>
#include <stdlib.h>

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

/* Losses this close are noise, and another row must save this much, summed over its lengths. */
static const double EQUAL_WITHIN = 0.02, PRICE_OF_ROW = 0.03, TIE_BREAK = 1e-3;

/* The workloads that one run of the table's rows must serve. */
typedef struct group {
    sb_dispatch_shape shape;
    const sb_comparison **comparisons;
    size_t count;
    uint64_t *lengths;
    size_t length_count;
} group;

static bool belongs(const sb_comparison *comparison, sb_dispatch_shape shape) {
    const sb_axes *axes = &comparison->axes;
    sb_layout layout = strncmp(axes->segments, "rows", 4) == 0 ? SB_ROWS : SB_SEGMENTS;
    layout = strcmp(axes->segments, "none") == 0 ? SB_ARRAY : layout;
    return layout == shape.layout && strcmp(axes->key, sb_key_name(shape.key)) == 0 &&
           strcmp(axes->value, sb_value_name(shape.value)) == 0;
}

static void gather(group *all, const sb_comparisons *comparisons) {
    all->count = all->length_count = 0;
    for (const sb_comparison *each = comparisons->items;
         each < comparisons->items + comparisons->count; each++) {
        if (!belongs(each, all->shape))
            continue;
        all->comparisons[all->count++] = each;
        memcpy(all->lengths + all->length_count, each->sizes, each->size_count * sizeof(uint64_t));
        all->length_count += each->size_count;
    }
    all->length_count = sb_sort_distinct(all->lengths, all->length_count);
}

/* Infinite if the algorithm has no time there; 0 if none has. */
static double loss_in(const sb_comparison *comparison, const char *algo, uint64_t length) {
    const sb_curve *best = sb_fastest_at(comparison, length, NULL);
    for (size_t i = 0; best && i < comparison->curve_count; i++) {
        const sb_curve *curve = &comparison->curves[i];
        const double ns = strcmp(sb_curve_name(curve), algo) ? 0 : sb_point_at(curve, length).ns;
        if (ns > 0)
            return ns / sb_point_at(best, length).ns - 1;
    }
    return best ? INFINITY : 0;
}

static double worst_loss(const group *all, const char *algo, uint64_t length) {
    double worst = 0;
    for (size_t i = 0; i < all->count && isfinite(worst); i++)
        worst = fmax(worst, loss_in(all->comparisons[i], algo, length));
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
                       sb_size_text(length).text, sb_comparison_label(all->comparisons[0]).text);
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
    const double loss = loss_in(comparison, choice->algo, length);
    sb_dispatch_loss *worst = &table->losses[sb_name_index(&table->dists, comparison->axes.dist)];
    choice->loss = fmax(choice->loss, loss);
    if (loss <= worst->loss)
        return;
    *worst = (sb_dispatch_loss){.loss = loss};
    sb_extend_label(&worst->where, "%s to %s, %s %s=%s", choice->algo,
                    sb_curve_name(sb_fastest_at(comparison, length, NULL)),
                    sb_comparison_label(comparison).text,
                    comparison->along == SB_ALONG_N ? "n" : "length", sb_size_text(length).text);
}

static void add_rows(sb_dispatch *table, const group *all, const sb_path *path) {
    for (size_t first = 0, last; first < path->steps; first = last + 1) {
        last = sb_path_stretch(path, first);
        sb_dispatch_choice *choice = &table->choices[table->count++];
        *choice = (sb_dispatch_choice){all->shape, all->lengths[last],
                                       table->algos.names[path->chosen[first]], 0};
        if (last + 1 < path->steps)
            choice->longest = end_of_row(
                all, choice->algo, table->algos.names[path->chosen[last + 1]], all->lengths + last);
        for (size_t step = first; step <= last; step++)
            for (size_t i = 0; i < all->count; i++)
                note_loss(table, choice, all->comparisons[i], all->lengths[step]);
    }
}

static bool plan_group(sb_dispatch *table, const group *all, sb_error *error) {
    sb_path path;
    bool ok = sb_path_create(&path, all->length_count, table->algos.count, error);
    for (size_t step = 0; ok && step < path.steps; step++)
        ok = fill_costs(all, &table->algos, all->lengths[step], path.costs + step * path.choices,
                        error);
    if (ok) {
        sb_path_choose(&path, PRICE_OF_ROW);
        add_rows(table, all, &path);
    }
    sb_path_free(&path);
    return ok;
}

/* The host knows the length of rows, but of other segments only the number of keys in all. */
static bool plan_groups(sb_dispatch *table, group *all, const sb_comparisons *by_n,
                        const sb_comparisons *by_length, sb_error *error) {
    for (sb_key key = 0; key <= SB_F64; key++)
        for (sb_value value = 0; value <= SB_VALUE_U64; value++)
            for (sb_layout layout = 0; layout <= SB_SEGMENTS; layout++) {
                all->shape = (sb_dispatch_shape){key, value, layout};
                gather(all, layout == SB_ROWS ? by_length : by_n);
                if (all->count > 0 && !plan_group(table, all, error))
                    return false;
            }
    return table->count > 0 || SB_FAIL(error, SB_EXIT_USAGE,
                                       "no sort that never failed has a time to make a table from");
}

bool sb_plan_dispatch(sb_records *records, sb_dispatch *table, sb_error *error) {
    *table = (sb_dispatch){0};
    if (!narrow_records(records, error) ||
        !sb_add_axis_names(&table->algos, records, offsetof(sb_axes, algo), error) ||
        !sb_add_axis_names(&table->dists, records, offsetof(sb_axes, dist), error))
        return false;
    const size_t most = records->case_count + 1;
    table->source = records->cases;
    table->choices = calloc(most, sizeof *table->choices);
    table->losses = calloc(table->dists.count + 1, sizeof *table->losses);
    group all = {.comparisons = calloc(most, sizeof(void *)),
                 .lengths = calloc(most, sizeof(uint64_t))};
    sb_comparisons by_n = {0}, by_length = {0};
    const bool ok = ((table->choices && table->losses && all.comparisons && all.lengths) ||
                     SB_OUT_OF_MEMORY(error)) &&
                    sb_compare_sorts(records, SB_ALONG_N, &by_n, error) &&
                    sb_compare_sorts(records, SB_ALONG_LENGTH, &by_length, error) &&
                    plan_groups(table, &all, &by_n, &by_length, error);
    sb_free_comparisons(&by_n);
    sb_free_comparisons(&by_length);
    free(all.comparisons);
    free(all.lengths);
    return ok;
}

void sb_free_dispatch(sb_dispatch *table) {
    free(table->choices);
    free(table->losses);
    free(table->algos.names);
    free(table->dists.names);
}
