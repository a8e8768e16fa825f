/* The forms of --segments, and the offsets that each gives. */
#ifndef SB_DATASETS_SEGMENTS_H
#define SB_DATASETS_SEGMENTS_H

#include "datasets/key_file.h"

typedef enum sb_segment_form {
    SB_FORM_NONE,
    SB_FORM_ROWS,
    SB_FORM_FIXED,
    SB_FORM_LOGNORMAL,
    SB_FORM_PARETO,
    SB_FORM_GAPS,
    SB_FORM_FILE,
    SB_FORM_COUNTED,
    SB_FORM_SPARSE,
} sb_segment_form;

/* Zeroed, it is `none`. */
typedef struct sb_segment_spec {
    sb_segment_form form;
    uint64_t length;  /* the number after the colon; 0 for none, counted and file */
    const char *path; /* SB_FORM_FILE: points into the text that was parsed */
    uint64_t pitch;   /* SB_FORM_ROWS: the P of rows:L:P if it exceeds the length, else 0 */
    uint64_t percent; /* SB_FORM_COUNTED: the share of the keys that is live */
} sb_segment_spec;

/* For file:F it also reads the offsets, so that bad ones are refused before any work. */
bool sb_parse_segments(const char *text, sb_segment_spec *spec, sb_error *error);

/* For --rows: the number of keys that gives exactly `rows` whole rows or segments. The seed
 * matters where lengths are drawn. Refuses none, counted, gaps and file, which have no such number.
 */
bool sb_keys_for_rows(sb_segment_spec spec, uint64_t rows, uint64_t seed, uint64_t *key_count,
                      sb_error *error);

const char *sb_segment_form_name(sb_segment_form form);

/* As records spell it: none, fixed:1048576, rows:50:64, counted:50, file:F. The caller frees it;
 * null without memory. */
char *sb_segments_text(sb_segment_spec spec);

sb_layout sb_segments_layout(sb_segment_spec spec);

/* Makes the rows of a 2-D file the segments. They cannot be combined with another form. */
bool sb_adopt_rows(const sb_key_file *file, sb_segment_spec *spec, sb_error *error);

/* Divides `key_count` keys. Fails for want of memory, or when a file's offsets pass the end. */
bool sb_generate_segments(sb_segment_spec spec, uint64_t key_count, uint64_t seed,
                          sb_segments *segments, sb_error *error);

#endif
