#include "harness/cli/file_options.h"

#include "base/names.h"
#include "base/text.h"
#include "harness/cli/options.h"

#include <inttypes.h>
#include <string.h>

enum { INPUT = 0x100, COLUMN, INPUT_FORMAT, DECIMAL_MARK, SHUFFLE };

static const char *const format_names[] = {[SB_FORMAT_AUTO] = "auto",
                                           [SB_FORMAT_NPY] = "npy",
                                           [SB_FORMAT_TEXT] = "text",
                                           [SB_FORMAT_RAW] = "raw",
                                           [SB_FORMAT_SOSD] = "sosd"};

static const struct argp_option options[] = {
    {"input", INPUT, "FILE", 0,
     "Keys from .npy, CSV or other text, raw or SOSD; - is standard input", 0},
    {"column", COLUMN, "NAME", 0, "The column of a table, by name or by number from 1", 0},
    {"input-format", INPUT_FORMAT, "FORMAT", 0, "auto (the default), npy, text, raw or sosd", 0},
    {"decimal-mark", DECIMAL_MARK, "MARK", 0, "'.' or ',', for text that leaves it in doubt", 0},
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
    case SHUFFLE:
        source->shuffle = true;
        return 0;
    case ARGP_KEY_ARG:
        argp_error(state, "unexpected '%s': a value follows its option, as in --input FILE", text);
        return 0;
    case ARGP_KEY_END:
        if (!source->path &&
            (source->column || source->format || source->decimal_mark || source->shuffle))
            argp_error(state,
                       "--column, --input-format, --decimal-mark and --shuffle need --input");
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
    if (source->shuffle)
        fputs(" --shuffle", stream);
}
