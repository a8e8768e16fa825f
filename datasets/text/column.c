/* Passes over the column learn how many keys there are, which decimal mark they use and, unless the
 * caller names one, their type; the last pass converts them. */
#include "datasets/formats.h"
#include "datasets/key_bits.h"
#include "datasets/text/cell.h"
#include "datasets/text/table.h"

#include <float.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const sb_file_bytes *text;
    const sb_key_source *source;
    sb_key_file *file;
    sb_table table;
    sb_rows rows;
    uint64_t count;

    char mark;      /* 0 until the user or a cell settles it */
    sb_error doubt; /* about the first number that no mark yet settles, and that defies custom */
    uint64_t last_line; /* of keys */
    const char *footer; /* why that line may be no data */
    bool type_guessed, any_float, any_above_i64;
    double sum; /* of the keys so far */
} reader;

static bool refuse(const reader *r, const char *cell, const char *fault, sb_error *error) {
    return SB_BAD_FILE(error, r->text, "line %" PRIu64 ", column %zu: '%.60s' %s", r->rows.line,
                       r->table.column + 1, cell, fault);
}

/* Under a header, a row may leave out its last cells. Between spaces, any cell could be the missing
 * one; and one cell where many belong is more likely a remark. */
static bool check_width(const reader *r, sb_error *error) {
    const sb_table *table = &r->table;
    const size_t count = r->rows.count;
    const bool may_be_short =
        table->header_line && table->delimiter != ' ' && (count > 1 || table->width == 2);
    if (r->rows.filled <= table->named_width &&
        (count == table->width || (count < table->width && may_be_short)))
        return true;
    const size_t expected = count == table->width ? table->named_width : table->width;
    return SB_BAD_FILE(
        error, r->text,
        "line %" PRIu64 ": %zu cell%s where the table has %zu, so column %zu is in doubt; %s",
        r->rows.line, count, count == 1 ? "" : "s", expected, table->column + 1,
        count > expected ? "quote any cell that holds the delimiter, or give --delimiter"
                         : "--lines can leave out a title or a footer");
}

static bool visit_column(reader *r, bool (*visit)(reader *, const char *cell, sb_error *),
                         sb_error *error) {
    bool ok = true;
    uint64_t keyless_rows = 0;
    r->count = 0;
    r->rows = sb_open_rows(r->text, r->table.delimiter, r->source->last_line);
    while (ok && sb_next_row(&r->rows)) {
        /* A lone "" is how a table of one column writes an empty cell. */
        const bool empty = r->rows.filled == 0 && !(r->rows.count == 1 && r->table.width == 1);
        if (r->rows.line < r->table.first_line || empty) {
            keyless_rows +=
                r->rows.line != r->table.header_line && r->rows.line >= r->source->first_line;
            continue;
        }
        ok = check_width(r, error) && visit(r, sb_cell(&r->rows, r->table.column), error);
        r->count++;
        r->file->skipped_rows = keyless_rows; /* those that end the file are not worth a mention */
    }
    sb_close_rows(&r->rows);
    if (r->rows.error.code)
        *error = r->rows.error;
    return ok && !r->rows.error.code;
}

static bool is_total(const char *cell) {
    static const char *const labels[] = {"total", "totals", "total:", "grand total", "sum"};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (strcasecmp(cell, labels[i]) == 0)
            return true;
    return false;
}

/* A plain total or a stub that ends the file is refused. What only resembles one is pointed out. */
static void survey_row(reader *r) {
    const sb_rows *row = &r->rows;
    r->last_line = row->line;
    r->footer = NULL;
    size_t label = 0;
    while (label + 1 < row->filled && !*row->cells[label])
        label++;
    if (is_total(row->cells[label]))
        r->footer = "the last row is labelled as a total";
    else if (row->count < r->table.named_width && row->unended)
        r->footer = row->count == 1 ? "1 cell and no line end, so the file may be cut off"
                                    : "too few cells and no line end, so the file may be cut off";
    else if (row->count < r->table.named_width && row->count == 1 && !sb_is_numeral(row->cells[0]))
        r->footer = "the last row is one cell of text, like a footer";
    for (size_t i = 0; i < row->filled && !r->file->total_line; i++)
        if (*row->cells[i] >= 'A' &&
            (strcasestr(row->cells[i], "total") || is_total(row->cells[i])))
            r->file->total_line = row->line;
}

/* Any table's first row could be a header of numbers. In a plain list, only a lone integer above
 * fractions could, such as the 0 that pandas writes. */
static void survey_first_row(reader *r, const char *cell) {
    const bool is_list = r->table.named_width == 1;
    const bool is_integer = is_list && *cell && !cell[strspn(cell, "-0123456789")];
    if (r->count == 0 && !r->table.header_line && !r->source->first_line)
        r->file->headless_line = !is_list || is_integer ? r->rows.line : 0;
    else if (is_integer)
        r->file->headless_line = 0;
}

/* Semicolons stand in for commas where those are decimal. */
static char customary_mark(const reader *r) {
    return r->table.delimiter == ';' ? ',' : '.';
}

/* One cell such as 2,5 settles the mark. 1,234 does not: it is a number under either. */
static bool survey_cell(reader *r, const char *cell, sb_error *error) {
    (void)error;
    survey_row(r);
    survey_first_row(r, cell);
    if (r->mark || !strpbrk(cell, ".,"))
        return true;
    sb_numeral numeral;
    const bool by_point = sb_read_numeral(cell, '.', &numeral);
    if (by_point != sb_read_numeral(cell, ',', &numeral))
        r->mark = by_point ? '.' : ',';
    else if (by_point && !r->doubt.code && !strchr(cell, customary_mark(r)))
        refuse(r, cell,
               "is ambiguous, as its mark could be decimal or group thousands; give "
               "--decimal-mark . or --decimal-mark ,",
               &r->doubt);
    return true;
}

static bool refuse_footer(const reader *r, uint64_t line, const char *why, sb_error *error) {
    return SB_BAD_FILE(error, r->text,
                       "line %" PRIu64 ": %s; give --lines ..%" PRIu64
                       " to leave it out, or --lines ..%" PRIu64 " if it is data",
                       line, why, line - 1, r->last_line);
}

static bool conclude_survey(reader *r, sb_error *error) {
    if (r->count == 0)
        return SB_BAD_FILE(error, r->text, "holds no keys");
    if (r->count == 1)
        r->file->headless_line = 0;
    if (r->footer && r->source->last_line != r->last_line)
        return refuse_footer(r, r->last_line, r->footer, error);
    if (r->mark)
        return true;
    r->mark = customary_mark(r);
    *error = r->doubt;
    return !r->doubt.code;
}

static bool is_missing(const char *cell) {
    return !*cell || strcmp(cell, "NA") == 0;
}

static bool read_numeral(const reader *r, const char *cell, sb_numeral *numeral, sb_error *error) {
    if (sb_read_numeral(is_missing(cell) ? "nan" : cell, r->mark, numeral))
        return true;
    if (sb_is_numeral(cell))
        return refuse(r, cell,
                      sb_format("does not fit the column's decimal mark, '%c'", r->mark).text,
                      error);
    const bool at_edge = r->count == 0 || r->rows.line == r->last_line;
    return refuse(r, cell,
                  at_edge ? "is not a number; --lines can leave its row out" : "is not a number",
                  error);
}

static bool survey_type(reader *r, const char *cell, sb_error *error) {
    sb_numeral numeral;
    if (r->any_float)
        return true;
    if (!read_numeral(r, cell, &numeral, error))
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

/* A total gives itself away under any label, or none. Short lists often add up by chance. */
static bool check_sum(reader *r, const sb_numeral *numeral, uint64_t bits, sb_error *error) {
    const sb_key type = r->file->keys.type;
    const double key = sb_key_is_float(type) ? sb_float_to_double(type, bits)
                       : numeral->negative   ? -(double)(-bits & sb_layout_of_key(type).all)
                                             : (double)bits;
    const bool adds_up = fabs(key - r->sum) < 1e-4 * fabs(key);
    r->sum += isnan(key) ? 0 : key;
    if (!adds_up || r->source->last_line)
        return true;
    const uint64_t line = r->rows.line;
    const bool is_last = line == r->last_line;
    if (is_last ? r->file->total_line == line : is_total(r->rows.cells[0]))
        return refuse_footer(r, line, "the row is labelled as a total, and adds up as one", error);
    if (is_last && (r->count >= 3 || (r->count == 2 && !sb_is_numeral(r->rows.cells[0]))))
        r->file->total_line = r->last_line;
    return true;
}

static bool convert_cell(reader *r, const char *cell, sb_error *error) {
    sb_keys *keys = &r->file->keys;
    if (r->count == keys->count)
        return SB_BAD_FILE(error, r->text, "changed while it was being read");
    if (is_missing(cell) && !sb_key_is_float(keys->type))
        return refuse(r, cell,
                      *cell ? "is a missing value, and integer keys have no NaN to stand for it"
                            : "is an empty cell, and integer keys have no NaN to stand for it",
                      error);
    *(*cell ? &r->file->na_cells : &r->file->empty_cells) += is_missing(cell);
    sb_numeral numeral;
    if (!read_numeral(r, cell, &numeral, error))
        return false;
    uint64_t bits;
    sb_text fault;
    if (!sb_numeral_to_key(&numeral, keys->type, &bits, &fault))
        return refuse(r, cell, fault.text, error);
    if (r->type_guessed && keys->type == SB_F64 && !is_exact(&numeral, bits))
        return refuse(
            r, cell,
            "would be rounded, as other cells call for floats; give --key f64 to allow that",
            error);
    sb_store_bits(keys->data, sb_key_bytes(keys->type), r->count, bits);
    return check_sum(r, &numeral, bits, error);
}

static bool read_column(const sb_file_bytes *text, const sb_key_source *source, const sb_key *type,
                        sb_key_file *file, sb_error *error) {
    const char *nul = memchr(text->data, '\0', text->size);
    if (nul)
        return SB_BAD_FILE(error, text,
                           "is neither .npy nor SOSD, and byte %td is NUL, so it is not text; if "
                           "it is compressed, unpack it first or in a pipe to --input -; if "
                           "it holds bare keys, give --input-format raw and --key",
                           nul - text->data);
    reader r = {.text = text,
                .source = source,
                .file = file,
                .mark = source->decimal_mark,
                .type_guessed = !type};
    if (!sb_find_table(text, source, &r.table, error) || !visit_column(&r, survey_cell, error) ||
        !conclude_survey(&r, error) || (!type && !visit_column(&r, survey_type, error)))
        return false;
    const sb_key guess = r.any_float ? SB_F64 : r.any_above_i64 ? SB_U64 : SB_I64;
    file->guessed_header = r.table.header;
    return sb_allocate_keys(type ? *type : guess, r.count, &file->keys, error) &&
           visit_column(&r, convert_cell, error);
}

/* `utf8` is twice the size of the file. */
static bool decode_utf16(const sb_file_bytes *bytes, char *utf8, size_t *size, sb_error *error) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1)
        return SB_FAIL_FILE(error, "decode", bytes->name);
    char *in = (char *)bytes->data, *out = utf8;
    size_t in_left = bytes->size, out_left = 2 * bytes->size;
    iconv(decoder, &in, &in_left, &out, &out_left);
    iconv_close(decoder);
    *size = (size_t)(out - utf8);
    return in_left == 0 ||
           SB_BAD_FILE(error, bytes, "is not valid UTF-16 at byte %zu", bytes->size - in_left);
}

bool sb_read_text(const sb_file_bytes *bytes, const sb_key_source *source, const sb_key *type,
                  sb_key_file *file, sb_error *error) {
    if (!sb_starts_with(bytes, "\xff\xfe") && !sb_starts_with(bytes, "\xfe\xff")) {
        const size_t mark = sb_starts_with(bytes, "\ufeff") ? strlen("\ufeff") : 0;
        const sb_file_bytes text = {bytes->name, bytes->data + mark, bytes->size - mark};
        return read_column(&text, source, type, file, error);
    }
    char *utf8 = malloc(2 * bytes->size);
    sb_file_bytes text = {.name = bytes->name, .data = utf8};
    const bool read = (utf8 || SB_OUT_OF_MEMORY(error)) &&
                      decode_utf16(bytes, utf8, &text.size, error) &&
                      read_column(&text, source, type, file, error);
    free(utf8);
    return read;
}
