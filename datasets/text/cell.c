#include "datasets/text/cell.h"

#include "base/names.h"
#include "base/numbers.h"
#include "datasets/key_bits.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Of C, Python, JavaScript, YAML and Microsoft's C libraries, without the sign. */
static const char *const infinity_spellings[] = {"inf",    "infinity", ".inf",
                                                 "\u221e", "1.#inf*",  NULL};
static const char *const nan_spellings[] = {"nan",     "nan(*)",      "[qs.]nan",
                                            "1.#ind*", "1.#[qs]nan*", NULL};
static const char *const missing_spellings[] = {"na",   "n/a",  "n.a.", "#n/a", "#*[?!]",
                                                "null", "none", "[-?]", NULL};

/* In UTF-8: Latin-1's signs; then punctuation, currencies and mathematics, the ideographic space,
 * a byte-order mark, and full-width signs. */
static const char *const two_byte_symbols[] = {"\xc2[\xa0-\xbf]*", NULL};
static const char *const three_byte_symbols[] = {
    "\xe2[\x80-\x8b]?*",    "\u3000*", "\ufeff*", "\xef\xbc[\x81-\x8f]*",
    "\xef\xbf[\xa0-\xa6]*", NULL};
/* ASCII, full-width, Arabic, Persian and Devanagari digits. */
static const char *const digits_first[] = {
    "[0-9]*",           "\xef\xbc[\x90-\x99]*", "\xd9[\xa0-\xa9]*",
    "\xdb[\xb0-\xb9]*", "\xe0\xa5[\xa6-\xaf]*", NULL};

static bool is_spelled(const char *text, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, text, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool skip(const char **text, const char *prefix) {
    const size_t size = strlen(prefix);
    if (**text != *prefix || strncmp(*text, prefix, size) != 0)
        return false;
    *text += size;
    return true;
}

/* Returns whether the sign was a minus. */
static bool skip_sign(const char **text) {
    return !skip(text, "+") && (skip(text, "-") || skip(text, "\u2212"));
}

static size_t copy_digits(const char **text, char **out) {
    size_t count = 0;
    for (; isdigit((unsigned char)**text); count++)
        *(*out)++ = *(*text)++;
    return count;
}

static bool skip_group_separator(const char **text, char mark) {
    return skip(text, mark == '.' ? "," : ".") || skip(text, "\u00a0") || skip(text, "\u202f") ||
           skip(text, "'") || skip(text, "\u2019");
}

static bool copy_whole_part(const char **text, char **out, char mark) {
    const bool leading_zero = **text == '0';
    const size_t leading = copy_digits(text, out);
    while (skip_group_separator(text, mark))
        if (leading_zero || leading == 0 || leading > 3 || copy_digits(text, out) != 3)
            return false;
    return true;
}

static bool copy_decimal(const char *text, char mark, sb_numeral *numeral) {
    char *out = numeral->magnitude;
    if (!copy_whole_part(&text, &out, mark))
        return false;
    size_t digits = (size_t)(out - numeral->magnitude);
    numeral->plain_integer = *text == '\0';
    if (*text == mark) {
        text++;
        *out++ = '.';
        digits += copy_digits(&text, &out);
    }
    if (*text == 'e' || *text == 'E') {
        *out++ = *text++;
        if (skip_sign(&text))
            *out++ = '-';
        if (copy_digits(&text, &out) == 0)
            return false;
    }
    *out = '\0';
    return digits > 0 && *text == '\0';
}

static bool is_zero(const sb_numeral *numeral) {
    return strchr("eE", numeral->magnitude[strspn(numeral->magnitude, "0.")]) != NULL;
}

bool sb_read_numeral(const char *cell, char mark, sb_numeral *numeral) {
    if (strlen(cell) > SB_LONGEST_CELL)
        return false;
    numeral->negative = skip_sign(&cell);
    if (copy_decimal(cell, mark, numeral)) {
        numeral->plain_integer = numeral->plain_integer && !(numeral->negative && is_zero(numeral));
        return true;
    }
    if (isdigit((unsigned char)*cell) && !strchr(cell, '#'))
        return false; /* the common failure, spared the patterns */
    const bool is_nan = is_spelled(cell, nan_spellings);
    numeral->plain_integer = false;
    memcpy(numeral->magnitude, is_nan ? "nan" : "inf", sizeof "nan");
    return is_nan || is_spelled(cell, infinity_spellings);
}

bool sb_is_numeral(const char *cell) {
    sb_numeral numeral;
    return sb_read_numeral(cell, '.', &numeral) || sb_read_numeral(cell, ',', &numeral);
}

/* The size of the sign, space or symbol that `text` starts with; 0 for anything else. */
static size_t symbol_size(const char *text) {
    if ((unsigned char)*text < 0x80)
        return *text && !isalnum((unsigned char)*text);
    return is_spelled(text, two_byte_symbols) ? 2 : is_spelled(text, three_byte_symbols) ? 3 : 0;
}

bool sb_looks_like_data(const char *cell) {
    if (strlen(cell) > SB_LONGEST_CELL)
        return true;
    const char *start = cell;
    for (size_t size; (size = symbol_size(start));)
        start += size;
    return is_spelled(start, digits_first) || sb_is_numeral(cell) ||
           is_spelled(cell, missing_spellings);
}

static bool out_of_range(sb_key type, sb_text *fault) {
    *fault = sb_format("is out of range for %s", sb_key_name(type));
    return false;
}

static bool to_integer(const sb_numeral *numeral, sb_key type, uint64_t *bits, sb_text *fault) {
    const char *cursor = numeral->magnitude;
    uint64_t magnitude = 0;
    const sb_scan scan = sb_scan_whole_number(&cursor, &magnitude);
    if (scan == SB_NOT_A_NUMBER || scan == SB_NOT_WHOLE) {
        *fault = sb_format("is not a whole number, as %s keys must be", sb_key_name(type));
        return false;
    }
    const sb_key_layout layout = sb_layout_of_key(type);
    const uint64_t most = sb_key_is_signed_integer(type) ? layout.sign - !numeral->negative
                          : numeral->negative            ? 0
                                                         : layout.all;
    *bits = (numeral->negative ? -magnitude : magnitude) & layout.all;
    return (scan == SB_SCANNED && magnitude <= most) || out_of_range(type, fault);
}

static bool to_float(const sb_numeral *numeral, sb_key type, uint64_t *bits, sb_text *fault) {
    const char *text = numeral->magnitude;
    const sb_key_layout layout = sb_layout_of_key(type);
    const uint64_t magnitude =
        sb_float_from_double(type, type == SB_F32 ? strtof(text, NULL) : strtod(text, NULL));
    *bits = (numeral->negative ? layout.sign : 0) | magnitude;
    const bool overflowed = magnitude == layout.exponent && strcmp(text, "inf") != 0;
    const bool vanished = magnitude == 0 && !is_zero(numeral);
    return !(overflowed || vanished) || out_of_range(type, fault);
}

bool sb_numeral_to_key(const sb_numeral *numeral, sb_key type, uint64_t *bits, sb_text *fault) {
    return (sb_key_is_float(type) ? to_float : to_integer)(numeral, type, bits, fault);
}
