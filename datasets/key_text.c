#include "datasets/key_text.h"

#include "datasets/key_bits.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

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
