/* A number as people and spreadsheets write it. */
#ifndef SB_DATASETS_TEXT_CELL_H
#define SB_DATASETS_TEXT_CELL_H

#include "base/text.h"

#include <sortbench/problem.h>

enum { SB_LONGEST_CELL = 1100 }; /* holds any double, written out in full */

/* A cell respelled for strtod. */
typedef struct sb_numeral {
    bool negative;
    bool plain_integer; /* has no decimal mark and no exponent, and is not -0 */
    char magnitude[SB_LONGEST_CELL + 1];
} sb_numeral;

/* `mark` is the decimal mark, '.' or ','. The other may group the whole part in threes. */
bool sb_read_numeral(const char *cell, char mark, sb_numeral *numeral);

/* Under either mark. */
bool sb_is_numeral(const char *cell);

/* A number, or what was probably meant as one or as a missing one: never a title or a header. */
bool sb_looks_like_data(const char *cell);

/* Integers are exact; floats round to the nearest, though never to zero or infinity. On failure,
 * `fault` says why, worded to follow the cell. */
bool sb_numeral_to_key(const sb_numeral *numeral, sb_key type, uint64_t *bits, sb_text *fault);

#endif
