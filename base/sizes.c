/* The lists and ranges of sizes that --n takes. */
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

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
