/* What the host sorts share: a problem's ranges as spans of memory, and keys as ordered integers.
 */
#ifndef SB_ALGOS_CPU_HOST_SORT_H
#define SB_ALGOS_CPU_HOST_SORT_H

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

/* A problem's order, as masks over a key's bits. */
typedef struct host_order {
    uint64_t top_bit;
    uint64_t flip;             /* makes signed keys and positive floats ascend as unsigned */
    uint64_t flip_if_negative; /* negative floats ascend as their magnitudes descend */
    uint64_t reverse;          /* every bit, when descending */
    uint64_t nan_count;        /* of either sign, if they all sort last; else 0 */
    bool zeros_tie;
    unsigned begin_bit;
    unsigned end_bit;
} host_order;

static inline host_order order_of(const sb_problem *p) {
    static const unsigned char mantissa_bits[] = {
        [SB_F16] = 10, [SB_BF16] = 7, [SB_F32] = 23, [SB_F64] = 52};
    const unsigned width = 8 * sb_key_bytes(p->key);
    const uint64_t top_bit = UINT64_C(1) << (width - 1);
    const bool is_float = sb_key_is_float(p->key);
    return (host_order){
        .top_bit = top_bit,
        .flip = is_float || sb_key_is_signed_integer(p->key) ? top_bit : 0,
        .flip_if_negative = is_float ? top_bit - 1 : 0,
        .reverse = p->order == SB_DESCENDING ? top_bit | (top_bit - 1) : 0,
        .nan_count =
            p->float_order == SB_NAN_LARGEST ? (UINT64_C(1) << mantissa_bits[p->key]) - 1 : 0,
        .zeros_tie = is_float && p->float_order != SB_TOTAL,
        .begin_bit = p->use_bits ? p->begin_bit : 0,
        .end_bit = p->use_bits ? p->end_bit : width,
    };
}

/* Its own inverse, since it keeps the sign. */
SB_SPECIALISED uint64_t flip_negative(host_order order, uint64_t bits, unsigned bytes) {
    return bits ^ (-(bits >> (8 * bytes - 1) & 1) & order.flip_if_negative);
}

SB_SPECIALISED uint64_t rotate_left(uint64_t bits, unsigned distance, unsigned bytes) {
    const unsigned width = 8 * bytes;
    bits &= UINT64_MAX >> (64 - width);
    return bits << distance % width | bits >> (width - distance) % width;
}

/* Codes are for unstable sorts, which may order ties as they like. So each key can have a code of
 * its own, and be rebuilt from it: negative NaNs wrap around to the top where all NaNs sort last,
 * and a bit range is rotated to the top. */
SB_SPECIALISED void recode(host_order order, bool decode, const unsigned char *from,
                           unsigned char *to, uint64_t length, unsigned bytes) {
    for (uint64_t i = 0; i < length; i++) {
        uint64_t bits = load(from, i, bytes);
        if (decode) {
            bits = rotate_left(bits ^ order.reverse, order.end_bit, bytes);
            bits = flip_negative(order, (bits + order.nan_count) ^ order.flip, bytes);
        } else {
            bits = (flip_negative(order, bits, bytes) ^ order.flip) - order.nan_count;
            bits = rotate_left(bits, 8 * bytes - order.end_bit, bytes) ^ order.reverse;
        }
        store(to, i, bytes, bits);
    }
}

SB_SPECIALISED void recode_keys(const sb_problem *p, bool decode, const unsigned char *from,
                                unsigned char *to, uint64_t length) {
    const host_order order = order_of(p);
    switch (sb_key_bytes(p->key)) {
    case 1:
        recode(order, decode, from, to, length, 1);
        break;
    case 2:
        recode(order, decode, from, to, length, 2);
        break;
    case 4:
        recode(order, decode, from, to, length, 4);
        break;
    default:
        recode(order, decode, from, to, length, 8);
    }
}

static inline void encode_keys(const sb_problem *p, const unsigned char *keys, unsigned char *codes,
                               uint64_t length) {
    recode_keys(p, false, keys, codes, length);
}

static inline void decode_keys(const sb_problem *p, unsigned char *codes, uint64_t length) {
    recode_keys(p, true, codes, codes, length);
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
