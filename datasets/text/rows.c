#include "datasets/text/rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ROW = 16 << 20, MOST_CELLS = 1 << 20 };
enum { OPTIONS = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI };

static const char no_break_space[] = "\u00a0";

/* The size of the space that `text` starts with, or ends with if `side` is -1. */
static size_t space_at(const char *text, size_t size, int side) {
    if (size >= 1 && strchr(" \t\r\n", text[side < 0 ? size - 1 : 0]))
        return 1;
    return size >= 2 && memcmp(text + (side < 0 ? size - 2 : 0), no_break_space, 2) == 0 ? 2 : 0;
}

static void end_cell(void *data, size_t size, void *context) {
    sb_rows *r = context;
    const char *text = data;
    for (size_t space; (space = space_at(text, size, 1)); size -= space)
        text += space;
    for (size_t space; (space = space_at(text, size, -1));)
        size -= space;
    if ((size == 0 && r->parser.delim_char == ' ') || r->count++ >= MOST_CELLS)
        return;
    r->cells[r->count - 1] = r->next_character;
    if (size > 0) {
        r->next_character = mempcpy(r->next_character, text, size);
        r->filled = r->count;
    }
    *r->next_character++ = '\0';
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((sb_rows *)context)->row_ended = true;
}

/* Lines end in LF, CRLF or CR. */
static size_t line_size(const char *text, size_t size) {
    size_t length = 0;
    while (length < size && text[length] != '\n' && text[length] != '\r')
        length++;
    length += length < size && text[length] == '\r';
    return length + (length < size && text[length] == '\n');
}

/* Strict parsing keeps an open quote from swallowing rows, but also refuses the harmless quote in
 * a cell such as: 2" nail. That one is fed leniently. */
static bool parse_quotes_strictly(sb_rows *r, const char *data, size_t size) {
    size_t done = 0;
    while ((done += csv_parse(&r->parser, data + done, size - done, end_cell, end_row, r)) < size) {
        if (r->parser.quoted || csv_error(&r->parser) != CSV_EPARSE)
            return false;
        csv_set_opts(&r->parser, OPTIONS & ~CSV_STRICT);
        done += csv_parse(&r->parser, data + done, 1, end_cell, end_row, r);
        csv_set_opts(&r->parser, OPTIONS);
    }
    return true;
}

static bool feed_line(sb_rows *r, size_t row_start) {
    const char *line = r->text->data + r->offset;
    const size_t size = line_size(line, r->text->size - r->offset);
    r->offset += size;
    r->lines_read++;
    if (r->offset - row_start > LONGEST_ROW)
        return SB_BAD_FILE(&r->error, r->text,
                           "line %" PRIu64 ": the row is longer than %d MiB; is a quote left open?",
                           r->line, LONGEST_ROW >> 20);
    const char *fault = NULL;
    if (!parse_quotes_strictly(r, line, size)) {
        if (csv_error(&r->parser) != CSV_EPARSE)
            return SB_OUT_OF_MEMORY(&r->error);
        fault = "a quoted cell does not end at its closing quote";
    } else if (r->offset == r->text->size && !r->row_ended) {
        r->unended = r->row_ended = true;
        if (csv_fini(&r->parser, end_cell, end_row, r) != 0)
            fault = "a quote is never closed";
    }
    if (r->count > MOST_CELLS)
        fault = "the row has more than 2^20 cells";
    return !fault || SB_BAD_FILE(&r->error, r->text, "line %" PRIu64 ", column %zu: %s", r->line,
                                 r->count + 1, fault);
}

sb_rows sb_open_rows(const sb_file_bytes *text, char delimiter, uint64_t last_line) {
    /* A row has at most one more cell than bytes, and each cell gains a terminator. */
    const size_t longest = text->size < LONGEST_ROW ? text->size : LONGEST_ROW;
    const size_t most_cells = longest < MOST_CELLS ? longest + 1 : MOST_CELLS;
    sb_rows r = {.text = text,
                 .last_line = last_line ? last_line : UINT64_MAX,
                 .cells = (char **)malloc(most_cells * sizeof(char *)),
                 .characters = malloc(longest + most_cells)};
    if (!r.cells || !r.characters)
        (void)SB_OUT_OF_MEMORY(&r.error);
    csv_init(&r.parser, OPTIONS);
    csv_set_delim(&r.parser, (unsigned char)delimiter);
    csv_set_blk_size(&r.parser, 1 << 12);
    /* numpy.savetxt starts its header with "# ". Before a number, that would be no header. */
    if (text->size > 2 && memcmp(text->data, "# ", 2) == 0 && isalpha((unsigned char)text->data[2]))
        r.offset = 2;
    return r;
}

bool sb_next_row(sb_rows *r) {
    if (r->error.code || r->offset == r->text->size || r->lines_read >= r->last_line)
        return false;
    r->line = r->lines_read + 1;
    r->count = r->filled = 0;
    r->next_character = r->characters;
    r->row_ended = false;
    for (const size_t start = r->offset; !r->row_ended;)
        if (!feed_line(r, start))
            return false;
    return true;
}

void sb_close_rows(sb_rows *r) {
    csv_free(&r->parser);
    free(r->characters);
    free((void *)r->cells);
}
