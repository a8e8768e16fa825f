/* Numbers in exact integer arithmetic, bit ranges, and lists of sizes. */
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

/* The lists and ranges of sizes that --n takes. */

/* The two ends, and four sizes for each power of two. */
enum { MOST_LANDMARKS = 2 + 4 * 64 };

typedef struct size_range {
    const char *text;
    uint64_t first;
    uint64_t last;
} size_range;

static bool make_room(sb_sizes *sizes, uint64_t more, const char *text, sb_error *error) {
    if (sizes->count + more > SB_MAX_SIZES)
        return SB_FAIL(error, SB_EXIT_USAGE, "'%.200s' makes more than %d sizes", text,
                       SB_MAX_SIZES);
    sb_size *items = reallocarray(sizes->items, sizes->count + more, sizeof *items);
    if (!items)
        return SB_OUT_OF_MEMORY(error);
    sizes->items = items;
    return true;
}

static void add_if_within(sb_sizes *sizes, size_range range, uint64_t count) {
    if (range.first <= count && count <= range.last)
        sizes->items[sizes->count++] = (sb_size){.count = count};
}

static bool add_landmarks(sb_sizes *sizes, size_range range, sb_error *error) {
    if (!make_room(sizes, MOST_LANDMARKS, range.text, error))
        return false;
    add_if_within(sizes, range, range.first);
    add_if_within(sizes, range, range.last);
    for (uint64_t power = 1; power <= SB_MAX_KEYS; power *= 2) {
        add_if_within(sizes, range, power - 1);
        add_if_within(sizes, range, power);
        add_if_within(sizes, range, power + 1);
        add_if_within(sizes, range, 3 * power);
    }
    return true;
}

static bool add_powers(sb_sizes *sizes, size_range range, sb_error *error) {
    if (!make_room(sizes, MOST_LANDMARKS, range.text, error))
        return false;
    const size_t before = sizes->count;
    for (uint64_t power = 1; power <= range.last; power *= 2)
        add_if_within(sizes, range, power);
    return sizes->count > before ||
           SB_FAIL(error, SB_EXIT_USAGE, "range '%.200s' holds no power of two", range.text);
}

static bool add_steps(sb_sizes *sizes, size_range range, const char *step_text, sb_error *error) {
    uint64_t step;
    if (!sb_parse_number("step", step_text, 1, SB_MAX_KEYS, &step, error) ||
        !make_room(sizes, (range.last - range.first) / step + 1, range.text, error))
        return false;
    for (uint64_t count = range.first; count <= range.last; count += step)
        add_if_within(sizes, range, count);
    return true;
}

/* `first` is a copy of `text`, to cut up. */
static bool add_range(sb_sizes *sizes, const char *text, char *first, sb_error *error) {
    char *dots = strstr(first, "..");
    *dots = '\0';
    char *spacing = dots + 2;
    const char *last = strsep(&spacing, ":");
    if (!*first || !*last || *last == '.')
        return SB_FAIL(error, SB_EXIT_USAGE, "range '%.200s' is not FIRST..LAST, such as 1..2^20",
                       text);
    size_range range = {.text = text};
    if (!sb_parse_number("size", first, 0, SB_MAX_KEYS, &range.first, error) ||
        !sb_parse_number("size", last, 0, SB_MAX_KEYS, &range.last, error))
        return false;
    if (range.first > range.last)
        return SB_FAIL(error, SB_EXIT_USAGE, "range '%.200s' ends before it begins", text);
    if (!spacing)
        return add_landmarks(sizes, range, error);
    if (strcmp(spacing, "pow2") == 0)
        return add_powers(sizes, range, error);
    if (*spacing == '+')
        return add_steps(sizes, range, spacing + 1, error);
    return SB_FAIL(error, SB_EXIT_USAGE, "range '%.200s' may end only in ':pow2' or ':+STEP'",
                   text);
}

static bool add_item(sb_sizes *sizes, const char *text, sb_error *error) {
    if (strstr(text, "..")) {
        char *copy = strdup(text);
        const bool added = copy ? add_range(sizes, text, copy, error) : SB_OUT_OF_MEMORY(error);
        free(copy);
        return added;
    }
    if (text[0] == '0' && strlen(text) == 3 && strspn(text, "0123456789") == 3)
        return SB_FAIL(
            error, SB_EXIT_USAGE,
            "size '%s' looks like part of a number: commas separate sizes, so write 1,000 as 1000",
            text);
    sb_size size = {.named = true};
    if (!sb_parse_number("size", text, 0, SB_MAX_KEYS, &size.count, error) ||
        !make_room(sizes, 1, text, error))
        return false;
    sizes->items[sizes->count++] = size;
    return true;
}

static int compare_sizes(const void *left, const void *right) {
    const sb_size *a = left, *b = right;
    return SB_COMPARE(a->count, b->count);
}

static void sort_and_merge(sb_sizes *sizes) {
    qsort(sizes->items, sizes->count, sizeof *sizes->items, compare_sizes);
    size_t kept = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        if (kept > 0 && sizes->items[kept - 1].count == sizes->items[i].count)
            sizes->items[kept - 1].named |= sizes->items[i].named;
        else
            sizes->items[kept++] = sizes->items[i];
    }
    sizes->count = kept;
}

bool sb_parse_sizes(const char *text, sb_sizes *sizes, sb_error *error) {
    char *copy = strdup(text);
    if (!copy)
        return SB_OUT_OF_MEMORY(error);
    bool parsed = true;
    for (char *rest = copy; parsed && rest;)
        parsed = add_item(sizes, strsep(&rest, ","), error);
    free(copy);
    if (parsed)
        sort_and_merge(sizes);
    return parsed;
}

void sb_free_sizes(sb_sizes *sizes) {
    free(sizes->items);
    *sizes = (sb_sizes){0};
}
