#include "harness/case/choices.h"

#include <inttypes.h>
#include <stdlib.h>

static bool add_value(sb_choice_list *list, const sb_axis_row *row, const char *text, bool named,
                      sb_error *error) {
    sb_choice added = {.named = named};
    if (!row->parse(sb_intern(text), &added.axes, error))
        return false;
    added.text = sb_intern(row->print(&added.axes));
    for (sb_choice *held = list->items; held && held < list->items + list->count; held++) {
        if (held->text == added.text) {
            held->named |= named;
            return true;
        }
    }
    if (list->count == SB_MAX_CHOICES)
        return SB_FAIL(error, SB_EXIT_USAGE, "--%s takes at most %d values", row->option,
                       SB_MAX_CHOICES);
    sb_choice *items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return SB_OUT_OF_MEMORY(error);
    items[list->count] = added;
    *list = (sb_choice_list){items, list->count + 1};
    return true;
}

static bool add_range(sb_choice_list *list, const sb_axis_row *row, const char *text,
                      const char *colon, sb_error *error) {
    sb_sizes numbers = {0};
    bool ok = sb_parse_sizes(colon + 1, &numbers, error);
    for (size_t i = 0; ok && i < numbers.count; i++)
        ok = add_value(
            list, row,
            sb_intern_format("%.*s:%" PRIu64, (int)(colon - text), text, numbers.items[i].count),
            false, error);
    sb_free_sizes(&numbers);
    return ok;
}

static bool add_item(sb_choice_list *list, const sb_axis_row *row, const char *text,
                     sb_error *error) {
    const char *colon = strchr(text, ':');
    if (row->ranged && colon && strstr(colon, "..") && strncmp(text, "file:", 5) != 0)
        return add_range(list, row, text, colon, error);
    if (!row->member || strcmp(text, "all") != 0)
        return add_value(list, row, text, true, error);
    bool ok = true;
    for (size_t i = 0; ok && row->member(i); i++)
        ok = add_value(list, row, row->member(i), true, error);
    return ok;
}

bool sb_choose(sb_choices *choices, sb_axis axis, const char *list, sb_error *error) {
    if (axis == SB_AXIS_N)
        return sb_parse_sizes(list, &choices->sizes, error);
    char *copy = strdup(list);
    bool ok = copy || SB_OUT_OF_MEMORY(error);
    for (char *rest = copy; ok && rest;)
        ok = add_item(&choices->on[axis], &sb_axis_table[axis], strsep(&rest, ","), error);
    free(copy);
    return ok;
}

void sb_free_choices(sb_choices *choices) {
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        free(choices->on[axis].items);
    sb_free_sizes(&choices->sizes);
    sb_free_sizes(&choices->rows);
    *choices = (sb_choices){0};
}

void sb_apply_choice(const sb_choices *choices, sb_axis axis, size_t index, sb_case *axes) {
    const sb_axis_row *row = &sb_axis_table[axis];
    if (axis == SB_AXIS_N)
        axes->n = choices->sizes.items[index].count;
    else
        memcpy((char *)axes + row->begin,
               (const char *)&choices->on[axis].items[index].axes + row->begin,
               row->end - row->begin);
}

static const sb_choice *find_choice(const sb_choices *choices, sb_axis axis, const sb_case *axes) {
    const sb_choice_list *list = &choices->on[axis];
    const char *text = list->count ? sb_axis_table[axis].print(axes) : NULL;
    for (size_t i = 0; text && i < list->count; i++)
        if (strcmp(list->items[i].text, text) == 0)
            return &list->items[i];
    return NULL;
}

/* Defaults come last, since they depend on the operation. */
static void apply_defaults(const sb_choices *choices, sb_case *axes) {
    sb_error never;
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (choices->on[axis].count == 0 && sb_axis_default(axis, axes->op))
            sb_axis_table[axis].parse(sb_axis_default(axis, axes->op), axes, &never);
}

sb_case sb_first_case(const sb_choices *choices) {
    sb_case axes = {.key = SB_U32};
    for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
        if (sb_choice_count(choices, axis) > 0)
            sb_apply_choice(choices, axis, 0, &axes);
    apply_defaults(choices, &axes);
    return axes;
}

bool sb_sizes_for(const sb_choices *choices, const sb_case *workload, sb_sizes *sizes,
                  sb_error *error) {
    const bool by_rows = choices->rows.count > 0;
    const sb_sizes *given = by_rows ? &choices->rows : &choices->sizes;
    if (!(sizes->items = calloc(given->count + 1, sizeof *sizes->items)))
        return SB_OUT_OF_MEMORY(error);
    const sb_choice *segments = by_rows ? find_choice(choices, SB_AXIS_SEGMENTS, workload) : NULL;
    for (; sizes->count < given->count; sizes->count++) {
        sb_size size = given->items[sizes->count];
        if (by_rows &&
            !sb_keys_for_rows(workload->segments, size.count, workload->seed, &size.count, error))
            return false;
        size.named &= !segments || segments->named;
        sizes->items[sizes->count] = size;
    }
    return true;
}

static bool has_integer_key(const sb_choices *choices) {
    const sb_choice_list *keys = &choices->on[SB_AXIS_KEY];
    for (size_t i = 0; i < keys->count; i++)
        if (!sb_key_is_float(keys->items[i].axes.key))
            return true;
    return false;
}

static bool is_left_out(const sb_choices *choices, const sb_case *axes) {
    return (axes->bits.used && sb_key_is_float(axes->key) && has_integer_key(choices)) ||
           (axes->op != SB_OP_SORT && axes->value == SB_VALUE_NONE &&
            choices->on[SB_AXIS_VALUE].count > 1);
}

/* The key's axis comes before those that are only for floats. */
static size_t choices_that_apply(const sb_choices *choices, sb_axis axis, const sb_case *axes) {
    const bool applies = !sb_axis_table[axis].floats_only || sb_key_is_float(axes->key);
    return applies ? choices->on[axis].count : 0;
}

bool sb_each_workload(const sb_choices *choices, const sb_case *base, sb_workload_sink *take,
                      void *context, sb_error *error) {
    size_t place[SB_AXIS_COUNT] = {0};
    for (size_t carry = SB_AXIS_COUNT; carry > 0;) {
        sb_case axes = *base;
        for (sb_axis axis = 0; axis < SB_AXIS_COUNT; axis++)
            if (choices_that_apply(choices, axis, &axes) > 0)
                sb_apply_choice(choices, axis, place[axis], &axes);
        apply_defaults(choices, &axes);
        if (!is_left_out(choices, &axes) &&
            !(sb_check_case(&axes, error) && take(context, &axes, error)))
            return false;
        /* It counts like an odometer, and ends when the first axis rolls over. */
        for (carry = SB_AXIS_COUNT; carry > 0; place[--carry] = 0)
            if (++place[carry - 1] < choices_that_apply(choices, (sb_axis)(carry - 1), &axes))
                break;
    }
    return true;
}
