#include "datasets/axis_lists.h"

#include <stdlib.h>
#include <string.h>

/* For an axis whose members are an enum's, so that its list cannot overflow. */
#define ADD_ONCE(items, count, item)                                                               \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        while (at < (count) && (items)[at] != (item))                                              \
            at++;                                                                                  \
        (items)[at] = (item);                                                                      \
        (count) += at == (count);                                                                  \
    } while (0)

static bool has_room(size_t count, const char *option, sb_error *error) {
    return count < SB_MAX_AXIS_VALUES ||
           SB_FAIL(error, SB_EXIT_USAGE, "%s takes at most %d values", option, SB_MAX_AXIS_VALUES);
}

static bool add_key(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_key key;
    if (!sb_parse_key(text, &key, error))
        return false;
    ADD_ONCE(lists->keys, lists->key_count, key);
    return true;
}

static bool add_value(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_value value;
    if (!sb_parse_value(text, &value, error))
        return false;
    ADD_ONCE(lists->values, lists->value_count, value);
    return true;
}

static bool add_order(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_order order;
    if (!sb_parse_order(text, &order, error))
        return false;
    ADD_ONCE(lists->orders, lists->order_count, order);
    return true;
}

static bool add_float_order(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_float_order order;
    if (!sb_parse_float_order(text, &order, error))
        return false;
    ADD_ONCE(lists->float_orders, lists->float_order_count, order);
    return true;
}

static bool add_distribution(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_distribution added;
    if (!sb_parse_distribution(text, &added, error))
        return false;
    for (size_t i = 0; i < lists->distribution_count; i++) {
        const sb_distribution held = lists->distributions[i];
        if (held.kind == added.kind && held.parameter == added.parameter)
            return true;
    }
    if (!has_room(lists->distribution_count, "--dist", error))
        return false;
    lists->distributions[lists->distribution_count++] = added;
    return true;
}

static bool add_bits(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_bits added;
    if (!sb_parse_bits(text, &added, error))
        return false;
    for (size_t i = 0; i < lists->bits_count; i++)
        if (lists->bits[i].begin == added.begin && lists->bits[i].end == added.end)
            return true;
    if (!has_room(lists->bits_count, "--bits", error))
        return false;
    lists->bits[lists->bits_count++] = added;
    return true;
}

static bool add_segments(sb_axis_lists *lists, const char *text, sb_error *error) {
    sb_segment_spec spec;
    if (!sb_parse_segments(text, &spec, error) ||
        !has_room(lists->segments_count, "--segments", error))
        return false;
    char *name = sb_segments_text(spec);
    if (!name)
        return SB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < lists->segments_count; i++) {
        if (strcmp(lists->segments[i].name, name) == 0) {
            free(name);
            return true;
        }
    }
    if (spec.form == SB_FORM_FILE) /* `text` is about to be freed */
        spec.path = name + strlen("file:");
    lists->segments[lists->segments_count++] = (sb_named_segments){spec, name};
    return true;
}

static bool add_size(sb_axis_lists *lists, const char *text, sb_error *error) {
    return sb_parse_sizes(text, &lists->sizes, error);
}

static bool add_item(sb_axis_lists *lists, sb_axis axis, const char *text, sb_error *error) {
    static bool (*const add[])(sb_axis_lists *, const char *, sb_error *) = {
        [SB_AXIS_SIZE] = add_size,
        [SB_AXIS_KEY] = add_key,
        [SB_AXIS_VALUE] = add_value,
        [SB_AXIS_DISTRIBUTION] = add_distribution,
        [SB_AXIS_ORDER] = add_order,
        [SB_AXIS_BITS] = add_bits,
        [SB_AXIS_FLOAT_ORDER] = add_float_order,
        [SB_AXIS_SEGMENTS] = add_segments,
    };
    const bool all = strcmp(text, "all") == 0;
    bool ok = true;
    if (all && axis == SB_AXIS_KEY) {
        for (int key = 0; ok && key < SB_KEY_COUNT; key++)
            ok = add_key(lists, sb_key_name((sb_key)key), error);
    } else if (all && axis == SB_AXIS_VALUE) {
        for (int value = 0; ok && value < SB_VALUE_COUNT; value++)
            ok = add_value(lists, sb_value_name((sb_value)value), error);
    } else if (all && axis == SB_AXIS_DISTRIBUTION) {
        for (size_t kind = 0; ok && kind < sb_distribution_count(); kind++)
            ok =
                add_distribution(lists, sb_distribution_text(sb_distribution_at(kind)).text, error);
    } else {
        ok = add[axis](lists, text, error);
    }
    return ok;
}

bool sb_add_to_axis(sb_axis_lists *lists, sb_axis axis, const char *text, sb_error *error) {
    char *copy = strdup(text);
    bool ok = copy || SB_OUT_OF_MEMORY(error);
    for (char *rest = copy; ok && rest;)
        ok = add_item(lists, axis, strsep(&rest, ","), error);
    free(copy);
    return ok;
}

size_t sb_axis_length(const sb_axis_lists *lists, sb_axis axis) {
    const size_t lengths[] = {
        [SB_AXIS_SIZE] = lists->sizes.count,
        [SB_AXIS_KEY] = lists->key_count,
        [SB_AXIS_VALUE] = lists->value_count,
        [SB_AXIS_DISTRIBUTION] = lists->distribution_count,
        [SB_AXIS_ORDER] = lists->order_count,
        [SB_AXIS_BITS] = lists->bits_count,
        [SB_AXIS_FLOAT_ORDER] = lists->float_order_count,
        [SB_AXIS_SEGMENTS] = lists->segments_count,
    };
    return lengths[axis];
}

void sb_free_axis_lists(sb_axis_lists *lists) {
    sb_free_sizes(&lists->sizes);
    while (lists->segments_count > 0)
        free(lists->segments[--lists->segments_count].name);
}
