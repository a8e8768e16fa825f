#include "datasets/key_bits.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef union {
    double number;
    uint64_t bits;
} double_bits;

typedef union {
    float number;
    uint32_t bits;
} float_bits;

sb_key_layout sb_layout_of_key(sb_key type) {
    static const unsigned char mantissa_by_bytes[] = {[1] = 3, [2] = 10, [4] = 23, [8] = 52};
    sb_key_layout layout = {
        .width = 8 * sb_key_bytes(type),
        .mantissa_width = type == SB_BF16 ? 7 : mantissa_by_bytes[sb_key_bytes(type)],
    };
    layout.all = UINT64_MAX >> (64 - layout.width);
    layout.sign = layout.all ^ layout.all >> 1;
    layout.mantissa = (UINT64_C(1) << layout.mantissa_width) - 1;
    layout.exponent = layout.all ^ layout.sign ^ layout.mantissa;
    return layout;
}

/* The exponent that subnormals share with the smallest normal numbers. */
static int least_exponent(sb_key_layout layout) {
    return 1 - (int)(layout.exponent >> layout.mantissa_width >> 1);
}

/* C11 has no 16-bit floats. Every step here is exact but the one rounding. */
static uint64_t narrow_magnitude(sb_key_layout layout, double magnitude) {
    if (!isfinite(magnitude))
        return layout.exponent | (isnan(magnitude) ? layout.mantissa / 2 + 1 : 0);
    const int least = least_exponent(layout);
    const int exponent = magnitude > 0 && ilogb(magnitude) > least ? ilogb(magnitude) : least;
    const double units = rint(ldexp(magnitude, (int)layout.mantissa_width - exponent));
    const uint64_t bits = ((uint64_t)(exponent - least) << layout.mantissa_width) + (uint64_t)units;
    return bits < layout.exponent ? bits : layout.exponent;
}

static double widen_magnitude(sb_key_layout layout, uint64_t bits) {
    if (bits >= layout.exponent)
        return bits == layout.exponent ? INFINITY : NAN;
    const uint64_t binades = bits > layout.mantissa ? (bits >> layout.mantissa_width) - 1 : 0;
    return ldexp((double)(bits - (binades << layout.mantissa_width)),
                 least_exponent(layout) + (int)binades - (int)layout.mantissa_width);
}

uint64_t sb_float_from_double(sb_key type, double number) {
    if (type == SB_F64)
        return (double_bits){.number = number}.bits;
    if (type == SB_F32)
        return (float_bits){.number = (float)number}.bits;
    const sb_key_layout layout = sb_layout_of_key(type);
    return (signbit(number) ? layout.sign : 0) | narrow_magnitude(layout, fabs(number));
}

double sb_float_to_double(sb_key type, uint64_t bits) {
    if (type == SB_F64)
        return (double_bits){.bits = bits}.number;
    const sb_key_layout layout = sb_layout_of_key(type);
    return copysign(widen_magnitude(layout, bits & ~layout.sign), bits & layout.sign ? -1 : 1);
}

static sb_text shortest_decimal(sb_key type, uint64_t bits) {
    const double number = sb_float_to_double(type, bits);
    if (!isfinite(number) || (fabs(number) < 1e6 && number == trunc(number)))
        return sb_format("%.0f", number);
    for (int digits = 1;; digits++) {
        const sb_text text = sb_format("%.*g", digits, number);
        if (digits == DBL_DECIMAL_DIG ||
            sb_float_from_double(type, strtod(text.text, NULL)) == bits)
            return text;
    }
}

sb_text sb_key_text(sb_key type, uint64_t bits) {
    const sb_key_layout layout = sb_layout_of_key(type);
    if (sb_key_is_signed_integer(type) && bits & layout.sign)
        return sb_format("-%" PRIu64, -bits & layout.all);
    if (!sb_key_is_float(type))
        return sb_format("%" PRIu64, bits);
    const sb_text decimal = shortest_decimal(type, bits);
    const uint64_t exponent = bits & layout.exponent;
    if (exponent != 0 && exponent != layout.exponent)
        return decimal;
    return sb_format("%s (0x%0*" PRIx64 ")", decimal.text, (int)layout.width / 4, bits);
}
