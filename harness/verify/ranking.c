#include "harness/verify/ranking.h"

#include "datasets/key_bits.h"

sb_ranking sb_make_ranking(sb_key key, sb_order order, sb_float_order float_order, sb_bits bits) {
    const unsigned key_bits = 8 * sb_key_bytes(key);
    const unsigned width = bits.used ? bits.end - bits.begin : key_bits;
    const bool has_sign = sb_key_is_float(key) || sb_key_is_signed_integer(key);
    return (sb_ranking){
        .bytes = sb_key_bytes(key),
        .width = width,
        .skipped_bits = bits.used && width ? bits.begin : 0,
        .descending = order == SB_DESCENDING,
        .zeros_tie = float_order != SB_TOTAL,
        .nans_tie = float_order == SB_NAN_LARGEST || float_order == SB_LESS,
        .last = width ? UINT64_MAX >> (64 - width) : 0,
        .middle = has_sign ? UINT64_C(1) << (key_bits - 1) : 0,
        .infinity = sb_key_is_float(key) ? sb_layout_of_key(key).exponent : 0,
    };
}
