/* The tables that end a run: the fastest sort under test beside the fastest reference. The winners
 * of each side are chosen as `crossover` chooses them. */
#include "harness/analysis/winners.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_BUDGET = 36, MOST_ROWS = 24 };
enum { SIDES = SB_REFERENCE + 1 }; /* by role */

typedef struct row {
    uint64_t first;
    sb_point at_end[SIDES]; /* with no record where a side has no winner */
    double least_ratio, most_ratio;
} row;

typedef struct screen {
    FILE *stream;
    size_t lines, left_out;
    const char *size_title; /* of the last heading */
    const char *libraries;  /* their versions, once a GPU reference is shown */
    bool shows_not_native;
} screen;

static bool find_side(const sb_comparison *comparison, sb_role role, sb_winners *winners,
                      sb_error *error) {
    SB_EACH_CURVE (curve, comparison)
        if (curve->left_out == SB_COMPETES || curve->left_out == SB_NOT_ASKED_ABOUT)
            curve->left_out = curve->record->role == role ? SB_COMPETES : SB_NOT_ASKED_ABOUT;
    return sb_find_winners(comparison, winners, error);
}

static sb_point winner_at(const sb_winners *winners, uint64_t size) {
    for (const sb_win *range = winners->ranges; range < winners->ranges + winners->count; range++)
        if (range->first <= size && size <= range->last)
            return sb_point_at(range->winner, size);
    return (sb_point){size, .measured = true};
}

/* A sort that only hands the case on is never named alone. */
static sb_label winner_name(const sb_case_record *record) {
    sb_label name = {""};
    if (record && record->calls)
        sb_extend_label(&name, "%s via ", record->calls);
    sb_extend_label(&name, "%s%s", record ? record->axes.algo : "-",
                    record && record->not_native ? "*" : "");
    return name;
}

static bool same_winners(const sb_point *a, const sb_point *b) {
    for (int side = 0; side < SIDES; side++)
        if (strcmp(winner_name(a[side].record).text, winner_name(b[side].record).text) != 0)
            return false;
    return true;
}

/* One row more than MOST_ROWS means that the table is cut short. */
static size_t list_rows(const sb_winners sides[SIDES], row rows[MOST_ROWS + 1]) {
    const sb_comparison *comparison = sides->comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->size_count && count <= MOST_ROWS; i++) {
        const uint64_t size = comparison->sizes[i];
        const sb_point ours = winner_at(&sides[SB_CONTENDER], size);
        const sb_point theirs = winner_at(&sides[SB_REFERENCE], size);
        if (!ours.measured || !theirs.measured || (!ours.record && !theirs.record))
            continue;
        const double ratio = ours.record ? theirs.ns / ours.ns : 0;
        row next = {size, {[SB_CONTENDER] = ours, [SB_REFERENCE] = theirs}, ratio, ratio};
        if (count > 0 && same_winners(rows[count - 1].at_end, next.at_end)) {
            const row *last = &rows[--count];
            next.first = last->first;
            next.least_ratio = fmin(ratio, last->least_ratio);
            next.most_ratio = fmax(ratio, last->most_ratio);
        }
        rows[count++] = next;
    }
    return count;
}

static void print_row(screen *out, const row *r) {
    const uint64_t last = r->at_end->size;
    const sb_text from = sb_size_text(r->first), to = sb_size_text(last);
    fprintf(out->stream, "  %-16s",
            r->first == last ? to.text : sb_format("%s..%s", from.text, to.text).text);
    for (const sb_point *point = r->at_end; point < r->at_end + SIDES; point++) {
        fprintf(out->stream, "  %-23s %9s", winner_name(point->record).text,
                point->record ? sb_duration_text(point->ns).text : "");
        out->shows_not_native |= point->record && point->record->not_native;
    }
    const sb_case_record *reference = r->at_end[SB_REFERENCE].record;
    if (reference && !sb_ran_on_host(&reference->axes))
        out->libraries = reference->run->libraries;
    if (r->most_ratio == 0)
        fputs("  -\n", out->stream);
    else if (r->first == last)
        fprintf(out->stream, "  %.2fx\n", r->most_ratio);
    else
        fprintf(out->stream, "  %.2f-%.2fx\n", r->least_ratio, r->most_ratio);
}

static void print_table(screen *out, const sb_winners sides[SIDES], bool on_host) {
    const sb_comparison *comparison = sides->comparison;
    row rows[MOST_ROWS + 1];
    const size_t count = list_rows(sides, rows);
    if (count == 0)
        return;
    if (out->left_out || (out->lines && out->lines + count >= LINE_BUDGET)) {
        out->left_out++;
        return;
    }
    if (out->size_title != sb_along_names[comparison->along])
        fprintf(out->stream, "\n  %-16s  %-23s %9s  %-23s %9s  %s\n",
                out->size_title = sb_along_names[comparison->along], "fastest of ours", "at end",
                "fastest reference", "at end", "speed-up");
    fprintf(out->stream, "%s%s\n", sb_comparison_label(comparison).text,
            on_host ? ", on the host" : "");
    for (size_t i = 0; i < count && i < MOST_ROWS; i++)
        print_row(out, &rows[i]);
    if (count > MOST_ROWS)
        fputs("  ...\n", out->stream);
    out->lines += count + 1;
}

static size_t count_points(const sb_comparisons *all) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count += all->items[i].size_count;
    return count;
}

/* Along the number of keys, unless the whole sweep varies a length or K instead. */
static bool compare_along_sweep(const sb_records *records, sb_comparisons *chosen,
                                sb_error *error) {
    bool ok = sb_compare_sorts(records, SB_ALONG_N, chosen, error);
    for (sb_along along = SB_ALONG_LENGTH; ok && along < SB_ALONG_COUNT; along++) {
        if (sb_has_curves(chosen))
            break;
        sb_comparisons other;
        ok = sb_compare_sorts(records, along, &other, error);
        const bool better = sb_has_curves(&other) && count_points(&other) >= count_points(chosen);
        sb_free_comparisons(better ? chosen : &other);
        *chosen = better ? other : *chosen;
    }
    return ok;
}

static bool print_tables(screen *out, const sb_records *records, bool on_host, sb_error *error) {
    sb_comparisons all;
    bool ok = compare_along_sweep(records, &all, error);
    for (int rank = 0; rank < SB_INTEREST_RANKS; rank++)
        for (size_t i = 0; ok && i < all.count; i++) {
            if (sb_interest_rank(&all.items[i].axes) != rank)
                continue;
            sb_winners sides[SIDES] = {0};
            ok = find_side(&all.items[i], SB_CONTENDER, &sides[SB_CONTENDER], error) &&
                 find_side(&all.items[i], SB_REFERENCE, &sides[SB_REFERENCE], error);
            if (ok)
                print_table(out, sides, on_host);
            free(sides[SB_CONTENDER].ranges);
            free(sides[SB_REFERENCE].ranges);
        }
    sb_free_comparisons(&all);
    return ok;
}

/* A host sort and a GPU sort share a table only when the GPU's time includes its transfers. */
static bool has_host_table(const sb_axes *axes) {
    return sb_ran_on_host(axes) && strcmp(axes->timing, "wall") != 0;
}

bool sb_summarise_winners(FILE *stream, const sb_records *records, sb_error *error) {
    screen out = {.stream = stream};
    sb_records part = {.cases = calloc(records->case_count + 1, sizeof *part.cases)};
    bool ok = part.cases || SB_OUT_OF_MEMORY(error);
    for (int on_host = 0; ok && on_host <= 1; on_host++) {
        part.case_count = 0;
        for (size_t i = 0; i < records->case_count; i++)
            if (has_host_table(&records->cases[i].axes) == on_host)
                part.cases[part.case_count++] = records->cases[i];
        ok = print_tables(&out, &part, on_host, error);
    }
    free(part.cases);
    if (out.libraries)
        fprintf(stream, "The references are from %s.\n", out.libraries);
    if (out.shows_not_native)
        fputs("* not native: it runs through a compatibility layer\n", stream);
    if (out.left_out)
        fprintf(stream, "%zu more tables did not fit; the report has them all.\n", out.left_out);
    return ok;
}
