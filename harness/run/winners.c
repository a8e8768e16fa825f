#include "harness/run/winners.h"

#include <math.h>
#include <stdlib.h>

enum { LINE_BUDGET = 36, MOST_ROWS = 24, NOBODY = -1 };
enum { OURS, THEIRS, TEAMS };

/* A sort keeps its range until another is this much faster, so that noise splits no range. */
static const float margin = 1.03F;

/* The inputs of one workload, with either the host's sorts or the rest. */
typedef struct table {
    const sb_plan *plan;
    size_t first;
    size_t end;
    bool on_host;
    bool *failed; /* for each sort: on one of these inputs */
} table;

typedef struct row {
    size_t first; /* inputs */
    size_t last;
    int winners[TEAMS];
    float least_ratio;
    float most_ratio;
} row;

static float time_of(const table *t, size_t input, int sort) {
    return sort == NOBODY ? 0 : t->plan->outcomes[input * t->plan->catalog.count + (size_t)sort].ns;
}

static void note_failures(table *t) {
    const size_t sorts = t->plan->catalog.count;
    for (size_t sort = 0; sort < sorts; sort++) {
        t->failed[sort] = false;
        for (size_t input = t->first; input < t->end; input++)
            t->failed[sort] |= sb_case_failed(t->plan->outcomes[input * sorts + sort].status);
    }
}

/* As in `crossover`, a sort that failed at any size wins at none. A host sort and a GPU sort
 * compete only when the GPU's time includes its transfers. */
static bool competes(const table *t, int sort, int team) {
    const sb_algo *algo = t->plan->catalog.entries[sort].algo;
    const bool wall = t->plan->inputs.items[t->first].workload->timing == SB_TIMING_WALL;
    return !t->failed[sort] && algo->role == (team == OURS ? SB_CONTENDER : SB_REFERENCE) &&
           (algo->target == SB_ON_HOST && !wall) == t->on_host;
}

static int fastest(const table *t, size_t input, int team, int holder) {
    int best = NOBODY;
    for (int sort = 0; sort < (int)t->plan->catalog.count; sort++) {
        const float ns = time_of(t, input, sort);
        if (ns > 0 && competes(t, sort, team) && (best == NOBODY || ns < time_of(t, input, best)))
            best = sort;
    }
    const float held_ns = time_of(t, input, holder);
    return held_ns > 0 && held_ns <= margin * time_of(t, input, best) ? holder : best;
}

static row row_at(const table *t, size_t input, const row *previous) {
    row made = {.first = input, .last = input};
    for (int team = 0; team < TEAMS; team++)
        made.winners[team] = fastest(t, input, team, previous ? previous->winners[team] : NOBODY);
    if (made.winners[OURS] != NOBODY)
        made.least_ratio = made.most_ratio =
            time_of(t, input, made.winners[THEIRS]) / time_of(t, input, made.winners[OURS]);
    return made;
}

/* Returns the number of rows, and sets `cut` if there were more than MOST_ROWS. */
static size_t list_rows(const table *t, row rows[MOST_ROWS], bool *cut) {
    size_t count = 0;
    for (size_t input = t->first; input < t->end && !*cut; input++) {
        row *last = count ? &rows[count - 1] : NULL;
        const row next = row_at(t, input, last);
        if (next.winners[OURS] == NOBODY && next.winners[THEIRS] == NOBODY)
            continue;
        if (last && last->winners[OURS] == next.winners[OURS] &&
            last->winners[THEIRS] == next.winners[THEIRS]) {
            last->last = input;
            last->least_ratio = fminf(last->least_ratio, next.least_ratio);
            last->most_ratio = fmaxf(last->most_ratio, next.most_ratio);
        } else if (count < MOST_ROWS) {
            rows[count++] = next;
        } else {
            *cut = true;
        }
    }
    return count;
}

static void print_winner(FILE *stream, const table *t, const row *r, int team) {
    const int sort = r->winners[team];
    if (sort == NOBODY) {
        fprintf(stream, "  %-23s %9s", "-", "");
        return;
    }
    const sb_algo *algo = t->plan->catalog.entries[sort].algo;
    fprintf(stream, "  %-23s %9s", sb_format("%s%s", algo->name, algo->not_native ? "*" : "").text,
            sb_duration_text(time_of(t, r->last, sort)).text);
}

static void print_row(FILE *stream, const table *t, const row *r) {
    const sb_text from = sb_size_text(t->plan->inputs.items[r->first].n);
    const sb_text to = sb_size_text(t->plan->inputs.items[r->last].n);
    fprintf(stream, "  %-16s",
            r->first == r->last ? to.text : sb_format("%s..%s", from.text, to.text).text);
    print_winner(stream, t, r, OURS);
    print_winner(stream, t, r, THEIRS);
    if (r->most_ratio == 0)
        fputs("  -\n", stream);
    else if (r->first == r->last)
        fprintf(stream, "  %.2fx\n", r->most_ratio);
    else
        fprintf(stream, "  %.2f-%.2fx\n", r->least_ratio, r->most_ratio);
}

typedef struct screen {
    FILE *stream;
    size_t lines;
    size_t left_out;
    bool shows_not_native;
} screen;

static void print_table(screen *s, const table *t) {
    row rows[MOST_ROWS];
    bool cut = false;
    const size_t count = list_rows(t, rows, &cut);
    if (count == 0)
        return;
    if (s->left_out || (s->lines && s->lines + count >= LINE_BUDGET)) {
        s->left_out++;
        return;
    }
    if (s->lines == 0)
        fprintf(s->stream, "\n  %-16s  %-23s %9s  %-23s %9s  %s\n", "n", "fastest of ours",
                "at end", "fastest reference", "at end", "speed-up");
    const sb_axes axes = sb_plan_axes(t->plan, t->first * t->plan->catalog.count);
    fprintf(s->stream, "%s%s\n", sb_workload_label(&axes).text, t->on_host ? ", on the host" : "");
    for (size_t i = 0; i < count; i++) {
        const int theirs = rows[i].winners[THEIRS];
        s->shows_not_native |=
            theirs != NOBODY && t->plan->catalog.entries[theirs].algo->not_native;
        print_row(s->stream, t, &rows[i]);
    }
    if (cut)
        fputs("  ...\n", s->stream);
    s->lines += count + 1;
}

static void print_tables(screen *s, table t, bool first_distribution) {
    const sb_plan *plan = t.plan;
    const sb_input *inputs = plan->inputs.items;
    for (; t.first < plan->inputs.count; t.first = t.end) {
        while (t.end < plan->inputs.count && inputs[t.end].workload == inputs[t.first].workload)
            t.end++;
        note_failures(&t);
        if ((inputs[t.first].workload->distribution == 0) == first_distribution)
            print_table(s, &t);
    }
}

/* The GPU goes before the host, and every type's first distribution before any second one. */
void sb_print_winners(FILE *stream, const sb_plan *plan) {
    screen s = {.stream = stream};
    bool *failed = calloc(plan->catalog.count, sizeof *failed);
    if (!failed) {
        fputs("There is no memory for the tables of winners.\n", stream);
        return;
    }
    for (int on_host = 0; on_host <= 1; on_host++) {
        const table start = {.plan = plan, .on_host = on_host, .failed = failed};
        print_tables(&s, start, true);
        print_tables(&s, start, false);
    }
    free(failed);
    if (s.shows_not_native)
        fputs("* not native: it runs through a compatibility layer\n", stream);
    if (s.left_out)
        fprintf(stream, "%zu more tables did not fit; the report has them all.\n", s.left_out);
}
