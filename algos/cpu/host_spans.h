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
    return (host_span){span.keys + first * key_bytes,
                       value_bytes ? span.values + first * value_bytes : NULL};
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

/* Sorts one range that is not empty. It must not write through `in`. */
typedef void range_sort(const sb_problem *problem, host_span in, host_span out, uint64_t length);

static inline void sort_range(const sb_problem *p, range_sort *sort, uint64_t begin, uint64_t end) {
    if (begin >= end)
        return;
    const unsigned key_bytes = sb_key_bytes(p->key), value_bytes = sb_value_bytes(p->value);
    const host_span in = {(unsigned char *)p->keys_in, (unsigned char *)p->values_in};
    const host_span out = {p->keys_out, p->values_out};
    sort(p, span_from(in, begin, key_bytes, value_bytes),
         span_from(out, begin, key_bytes, value_bytes), end - begin);
}

/* The most keys that one range can hold, judged without reading the offsets. */
static inline uint64_t range_capacity(const sb_problem *p) {
    return p->layout == SB_ROWS && p->row_length < p->count ? p->row_length : p->count;
}

static inline sb_status sort_each_range(const sb_problem *p, size_t scratch_needed,
                                        range_sort *sort) {
    if (p->scratch_bytes < scratch_needed)
        return SB_SHORT_SCRATCH;
    if (p->layout == SB_SEGMENTS) {
        for (uint64_t i = 0; i < p->segment_count; i++)
            sort_range(p, sort, (uint64_t)p->begin_offsets[i], (uint64_t)p->end_offsets[i]);
        return SB_OK;
    }
    const uint64_t length = range_capacity(p);
    if (length == 0 && p->count > 0)
        return SB_INVALID;
    for (uint64_t begin = 0; begin < p->count; begin += length)
        sort_range(p, sort, begin, p->count - begin < length ? p->count : begin + length);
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
