/* Keys as unsigned integers that ascend in a problem's order, for the host sorts. */
#ifndef SB_ALGOS_CPU_HOST_ORDER_H
#define SB_ALGOS_CPU_HOST_ORDER_H

#include "algos/cpu/host_spans.h"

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

#endif
