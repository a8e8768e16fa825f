/* The values that a user gave for each axis of a problem. A count of 0 means that none was. */
#ifndef SB_DATASETS_AXIS_LISTS_H
#define SB_DATASETS_AXIS_LISTS_H

#include "base/names.h"
#include "base/numbers.h"
#include "datasets/distributions.h"
#include "datasets/segments.h"

enum { SB_MAX_AXIS_VALUES = 1024 };

typedef struct sb_named_segments {
    sb_segment_spec spec;
    char *name; /* owned; as records spell it */
} sb_named_segments;

/* Starts zeroed, which makes item 0 of `values`, `orders`, `bits` and `segments` their default.
 * Each list keeps the order given, and holds a value once. */
typedef struct sb_axis_lists {
    sb_sizes sizes;
    sb_key keys[SB_KEY_COUNT];
    size_t key_count;
    sb_value values[SB_VALUE_COUNT];
    size_t value_count;
    sb_distribution distributions[SB_MAX_AXIS_VALUES];
    size_t distribution_count;
    sb_order orders[SB_ORDER_COUNT];
    size_t order_count;
    sb_bits bits[SB_MAX_AXIS_VALUES];
    size_t bits_count;
    sb_float_order float_orders[SB_FLOAT_ORDER_COUNT];
    size_t float_order_count;
    sb_named_segments segments[SB_MAX_AXIS_VALUES];
    size_t segments_count;
} sb_axis_lists;

typedef enum sb_list {
    SB_LIST_SIZE,
    SB_LIST_KEY,
    SB_LIST_VALUE,
    SB_LIST_DISTRIBUTION,
    SB_LIST_ORDER,
    SB_LIST_BITS,
    SB_LIST_FLOAT_ORDER,
    SB_LIST_SEGMENTS,
} sb_list;

/* Adds a comma-separated list, in which `all` stands for every key, value or distribution. */
bool sb_add_to_axis(sb_axis_lists *lists, sb_list axis, const char *text, sb_error *error);

size_t sb_axis_length(const sb_axis_lists *lists, sb_list axis);
void sb_free_axis_lists(sb_axis_lists *lists);

#endif
