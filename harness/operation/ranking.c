#include "harness/operation/ranking.h"

#include "datasets/key_bits.h"

sb_ranking sb_make_ranking(sb_key key, sb_order order, sb_float_order float_order, sb_bits bits) {
    const sb_key_layout layout = sb_layout_of_key(key);
    const unsigned width = bits.used ? bits.end - bits.begin : layout.width;
    const bool has_sign = sb_key_is_float(key) || sb_key_is_signed_integer(key);
    return (sb_ranking){
        .bytes = sb_key_bytes(key),
        .width = width,
        .skipped_bits = bits.used && width ? bits.begin : 0,
        .descending = order == SB_DESCENDING,
        .zeros_tie = float_order != SB_TOTAL,
        .nans_tie = float_order == SB_NAN_LARGEST || float_order == SB_LESS,
        .last = width ? UINT64_MAX >> (64 - width) : 0,
        .middle = has_sign ? layout.sign : 0,
        .infinity = sb_key_is_float(key) ? layout.exponent : 0,
    };
}
