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

/* What `all` stands for: empty past the last member, and for an axis that is not one of names. */
static sb_text member_name(sb_list axis, size_t index) {
    if (axis == SB_LIST_KEY && index < SB_KEY_COUNT)
        return sb_format("%s", sb_key_name((sb_key)index));
    if (axis == SB_LIST_VALUE && index < SB_VALUE_COUNT)
        return sb_format("%s", sb_value_name((sb_value)index));
    if (axis == SB_LIST_ORDER && index < SB_ORDER_COUNT)
        return sb_format("%s", sb_order_name((sb_order)index));
    if (axis == SB_LIST_FLOAT_ORDER && index < SB_FLOAT_ORDER_COUNT)
        return sb_format("%s", sb_float_order_name((sb_float_order)index));
    if (axis == SB_LIST_DISTRIBUTION && index < sb_distribution_count())
        return sb_distribution_text(sb_distribution_at(index));
    return (sb_text){""};
}

static bool add_item(sb_axis_lists *lists, sb_list axis, const char *text, sb_error *error) {
    static bool (*const add[])(sb_axis_lists *, const char *, sb_error *) = {
        [SB_LIST_SIZE] = add_size,
        [SB_LIST_KEY] = add_key,
        [SB_LIST_VALUE] = add_value,
        [SB_LIST_DISTRIBUTION] = add_distribution,
        [SB_LIST_ORDER] = add_order,
        [SB_LIST_BITS] = add_bits,
        [SB_LIST_FLOAT_ORDER] = add_float_order,
        [SB_LIST_SEGMENTS] = add_segments,
    };
    if (strcmp(text, "all") != 0 || !member_name(axis, 0).text[0])
        return add[axis](lists, text, error);
    bool ok = true;
    for (size_t i = 0; ok && member_name(axis, i).text[0]; i++)
        ok = add[axis](lists, member_name(axis, i).text, error);
    return ok;
}

bool sb_add_to_axis(sb_axis_lists *lists, sb_list axis, const char *text, sb_error *error) {
    char *copy = strdup(text);
    bool ok = copy || SB_OUT_OF_MEMORY(error);
    for (char *rest = copy; ok && rest;)
        ok = add_item(lists, axis, strsep(&rest, ","), error);
    free(copy);
    return ok;
}

size_t sb_axis_length(const sb_axis_lists *lists, sb_list axis) {
    const size_t lengths[] = {
        [SB_LIST_SIZE] = lists->sizes.count,
        [SB_LIST_KEY] = lists->key_count,
        [SB_LIST_VALUE] = lists->value_count,
        [SB_LIST_DISTRIBUTION] = lists->distribution_count,
        [SB_LIST_ORDER] = lists->order_count,
        [SB_LIST_BITS] = lists->bits_count,
        [SB_LIST_FLOAT_ORDER] = lists->float_order_count,
        [SB_LIST_SEGMENTS] = lists->segments_count,
    };
    return lengths[axis];
}

void sb_free_axis_lists(sb_axis_lists *lists) {
    sb_free_sizes(&lists->sizes);
    while (lists->segments_count > 0)
        free(lists->segments[--lists->segments_count].name);
}
