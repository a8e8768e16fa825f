/* Each delimiter is tried in turn. The best finds the column's name in a header, and cuts the most
 * rows to the width that rows with numbers usually have. */
#include "datasets/text/delimiter.h"

#include "datasets/text/cell.h"

#include <string.h>

typedef struct sample {
    const char *name;
    struct {
        size_t width;
        bool has_number;
    } rows[SB_SAMPLED_ROWS];
    size_t count;
    bool several_columns;
    bool comma_in_cell;
    size_t header_width; /* of a row that holds the name among others */
} sample;

bool sb_row_has_number(const sb_row *row) {
    for (size_t i = 0; i < row->filled; i++)
        if (sb_is_numeral(row->cells[i]))
            return true;
    return false;
}

static size_t count_matches(const sb_row *row, const char *name,
                            int (*compare)(const char *, const char *), size_t *column) {
    size_t matches = 0;
    for (size_t i = 0; i < row->filled; i++) {
        if (compare(row->cells[i], name) == 0) {
            *column = i;
            matches++;
        }
    }
    return matches;
}

size_t sb_match_name(const sb_row *row, const char *name, size_t *column) {
    const size_t exact = count_matches(row, name, strcmp, column);
    return exact ? exact : count_matches(row, name, strcasecmp, column);
}

static sb_row_step add_to_sample(const sb_row *row, void *context, sb_error *error) {
    (void)error;
    sample *s = context;
    if (row->filled == 0)
        return SB_NEXT_ROW;
    const bool has_number = sb_row_has_number(row);
    s->rows[s->count].width = row->count;
    s->rows[s->count].has_number = has_number;
    s->several_columns |= has_number && row->filled > 1;
    for (size_t i = 0; has_number && i < row->filled; i++)
        s->comma_in_cell |= strchr(row->cells[i], ',') != NULL;
    size_t column;
    if (s->name && row->count > 1 && sb_match_name(row, s->name, &column))
        s->header_width = row->count;
    return ++s->count < SB_SAMPLED_ROWS ? SB_NEXT_ROW : SB_ENOUGH_ROWS;
}

static size_t count_rows(const sample *s, size_t width, bool with_numbers_only) {
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        count += s->rows[i].width == width && (s->rows[i].has_number || !with_numbers_only);
    return count;
}

/* Of two widths that are equally common, the earlier wins. */
static size_t usual_width(const sample *s) {
    size_t usual = s->header_width, most = 0;
    for (size_t i = 0; i < s->count; i++) {
        const size_t count = s->rows[i].has_number ? count_rows(s, s->rows[i].width, true) : 0;
        if (count > most) {
            most = count;
            usual = s->rows[i].width;
        }
    }
    return usual;
}

static size_t score_delimiter(const sb_file_bytes *text, const sb_key_source *source,
                              sb_grid *grid) {
    /* A column's number would match data rather than a header. */
    sample s = {.name = source->column && !sb_is_numeral(source->column) ? source->column : NULL};
    sb_error wrong_delimiter;
    sb_visit_rows(text, grid->delimiter, add_to_sample, &s, &wrong_delimiter);
    grid->width = usual_width(&s);
    grid->several_columns = s.several_columns;
    const bool bare_decimals = grid->delimiter == source->decimal_mark && grid->width == 2 &&
                               !s.comma_in_cell && !s.header_width;
    if (grid->width < 2 || bare_decimals)
        return 0;
    return count_rows(&s, grid->width, false) + (s.header_width ? SB_SAMPLED_ROWS : 0);
}

sb_grid sb_guess_grid(const sb_file_bytes *text, const sb_key_source *source) {
    sb_grid best = {.delimiter = SB_NO_DELIMITER, .width = 1};
    size_t best_score = 0;
    /* Commas also occur inside numbers, so they lose ties. Spaces are a last resort. */
    for (const char *next = "\t;|, "; *next && !(*next == ' ' && best_score); next++) {
        sb_grid grid = {.delimiter = *next};
        const size_t score = score_delimiter(text, source, &grid);
        if (score > best_score) {
            best = grid;
            best_score = score;
        }
    }
    return best;
}
