/* Passes over the column learn how many keys there are, which decimal mark they use and, unless the
 * caller names one, their type; the last pass converts them. */
#include "datasets/text/column.h"

#include "datasets/key_bits.h"
#include "datasets/text/cell.h"
#include "datasets/text/table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct reader reader;
typedef bool cell_visitor(reader *r, uint64_t line, const char *cell, sb_error *error);

struct reader {
    const sb_file_bytes *text;
    sb_table table;
    cell_visitor *visit;
    uint64_t count;
    uint64_t skipped_rows; /* above the last key; those that end the file are not worth a mention */
    uint64_t keyless_rows;
    uint64_t total_line; /* of the last row, if that is labelled as a total */

    char mark;              /* 0 until the user or a cell settles it */
    uint64_t doubtful_line; /* of the first cell that is in doubt and defies custom */
    sb_text doubtful_cell;
    bool any_float, any_above_i64;

    bool type_guessed;
    sb_key_file *file;
};

static bool refuse(const reader *r, uint64_t line, const char *cell, const char *fault,
                   sb_error *error) {
    return SB_BAD_FILE(error, r->text, "line %" PRIu64 ", column %zu: '%.60s' %s", line,
                       r->table.column + 1, cell, fault);
}

static bool check_width(const reader *r, const sb_row *row, sb_error *error) {
    if (row->count == r->table.width && row->filled <= r->table.named_width)
        return true;
    const size_t expected = row->count == r->table.width ? r->table.named_width : r->table.width;
    return SB_BAD_FILE(
        error, r->text,
        "line %" PRIu64 ": %zu cell%s where the table has %zu, so column %zu is in doubt%s",
        row->line, row->count, row->count == 1 ? "" : "s", expected, r->table.column + 1,
        row->count > expected ? "; quote any cell that holds the delimiter" : "");
}

static bool is_total(const sb_row *row) {
    const char *label = row->cells[0];
    return strcasecmp(label, "total") == 0 || strcasecmp(label, "grand total") == 0 ||
           strcasecmp(label, "sum") == 0;
}

static sb_row_step visit_row(const sb_row *row, void *context, sb_error *error) {
    reader *r = context;
    if (r->table.header_guessed && row->line == r->table.header_line)
        r->file->guessed_header = sb_format("%s", row->cells[r->table.column]);
    /* A lone "" is how a table of one column writes an empty cell. */
    const bool empty_row = row->filled == 0 && !(row->count == 1 && r->table.width == 1);
    if (row->line < r->table.first_line || empty_row) {
        r->keyless_rows += row->line != r->table.header_line;
        return SB_NEXT_ROW;
    }
    if (!check_width(r, row, error) || !r->visit(r, row->line, row->cells[r->table.column], error))
        return SB_ROW_FAILED;
    r->count++;
    r->total_line = is_total(row) ? row->line : 0;
    r->skipped_rows = r->keyless_rows;
    return SB_NEXT_ROW;
}

static bool visit_column(reader *r, cell_visitor *visit, sb_error *error) {
    r->visit = visit;
    r->count = r->keyless_rows = 0;
    return sb_visit_rows(r->text, r->table.delimiter, visit_row, r, error);
}

/* Semicolons stand in for commas where those are decimal. */
static char customary_mark(const reader *r) {
    return r->table.delimiter == ';' ? ',' : '.';
}

/* One cell such as 2,5 settles the mark. 1,234 does not: it is a number under either. */
static bool survey_marks(reader *r, uint64_t line, const char *cell, sb_error *error) {
    (void)error;
    if (r->mark || !strpbrk(cell, ".,"))
        return true;
    sb_numeral numeral;
    const bool by_point = sb_read_numeral(cell, '.', &numeral);
    if (by_point != sb_read_numeral(cell, ',', &numeral)) {
        r->mark = by_point ? '.' : ',';
    } else if (by_point && !r->doubtful_line && !strchr(cell, customary_mark(r))) {
        r->doubtful_line = line;
        r->doubtful_cell = sb_format("%s", cell);
    }
    return true;
}

static bool conclude_survey(reader *r, sb_error *error) {
    if (r->count == 0)
        return SB_BAD_FILE(error, r->text, "holds no keys");
    if (r->total_line)
        return SB_BAD_FILE(
            error, r->text,
            "line %" PRIu64
            ": the last row is labelled as a total; delete it, or relabel it if it is data",
            r->total_line);
    if (r->mark)
        return true;
    r->mark = customary_mark(r);
    return !r->doubtful_line || refuse(r, r->doubtful_line, r->doubtful_cell.text,
                                       "is ambiguous, as its mark could be decimal or group "
                                       "thousands; give --decimal-mark . or --decimal-mark ,",
                                       error);
}

static bool read_numeral(const reader *r, uint64_t line, const char *cell, sb_numeral *numeral,
                         sb_error *error) {
    if (sb_read_numeral(cell, r->mark, numeral))
        return true;
    if (!sb_is_numeral(cell))
        return refuse(r, line, cell, "is not a number", error);
    return refuse(r, line, cell,
                  sb_format("does not fit the column's decimal mark, '%c'", r->mark).text, error);
}

static bool survey_type(reader *r, uint64_t line, const char *cell, sb_error *error) {
    sb_numeral numeral;
    if (r->any_float || !*cell) {
        r->any_float = true;
        return true;
    }
    if (!read_numeral(r, line, cell, &numeral, error))
        return false;
    uint64_t bits;
    sb_text fault;
    r->any_float = !numeral.plain_integer;
    r->any_above_i64 |= !numeral.negative && !sb_numeral_to_key(&numeral, SB_I64, &bits, &fault);
    return true;
}

/* A guessed type must not cost an integer its last digits, even if it is written as 12.0. */
static bool is_exact(const sb_numeral *numeral, uint64_t bits) {
    const double magnitude = fabs(sb_float_to_double(SB_F64, bits));
    const char *digits = numeral->magnitude + strspn(numeral->magnitude, "0");
    const size_t length = strspn(digits, "0123456789");
    const bool whole = digits[length + strspn(digits + length, ".0")] == '\0';
    if (!whole || magnitude < 0x1p53)
        return true;
    char exact[DBL_MAX_10_EXP + 2];
    return (size_t)snprintf(exact, sizeof exact, "%.0f", magnitude) == length &&
           memcmp(exact, digits, length) == 0;
}

static bool convert_cell(reader *r, uint64_t line, const char *cell, sb_error *error) {
    sb_keys *keys = &r->file->keys;
    if (r->count == keys->count)
        return SB_BAD_FILE(error, r->text, "changed while it was being read");
    if (!*cell && !sb_key_is_float(keys->type))
        return refuse(r, line, cell,
                      "is an empty cell, and integer keys have no NaN to stand for it", error);
    r->file->empty_cells += !*cell;
    sb_numeral numeral;
    if (!read_numeral(r, line, *cell ? cell : "nan", &numeral, error))
        return false;
    uint64_t bits;
    sb_text fault;
    if (!sb_numeral_to_key(&numeral, keys->type, &bits, &fault))
        return refuse(r, line, cell, fault.text, error);
    if (r->type_guessed && keys->type == SB_F64 && !is_exact(&numeral, bits))
        return refuse(
            r, line, cell,
            "would be rounded, as other cells call for floats; give --key f64 to allow that",
            error);
    sb_store_bits(keys->data, sb_key_bytes(keys->type), r->count, bits);
    return true;
}

bool sb_read_column(const sb_file_bytes *text, const sb_key_source *source, const sb_key *type,
                    sb_key_file *file, sb_error *error) {
    reader r = {.text = text, .mark = source->decimal_mark, .type_guessed = !type, .file = file};
    if (!sb_find_table(text, source, &r.table, error) || !visit_column(&r, survey_marks, error) ||
        !conclude_survey(&r, error) || (!type && !visit_column(&r, survey_type, error)))
        return false;
    const sb_key guess = r.any_float ? SB_F64 : r.any_above_i64 ? SB_U64 : SB_I64;
    file->skipped_rows = r.skipped_rows;
    return sb_allocate_keys(type ? *type : guess, r.count, &file->keys, error) &&
           visit_column(&r, convert_cell, error);
}
