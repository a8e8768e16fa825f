#include "datasets/segments.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "datasets/offsets_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORM_COUNT = SB_FORM_SPARSE + 1,
    PARETO_CAP = 1 << 20,
    USUAL_PERCENT = 50,
    MOST_DRAWN_ROWS = 1 << 28, /* each is drawn to learn their sum */
};

static const char *const form_names[FORM_COUNT] = {"none", "rows", "fixed",   "lognormal", "pareto",
                                                   "gaps", "file", "counted", "sparse"};

/* Leaves `*argument` after the colon, or null where there is none. */
static bool parse_form(const char *text, sb_segment_spec *spec, const char **argument,
                       sb_error *error) {
    const char *colon = strchrnul(text, ':');
    size_t form;
    if (!sb_find_name("segment form", sb_format("%.*s", (int)(colon - text), text).text, form_names,
                      FORM_COUNT, &form, error))
        return false;
    *spec = (sb_segment_spec){.form = (sb_segment_form)form};
    *argument = *colon ? colon + 1 : NULL;
    return true;
}

static uint64_t longest_length(sb_segment_form form) {
    return form == SB_FORM_PARETO ? PARETO_CAP : SB_MAX_KEYS;
}

static bool parse_length(const char *text, sb_segment_spec *spec, sb_error *error) {
    return sb_parse_number(sb_format("%s length", form_names[spec->form]).text, text, 1,
                           longest_length(spec->form), &spec->length, error);
}

static bool parse_rows(const char *text, sb_segment_spec *spec, sb_error *error) {
    const char *colon = strchr(text, ':');
    if (!colon)
        return parse_length(text, spec, error);
    char *length = strndup(text, (size_t)(colon - text));
    const bool parsed =
        (length || SB_OUT_OF_MEMORY(error)) && parse_length(length, spec, error) &&
        sb_parse_number("row pitch", colon + 1, spec->length, SB_MAX_KEYS, &spec->pitch, error);
    free(length);
    if (spec->pitch == spec->length)
        spec->pitch = 0;
    return parsed;
}

static bool parse_file(const char *path, sb_segment_spec *spec, sb_error *error) {
    spec->path = path;
    sb_segments segments = {0};
    const bool sound = sb_read_offsets(path, SB_MAX_KEYS, &segments, error);
    sb_free_segments(&segments);
    return sound;
}

bool sb_parse_segments(const char *text, sb_segment_spec *spec, sb_error *error) {
    const char *argument;
    if (!parse_form(text, spec, &argument, error))
        return false;
    if (spec->form == SB_FORM_NONE)
        return !argument || SB_FAIL(error, SB_EXIT_USAGE, "'%.200s': none takes no length", text);
    if (spec->form == SB_FORM_COUNTED) {
        spec->percent = USUAL_PERCENT;
        return !argument ||
               sb_parse_number("counted percentage", argument, 0, 100, &spec->percent, error);
    }
    if (!argument || !*argument)
        return SB_FAIL(error, SB_EXIT_USAGE, "segment form '%s' needs an argument, as in %s:%s",
                       text, form_names[spec->form],
                       spec->form == SB_FORM_FILE ? "offsets.npy" : "128");
    if (spec->form == SB_FORM_FILE)
        return parse_file(argument, spec, error);
    if (strstr(argument, ".."))
        return SB_FAIL(error, SB_EXIT_USAGE, "'%.200s' is a range, where one length is needed",
                       text);
    return (spec->form == SB_FORM_ROWS ? parse_rows : parse_length)(argument, spec, error);
}

const char *sb_segment_form_name(sb_segment_form form) {
    return form_names[form];
}

char *sb_segments_text(sb_segment_spec spec) {
    if (spec.form == SB_FORM_NONE)
        return strdup(form_names[spec.form]);
    sb_text numbers =
        sb_format("%" PRIu64, spec.form == SB_FORM_COUNTED ? spec.percent : spec.length);
    if (spec.form == SB_FORM_ROWS && spec.pitch)
        numbers = sb_format("%" PRIu64 ":%" PRIu64, spec.length, spec.pitch);
    char *text;
    const char *argument = spec.form == SB_FORM_FILE ? spec.path : numbers.text;
    return asprintf(&text, "%s:%s", form_names[spec.form], argument) < 0 ? NULL : text;
}

sb_layout sb_segments_layout(sb_segment_spec spec) {
    if (spec.form == SB_FORM_NONE || spec.form == SB_FORM_COUNTED)
        return SB_ARRAY;
    return spec.form == SB_FORM_ROWS ? SB_ROWS : SB_SEGMENTS;
}

bool sb_adopt_rows(const sb_key_file *file, sb_segment_spec *spec, sb_error *error) {
    if (!file->has_rows)
        return true;
    const sb_segment_spec rows = {.form = SB_FORM_ROWS,
                                  .length = file->row_length ? file->row_length : 1};
    if (spec->form != SB_FORM_NONE &&
        (spec->form != rows.form || spec->length != rows.length || spec->pitch))
        return SB_FAIL(
            error, SB_EXIT_USAGE,
            "the rows of a 2-D file are its segments; leave out --segments, or flatten the array");
    *spec = rows;
    return true;
}

static uint64_t draw_length(sb_segment_spec spec, sb_random *random) {
    if (spec.form == SB_FORM_FIXED)
        return spec.length;
    const uint64_t word = sb_random_next(random);
    if (spec.form == SB_FORM_GAPS)
        return word % 8 == 0 ? 0 : 1 + sb_scale_word(word, spec.length);
    if (spec.form == SB_FORM_PARETO) {
        const double length = (double)spec.length / (1 - sb_unit_variate(word));
        return length < PARETO_CAP ? (uint64_t)length : PARETO_CAP;
    }
    /* With a deviation of 1 in the logarithm, the mean is exp(1/2) times the median. */
    const double length = (double)spec.length * sb_portable_exp(sb_normal_variate(word) - 0.5);
    return length < 1 ? 1 : (uint64_t)(length + 0.5);
}

/* A gap comes before the first segment, and before half of the others. */
static uint64_t draw_gap(uint64_t longest, uint64_t position, uint64_t keys_left,
                         sb_random *random) {
    const uint64_t word = sb_random_next(random);
    if (position > 0 && word % 2)
        return 0;
    return 1 + sb_scale_word(word, (longest < keys_left ? longest : keys_left) / 4);
}

static void add_segment(sb_segments *segments, uint64_t *count, uint64_t begin, uint64_t end) {
    if (segments->begin) {
        segments->begin[*count] = (int64_t)begin;
        segments->end[*count] = (int64_t)end;
    }
    ++*count;
}

/* Half of the time, up to `most` keys at one end are left out. */
static uint64_t draw_margin(uint64_t most, uint64_t keys_left, sb_random *random) {
    const uint64_t word = sb_random_next(random);
    return word % 2 * sb_scale_word(word, (most < keys_left ? most : keys_left) + 1);
}

/* A run of empty segments comes before one segment in eight, and more often at either end. */
static uint64_t lay_out_sparse(uint64_t longest, uint64_t key_count, sb_random random,
                               sb_segments *segments) {
    uint64_t count = 0, position = draw_margin(longest, key_count, &random);
    const uint64_t last = key_count - draw_margin(longest, key_count - position, &random);
    for (;;) {
        const uint64_t word = sb_random_next(&random);
        const bool has_run = word % (count == 0 || position == last ? 2 : 8) == 0;
        const uint64_t run = has_run ? 1 + sb_scale_word(word, UINT64_C(1) << (word >> 8) % 9) : 0;
        for (uint64_t i = 0; i < run; i++)
            add_segment(segments, &count, position, position);
        if (position == last)
            return count;
        const uint64_t length = 1 + sb_random_below(&random, longest);
        const uint64_t end = length < last - position ? position + length : last;
        add_segment(segments, &count, position, end);
        position = end;
    }
}

/* Counts the segments, and stores them too once `segments` has room. */
static uint64_t lay_out(sb_segment_spec spec, uint64_t key_count, sb_random random,
                        sb_segments *segments) {
    if (spec.form == SB_FORM_SPARSE)
        return lay_out_sparse(spec.length, key_count, random, segments);
    uint64_t count = 0;
    for (uint64_t position = 0; position < key_count;) {
        if (spec.form == SB_FORM_GAPS)
            position += draw_gap(spec.length, position, key_count - position, &random);
        const uint64_t length = draw_length(spec, &random);
        const uint64_t end = length < key_count - position ? position + length : key_count;
        add_segment(segments, &count, position, end);
        position = end;
    }
    return count;
}

static void shuffle_segments(sb_segments *segments, uint64_t seed) {
    sb_random for_begin = {.seed = seed, .stream = SB_SHUFFLE_STREAM};
    sb_random for_end = for_begin;
    sb_shuffle(&for_begin, segments->begin, segments->count, sizeof *segments->begin);
    sb_shuffle(&for_end, segments->end, segments->count, sizeof *segments->end);
}

static bool draw_segments(sb_segment_spec spec, uint64_t key_count, uint64_t seed,
                          sb_segments *segments, sb_error *error) {
    const sb_random random = {.seed = seed, .stream = SB_SEGMENT_STREAM};
    const uint64_t count = lay_out(spec, key_count, random, segments);
    const uint64_t first_end = spec.form == SB_FORM_GAPS ? count : 1;
    segments->begin = calloc(first_end + count + 1, sizeof *segments->begin);
    if (!segments->begin)
        return SB_OUT_OF_MEMORY(error);
    segments->end = segments->begin + first_end;
    segments->count = lay_out(spec, key_count, random, segments);
    if (spec.form == SB_FORM_GAPS)
        shuffle_segments(segments, seed);
    return true;
}

bool sb_generate_segments(sb_segment_spec spec, uint64_t key_count, uint64_t seed,
                          sb_segments *segments, sb_error *error) {
    *segments = (sb_segments){.layout = sb_segments_layout(spec)};
    if (spec.form == SB_FORM_ROWS) {
        segments->row_length = spec.length;
        segments->row_pitch = spec.pitch;
    }
    if (spec.form == SB_FORM_COUNTED) {
        segments->counted = true;
        segments->live_count = (int64_t)(key_count * spec.percent / 100);
    }
    if (spec.form == SB_FORM_FILE)
        return sb_read_offsets(spec.path, key_count, segments, error);
    return segments->layout != SB_SEGMENTS || draw_segments(spec, key_count, seed, segments, error);
}

bool sb_keys_for_rows(sb_segment_spec spec, uint64_t rows, uint64_t seed, uint64_t *key_count,
                      sb_error *error) {
    const bool drawn = spec.form == SB_FORM_LOGNORMAL || spec.form == SB_FORM_PARETO;
    if (!drawn && spec.form != SB_FORM_ROWS && spec.form != SB_FORM_FIXED)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "--rows needs --segments rows:L, fixed:L, lognormal:MEAN or pareto:MIN; "
                       "with %s, give --n",
                       form_names[spec.form]);
    const uint64_t stride = spec.pitch ? spec.pitch : spec.length;
    const uint64_t fitting = SB_MAX_KEYS / stride;
    const uint64_t most = drawn && fitting > MOST_DRAWN_ROWS ? MOST_DRAWN_ROWS : fitting;
    if (rows > most)
        return SB_FAIL(error, SB_EXIT_USAGE, "--rows is at most %s for %s:%s",
                       sb_size_text(most).text, form_names[spec.form],
                       sb_size_text(spec.length).text);
    *key_count = drawn ? 0 : rows * stride;
    sb_random random = {.seed = seed, .stream = SB_SEGMENT_STREAM};
    for (uint64_t i = 0; drawn && i < rows; i++)
        *key_count += draw_length(spec, &random);
    return true;
}
