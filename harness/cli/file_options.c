#include "harness/cli/file_options.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "harness/cli/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT = 0x100, COLUMN, INPUT_FORMAT, DECIMAL_MARK, DELIMITER, LINES, SHUFFLE };

static const char *const format_names[] = {[SB_FORMAT_AUTO] = "auto",
                                           [SB_FORMAT_NPY] = "npy",
                                           [SB_FORMAT_TEXT] = "text",
                                           [SB_FORMAT_RAW] = "raw",
                                           [SB_FORMAT_SOSD] = "sosd"};

static const struct argp_option options[] = {
    {"input", INPUT, "FILE", 0,
     "Keys from .npy, CSV or other text, raw or SOSD, and through Python from .npz, safetensors or "
     "Parquet; - is standard input",
     0},
    {"column", COLUMN, "NAME", 0,
     "The column of a table or the tensor of a file, by name or by number from 1", 0},
    {"input-format", INPUT_FORMAT, "FORMAT", 0, "auto (the default), npy, text, raw or sosd", 0},
    {"decimal-mark", DECIMAL_MARK, "MARK", 0, "'.' or ',', for text that leaves it in doubt", 0},
    {"delimiter", DELIMITER, "CHARACTER", 0,
     "What divides a table's cells: a character, tab or space", 0},
    {"lines", LINES, "FIRST..LAST", 0,
     "The lines of text that hold keys; either end may be left out", 0},
    {"shuffle", SHUFFLE, NULL, 0, "Shuffle the file's keys (within each row) by the seed", 0},
    {0},
};

static error_t parse_format(const char *text, const struct argp_state *state,
                            sb_key_source *source) {
    size_t format = SB_FORMAT_AUTO;
    sb_error error;
    const bool known = sb_find_name("input format", text, format_names,
                                    sizeof format_names / sizeof *format_names, &format, &error);
    source->format = (sb_file_format)format;
    return sb_accept_option(state, known, &error);
}

static void parse_delimiter(const char *text, const struct argp_state *state,
                            sb_key_source *source) {
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)
        text = "\t";
    if (strcmp(text, "space") == 0)
        text = " ";
    if (strlen(text) != 1 || strchr("\"\r\n", *text))
        argp_error(state, "the delimiter is tab, space or one character but a quote, not '%s'",
                   text);
    source->delimiter = *text;
}

/* Leaves `*line` at 0 where the number is left out. */
static bool scan_line(const char **cursor, uint64_t *line) {
    const size_t digits = strspn(*cursor, "0123456789");
    *line = digits ? strtoull(*cursor, NULL, 10) : 0;
    *cursor += digits;
    return !digits || (*line > 0 && *line <= SB_MAX_KEYS);
}

static void parse_lines(const char *text, const struct argp_state *state, sb_key_source *source) {
    const char *cursor = text;
    bool sound = scan_line(&cursor, &source->first_line) && strncmp(cursor, "..", 2) == 0;
    cursor += sound ? 2 : 0;
    sound = sound && scan_line(&cursor, &source->last_line) && !*cursor;
    if (!sound || (source->last_line && source->last_line < source->first_line))
        argp_error(state,
                   "--lines takes rising line numbers from 1, as in 3..60, 2.. or ..60, not '%s'",
                   text);
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    sb_key_source *source = state->input;
    switch (key) {
    case INPUT:
        if (source->path)
            argp_error(state, "--input takes one file, but both '%s' and '%s' were given",
                       source->path, text);
        source->path = text;
        return 0;
    case COLUMN:
        source->column = text;
        return 0;
    case INPUT_FORMAT:
        return parse_format(text, state, source);
    case DECIMAL_MARK:
        if (strcmp(text, ".") != 0 && strcmp(text, ",") != 0)
            argp_error(state, "the decimal mark is '.' or ',', not '%s'", text);
        source->decimal_mark = text[0];
        return 0;
    case DELIMITER:
        parse_delimiter(text, state, source);
        return 0;
    case LINES:
        parse_lines(text, state, source);
        return 0;
    case SHUFFLE:
        source->shuffle = true;
        return 0;
    case ARGP_KEY_ARG:
        argp_error(state, "unexpected '%s': a value follows its option, as in --input FILE", text);
        return 0;
    case ARGP_KEY_END:
        if (!source->path &&
            (source->column || source->format || source->decimal_mark || source->delimiter ||
             source->first_line || source->last_line || source->shuffle))
            argp_error(state, "--column, --delimiter, --lines, --input-format, --decimal-mark and "
                              "--shuffle need --input");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp sb_file_argp = {.options = options, .parser = parse_option};

static void note_count(const char *path, uint64_t count, const char *one, const char *many) {
    if (count)
        fprintf(stderr, "sortbench: %s: %" PRIu64 " %s\n", path, count, count == 1 ? one : many);
}

bool sb_load_input(const sb_key_source *source, const sb_key *type, uint64_t seed,
                   sb_key_file *file, sb_error *error) {
    if (!sb_read_key_file(source, type, seed, file, error))
        return false;
    if (file->guessed_header.text[0])
        fprintf(stderr, "sortbench: %s: '%s' read as a header, not a key\n", source->path,
                file->guessed_header.text);
    if (file->headless_line)
        fprintf(stderr,
                "sortbench: %s: line %" PRIu64
                " read as data; if it is a header, give --lines %" PRIu64 "..\n",
                source->path, file->headless_line, file->headless_line + 1);
    if (file->total_line)
        fprintf(
            stderr,
            "sortbench: %s: line %" PRIu64
            " read as data, but looks like a total; --lines can leave out a first or last row\n",
            source->path, file->total_line);
    note_count(source->path, file->na_cells, "NA read as NaN", "NAs read as NaN");
    note_count(source->path, file->empty_cells, "empty cell read as NaN",
               "empty cells read as NaN");
    note_count(source->path, file->skipped_rows, "title or empty row skipped",
               "titles or empty rows skipped");
    return true;
}

void sb_print_file_options(FILE *stream, const sb_key_source *source) {
    fputs(" --input ", stream);
    sb_print_shell_word(stream, source->path);
    if (source->column) {
        fputs(" --column ", stream);
        sb_print_shell_word(stream, source->column);
    }
    if (source->format != SB_FORMAT_AUTO)
        fprintf(stream, " --input-format %s", format_names[source->format]);
    if (source->decimal_mark)
        fprintf(stream, " --decimal-mark %c", source->decimal_mark);
    if (source->delimiter) {
        fputs(" --delimiter ", stream);
        sb_print_shell_word(stream,
                            source->delimiter == '\t' ? "tab" : (char[]){source->delimiter, 0});
    }
    /* With a precision of 0, an open end prints as nothing. */
    if (source->first_line || source->last_line)
        fprintf(stream, " --lines %.0" PRIu64 "..%.0" PRIu64, source->first_line,
                source->last_line);
    if (source->shuffle)
        fputs(" --shuffle", stream);
}
