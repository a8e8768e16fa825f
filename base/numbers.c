/* Single numbers, in exact integer arithmetic, and bit ranges. */
#include "base/numbers.h"

#include "base/names.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* Reads e6, E+6 or e-6 if one is there. */
static int64_t scan_exponent(const char **cursor) {
    const char *text = *cursor;
    if ((*text != 'e' && *text != 'E') ||
        !count_digits(text + 1 + (text[1] == '+' || text[1] == '-')))
        return 0;
    char *end;
    const int64_t exponent = strtoll(text + 1, &end, 10);
    *cursor = end;
    return exponent > INT32_MAX ? INT32_MAX : exponent < INT32_MIN ? INT32_MIN : exponent;
}

static bool append_digit(uint64_t *number, unsigned digit) {
    return !__builtin_mul_overflow(*number, 10, number) &&
           !__builtin_add_overflow(*number, digit, number);
}

sb_scan sb_scan_whole_number(const char **cursor, uint64_t *number) {
    const char *digits = *cursor;
    const size_t before_point = count_digits(digits);
    const bool has_point = digits[before_point] == '.';
    const size_t after_point = has_point ? count_digits(digits + before_point + 1) : 0;
    if (before_point + after_point == 0)
        return SB_NOT_A_NUMBER;
    const char *end = digits + before_point + has_point + after_point;
    *cursor = end;

    int64_t whole_digits = (int64_t)before_point + scan_exponent(cursor);
    *number = 0;
    for (; digits < end; digits++) {
        if (*digits == '.')
            continue;
        if (whole_digits-- > 0) {
            if (!append_digit(number, (unsigned)(*digits - '0')))
                return SB_TOO_LARGE;
        } else if (*digits != '0') {
            return SB_NOT_WHOLE;
        }
    }
    for (; whole_digits > 0 && *number; whole_digits--)
        if (!append_digit(number, 0))
            return SB_TOO_LARGE;
    return SB_SCANNED;
}

static sb_scan scan_power(const char **cursor, uint64_t *power) {
    sb_scan scan = sb_scan_whole_number(cursor, power);
    if (scan != SB_SCANNED || **cursor != '^')
        return scan;
    ++*cursor;
    const uint64_t base = *power;
    uint64_t exponent;
    if ((scan = sb_scan_whole_number(cursor, &exponent)) != SB_SCANNED)
        return scan;
    *power = 1;
    for (uint64_t i = 0; i < exponent && i < 64; i++)
        if (__builtin_mul_overflow(*power, base, power))
            return SB_TOO_LARGE;
    return SB_SCANNED;
}

static sb_scan scan_product(const char **cursor, uint64_t *product) {
    sb_scan scan = scan_power(cursor, product);
    while (scan == SB_SCANNED && **cursor == '*') {
        ++*cursor;
        uint64_t factor;
        scan = scan_power(cursor, &factor);
        if (scan == SB_SCANNED && __builtin_mul_overflow(*product, factor, product))
            return SB_TOO_LARGE;
    }
    return scan;
}

/* Falling below zero counts as SB_TOO_LARGE: both earn the message that states the range. */
static sb_scan scan_sum(const char **cursor, uint64_t *sum) {
    sb_scan scan = scan_product(cursor, sum);
    while (scan == SB_SCANNED && (**cursor == '+' || **cursor == '-')) {
        const bool add = *(*cursor)++ == '+';
        uint64_t term;
        scan = scan_product(cursor, &term);
        if (scan == SB_SCANNED && (add ? __builtin_add_overflow(*sum, term, sum)
                                       : __builtin_sub_overflow(*sum, term, sum)))
            return SB_TOO_LARGE;
    }
    return scan;
}

bool sb_parse_number(const char *what, const char *text, uint64_t least, uint64_t most,
                     uint64_t *number, sb_error *error) {
    const char *cursor = text + strspn(text, " ");
    uint64_t value = 0;
    const sb_scan scan = scan_sum(&cursor, &value);
    if (scan == SB_TOO_LARGE || (scan == SB_SCANNED && (value < least || value > most)))
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "%s '%.200s' is out of range: it must be from %s to %s", what, text,
                       sb_size_text(least).text, sb_size_text(most).text);
    if (scan != SB_SCANNED || cursor[strspn(cursor, " ")])
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "%s '%.200s' is not a whole number such as 1000, 2^20+1 or 1e6", what, text);
    *number = value;
    return true;
}

bool sb_parse_bits(const char *text, sb_bits *bits, sb_error *error) {
    const char *cursor = text;
    uint64_t begin, end;
    if (sb_scan_whole_number(&cursor, &begin) != SB_SCANNED || *cursor++ != ':' ||
        sb_scan_whole_number(&cursor, &end) != SB_SCANNED || *cursor)
        return SB_FAIL(error, SB_EXIT_USAGE, "bit range '%.200s' is not BEGIN:END, such as 0:16",
                       text);
    if (begin > end)
        return SB_FAIL(error, SB_EXIT_USAGE, "bit range '%.200s' ends before it begins", text);
    if (end > 64)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "bit range '%.200s' passes the key's end: no key has a bit 64", text);
    *bits = (sb_bits){.used = true, .begin = (uint32_t)begin, .end = (uint32_t)end};
    return true;
}

bool sb_check_bits(sb_bits bits, sb_key key, sb_error *error) {
    if (!bits.used)
        return true;
    if (sb_key_is_float(key))
        return SB_FAIL(error, SB_EXIT_USAGE, "bit range '%u:%u' needs integer keys, not %s",
                       bits.begin, bits.end, sb_key_name(key));
    const unsigned width = 8 * sb_key_bytes(key);
    if (bits.end > width)
        return SB_FAIL(error, SB_EXIT_USAGE,
                       "bit range '%u:%u' passes the key's end: %s has no bit %u", bits.begin,
                       bits.end, sb_key_name(key), width);
    return true;
}

int sb_compare_numbers(const void *left, const void *right) {
    return SB_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t sb_sort_distinct(uint64_t *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, sb_compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}
