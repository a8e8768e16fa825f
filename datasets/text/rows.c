#include "datasets/text/rows.h"

#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_ROW = 16 << 20, MOST_CELLS = 1 << 20 };
enum { OPTIONS = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI };

typedef struct splitter {
    struct csv_parser parser;
    bool runs_of_spaces;
    char **cells;
    char *characters;
    char *next_character;
    sb_row row;
    size_t row_bytes; /* of the lines fed so far; 0 between rows */
    bool row_ended;
} splitter;

static const char no_break_space[] = "\u00a0";

/* The size of the space that `text` starts with, or ends with if `side` is -1. */
static size_t space_at(const char *text, size_t size, int side) {
    if (size >= 1 && strchr(" \t\r\n", text[side < 0 ? size - 1 : 0]))
        return 1;
    return size >= 2 && memcmp(text + (side < 0 ? size - 2 : 0), no_break_space, 2) == 0 ? 2 : 0;
}

static void end_cell(void *data, size_t size, void *context) {
    splitter *s = context;
    const char *text = data;
    for (size_t space; (space = space_at(text, size, 1)); size -= space)
        text += space;
    for (size_t space; (space = space_at(text, size, -1));)
        size -= space;
    if ((size == 0 && s->runs_of_spaces) || s->row.count++ >= MOST_CELLS)
        return;
    s->cells[s->row.count - 1] = s->next_character;
    if (size > 0) {
        s->next_character = mempcpy(s->next_character, text, size);
        s->row.filled = s->row.count;
    }
    *s->next_character++ = '\0';
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((splitter *)context)->row_ended = true;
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
static bool parse_quotes_strictly(splitter *s, const char *data, size_t size) {
    size_t done = 0;
    while ((done += csv_parse(&s->parser, data + done, size - done, end_cell, end_row, s)) < size) {
        if (s->parser.quoted || csv_error(&s->parser) != CSV_EPARSE)
            return false;
        csv_set_opts(&s->parser, OPTIONS & ~CSV_STRICT);
        done += csv_parse(&s->parser, data + done, 1, end_cell, end_row, s);
        csv_set_opts(&s->parser, OPTIONS);
    }
    return true;
}

static bool feed_line(splitter *s, const sb_file_bytes *text, size_t start, size_t size,
                      sb_error *error) {
    s->row_bytes += size;
    if (s->row_bytes > LONGEST_ROW)
        return SB_BAD_FILE(error, text,
                           "line %" PRIu64 ": the row is longer than %d MiB; is a quote left open?",
                           s->row.line, LONGEST_ROW >> 20);
    if (!parse_quotes_strictly(s, text->data + start, size))
        return csv_error(&s->parser) == CSV_EPARSE
                   ? SB_BAD_FILE(error, text,
                                 "line %" PRIu64
                                 ", column %zu: a quoted cell does not end at its closing quote",
                                 s->row.line, s->row.count + 1)
                   : SB_OUT_OF_MEMORY(error);
    if (start + size == text->size && !s->row_ended &&
        csv_fini(&s->parser, end_cell, end_row, s) != 0)
        return SB_BAD_FILE(error, text, "line %" PRIu64 ", column %zu: a quote is never closed",
                           s->row.line, s->row.count + 1);
    return s->row.count <= MOST_CELLS ||
           SB_BAD_FILE(error, text, "line %" PRIu64 ": the row has more than %d cells", s->row.line,
                       MOST_CELLS);
}

/* numpy.savetxt starts its header with "# ". Before a number, that would be no header. */
static size_t header_mark_size(const sb_file_bytes *text) {
    return text->size > 2 && memcmp(text->data, "# ", 2) == 0 &&
                   isalpha((unsigned char)text->data[2])
               ? 2
               : 0;
}

static bool split(splitter *s, const sb_file_bytes *text, sb_row_visitor *visit, void *context,
                  sb_error *error) {
    sb_row_step step = SB_NEXT_ROW;
    uint64_t line = 1;
    for (size_t start = header_mark_size(text), size; start < text->size && step == SB_NEXT_ROW;
         start += size, line++) {
        if (s->row_bytes == 0) {
            s->row = (sb_row){.line = line, .cells = s->cells};
            s->next_character = s->characters;
            s->row_ended = false;
        }
        size = line_size(text->data + start, text->size - start);
        if (!feed_line(s, text, start, size, error))
            return false;
        if (s->row_ended) {
            s->row_bytes = 0;
            step = visit(&s->row, context, error);
        }
    }
    return step != SB_ROW_FAILED;
}

bool sb_visit_rows(const sb_file_bytes *text, char delimiter, sb_row_visitor *visit, void *context,
                   sb_error *error) {
    /* A row has at most one more cell than bytes, and each cell gains a terminator. */
    const size_t longest = text->size < LONGEST_ROW ? text->size : LONGEST_ROW;
    const size_t most_cells = longest < MOST_CELLS ? longest + 1 : MOST_CELLS;
    splitter s = {
        .runs_of_spaces = delimiter == ' ',
        .cells = malloc(most_cells * sizeof(char *)),
        .characters = malloc(longest + most_cells),
    };
    csv_init(&s.parser, OPTIONS);
    csv_set_delim(&s.parser, (unsigned char)delimiter);
    csv_set_blk_size(&s.parser, 1 << 12);
    const bool visited =
        s.cells && s.characters ? split(&s, text, visit, context, error) : SB_OUT_OF_MEMORY(error);
    csv_free(&s.parser);
    free(s.characters);
    free((void *)s.cells);
    return visited;
}
