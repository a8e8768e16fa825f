#include "harness/records/filter.h"

#include "harness/case/choices.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

/* Beside the axes, two more lists narrow records. */
enum { ROWS = SB_AXIS_COUNT, EXCLUDE, LIST_COUNT };

typedef struct item {
    size_t list;
    const char *text;
    sb_choices values; /* what the text gives as an option of `run`, if it is sound there */
    size_t prefix;     /* the length of "rows:" in rows:A..B */
    bool is_interval;
    uint64_t least, most;
    bool matched;
} item;

typedef struct item_list {
    item *items; /* those of one list are together */
    size_t count;
} item_list;

/* 0 unless the segments are rows:L, rows:L:P or fixed:L. */
static uint64_t recorded_rows(const sb_axes *axes) {
    if (strncmp(axes->segments, "rows:", 5) != 0 && strncmp(axes->segments, "fixed:", 6) != 0)
        return 0;
    const uint64_t pitch = strtoull(strrchr(axes->segments, ':') + 1, NULL, 10);
    return pitch && axes->n ? (axes->n - 1) / pitch + 1 : 0;
}

static bool is_numeric(size_t list) {
    return list == ROWS || (list < ROWS && sb_axis_table[list].field.type == SB_FIELD_COUNT);
}

static const char *option_of(size_t list) {
    return list == ROWS ? "rows" : list == EXCLUDE ? "exclude" : sb_axis_table[list].option;
}

static const char *value_of(const sb_axes *axes, size_t list) {
    if (list == ROWS)
        return sb_intern_format("%" PRIu64, recorded_rows(axes));
    return sb_axis_value(axes, list == EXCLUDE ? SB_AXIS_ALGO : (sb_axis)list);
}

static bool read_item(item *made, sb_error *error) {
    const char *colon = is_numeric(made->list) ? NULL : strchr(made->text, ':');
    const char *numbers = colon ? colon + 1 : made->text;
    sb_error ignored; /* a record may hold a name that `run` would refuse */
    if (is_numeric(made->list) && strcmp(made->text, "all") != 0) {
        if (!sb_choose(&made->values, SB_AXIS_N, numbers, error))
            return false;
    } else if (made->list < ROWS && sb_is_workload_axis((sb_axis)made->list)) {
        sb_choose(&made->values, (sb_axis)made->list, made->text, &ignored);
        if (sb_axis_table[made->list].ranged && strstr(numbers, ".."))
            sb_choose(&made->values, SB_AXIS_N, numbers, &ignored);
    }
    const sb_sizes *sizes = &made->values.sizes;
    made->prefix = (size_t)(numbers - made->text);
    made->is_interval = sizes->count > 0 && !strchr(numbers, ':');
    if (made->is_interval) {
        made->least = sizes->items[0].count;
        made->most = sizes->items[sizes->count - 1].count;
    }
    return true;
}

static bool read_list(item_list *all, size_t list, const char *text, sb_error *error) {
    for (const char *end = text ? "," : ""; *end; text = end + 1) {
        end = strchrnul(text, ',');
        item *items = reallocarray(all->items, all->count + 1, sizeof *items);
        if (!items)
            return SB_OUT_OF_MEMORY(error);
        all->items = items;
        items[all->count] =
            (item){.list = list, .text = sb_intern_format("%.*s", (int)(end - text), text)};
        if (!read_item(&items[all->count++], error))
            return false;
    }
    return true;
}

static bool matches(const item *wanted, const char *value) {
    if (strcmp(wanted->text, "all") == 0)
        return true;
    if (!value)
        return false;
    if (strcmp(wanted->text, value) == 0 || fnmatch(wanted->text, value, 0) == 0)
        return true;
    if (wanted->values.sizes.count > 0 && strncmp(wanted->text, value, wanted->prefix) == 0) {
        char *end = NULL;
        const sb_sizes *sizes = &wanted->values.sizes;
        const uint64_t number = strtoull(value + wanted->prefix, &end, 10);
        return !*end &&
               (wanted->is_interval ? wanted->least <= number && number <= wanted->most
                                    : bsearch(&number, sizes->items, sizes->count,
                                              sizeof *sizes->items, sb_compare_numbers) != NULL);
    }
    const sb_choice_list none = {0},
                         *list = wanted->list < ROWS ? &wanted->values.on[wanted->list] : &none;
    return list->count > 0 && strcmp(list->items[0].text, value) == 0;
}

/* It tries every item, so that each learns whether anything matches it. */
static bool is_kept(const sb_case_record *record, const void *context) {
    const item_list *all = context;
    uint32_t given = 0, met = 0;
    for (item *each = all->items; each && each < all->items + all->count; each++) {
        const bool match = matches(each, value_of(&record->axes, each->list));
        each->matched |= match;
        given |= SB_BIT(each->list);
        met |= match ? SB_BIT(each->list) : 0;
    }
    return met == (given & ~SB_BIT(EXCLUDE));
}

static bool refuse_item(const item *unmatched, const sb_records *sets, size_t count,
                        sb_error *error) {
    enum { MOST_NAMES = 1024 };
    const char *names[MOST_NAMES];
    size_t known = 0, index = 0;
    for (const sb_records *set = sets; set < sets + count; set++) {
        for (size_t i = 0; i < set->case_count && known < MOST_NAMES; i++) {
            names[known] = value_of(&set->cases[i].axes, unmatched->list);
            for (index = 0; names[index] != names[known];)
                index++;
            known += index == known && names[known];
        }
    }
    const sb_text what = sb_format(
        "recorded %s", unmatched->list == SB_AXIS_ALGO ? "algorithm" : option_of(unmatched->list));
    if (known == 0 || is_numeric(unmatched->list))
        return SB_FAIL(error, SB_EXIT_USAGE, "no record matches --%s %s",
                       option_of(unmatched->list), unmatched->text);
    sb_find_name(what.text, unmatched->text, names, known, &index, error);
    return false;
}

static bool narrow(sb_records *sets, size_t count, const item_list *all, sb_error *error) {
    size_t cases = 0, kept = 0;
    for (const sb_records *set = sets; set < sets + count; set++) {
        cases += set->case_count;
        for (size_t i = 0; i < set->case_count; i++)
            kept += is_kept(&set->cases[i], all);
    }
    for (size_t i = 0; cases > 0 && i < all->count; i++)
        if (!all->items[i].matched && all->items[i].list != EXCLUDE)
            return refuse_item(&all->items[i], sets, count, error);
    if (cases > 0 && kept == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "no record matches all of the options at once");
    for (size_t i = 0; i < count; i++)
        if (!sb_records_filter(&sets[i], is_kept, all, error))
            return false;
    return true;
}

bool sb_filter_records(sb_records *sets, size_t count, const sb_filter *filter, sb_error *error) {
    item_list all = {0};
    bool ok = true;
    for (size_t list = 0; ok && list < LIST_COUNT; list++)
        ok = read_list(&all, list,
                       list == ROWS      ? filter->rows
                       : list == EXCLUDE ? filter->exclude
                                         : filter->on[list],
                       error);
    ok = ok && (all.count == 0 || narrow(sets, count, &all, error));
    while (all.count > 0)
        sb_free_choices(&all.items[--all.count].values);
    free(all.items);
    return ok;
}

bool sb_load_records(sb_records *records, char *const *paths, size_t count, const sb_filter *filter,
                     sb_error *error) {
    if (!sb_records_read_all(records, paths, count, error))
        return false;
    if (records->case_count == 0)
        return SB_FAIL(error, SB_EXIT_USAGE, "no cases in %s%s", paths[0],
                       count > 1 ? " or the other files" : "");
    return sb_filter_records(records, 1, filter, error);
}
