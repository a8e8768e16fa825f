/* A problem's ranges as spans of host memory, whatever the widths of its keys and values. */
#ifndef SB_ALGOS_CPU_HOST_SPANS_H
#define SB_ALGOS_CPU_HOST_SPANS_H

#include "algos/sorts.h"

#include <string.h>

/* A function that takes a width in bytes is fast only once that width is a constant. */
#define SB_SPECIALISED static inline __attribute__((always_inline))

#define SB_TAKES_EVERY_PROBLEM                                                                     \
    .keys = SB_ALL_KEYS, .values = SB_ALL_VALUES, .float_orders = SB_ALL_FLOAT_ORDERS,             \
    .layouts = SB_ALL_LAYOUTS, .bit_ranges = true

typedef struct host_span {
    unsigned char *keys;
    unsigned char *values;
} host_span;

SB_SPECIALISED host_span span_from(host_span span, uint64_t first, unsigned key_bytes,
                                   unsigned value_bytes) {
    return (host_span){span.keys ? span.keys + first * key_bytes : NULL,
                       value_bytes && span.values ? span.values + first * value_bytes : NULL};
}

/* The buffers' types are the caller's, so every access goes through memcpy. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a key's low bytes come first");

SB_SPECIALISED uint64_t load(const unsigned char *array, uint64_t index, unsigned bytes) {
    uint64_t bits = 0;
    if (bytes)
        memcpy(&bits, array + index * bytes, bytes);
    return bits;
}

SB_SPECIALISED void store(unsigned char *array, uint64_t index, unsigned bytes, uint64_t bits) {
    if (bytes)
        memcpy(array + index * bytes, &bits, bytes);
}

/* Sorts one range, which only for a top-k may be empty. It must not write through `in` unless the
 * form of buffers allows it. A buffer that the problem does not use is null. */
typedef void range_sort(const sb_problem *problem, host_span in, host_span out, uint64_t length);

/* For a range_sort that takes only SB_OP_SORT, and so always gets all its buffers. */
static inline void assume_all_buffers(const sb_problem *p, host_span in, host_span out) {
    if (!in.keys || !out.keys || (sb_value_bytes(p->value) && (!in.values || !out.values)))
        __builtin_unreachable();
}

/* The most keys that one range can hold, judged without reading the offsets. */
static inline uint64_t range_capacity(const sb_problem *p) {
    return p->layout == SB_ROWS && p->row_length < p->count ? p->row_length : p->count;
}

typedef struct host_range {
    uint64_t begin, length;
} host_range;

static inline host_range range_at(const sb_problem *p, uint64_t row) {
    if (p->count == 0)
        return (host_range){0, 0};
    if (p->layout == SB_SEGMENTS) {
        const int64_t begin = p->begin_offsets[row], end = p->end_offsets[row];
        return (host_range){(uint64_t)begin, end > begin ? (uint64_t)(end - begin) : 0};
    }
    uint64_t begin = 0, most = p->count;
    if (p->layout == SB_ROWS) {
        begin = row * (p->row_pitch ? p->row_pitch : p->row_length);
        most = p->row_length;
    } else if (p->use_device_count) {
        most = *p->device_count > 0 ? (uint64_t)*p->device_count : 0;
    }
    return (host_range){begin, p->count - begin < most ? p->count - begin : most};
}

static inline sb_status sort_each_range(const sb_problem *p, size_t scratch_needed,
                                        range_sort *sort) {
    if (p->scratch_bytes < scratch_needed)
        return SB_SHORT_SCRATCH;
    if (range_capacity(p) == 0 && p->count > 0)
        return SB_INVALID;
    const unsigned key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    const bool uses_values = p->op == SB_OP_SORT || p->buffers == SB_BUFFERS_DOUBLE;
    const bool dense = sb_op_is_topk(p->op);
    const host_span in = {(unsigned char *)p->keys_in,
                          uses_values ? (unsigned char *)p->values_in : NULL};
    const host_span out = {sb_wants_keys(p) ? p->keys_out : NULL, p->values_out};
    for (uint64_t row = 0, rows = sb_row_count(p); row < rows; row++) {
        const host_range range = range_at(p, row);
        if (range.length > 0 || dense)
            sort(p, span_from(in, range.begin, key_bytes, value_bytes),
                 span_from(out, dense ? row * p->k : range.begin, key_bytes, value_bytes),
                 range.length);
    }
    sb_report_result(p, false);
    return SB_OK;
}

/* Calls X(key bits, value bits) for each pair of widths; such a list indexes by widths_index(). */
#define SB_EACH_WIDTHS(X)                                                                          \
    X(8, 0)                                                                                        \
    X(8, 32)                                                                                       \
    X(8, 64) X(16, 0) X(16, 32) X(16, 64) X(32, 0) X(32, 32) X(32, 64) X(64, 0) X(64, 32) X(64, 64)

static inline unsigned widths_index(const sb_problem *p) {
    return 3 * (unsigned)__builtin_ctz(sb_key_bytes(p->key)) + (unsigned)p->value;
}

#endif
