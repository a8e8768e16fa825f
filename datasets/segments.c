#include "datasets/segments.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/text.h"
#include "datasets/offsets_file.h"
#include "datasets/variates.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORM_COUNT = SB_FORM_FILE + 1, PARETO_CAP = 1 << 20 };

static const char *const form_names[FORM_COUNT] = {"none",   "rows", "fixed", "lognormal",
                                                   "pareto", "gaps", "file"};

static bool parse_argument(const char *text, sb_segment_spec *spec, sb_error *error) {
    if (spec->form != SB_FORM_FILE)
        return sb_parse_number(sb_format("%s length", form_names[spec->form]).text, text, 1,
                               spec->form == SB_FORM_PARETO ? PARETO_CAP : SB_MAX_KEYS,
                               &spec->length, error);
    spec->path = text;
    sb_segments segments = {0};
    const bool sound = sb_read_offsets(text, SB_MAX_KEYS, &segments, error);
    sb_free_segments(&segments);
    return sound;
}

bool sb_parse_segments(const char *text, sb_segment_spec *spec, sb_error *error) {
    const char *colon = strchrnul(text, ':');
    const sb_text name = sb_format("%.*s", (int)(colon - text), text);
    size_t form;
    if (!sb_find_name("segment form", name.text, form_names, FORM_COUNT, &form, error))
        return false;
    *spec = (sb_segment_spec){.form = (sb_segment_form)form};
    if (form == SB_FORM_NONE)
        return !*colon || SB_FAIL(error, SB_EXIT_USAGE, "'%.200s': none takes no length", text);
    if (!*colon || !colon[1])
        return SB_FAIL(error, SB_EXIT_USAGE, "segment form '%s' needs an argument, as in %s:%s",
                       text, name.text, form == SB_FORM_FILE ? "offsets.npy" : "128");
    return parse_argument(colon + 1, spec, error);
}

const char *sb_segment_form_name(sb_segment_form form) {
    return form_names[form];
}

char *sb_segments_text(sb_segment_spec spec) {
    if (spec.form == SB_FORM_NONE)
        return strdup(form_names[spec.form]);
    const sb_text length = sb_format("%" PRIu64, spec.length);
    char *text;
    const char *argument = spec.form == SB_FORM_FILE ? spec.path : length.text;
    return asprintf(&text, "%s:%s", form_names[spec.form], argument) < 0 ? NULL : text;
}

sb_layout sb_segments_layout(sb_segment_spec spec) {
    return spec.form == SB_FORM_NONE ? SB_ARRAY : spec.form == SB_FORM_ROWS ? SB_ROWS : SB_SEGMENTS;
}

bool sb_adopt_rows(const sb_key_file *file, sb_segment_spec *spec, sb_error *error) {
    if (!file->has_rows)
        return true;
    const sb_segment_spec rows = {.form = SB_FORM_ROWS,
                                  .length = file->row_length ? file->row_length : 1};
    if (spec->form != SB_FORM_NONE && (spec->form != rows.form || spec->length != rows.length))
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

/* Counts the segments, and stores them too once `segments` has room. */
static uint64_t lay_out(sb_segment_spec spec, uint64_t key_count, sb_random random,
                        sb_segments *segments) {
    uint64_t count = 0;
    for (uint64_t position = 0; position < key_count; count++) {
        if (spec.form == SB_FORM_GAPS)
            position += draw_gap(spec.length, position, key_count - position, &random);
        const uint64_t length = draw_length(spec, &random);
        const uint64_t end = length < key_count - position ? position + length : key_count;
        if (segments->begin) {
            segments->begin[count] = (int64_t)position;
            segments->end[count] = (int64_t)end;
        }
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
    if (spec.form == SB_FORM_ROWS)
        segments->row_length = spec.length;
    if (spec.form == SB_FORM_FILE)
        return sb_read_offsets(spec.path, key_count, segments, error);
    return segments->layout != SB_SEGMENTS || draw_segments(spec, key_count, seed, segments, error);
}
