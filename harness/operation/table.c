/* The input, a right answer and the output, side by side. Of a top-k it shows one row. */
#include "harness/operation/operation.h"

#include "datasets/key_bits.h"
#include "harness/operation/parallel.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LINES = 12 };
enum { INPUT, EXPECTED, ACTUAL, COLUMNS };

static const char *const headings[COLUMNS] = {"input", "expected", "actual"};

typedef struct table {
    const sb_oracle *oracle;
    bool stable;
    bool selects;
    sb_items columns[COLUMNS];
    sb_range spans[COLUMNS]; /* the positions that a column holds, from line 0 on */
    bool hides_input;
    int widths[COLUMNS];
    sb_range lines;
    uint64_t flawed; /* the line of the verdict's position */
} table;

static int first_column(const table *t) {
    return t->hides_input ? EXPECTED : INPUT;
}

static int end_column(const table *t) {
    return sb_has_items(t->columns[ACTUAL]) ? COLUMNS : ACTUAL;
}

/* The input's row or segment that a line belongs to; empty in a gap. */
static sb_range range_of(const table *t, uint64_t line) {
    return t->selects ? t->spans[INPUT]
                      : sb_range_around(t->oracle->segments, t->oracle->axes.n, line);
}

static bool differs(const table *t, uint64_t line, bool values_count) {
    const sb_case *axes = &t->oracle->axes;
    if (!t->selects && sb_length(range_of(t, line)) == 0)
        return line == t->flawed; /* what a gap must hold depends on the buffers */
    const sb_items a = t->columns[EXPECTED], b = t->columns[ACTUAL];
    const sb_range at = {t->spans[ACTUAL].begin + line, t->spans[ACTUAL].begin + line + 1};
    const bool has_key = !t->selects || line < sb_length(t->spans[INPUT]);
    return at.end <= t->spans[ACTUAL].end &&
           ((has_key &&
             sb_first_other_element(a.keys, b.keys, sb_key_bytes(axes->key), at) != SB_NOWHERE) ||
            ((values_count || !has_key) &&
             sb_first_other_element(a.values, b.values, sb_value_bytes(axes->value), at) !=
                 SB_NOWHERE));
}

/* A value shows as the position of the input that it came with, and an index as itself: #3. A value
 * that came with none shows its bits. */
static sb_text value_text(const table *t, int column, sb_range range, uint64_t at) {
    const sb_oracle *oracle = t->oracle;
    const sb_items items = t->columns[column];
    if (!items.values)
        return t->selects ? sb_format(" #%" PRIu64, at - range.begin) : (sb_text){""};
    const uint64_t source = sb_source_of(oracle, range, items, at);
    const int64_t index = sb_has_indices(oracle) ? sb_index_at(oracle, items, at) : (int64_t)source;
    if ((uint64_t)index < oracle->axes.n || (index == -1 && sb_has_indices(oracle)))
        return sb_format(" #%" PRId64, index);
    return sb_format(" #? (0x%" PRIx64 ")",
                     sb_load_bits(items.values, sb_value_bytes(oracle->axes.value), at));
}

static sb_text cell(const table *t, int column, uint64_t line) {
    const sb_oracle *oracle = t->oracle;
    const sb_items items = t->columns[column];
    const sb_range range = range_of(t, line);
    const uint64_t at = t->spans[column].begin + line;
    const bool in_gap = !t->selects && sb_length(range) == 0;
    if (at >= t->spans[column].end)
        return (sb_text){""};
    if (in_gap && (column == EXPECTED || (column == ACTUAL && !differs(t, line, true))))
        return sb_format("(gap)");
    /* Indices that come alone show with the keys that they pick. */
    const uint64_t source = items.keys ? at : sb_source_of(oracle, range, items, at);
    const bool has_key =
        items.keys ? !t->selects || line < sb_length(range) : sb_range_holds(range, source);
    const void *keys = items.keys ? items.keys : oracle->input.keys;
    const sb_key type = oracle->axes.key;
    const sb_text key = has_key ? sb_key_text(type, sb_load_bits(keys, sb_key_bytes(type), source))
                                : (sb_text){"-"};
    if (in_gap && column == INPUT && sb_has_indices(oracle))
        return key;
    return sb_format("%s%s", key.text, value_text(t, column, range, at).text);
}

static void measure(table *t) {
    for (int column = first_column(t); column < end_column(t); column++) {
        t->widths[column] = (int)strlen(headings[column]);
        for (uint64_t line = t->lines.begin; line < t->lines.end; line++) {
            const int width = (int)strlen(cell(t, column, line).text);
            t->widths[column] = width > t->widths[column] ? width : t->widths[column];
        }
    }
}

static void print_line(FILE *stream, const table *t, int digits, uint64_t line) {
    if (line > t->lines.begin && range_of(t, line).end != range_of(t, line - 1).end)
        fprintf(stream, "    %*s\n", digits, "--");
    const int end = line < sb_length(t->spans[EXPECTED]) ? end_column(t) : EXPECTED;
    fprintf(stream, "    %*" PRIu64, digits, line);
    for (int column = first_column(t); column < end; column++)
        fprintf(stream, "  %*s", t->widths[column], cell(t, column, line).text);
    const bool marked =
        end_column(t) == COLUMNS && (t->oracle->axes.op == SB_OP_TOPK_UNORDERED
                                         ? line == t->flawed
                                         : differs(t, line, t->stable || line == t->flawed));
    fputs(marked ? "  <\n" : "\n", stream);
}

static sb_range lines_around(uint64_t line, uint64_t count) {
    if (count <= MOST_LINES || line == SB_NOWHERE || line < MOST_LINES / 2)
        return (sb_range){0, sb_least(count, MOST_LINES)};
    const uint64_t end = sb_least(line + MOST_LINES / 2, count);
    return (sb_range){end - MOST_LINES, end};
}

/* Returns the line of `position`. A long input says little beside its top-k, and is left out. */
static uint64_t choose_row(FILE *stream, table *t, uint64_t position) {
    const sb_oracle *oracle = t->oracle;
    const uint64_t k = oracle->axes.k, row = position == SB_NOWHERE ? 0 : position / k;
    t->spans[INPUT] = sb_range_at(oracle->segments, oracle->axes.n, row);
    t->spans[EXPECTED] = t->spans[ACTUAL] = (sb_range){row * k, row * k + k};
    t->hides_input = sb_length(t->spans[INPUT]) > MOST_LINES;
    if (oracle->output_count > k)
        fprintf(stream, "    row %" PRIu64 ", whose outputs start at %" PRIu64 ":\n", row, row * k);
    return position == SB_NOWHERE ? position : position % k;
}

bool sb_print_table(FILE *stream, sb_oracle *oracle, sb_promise promise, sb_items output,
                    uint64_t position, sb_error *error) {
    const sb_range all = {0, oracle->output_count};
    table t = {.oracle = oracle,
               .stable = promise.stable,
               .selects = sb_operation_of(oracle->axes.op)->selects,
               .columns = {oracle->input, {0}, output},
               .spans = {all, all, all}};
    if (all.end == 0 || !sb_oracle_answer(oracle, promise.float_order, &t.columns[EXPECTED], error))
        return all.end == 0;
    t.flawed = t.selects ? choose_row(stream, &t, position) : position;
    const uint64_t inputs = sb_length(t.spans[first_column(&t)]),
                   outputs = sb_length(t.spans[ACTUAL]);
    const uint64_t count = inputs > outputs ? inputs : outputs;
    t.lines = lines_around(t.flawed, count);
    measure(&t);

    const int digits = count < 100 ? 2 : snprintf(NULL, 0, "%" PRIu64, count);
    fprintf(stream, "    %*s", digits, "at");
    for (int column = first_column(&t); column < end_column(&t); column++)
        fprintf(stream, "  %*s", t.widths[column], headings[column]);
    fputc('\n', stream);
    for (uint64_t line = t.lines.begin; line < t.lines.end; line++)
        print_line(stream, &t, digits, line);
    if (count > MOST_LINES)
        fprintf(stream, "    (%d of %" PRIu64 " rows)\n", MOST_LINES, count);
    return true;
}
